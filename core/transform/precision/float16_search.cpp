#include "core/transform/precision/float16_search.h"

#include "core/compare/kept_run.h"
#include "core/infer/analysis.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/checking.h"
#include "core/transform/inline_functions.h"
#include "core/transform/precision/half_range.h"
#include "core/transform/readmission.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The values that may pass float16's range on inputs like those of a run.
Names overflowsIn(const KeptRun& wide, const HalfRange& half)
{
    // A mask is kept for its constant already.
    constexpr double maskMagnitude = 1e30;
    Names names;
    for (const ValueId value : computedValues(wide.types) | std::views::keys) {
        const Tensor* tensor = wide.result.last(value);
        if (!tensor || tensor->dtype != DType::Float32)
            continue;
        const Statistics statistics = statisticsOf(*tensor).value_or(Statistics{});
        const double magnitude = std::max(-statistics.least, statistics.greatest);
        if (magnitude > half.largest() && magnitude < maskMagnitude)
            names.push_back(wide.types.model().values[value].name);
    }
    return names;
}

/// What a conversion may leave out, in the order of the graph.
struct Narrowings {
    /// Each node that computes floats.
    std::vector<OptionalChange> nodes;
    /// Each reader of large weights, by their bytes.
    std::vector<OptionalChange> weights;
};

Narrowings narrowingsOf(const Model& model)
{
    const TypedGraph types = Inferencer().types(model);
    Narrowings all;
    for (const SiteId site : types.order()) {
        const Node& node = types.nodeAt(site);
        bool hasFloats = false;
        double bytes = 0;
        for (const auto* ports : {&node.inputs, &node.outputs}) {
            for (const ValueId value : *ports) {
                const Type& type =
                    value ? types.type(types.slot(types.scopeOf(site), value)) : Type{};
                if (type.dtype != DType::Float32)
                    continue;
                hasFloats = true;
                const auto count =
                    static_cast<std::uint64_t>(type.elementCount().number().value_or(0));
                if (types.index().isStoredConstant(value) && count >= fewestRoundedElements)
                    bytes += static_cast<double>(count * sizeof(float));
            }
        }
        if (!hasFloats || node.is("Constant"))
            continue;
        all.nodes.push_back({model.nameOf(types.nodeIdAt(site))});
        if (bytes > 0)
            all.weights.push_back({all.nodes.back().name, bytes});
    }
    return all;
}

Names namesOf(const std::vector<OptionalChange>& changes)
{
    return {std::from_range, changes | std::views::transform(&OptionalChange::name)};
}

class Float16Searcher {
public:
    Float16Searcher(const Retrial& retrial, int mostRuns)
        : retrial_(retrial), mostRuns_(mostRuns), source_(retrial.source())
    {
        // The conversion does the same first, so the names are those that it will know.
        if (!source_.functions->empty())
            source_ = orRefuse(apply(ModelIndex(source_), InlineFunctions{})).model;
    }

    /// `first` is what came of the conversion as it is given.
    Float16Search search(const ConvertToFloat16& given, Attempt first)
    {
        given_ = best_ = given;
        result_ = std::move(first);
        if (result_.isObjected() && result_.judgement.inputs)
            keepOverflows();
        if (result_.isObjected())
            keepWhatMatters();
        return outcome();
    }

private:
    void keepOverflows()
    {
        const Names overflows =
            overflowsIn(keptRunOf(source_, {}, result_.judgement.inputs.value().other, 0,
                                  retrial_.options().settings, retrial_.context()),
                        HalfRange(given_.dtype()));
        given_.overflows.append_range(overflows);
        if (!overflows.empty())
            passes({}, {}, 1);
    }

    /// Starts with every node in float32, and gives up first on the weights and then on the nodes.
    void keepWhatMatters()
    {
        const Narrowings all = narrowingsOf(source_);
        const Names allNodes = namesOf(all.nodes);
        Names kept;
        if (!passes({}, allNodes, 1)) {
            if (!passes(namesOf(all.weights), allNodes, 1))
                return;
            const double share = shareToUse();
            kept = leftOutOf(all.weights, (mostRuns_ - runs_) / 2,
                             [&](const Names& some) { return passes(some, allNodes, share); });
        }
        const double share = shareToUse();
        leftOutOf(all.nodes, mostRuns_ - runs_,
                  [&](const Names& some) { return passes(kept, some, share); });
    }

