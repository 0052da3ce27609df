#include "core/analysis/numbers/float16_search.h"

#include "core/analysis/numbers/error_measure.h"
#include "core/infer/analysis.h"
#include "core/run/comparison.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr int mostRuns = 40;

class Float16Searcher {
public:
    Float16Searcher(const Verification& wide, const VerifyOptions& options, const Context& context)
        : wide_(*wide.run), options_(options), context_(context)
    {
        // Other inputs may give somewhat more than these did.
        constexpr double safeMagnitude = 65504.0 / 2;
        // A mask is kept for its constant already.
        constexpr double maskMagnitude = 1e30;
        for (const auto& [value, real, inferred, agrees, statistics] : wide.values) {
            const double magnitude =
                statistics ? std::max(-statistics->least, statistics->greatest) : 0;
            if (real.dtype == DType::Float32 && magnitude > safeMagnitude &&
                magnitude < maskMagnitude && !model().functionAround(model().values[value].graph))
                overflows_.push_back(model().values[value].name);
        }
    }

    Float16Search search()
    {
        std::vector<std::string> kept;
        Float16Search best = tryKeeping(kept, true);
        for (std::size_t count = 2;
             !best.meetsTolerance && !suspects_.empty() && runs_ < mostRuns / 2; count *= 2) {
            kept.append_range(suspects_ | std::views::take(count));
            if (const Float16Search tried = tryKeeping(kept, true); tried.error < best.error)
                best = tried;
        }
        // Those that were added first have done the most, so the last go first.
        for (std::size_t chunk = best.conversion.keep.size() / 2; best.meetsTolerance && chunk > 0;
             chunk /= 2) {
            for (std::size_t end = best.conversion.keep.size(); end >= chunk && runs_ < mostRuns;
                 end -= chunk) {
                kept = best.conversion.keep;
                const auto last = kept.begin() + static_cast<std::ptrdiff_t>(end);
                kept.erase(last - static_cast<std::ptrdiff_t>(chunk), last);
                if (const Float16Search tried = tryKeeping(kept, false); tried.meetsTolerance)
                    best = tried;
            }
        }
        best.runs = runs_;
        return best;
    }

private:
    const Model& model() const { return wide_.types.model(); }

    Float16Search tryKeeping(const std::vector<std::string>& kept, bool findsSuspects)
    {
        context_.progress(static_cast<double>(runs_++) / mostRuns);
        Float16Search tried;
        tried.conversion.keep = kept;
        tried.conversion.overflows = overflows_;
        const TypedGraph types = Inferencer().types(
            orRefuse(apply(wide_.types.index(), tried.conversion, context_)).model,
            wide_.types.options());
        const RunResult result =
            orRefuse(runForReal(types, wide_.inputs, options_.settings, context_, !findsSuspects));
        for (const auto& [name, expected] : wide_.result.outputs) {
            const auto [error, largest] =
                deviationOf(result.outputs.at(name), expected).value_or(Deviation{HUGE_VALL, 1});
            tried.error =
                std::max(tried.error, error == 0 ? 0 : static_cast<double>(error / largest));
        }
        tried.meetsTolerance = tried.error <= options_.tolerance.value_or(0.01);
        countShares(types, tried);
        if (findsSuspects && !tried.meetsTolerance)
            findSuspects(types, result, kept);
        return tried;
    }

    /// The float16 nodes, by the error that each adds. The conversion keeps all ids.
    void findSuspects(const TypedGraph& types, const RunResult& result,
                      const std::vector<std::string>& kept)
    {
        std::unordered_map<ValueId, double> errors;
        std::multimap<double, std::string, std::greater<>> ranked;
        const ModelIndex& index = wide_.types.index();
        for (const NodeId id : index.graph(Model::mainGraph).order) {
            const ValueId value = model().nodes[id].output(0);
            if (!value || !types.index().contains(id) || index.isStoredConstant(value))
                continue;
            double inherited = 0;
            for (const ValueId input : index.reads(id))
                inherited = std::max(inherited, errors[input]);
            const Tensor* expected = wide_.result.last(value);
            const Tensor* actual = result.last(types.model().nodes[id].output(0));
            const bool isCompared = actual && expected && actual->dims == expected->dims &&
                                    isComparable(*actual) && isComparable(*expected);
            const double error = errors[value] =
                isCompared ? relativeError(*actual, *expected) : inherited;
            // Errors that are independent add up in their squares.
            if (isCompared && actual->dtype == DType::Float16 &&
                !std::ranges::contains(kept, model().nameOf(id)))
                ranked.emplace(error > inherited ? error * error - inherited * inherited : 0,
                               model().nameOf(id));
        }
        suspects_.assign_range(ranked | std::views::values);
    }

    void countShares(const TypedGraph& types, Float16Search& tried) const
    {
        std::map<DType, double> nodes;
        std::map<DType, double> weights;
        for (const SiteId site : types.order()) {
            const SlotId output = types.output(site, 0);
            if (output && wide_.types.index().contains(types.nodeIdAt(site)))
                ++nodes[types.type(output).dtype];
        }
        for (const auto& [value, tensor] : *types.model().main().initializers)
            weights[tensor->dtype] += static_cast<double>(elementCount(*tensor).value_or(0));
        const auto shareIn = [](std::map<DType, double>& counts) {
            return counts[DType::Float32] /
                   std::max(counts[DType::Float32] + counts[DType::Float16], 1.0);
        };
        tried.singleNodes = shareIn(nodes);
        tried.singleWeights = shareIn(weights);
    }

    const KeptRun& wide_;
    const VerifyOptions& options_;
    const Context& context_;
    std::vector<std::string> overflows_;
    std::vector<std::string> suspects_;
    int runs_ = 0;
};

} // namespace

Result<Float16Search> searchFloat16(const Model& model, const VerifyOptions& options,
                                    const Context& context)
{
    return attempt([&] {
        const Verification wide = orRefuse(verify(model,
                                                  {.bindings = options.bindings,
                                                   .inputs = options.inputs,
                                                   .seed = options.seed,
                                                   .settings = options.settings,
                                                   .loadsByDefault = false},
                                                  context));
        return Float16Searcher(wide, options, context).search();
    });
}

std::string toString(const Float16Search& search)
{
    return fmt::format(
        "{} of the nodes and {} of the weights stay float32. The error is {}, {} the "
        "tolerance, after {}.",
        asPercent(search.singleNodes), asPercent(search.singleWeights), asPercent(search.error),
        search.meetsTolerance ? "within" : "still above",
        counted(static_cast<std::size_t>(search.runs), "run"));
}

} // namespace fixpoint
