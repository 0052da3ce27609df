#pragma once

#include "core/ir/type.h"
#include "core/wire/wire_reader.h"
#include "core/wire/wire_writer.h"

namespace fixpoint {

/// Reads the fields of a TypeProto. A negative or unnamed dimension is unknown.
Type readType(WireReader message);
void writeType(WireWriter& writer, const Type& type);

} // namespace fixpoint