    /// Most of the tolerance that is left. A result at its very edge would pass on the trials'
    /// inputs only.
    double shareToUse() const
    {
        constexpr double usable = 0.75;
        double used = 0;
        for (const OutputVerdict& output : result_.judgement.outputs) {
            if (output.tolerance > 0)
                used = std::max(used, output.error.value_or(0) / output.tolerance);
        }
        return std::lerp(used, 1.0, usable);
    }

    /// If it stays within that share of the tolerance, it is the best so far.
    bool passes(const Names& kept, const Names& widened, double share)
    {
        ++runs_;
        ConvertToFloat16 conversion = given_;
        conversion.keep.append_range(kept);
        conversion.widen.append_range(widened);
        Attempt tried = retrial_.attempt(conversion);
        const auto isWithin = [&](const OutputVerdict& output) {
            return output.error.value_or(0) <= share * output.tolerance;
        };
        if (tried.isObjected() ||
            (share < 1 && !std::ranges::all_of(tried.judgement.outputs, isWithin)))
            return false;
        best_ = std::move(conversion);
        result_ = std::move(tried);
        return true;
    }

    Float16Search outcome() const
    {
        const TypedGraph types = Inferencer().types(result_.edited.model);
        std::map<DType, double> nodes;
        std::map<DType, double> weights;
        for (const SiteId site : types.order()) {
            const SlotId output = types.output(site, 0);
            if (output && types.nodeIdAt(site).index < source_.nodes.size())
                ++nodes[types.type(output).dtype];
        }
        for (const GraphId graph : types.index().graphs()) {
            for (const ValueId value : types.index().graph(graph).values) {
                if (const std::optional<Tensor> tensor = storedTensor(types.index(), value))
                    weights[tensor->dtype] +=
                        static_cast<double>(elementCount(*tensor).value_or(0));
            }
        }
        const auto shareIn = [&](std::map<DType, double>& counts) {
            return counts[DType::Float32] /
                   std::max(counts[DType::Float32] + counts[given_.dtype()], 1.0);
        };
        // A model that keeps all of its large weights has not been converted.
        const bool hasNarrowed =
            best_.keep.size() == given_.keep.size() || weights[given_.dtype()] > 0;
        return {best_,          result_.judgement, hasNarrowed && !result_.isObjected(),
                shareIn(nodes), shareIn(weights),  runs_};
    }

    const Retrial& retrial_;
    int mostRuns_;
    Model source_;
    /// With the overflows, once they are known.
    ConvertToFloat16 given_;
    ConvertToFloat16 best_;
    Attempt result_;
    int runs_ = 1;
};

} // namespace

std::optional<std::string> ConvertToFloat16::retreat(const Retrial& retrial)
{
    constexpr int mostRuns = 16;
    // Another target's kernels need not be those of the runtime that checks.
    if (retrial.objected.judgement.ground == Ground::NoKernel &&
        target != ConvertToFloat16{}.target)
        return std::nullopt;
    const Result<Float16Search> search =
        attempt([&] { return Float16Searcher(retrial, mostRuns).search(*this, retrial.objected); });
    if (!search || !search->meetsTolerance)
        return std::nullopt;
    *this = search->conversion;
    return fmt::format("More stays float32 to keep the outputs. {} Without that: {}",
                       toString(*search), retrial.objected.judgement.reason);
}

Result<Float16Search> searchFloat16(const Model& model, const VerifyOptions& options,
                                    const Context& context)
{
    constexpr int mostRuns = 40;
    return attempt([&] {
        const Retrial retrial(ModelIndex(model), options, context);
        Attempt first = retrial.attempt(ConvertToFloat16{});
        if (first.judgement.ground == Ground::NotRun)
            refuse("{}", first.judgement.reason);
        return Float16Searcher(retrial, mostRuns).search({}, std::move(first));
    });
}

std::string toString(const Float16Search& search)
{
    return fmt::format(
        "{} of the nodes and {} of the weights stay float32. The error is {}, {} the "
        "tolerance, after {}.",
        asPercent(search.singleNodes), asPercent(search.singleWeights),
        asPercent(search.judgement.error()), search.meetsTolerance ? "within" : "still above",
        counted(static_cast<std::size_t>(search.runs), "run"));
}

} // namespace fixpoint
