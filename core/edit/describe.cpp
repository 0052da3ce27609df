#include "core/edit/edit.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <fmt/format.h>

namespace fixpoint {

std::string describe(const Model& before, const Edit& edit)
{
    const auto node = [&](NodeId id) { return describeNode(before, id); };
    const auto value = [&](ValueId id) { return inQuotes(before.values[id].name); };
    const auto side = [](Side which) { return which == Side::Input ? "input" : "output"; };
    const Overloaded sentence{
        [&](const SetAttribute& e) {
            return fmt::format("Set {} of {} to {}", e.attribute.name, node(e.node),
                               shortValueText(e.attribute));
        },
        [&](const RemoveAttribute& e) {
            return fmt::format("Remove {} of {}", e.name, node(e.node));
        },
        [&](const AddBody& e) {
            return fmt::format("Add a body to {} of {}", e.name, node(e.node));
        },
        [&](const RemoveBody& e) {
            return fmt::format("Remove the body {}", inQuotes(before.graphs[e.graph].name));
        },
        [&](const AttributeToInput& e) {
            return fmt::format("Move {} of {} to an input", e.name, node(e.node));
        },
        [&](const SetOperator& e) {
            return fmt::format("Change {} to {}", node(e.node), e.opType);
        },
        [&](const Connect& e) {
            return e.value ? fmt::format("Connect input {} of {} to {}", e.input, node(e.node),
                                         value(e.value))
                           : fmt::format("Disconnect input {} of {}", e.input, node(e.node));
        },
        [&](const ConnectConstant& e) {
            return fmt::format("Give input {} of {} a new constant", e.input, node(e.node));
        },
        [&](const RemoveNodeInput& e) {
            return fmt::format("Remove input {} of {}", e.input, node(e.node));
        },
        [&](const SetOutputCount& e) {
            return fmt::format("Give {} {}", node(e.node), counted(e.count, "output"));
        },
        [&](const Redirect& e) {
            return fmt::format("Use {} in place of {}", value(e.with), value(e.value));
        },
        [&](const SetConstant& e) { return fmt::format("Change the constant {}", value(e.value)); },
        [&](const TransposeConstant& e) { return fmt::format("Transpose {}", value(e.value)); },
        [&](const ConvertConstant& e) {
            return fmt::format("Convert the constant {} to {}", value(e.value), e.dtype);
        },
        [&](const SeparateOutput& e) {
            return fmt::format("Give output {} of {} a name of its own", e.output, node(e.node));
        },
        [&](const RenameNode& e) {
            return fmt::format("Rename {} to {}", node(e.node), inQuotes(e.name));
        },
        [&](const RenameValue& e) {
            return fmt::format("Rename {} to {}", value(e.value), inQuotes(e.name));
        },
        [&](const AddNode& e) { return fmt::format("Add {}", e.opType); },
        [&](const InsertNode& e) {
            return fmt::format("Insert {} after {}", e.opType, value(e.value));
        },
        [&](const DeleteNodes& e) {
            return fmt::format("Delete {}{}",
                               e.nodes.size() == 1 ? node(e.nodes[0])
                                                   : counted(e.nodes.size(), "node"),
                               e.reconnect ? " and reconnect" : "");
        },
        [&](const SetType& e) { return fmt::format("Declare {} as {}", value(e.value), e.type); },
        [&](const AddInput& e) { return fmt::format("Add the input {}", inQuotes(e.name)); },
        [&](const AddOutput& e) { return fmt::format("Make {} an output", value(e.value)); },
        [&](const RemovePort& e) {
            return fmt::format("Remove the {} {}", side(e.side), value(e.value));
        },
        [&](const MovePort& e) {
            return fmt::format("Move the {} {} to position {}", side(e.side), value(e.value),
                               e.position);
        },
        [&](const ConvertPort& e) {
            return fmt::format("Convert the {} {}", side(e.side), value(e.value));
        },
        [&](const RenameSize& e) {
            return fmt::format("Rename the size {} to {}", inQuotes(e.size), inQuotes(e.name));
        },
        [&](const SetMetadata& e) {
            return fmt::format("{} the metadata {}", e.value ? "Set" : "Remove", inQuotes(e.key));
        },
        [&](const SetModelInfo&) { return fmt::format("Change the model's description"); },
        [&](const ImportOpset& e) {
            return fmt::format("Import opset {}{}", e.version,
                               e.domain.empty() ? "" : " of " + inQuotes(e.domain));
        },
        [&](const SortNodes&) { return fmt::format("Sort the nodes"); },
        [&](const RefreshDeclarations&) { return fmt::format("Refresh the declared types"); },
        [&](const Transform& e) { return e.describe(before); },
    };
    return printable(std::visit(sentence, edit));
}

} // namespace fixpoint
