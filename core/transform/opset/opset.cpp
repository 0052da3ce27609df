#include "core/transform/opset/opset.h"

#include "core/edit/changes.h"
#include "core/edit/constants.h"
#include "core/edit/declare.h"
#include "core/edit/fragment.h"
#include "core/edit/moved_attributes.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/io/onnx_converter.h"
#include "core/ir/attribute_text.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/expand_operator.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

// Nodes are converted one by one, so that all else in the model stays as it is.

namespace fixpoint {
namespace {

constexpr int oldestOpset = 7;
constexpr std::size_t mostNamedFailures = 5;

std::int64_t leastIrVersion(int opset)
{
    constexpr std::array firstOpsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25};
    return 3 + (std::ranges::upper_bound(firstOpsets, opset) - firstOpsets.begin());
}

bool isDefault(const Attribute& attribute, const Signature& signature)
{
    const AttributeSpec* spec = signature.attribute(attribute.name);
    return spec && spec->fallback && sameValue(*spec->fallback, attribute);
}

/// A node in another opset's form, with the constants that it needs by input.
struct Converted {
    Node node;
    std::map<std::size_t, Tensor> constants;
};

class NodeConverter {
public:
    NodeConverter(Draft& draft, const TypedGraph& types, NodeId id, const Operator& from,
                  const Operator* to, int opset)
        : draft_(draft),
          types_(types),
          id_(id),
          node_(types.model().nodes[id]),
          from_(from),
          to_(to),
          opset_(opset)
    {
    }

    /// An error is a clause that says what stands in the way.
    Result<> convert()
    {
        const bool meansTheSame = to_ && keepsMeaning();
        const std::optional<Converted> converted = meansTheSame ? reformed() : std::nullopt;
        const std::optional<std::string> obstacle =
            converted ? faultIn(*converted)
            : !to_    ? "there is no such operator yet"
            : meansTheSame
                ? "an input would have to become an attribute, but is no constant or has none"
                : "the operator means something else there";
        if (!obstacle) {
            for (const ValueId input : node_.inputs)
                draft_.dropIfUnused(input);
            draft_.rewire(id_) = converted->node;
            for (const auto& [input, tensor] : converted->constants)
                change(draft_, ConnectConstant{id_, input, tensor});
        } else if (!node_.bodies().empty() ||
                   !(replaceBy(convertWithOnnx(fragmentOf(types_, std::array{id_}), opset_)) ||
                     replaceBy(convertedDefinition()))) {
            return failure("{}", printable(*obstacle));
        }
        return {};
    }

private:
    bool keepsMeaning() const
    {
        const std::optional<NewMeaning>& change = from_.traits.newMeaning;
        if (!change || (from_.opset < change->opset) == (opset_ < change->opset))
            return true;
        const Type data = commonType(types_, node_.input(0));
        return change->spares && change->spares({from_.opset, node_.attributes, std::array{&data}});
    }

    /// Moves parameters between attributes and inputs, and keeps the defaults that change.
    std::optional<Converted> reformed() const
    {
        const Signature& source = *from_.signature;
        const Signature& target = *to_->signature;
        Converted result{node_};
        std::vector<Attribute> attributes = std::exchange(result.node.attributes, {});
        for (const AttributeSpec& spec : source.attributes) {
            if (spec.fallback && !node_.attribute(spec.name) && target.attribute(spec.name) &&
                !isDefault(*spec.fallback, target))
                attributes.push_back(Attribute::of(spec.name, spec.fallback->value));
        }
        for (const Attribute& attribute : attributes) {
            const auto input = inputForAttribute(target, attribute.name);
            const DType dataType = commonType(types_, node_.input(0)).dtype;
            if (const auto tensor =
                    input ? attributeAsInput(attribute, target, *input, dataType) : std::nullopt)
                result.constants[*input] = *tensor;
            else if (target.attribute(attribute.name) ||
                     (!isDefault(attribute, source) && attribute.name != "num_outputs"))
                result.node.attributes.push_back(attribute);
        }
        if (target.attribute("num_outputs") && !node_.input(1) && result.constants.empty() &&
            !node_.attribute("num_outputs"))
            result.node.attributes.push_back(
                Attribute::of("num_outputs", std::ssize(node_.outputs)));
        while (result.node.inputs.size() > greatestCount(target.inputs).value_or(SIZE_MAX)) {
            const ValueId input = result.node.inputs.back();
            result.node.inputs.pop_back();
            if (input && !moveToAttribute(input, result.node))
                return std::nullopt;
        }
        fillRequiredInputs(result);
        return result;
    }

    bool moveToAttribute(ValueId input, Node& node) const
    {
        const Formal* formal = formalAt(from_.signature->inputs, node.inputs.size());
        const AttributeSpec* spec = formal ? attributeForInput(*to_->signature, *formal) : nullptr;
        const auto tensor = tensorOfContents(commonType(types_, input));
        const auto attribute = spec && tensor ? inputAsAttribute(*tensor, *spec) : std::nullopt;
        if (attribute)
            node.attributes.push_back(*attribute);
        return attribute.has_value();
    }

