#include "core/layout/box_text.h"

#include "core/ir/attribute_text.h"
#include "core/layout/node_roles.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostRows = 6;
constexpr std::size_t mostEntries = 6;

bool isFolded(const Diagram& diagram, ValueId input)
{
    return input && !diagram.portOf(input);
}

/// Exporters spell out defaults, which would crowd out what matters.
bool isMain(const Attribute& attribute)
{
    const auto* list = attribute.get<std::vector<std::int64_t>>();
    const auto* number = attribute.get<std::int64_t>();
    const auto isAll = [&](std::int64_t usual) {
        return list ? std::ranges::count(*list, usual) == std::ssize(*list)
                    : number && *number == usual;
    };
    const std::string_view name = attribute.name;
    if (name == "dilations" || name == "strides" || name == "group" || name == "saturate" ||
        name == "stash_type")
        return !isAll(1);
    if (name == "pads" || name == "allowzero" || name == "ceil_mode" || name == "training_mode" ||
        name == "storage_order")
        return !isAll(0);
    return name != "epsilon" && name != "momentum" && name != "auto_pad" && name != "cubic_coeff_a";
}

std::string shortText(const Type& type)
{
    return type.contents && type.contents->size() <= mostEntries ? contentsText(type)
                                                                 : label(type.withoutContents());
}

/// "42 nodes: Conv ×4, LSTM". A body that only chooses between others is told by theirs.
std::string textOfBody(const ModelIndex& index, GraphId body)
{
    constexpr std::size_t mostCounted = 1000;
    std::vector<NodeId> nodes;
    std::vector<GraphId> graphs{body};
    for (std::size_t next = 0; next < graphs.size(); ++next) { // NOLINT(*-loop-convert): it grows
        for (const NodeId node :
             index.graph(graphs[next]).order | std::views::take(mostCounted - nodes.size())) {
            if (index.ports().traits(node).hasBodies)
                graphs.append_range(index.model().nodes[node].bodies());
            else if (!index.ports().traits(node).isConstant)
                nodes.push_back(node);
        }
    }
    return fmt::format("{}{}{}{}", nodes.size() == mostCounted ? "over " : "",
                       counted(nodes.size(), "node"), nodes.empty() ? "" : ": ",
                       contentsOf(index.model(), nodes));
}

BoxText textOfNode(const Diagram& diagram, NodeId id, const TypedGraph& types, ScopeId scope)
{
    const Node& node = types.model().nodes[id];
    BoxText text{printable(elided(node.opType, 100)), {}, purposeOf(node)};
    const Operator* op = scope ? types.at(types.site(scope, id)).op : nullptr;
    for (std::size_t input = 0; input < node.inputs.size() && text.rows.size() < mostRows;
         ++input) {
        if (!isFolded(diagram, node.inputs[input]))
            continue;
        const Formal* formal = op ? formalAt(op->signature->inputs, input) : nullptr;
        text.rows.push_back(
            {formal && formal->option != Formal::Option::Variadic ? formal->name
                                                                  : fmt::format("#{}", input),
             scope ? shortText(types.type(types.slot(scope, node.inputs[input]))) : "",
             node.inputs[input]});
    }
    for (const Attribute& attribute : node.attributes) {
        if (!isMain(attribute) || text.rows.size() == mostRows)
            continue;
        text.rows.push_back({printable(elided(attribute.name, 100)),
                             attribute.graph() ? textOfBody(types.index(), attribute.graph())
                                               : elided(shortValueText(attribute), 100)});
    }
    return text;
}

} // namespace

std::size_t rowCount(const Diagram& diagram, const ModelIndex& index, NodeId node)
{
    const auto count =
        std::ranges::count_if(index.ports().inputs(node),
                              [&](ValueId input) { return isFolded(diagram, input); }) +
        std::ranges::count_if(index.model().nodes[node].attributes, isMain);
    return std::min(static_cast<std::size_t>(count), mostRows);
}

std::size_t likelyRowCount(const ModelIndex& index, NodeId node)
{
    const auto isStored = [&](ValueId input) {
        return input && (index.initializerOf(input) || index.isStoredConstant(input));
    };
    const auto count = std::ranges::count_if(index.ports().inputs(node), isStored) +
                       std::ranges::count_if(index.model().nodes[node].attributes, isMain);
    return std::min(static_cast<std::size_t>(count), mostRows);
}

NodeId nodeShownBy(const Diagram& diagram, const Box& box)
{
    return box.module ? (*diagram.modules)[box.module].head : box.node;
}

BoxText textOf(const Diagram& diagram, const Box& box, const TypedGraph& types, ScopeId scope)
{
    if (box.node)
        return textOfNode(diagram, box.node, types, scope);
    if (box.value) {
        const std::string name = printable(elided(types.model().values[box.value].name, 200));
        return {box.count > 1 ? fmt::format("{} +{} more", name, box.count - 1) : name};
    }
    const Module& module = (*diagram.modules)[box.module];
    if (module.head) {
        BoxText text = textOfNode(diagram, module.head, types, scope);
        text.title = printable(module.name);
        return text;
    }
    return {printable(module.name),
            {{shortCount(module.nodeCount()) + " nodes",
              module.parameters > 0 ? shortCount(module.parameters) + " params" : ""}}};
}

std::string shortCount(std::uint64_t count)
{
    auto scaled = static_cast<double>(count);
    for (const char unit : {'K', 'M', 'B', 'T'}) {
        scaled /= 1000;
        if (count >= 10'000 && scaled < 999.5)
            return fmt::format("{:.3g}{}", scaled, unit);
    }
    return std::to_string(count);
}

std::uint32_t colourOf(Purpose purpose)
{
    // None is red, amber or purple, which stand for errors, changes and Why.
    // Other, Layer, Activation, Normalization, Pooling, Math, Shape, Data, Control
    static constexpr std::array<std::uint32_t, 9> colours{
        0x6a7078, 0x2f5fa8, 0x5c7a29, 0x3d6f63, 0x3a7398, 0x4a5568, 0x73695b, 0x5d7186, 0x2b3440};
    return colours.at(static_cast<std::size_t>(purpose));
}

std::uint32_t colourOf(Kind kind)
{
    // None, Tensor, ScalarTensor, Shape, ScalarNative: one colour for the device, one for the host.
    static constexpr std::array<std::uint32_t, 5> colours{0x8a8f98, 0x56657a, 0x56657a, 0x08899b,
                                                          0x08899b};
    return colours.at(static_cast<std::size_t>(kind));
}

} // namespace fixpoint
