#include "core/infer/kinds/config.h"

#include "core/infer/kinds/kind_flow.h"
#include "core/ir/attribute_text.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

using Source = ConfigEntry::Source;

void addLiftedInputs(const Analysis& analysis, const Operator& op, TypedNode& typed)
{
    std::vector<Operand> operands;
    for (const SlotId slot : typed.inputs)
        operands.push_back(slot ? Operand{&analysis.type(slot), analysis.kind(slot),
                                          static_cast<bool>(analysis.constantBehind(slot))}
                                : Operand{});
    for (std::size_t input = 0; input < operands.size(); ++input) {
        const Formal* formal = formalAt(op.signature->inputs, input);
        if (!formal || !operands[input].type || !op.kinds.lifting.covers(input))
            continue;
        const Type& type = *operands[input].type;
        if (isLifted(op.kinds.lifting, operands, input))
            typed.config.push_back({formal->name, Source::Static,
                                    type.contents ? contentsText(type) : toString(type)});
        else
            typed.config.push_back(
                {formal->name, Source::Runtime,
                 printable(analysis.model().values[analysis.valueAt(typed.inputs[input])].name)});
    }
}

} // namespace

std::string_view toString(Source source)
{
    static constexpr std::array names{"attribute", "default", "Static", "Runtime"};
    return names.at(static_cast<std::size_t>(source));
}

TypedNode typedNodeAt(const Analysis& analysis, SiteId site)
{
    const Node& node = analysis.nodeAt(site);
    TypedNode typed{analysis.model().nameOf(analysis.nodeIdAt(site))};
    for (std::size_t input = 0; input < node.inputs.size(); ++input)
        typed.inputs.push_back(analysis.input(site, input));
    for (std::size_t output = 0; output < node.outputs.size(); ++output)
        typed.outputs.push_back(analysis.output(site, output));
    for (const Attribute& attribute : node.attributes)
        typed.config.push_back({attribute.name, Source::Attribute, shortValueText(attribute)});
    if (const Operator* op = analysis.at(site).op) {
        for (const AttributeSpec& spec : op->signature->attributes) {
            if (spec.fallback && !node.attribute(spec.name))
                typed.config.push_back(
                    {spec.name, Source::Default, shortValueText(*spec.fallback)});
        }
        addLiftedInputs(analysis, *op, typed);
    }
    return typed;
}

} // namespace fixpoint