    /// Before opset 13, Resize wants empty tensors for the inputs that it does not use.
    void fillRequiredInputs(Converted& result) const
    {
        if (!node_.is("Resize"))
            return;
        for (std::size_t input = 0; input < leastCount(to_->signature->inputs); ++input) {
            if (!result.node.input(input))
                result.constants[input] = tensorOfRaw(DType::Float32, {0}, {});
        }
    }

    std::optional<std::string> faultIn(const Converted& converted) const
    {
        if (hasBodies(node_.attributes) || hasReferences(node_.attributes)) {
            for (const Attribute& attribute : converted.node.attributes) {
                if (!to_->signature->attribute(attribute.name))
                    return "it has no attribute " + inQuotes(attribute.name) + " there";
            }
            return std::nullopt;
        }
        if (to_->signature->deprecated)
            return "the operator is deprecated there";
        std::map<std::size_t, Type> types;
        for (std::size_t input = 0; input < converted.node.inputs.size(); ++input) {
            if (converted.node.inputs[input])
                types[input] = commonType(types_, converted.node.inputs[input]);
        }
        for (const auto& [input, tensor] : converted.constants)
            types[input] = typeWithContents(tensor);
        std::vector<const Type*> inputs(types.empty() ? 0 : types.rbegin()->first + 1);
        for (const auto& [input, type] : types)
            inputs[input] = &type;
        return rerun(*to_, converted.node, inputs).fault.transform([](const Fault& fault) {
            return fault.message;
        });
    }

    bool replaceBy(const Result<Model>& fragment)
    {
        if (!fragment || Draft(ModelIndex(*fragment)).types().hasErrors())
            return false;
        replaceByFragment(draft_, id_, *fragment);
        return true;
    }

    Result<Model> convertedDefinition() const
    {
        return definitionOf(types_, id_)
            .and_then([&](const Model& parts) {
                return apply(ModelIndex(parts), SetOpset{.version = opset_});
            })
            .transform([](Edited converted) { return std::move(converted.model); });
    }

    Draft& draft_;
    const TypedGraph& types_;
    NodeId id_;
    const Node& node_;
    const Operator& from_;
    const Operator* to_;
    int opset_;
};

void setDefaultOpset(std::vector<OpsetImport>& opsets, int version)
{
    if (!opsetVersion(opsets, ""))
        opsets.emplace_back();
    for (OpsetImport& opset : opsets) {
        if (canonicalDomain(opset.domain).empty())
            opset.version = version;
    }
}

} // namespace

FIXPOINT_TRANSFORM(SetOpset)

std::string SetOpset::suggest(const Situation& now)
{
    version = defaultOpset(now.types.model(), Model::mainGraph);
    return fmt::format("The model has opset {}. The newest is {}.", version, newestOpset(""));
}

std::string SetOpset::describe(const Model& /*before*/) const
{
    return fmt::format("Convert to opset {}", version);
}

void SetOpset::apply(Draft& draft) const
{
    if (version < oldestOpset || version > newestOpset(""))
        refuse("The opset must be from {} to {}, not {}", oldestOpset, newestOpset(""), version);
    const auto opset = static_cast<int>(version);
    const TypedGraph& types = draft.types();
    const Model& model = types.model();
    std::vector<std::string> failures;
    for (const GraphId graph : types.index().graphs()) {
        for (const NodeId id : types.index().graph(graph).order) {
            draft.checkStop();
            const Node& node = model.nodes[id];
            const Operator* from =
                canonicalDomain(node.domain).empty() ? operatorOf(model, node) : nullptr;
            const Operator* to = builtInOperators().find("", node.opType, opset);
            // Where the standard has no such operator yet, a vendor's form is no conversion.
            const auto versions = versionsOf("", node.opType);
            if (!versions.empty() && versions[0].since > opset && from &&
                versions[0].since <= from->opset)
                to = nullptr;
            if (!from || (to && to->signature == from->signature))
                continue;
            if (const Result<> converted =
                    NodeConverter(draft, types, id, *from, to, opset).convert();
                !converted)
                failures.push_back(
                    fmt::format("{} ({})", describeNode(model, id), converted.error().message));
        }
    }
    if (!failures.empty())
        refuse("{} cannot be written in opset {}: {}{}", counted(failures.size(), "node"), opset,
               fmt::join(failures | std::views::take(mostNamedFailures), ", "),
               failures.size() > mostNamedFailures ? " and others" : "");
    ModelHeader& header = draft.model().header.edit();
    setDefaultOpset(header.opsets, opset);
    for (Function& function : draft.model().functions.edit())
        setDefaultOpset(function.opsets, opset);
    if (model.listsConstantsAsInputs() && leastIrVersion(opset) > 3) {
        // From IR version 4 on, an initializer that is listed as an input is no constant.
        Graph& main = draft.graph(Model::mainGraph);
        std::erase_if(main.inputs.edit(), [&](const Declaration& input) {
            return std::ranges::contains(*main.initializers, input.value, &Initializer::value);
        });
    }
    header.irVersion = std::max(header.irVersion.value_or(3), leastIrVersion(opset));
}

} // namespace fixpoint
