#pragma once

#include "core/io/tensor_codec.h"
#include "core/ir/attribute.h"

namespace fixpoint {

/// `addBody` is given each GraphProto that the attribute holds.
Attribute readAttribute(WireReader message, ExternalFiles& files,
                        const std::function<GraphId(WireReader)>& addBody);

/// Writes all fields of an AttributeProto but its tensors and graphs.
void writePlainFields(WireWriter& writer, const Attribute& attribute);

} // namespace fixpoint
