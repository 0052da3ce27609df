#include "core/infer/analysis.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/ops/misspellings.h"
#include "core/transform/expand_operator.h"
#include "core/transform/target/kernel_limits.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

using Cause = TargetGap::Cause;

std::span<const Kernel> kernelsFor(const Node& node, const Target& target)
{
    const auto found = target.kernels.find(fullNameOf(canonicalDomain(node.domain), node.opType));
    return found == target.kernels.end() ? std::span<const Kernel>() : found->second;
}

/// An input or output of a node that is a tensor of a known element type.
struct TypedPort {
    const Formal& formal;
    ValueId value;
    DType dtype;
    bool isFirstInput = false;
};

std::vector<TypedPort> typedPortsOf(const TypedGraph& types, SiteId site)
{
    const Node& node = types.nodeAt(site);
    const Signature& signature = *types.at(site).op->signature;
    std::vector<TypedPort> ports;
    for (std::size_t port = 0; port < node.inputs.size() + node.outputs.size(); ++port) {
        const bool isInput = port < node.inputs.size();
        const std::size_t place = isInput ? port : port - node.inputs.size();
        const SlotId slot = isInput ? types.input(site, place) : types.output(site, place);
        const Formal* formal = formalAt(isInput ? signature.inputs : signature.outputs, place);
        if (slot && formal && types.type(slot).isTensor() &&
            types.type(slot).dtype != DType::Unknown)
            ports.push_back({*formal, types.valueAt(slot), types.type(slot).dtype, port == 0});
    }
    return ports;
}

/// A port that the standard ties to an integer type, as it does a Reshape's shape, keeps that.
DType changedTypeOf(const TypedPort& port, const TypeChanges& changes)
{
    const auto change = changes.find(port.dtype);
    const bool canChange =
        change != changes.end() &&
        (isFloat(port.dtype) ||
         std::ranges::contains(port.formal.allowed, change->second, &Type::dtype));
    return canChange ? change->second : port.dtype;
}

/// Such a port needs no type of the target's. Nor does a Cast from or to one.
bool isExempt(const TypedPort& port, const TypedGraph& types, const Node& node)
{
    if (!node.is("Cast"))
        return port.formal.allowed.size() == 1 && port.dtype == DType::Int64;
    const auto isCast = [&](const Use& use) { return types.model().nodes[use.node].is("Cast"); };
    return port.isFirstInput || std::ranges::none_of(types.index().uses(port.value), isCast);
}

std::optional<TargetGap> gapOfKernel(const Kernel& kernel, const TypedGraph& types, SiteId site,
                                     const TypeChanges& changes)
{
    const Operator* op = types.at(site).op;
    if (!op)
        return std::nullopt;
    if (!kernel.versions.contains(op->signature->since))
        return TargetGap{site, Cause::Version,
                         fmt::format("lacks its form of opset {}", op->signature->since)};
    for (const TypedPort& port :
         kernel.types.empty() ? std::vector<TypedPort>() : typedPortsOf(types, site)) {
        const std::string& variable =
            port.formal.typeVariable.empty() ? port.formal.name : port.formal.typeVariable;
        const auto allowed =
            kernel.types.find(port.isFirstInput && kernel.types.contains("*") ? "*" : variable);
        if (allowed != kernel.types.end() &&
            !std::ranges::contains(allowed->second, changedTypeOf(port, changes)))
            return TargetGap{site, Cause::Type,
                             fmt::format("has no kernel of it for {}", port.dtype)};
    }
    for (const Limit& limit : kernel.limits) {
        if (std::string breach = breachOf(limit, types, site); !breach.empty())
            return TargetGap{site, Cause::Limit, std::move(breach)};
    }
    return std::nullopt;
}

