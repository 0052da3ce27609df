#pragma once

#include "core/io/wire_reader.h"
#include "core/io/wire_writer.h"
#include "core/ir/type.h"

namespace fixpoint {

/// Reads the fields of a TypeProto. A negative or unnamed dimension is unknown.
Type readType(WireReader message);
void writeType(WireWriter& writer, const Type& type);

} // namespace fixpoint
