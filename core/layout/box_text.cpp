#include "core/layout/box_text.h"

#include "core/ir/attribute_text.h"
#include "core/support/text.h"

#include <algorithm>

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

BoxText textOfNode(const Diagram& diagram, NodeId id, const TypedGraph& types, ScopeId scope)
{
    const Node& node = types.model().nodes[id];
    BoxText text{printable(elided(node.opType, 100)),
                 {},
                 builtInOperators().purposeOf(canonicalDomain(node.domain), node.opType)};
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
        if (isMain(attribute) && text.rows.size() < mostRows)
            text.rows.push_back(
                {printable(elided(attribute.name, 100)), elided(shortValueText(attribute), 100)});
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

BoxText textOf(const Diagram& diagram, const Box& box, const TypedGraph& types, ScopeId scope)
{
    if (box.node)
        return textOfNode(diagram, box.node, types, scope);
    if (box.value) {
        const std::string name = printable(elided(types.model().values[box.value].name, 200));
        return {box.count > 1 ? fmt::format("{} +{} more", name, box.count - 1) : name};
    }
    const Module& module = (*diagram.modules)[box.module];
    return {printable(module.name) + (module.sort == Module::Sort::Repeats
                                          ? fmt::format("  ×{}", module.children.size())
                                          : ""),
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
    // Other, Layer, Activation, Normalization, Pooling, Math, Shape, Data, Control
    static constexpr std::array<std::uint32_t, 9> colours{
        0x5b6472, 0x2f5fa8, 0xa3502d, 0x2f7a5b, 0x1f7a8c, 0x4a5568, 0x7a5c3e, 0x6b4fa3, 0x9c3f78};
    return colours.at(static_cast<std::size_t>(purpose));
}

std::uint32_t colourOf(Kind kind)
{
    // None, Tensor, ScalarTensor, Shape, ScalarNative
    static constexpr std::array<std::uint32_t, 5> colours{0x8a8f98, 0x56657a, 0x2b7bd6, 0xb86e00,
                                                          0x1d8a4c};
    return colours.at(static_cast<std::size_t>(kind));
}

} // namespace fixpoint