/// That of the kernel which comes nearest.
std::optional<TargetGap> gapOfKernels(const TypedGraph& types, SiteId site, const Target& target,
                                      const TypeChanges& changes)
{
    TargetGap nearest{site, Cause::Operator, "lacks the operator"};
    for (const Kernel& kernel : kernelsFor(types.nodeAt(site), target)) {
        std::optional<TargetGap> gap = gapOfKernel(kernel, types, site, changes);
        if (gap && gap->cause > nearest.cause)
            nearest = *gap;
        if (gap)
            continue;
        if (target.elementTypes.empty() || !types.at(site).op)
            return std::nullopt;
        for (const TypedPort& port : typedPortsOf(types, site)) {
            if (!target.hasType(changedTypeOf(port, changes)) &&
                !isExempt(port, types, types.nodeAt(site)))
                return TargetGap{site, Cause::Type, fmt::format("lacks {}", port.dtype)};
        }
        return std::nullopt;
    }
    return nearest;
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
    TargetCheck(const TypedGraph& types, const Target& target)
        : types_(types),
          target_(target),
          hasStaticInputs_(
              std::ranges::all_of(*types.model().main().inputs,
                                  [&](const Declaration& input) {
                                      return types.type(input.value).elementCount().isNumber();
                                  })),
          isFolded_(target.folds ? foldableSites(types, Folder::Target)
                                 : std::vector<bool>(types.siteCount()))
    {
    }

    std::optional<TargetGap> gapAt(SiteId site)
    {
        const bool isCall = !types_.at(site).op && !types_.scopesInside(site).empty();
        if (isFolded_[site.index] || types_.nodeAt(site).is("Constant"))
            return std::nullopt;
        std::optional<TargetGap> gap =
            isCall ? std::nullopt : gapOfKernels(types_, site, target_, {});
        return gap && !findsAnotherWay(site) ? gap : gapOfShapes(site);
    }

private:
    bool findsAnotherWay(SiteId site)
    {
        if (target_.widens && !failsInHalf(types_, site, target_) &&
            hasKernel(types_, site, target_, {{DType::Float16, DType::Float32}}))
            return true;
        if (!target_.expands || !types_.at(site).op)
            return false;
        // Nodes with the same attributes and input types share their outcome.
        const auto [known, isNew] =
            expandable_.try_emplace({types_.at(site).op, types_.at(site).result});
        if (isNew)
            known->second = runsByDefinition(types_, site, target_);
        return known->second;
    }

    std::optional<TargetGap> gapOfShapes(SiteId site) const
    {
        const Node& node = types_.nodeAt(site);
        const ScopeId scope = types_.scopeOf(site);
        for (const auto* ports : {&node.outputs, &node.inputs}) {
            for (const ValueId value : *ports) {
                const Type* type = value ? &types_.type(types_.slot(scope, value)) : nullptr;
                if (!type || !type->isTensor())
                    continue;
                if (type->rank() > target_.greatestRank)
                    return TargetGap{site, Cause::Rank,
                                     fmt::format("takes at most {} axes", target_.greatestRank)};
                if (ports == &node.outputs && target_.needsStaticSizes && hasStaticInputs_ &&
                    !type->elementCount().isNumber())
                    return TargetGap{site, Cause::Sizes,
                                     "needs static sizes, but its result depends on data"};
            }
        }
        return std::nullopt;
    }

    const TypedGraph& types_;
    const Target& target_;
    bool hasStaticInputs_;
    std::vector<bool> isFolded_;
    std::map<std::pair<const Operator*, const NodeResult*>, bool> expandable_;
};

} // namespace

bool hasKernel(const TypedGraph& types, SiteId site, const Target& target,
               const TypeChanges& changes)
{
    return !gapOfKernels(types, site, target, changes);
}

bool failsInHalf(const TypedGraph& types, SiteId site, const Target& target, DType half)
{
    const TypeChanges halved{{DType::Float32, half}};
    const auto takesTypes = [&](const Kernel& kernel) {
        return !gapOfKernel({kernel.versions, kernel.types}, types, site, halved);
    };
    return !hasKernel(types, site, target, halved) &&
           (!target.widens || half != DType::Float16 ||
            std::ranges::any_of(kernelsFor(types.nodeAt(site), target), takesTypes));
}

std::vector<bool> foldableSites(const TypedGraph& types, Folder folder)
{
    std::vector<bool> isFoldable(types.siteCount());
    for (const SiteId site : types.order()) {
        const Node& node = types.nodeAt(site);
        const auto slotOf = [&](ValueId value) { return types.slot(types.scopeOf(site), value); };
        const auto isConstant = [&](ValueId input) {
            const SiteId producer = input ? types.producer(slotOf(input)) : SiteId{};
            return !input || types.index().isStoredConstant(input) ||
                   (producer && isFoldable[producer.index]);
        };
        const auto isKnown = [&](ValueId output) {
            const std::optional<Contents>& contents = types.type(slotOf(output)).contents;
            return contents && std::ranges::all_of(*contents, &Element::isNumber);
        };
        const Operator* op = types.at(site).op;
        const bool readsOnlySizes =
            folder == Folder::Target ? node.is("Shape") : op && op->traits.data == DataRole::Unread;
        isFoldable[site.index] = op && op->traits.purity == Purity::Pure &&
                                 !hasBodies(node.attributes) &&
                                 (std::ranges::all_of(node.inputs, isConstant) ||
                                  (readsOnlySizes && node.output(0) && isKnown(node.output(0))));
    }
    return isFoldable;
}

std::vector<TargetGap> gapsIn(const TypedGraph& types, const Target& target)
{
    std::vector<TargetGap> gaps;
    TargetCheck check(types, target);
    std::unordered_set<NodeId> reported;
    for (const SiteId site : types.order()) {
        if (std::optional<TargetGap> gap = check.gapAt(site);
            gap && reported.insert(types.nodeIdAt(site)).second)
            gaps.push_back(std::move(*gap));
    }
    return gaps;
}

} // namespace fixpoint
