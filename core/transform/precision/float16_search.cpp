#include "core/transform/precision/float16_search.h"

#include "core/compare/kept_run.h"
#include "core/compare/measure.h"
#include "core/infer/analysis.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/checking.h"
#include "core/transform/inline_functions.h"

#include <ranges>

namespace fixpoint {
namespace {

using Names = std::vector<std::string>;

/// The values that may pass float16's range on inputs like those of a run.
Names overflowsIn(const KeptRun& wide)
{
    // Other inputs may give somewhat more than these did.
    constexpr double safeMagnitude = 65504.0 / 2;
    // A mask is kept for its constant already.
    constexpr double maskMagnitude = 1e30;
    Names names;
    for (const ValueId value : computedValues(wide.types) | std::views::keys) {
        const Tensor* tensor = wide.result.last(value);
        if (!tensor || tensor->dtype != DType::Float32)
            continue;
        const Statistics statistics = statisticsOf(*tensor).value_or(Statistics{});
        const double magnitude = std::max(-statistics.least, statistics.greatest);
        if (magnitude > safeMagnitude && magnitude < maskMagnitude)
            names.push_back(wide.types.model().values[value].name);
    }
    return names;
}

/// The float16 nodes of the main graph, by the error that each adds. A conversion keeps all ids.
Names suspectsIn(const KeptRun& narrow, const KeptRun& wide)
{
    std::unordered_map<ValueId, double> errors;
    std::multimap<double, std::string, std::greater<>> ranked;
    const ModelIndex& index = wide.types.index();
    for (const NodeId id : index.graph(Model::mainGraph).order) {
        const ValueId value = index.model().nodes[id].output(0);
        if (!value || !narrow.types.index().contains(id) || index.isStoredConstant(value))
            continue;
        double inherited = 0;
        for (const ValueId input : index.reads(id))
            inherited = std::max(inherited, errors[input]);
        const Tensor* expected = wide.result.last(value);
        const Tensor* actual = narrow.result.last(narrow.types.model().nodes[id].output(0));
        const bool isCompared = actual && expected && actual->dims == expected->dims &&
                                isComparable(*actual) && isComparable(*expected);
        const double error = errors[value] =
            isCompared ? overallError(*actual, *expected) : inherited;
        // Errors that are independent add up in their squares.
        if (actual && actual->dtype == DType::Float16)
            ranked.emplace(error > inherited ? error * error - inherited * inherited : 0,
                           index.model().nameOf(id));
    }
    return {std::from_range, ranked | std::views::values};
}

class Float16Searcher {
public:
    Float16Searcher(const Retrial& retrial, int mostRuns) : retrial_(retrial), mostRuns_(mostRuns)
    {
        // The conversion does the same first, so the names are those that it will know.
        source_ = retrial.source();
        if (!source_.functions->empty())
            source_ = orRefuse(apply(ModelIndex(source_), InlineFunctions{})).model;
    }

    /// `first` is what came of the conversion as it is given.
    Float16Search search(const ConvertToFloat16& given, Attempt first)
    {
        conversion_ = given;
        best_ = outcomeOf(first);
        if (!best_.meetsTolerance && first.judgement.inputs)
            keepMore(std::move(first));
        if (best_.meetsTolerance)
            keepFewer(given.keep.size());
        best_.runs = runs_;
        return best_;
    }

private:
    Attempt attemptConversion()
    {
        ++runs_;
        return retrial_.attempt(conversion_);
    }

    KeptRun runOn(const Model& model, const NamedTensors& inputs) const
    {
        return keptRunOf(model, {}, inputs, 0, retrial_.options().settings, retrial_.context());
    }

    /// First what overflows, and then ever more of the nodes that add the most error.
    void keepMore(Attempt last)
    {
        for (std::size_t count = 2; last.isObjected() && last.judgement.inputs;) {
            const TrialInputs inputs = *last.judgement.inputs;
            const KeptRun wide = runOn(source_, inputs.other);
            if (!addNew(conversion_.overflows, overflowsIn(wide), SIZE_MAX)) {
                const Result<KeptRun> narrow =
                    attempt([&] { return runOn(last.edited.model, inputs.own); });
                if (!narrow || !addNew(conversion_.keep, suspectsIn(*narrow, wide), count))
                    return;
                count *= 2;
            }
            last = attemptConversion();
            if (!last.isObjected() || last.judgement.error() < best_.judgement.error())
                best_ = outcomeOf(last);
        }
    }

    static bool addNew(Names& list, const Names& names, std::size_t most)
    {
        const std::set<std::string> known(std::from_range, list);
        const std::size_t before = list.size();
        for (const std::string& name : names) {
            if (!known.contains(name) && list.size() - before < most)
                list.push_back(name);
        }
        return list.size() > before;
    }

    /// Those that were added first have done the most, so the last go first.
    void keepFewer(std::size_t chosen)
    {
        const Names& kept = best_.conversion.keep;
        for (std::size_t chunk = (kept.size() - chosen) / 2; chunk > 0; chunk /= 2) {
            for (std::size_t end = kept.size(); end >= chosen + chunk && runs_ < mostRuns_;
                 end -= chunk) {
                conversion_ = best_.conversion;
                const auto last = conversion_.keep.begin() + static_cast<std::ptrdiff_t>(end);
                conversion_.keep.erase(last - static_cast<std::ptrdiff_t>(chunk), last);
                if (const Attempt fewer = attemptConversion(); !fewer.isObjected())
                    best_ = outcomeOf(fewer);
            }
        }
    }

    Float16Search outcomeOf(const Attempt& attempt) const
    {
        const TypedGraph types = Inferencer().types(attempt.edited.model);
        std::map<DType, double> nodes;
        std::map<DType, double> weights;
        for (const SiteId site : types.order()) {
            const SlotId output = types.output(site, 0);
            if (output && types.nodeIdAt(site).index < source_.nodes.size())
                ++nodes[types.type(output).dtype];
        }
        for (const auto& [value, tensor] : *types.model().main().initializers)
            weights[tensor->dtype] += static_cast<double>(elementCount(*tensor).value_or(0));
        const auto shareIn = [](std::map<DType, double>& counts) {
            return counts[DType::Float32] /
                   std::max(counts[DType::Float32] + counts[DType::Float16], 1.0);
        };
        return {conversion_, attempt.judgement, !attempt.isObjected(), shareIn(nodes),
                shareIn(weights)};
    }

    const Retrial& retrial_;
    int mostRuns_;
    Model source_;
    ConvertToFloat16 conversion_;
    Float16Search best_;
    int runs_ = 1;
};

} // namespace

std::optional<std::string> ConvertToFloat16::retreat(const Retrial& retrial)
{
    constexpr int mostRuns = 16;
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
