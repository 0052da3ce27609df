#pragma once

#include "core/io/tensor_codec.h"
#include "core/ir/attribute.h"

namespace fixpoint {

/// `addBody` is given the GraphProto of an attribute that holds one.
Attribute readAttribute(WireReader message, ExternalFiles& files,
                        const std::function<GraphId(WireReader)>& addBody);

/// Writes all fields of an AttributeProto but its tensor or graph.
void writePlainFields(WireWriter& writer, const Attribute& attribute);

} // namespace fixpoint
