#include "core/infer/analysis.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/transform/expand_operator.h"
#include "core/transform/target/target.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

std::span<const Kernel> kernelsFor(const Node& node, const Target& target)
{
    const std::string_view domain = canonicalDomain(node.domain);
    const auto found = target.kernels.find(
        domain.empty() ? node.opType : fmt::format("{}.{}", domain, node.opType));
    return found == target.kernels.end() ? std::span<const Kernel>() : found->second;
}

/// Empty where it takes the node.
std::string objectionOf(const Kernel& kernel, const TypedGraph& types, SiteId site,
                        const TypeChanges& changes)
{
    const Node& node = types.nodeAt(site);
    const Operator* op = types.at(site).op;
    if (!op)
        return {};
    const Signature& signature = *op->signature;
    if (!kernel.versions.contains(signature.since))
        return fmt::format("lacks its form of opset {}", signature.since);
    for (std::size_t port = 0; port < node.inputs.size() + node.outputs.size(); ++port) {
        const bool isInput = port < node.inputs.size();
        const std::size_t place = isInput ? port : port - node.inputs.size();
        const SlotId slot = isInput ? types.input(site, place) : types.output(site, place);
        const Formal* formal = formalAt(isInput ? signature.inputs : signature.outputs, place);
        if (!slot || !formal || !types.type(slot).isTensor() ||
            types.type(slot).dtype == DType::Unknown)
            continue;
        const DType own = types.type(slot).dtype;
        const std::string& variable =
            formal->typeVariable.empty() ? formal->name : formal->typeVariable;
        const auto allowed =
            kernel.types.find(port == 0 && kernel.types.contains("*") ? "*" : variable);
        if (allowed != kernel.types.end() &&
            !std::ranges::contains(allowed->second, changes.contains(own) ? changes.at(own) : own))
            return fmt::format("has no kernel of it for {}", own);
    }
    for (const auto& [name, allowed] : kernel.attributes) {
        const Attribute* attribute = signature.attributeOrDefault(node.attributes, name);
        const std::string* text = attribute ? attribute->get<std::string>() : nullptr;
        const std::int64_t* number = attribute ? attribute->get<std::int64_t>() : nullptr;
        if ((text || number) &&
            !std::ranges::contains(allowed, text ? *text : std::to_string(*number)))
            return printable(fmt::format("takes {} only as {}", name, fmt::join(allowed, " or ")));
    }
    return {};
}

bool runsByDefinition(const TypedGraph& types, SiteId site, const Target& target)
{
    const Result<Model> definition = standardDefinitionOf(types, types.nodeIdAt(site));
    Target anySizes = target;
    anySizes.needsStaticSizes = false;
    return definition && unsupportedIn(Inferencer().types(*definition), anySizes).empty();
}

class TargetCheck {
public:
    TargetCheck(const TypedGraph& types, const Target& target) : types_(types), target_(target) {}

    std::string objectionAt(SiteId site)
    {
        const Node& node = types_.nodeAt(site);
        for (std::size_t output = 0; output < node.outputs.size(); ++output) {
            const SlotId slot = types_.output(site, output);
            if (!slot || !types_.type(slot).isTensor())
                continue;
            if (types_.type(slot).rank() > target_.greatestRank)
                return fmt::format("takes at most {} axes", target_.greatestRank);
            if (target_.needsStaticSizes && hasStaticInputs_ &&
                !types_.type(slot).elementCount().isNumber())
                return "needs static sizes, but its result depends on data";
        }
        const bool isCall = !types_.at(site).op && !types_.scopesInside(site).empty();
        if (isCall || node.is("Constant") || hasKernel(types_, site, target_, {}) ||
            (target_.widens && !failsInHalf(types_, site, target_) &&
             hasKernel(types_, site, target_, {{DType::Float16, DType::Float32}})))
            return {};
        if (target_.expands && types_.at(site).op) {
            // Nodes with the same attributes and input types share their outcome.
            const auto [known, isNew] =
                expandable_.try_emplace({types_.at(site).op, types_.at(site).result});
            if (isNew)
                known->second = runsByDefinition(types_, site, target_);
            if (known->second)
                return {};
        }
        const std::span<const Kernel> kernels = kernelsFor(node, target_);
        if (kernels.empty())
            return "lacks the operator";
        const auto ofItsOpset = std::ranges::find_if(kernels, [&](const Kernel& kernel) {
            return kernel.versions.contains(types_.at(site).op->signature->since);
        });
        return objectionOf(ofItsOpset == kernels.end() ? kernels.back() : *ofItsOpset, types_, site,
                           {});
    }

    void checkModel(std::vector<Warning>& found)
    {
        const std::optional<int> opset = opsetVersion(types_.model().header->opsets, "");
        if (opset && !target_.opsets.contains(*opset))
            found.push_back({{},
                             fmt::format("The model has opset {}, which {} does not take", *opset,
                                         printable(target_.title))});
        for (const Declaration& input : *types_.model().main().inputs) {
            if (!target_.needsStaticSizes || types_.type(input.value).elementCount().isNumber())
                continue;
            hasStaticInputs_ = false;
            found.push_back({{},
                             fmt::format("The input {} is {}, but {} needs static sizes",
                                         inQuotes(types_.model().values[input.value].name),
                                         printable(toString(types_.type(input.value))),
                                         printable(target_.title))});
        }
    }

private:
    const TypedGraph& types_;
    const Target& target_;
    bool hasStaticInputs_ = true;
    std::map<std::pair<const Operator*, const NodeResult*>, bool> expandable_;
};

} // namespace

bool hasKernel(const TypedGraph& types, SiteId site, const Target& target,
               const TypeChanges& changes)
{
    return std::ranges::any_of(kernelsFor(types.nodeAt(site), target), [&](const Kernel& kernel) {
        return objectionOf(kernel, types, site, changes).empty();
    });
}

bool failsInHalf(const TypedGraph& types, SiteId site, const Target& target, DType half)
{
    const TypeChanges halved{{DType::Float32, half}};
    const auto takesTypes = [&](const Kernel& kernel) {
        return objectionOf({kernel.versions, kernel.types}, types, site, halved).empty();
    };
    return !hasKernel(types, site, target, halved) &&
           (!target.widens || half != DType::Float16 ||
            std::ranges::any_of(kernelsFor(types.nodeAt(site), target), takesTypes));
}

std::vector<Warning> unsupportedIn(const TypedGraph& types, const Target& target)
{
    std::vector<Warning> found;
    TargetCheck check(types, target);
    check.checkModel(found);
    std::unordered_set<NodeId> reported;
    for (const SiteId site : types.order()) {
        const NodeId node = types.nodeIdAt(site);
        if (const std::string objection = check.objectionAt(site);
            !objection.empty() && reported.insert(node).second)
            found.push_back({node, fmt::format("{}: {} {}", describeNode(types.model(), node),
                                               printable(target.title), objection)});
    }
    return found;
}

} // namespace fixpoint
