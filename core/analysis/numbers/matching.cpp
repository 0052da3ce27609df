#include "core/analysis/numbers/matching.h"

#include "core/analysis/numbers/likeness.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_parts.h"

#include <absl/strings/str_replace.h>

#include <ranges>

namespace fixpoint {
namespace {

using Group = Counterparts::Group;

constexpr std::size_t largestGroup = 24;
/// Without the structure to vouch for it, a partner must be this near.
constexpr double nearEnough = 0.3;
/// Those this much further away than the nearest may still be the partner.
constexpr double almostAsNear = 1.1;
/// Fewer elements are equal by chance.
constexpr std::size_t fewestTelling = 8;
/// What each difference counts against a partner, as if it were an error. Names mislead most often.
constexpr double doubtOfOtherWiring = 0.2;
constexpr double doubtOfOtherOperator = 0.1;
constexpr double doubtOfOtherName = 0.01;
constexpr double doubtOfOtherShape = 0.005;

class PartnerSearch {
public:
    PartnerSearch(const KeptRun& run, const Counterparts& others, double tolerance)
        : run_(run), types_(run.types), others_(others), tolerance_(tolerance)
    {
    }

    void visitInput(ValueId input)
    {
        standings_[input] = {};
        match(input, {}, {});
    }

    void visit(NodeId id)
    {
        Standing above{.isFixed = true};
        for (const ValueId input : types_.index().reads(id)) {
            const auto found = standings_.find(input);
            if (found == standings_.end() || types_.index().isStoredConstant(input))
                continue;
            // The error of a quantised weight counts for the layer that reads it.
            if (!found->second.isFixed)
                above = {std::move(above.related), std::max(above.error, found->second.error)};
            for (const Counterpart* each : found->second.related) {
                if (above.related.size() < 2 * largestGroup &&
                    !std::ranges::contains(above.related, each))
                    above.related.push_back(each);
            }
        }
        const Node& node = types_.model().nodes[id];
        const Traits& traits = traitsOf(types_.at(types_.site(mainScope, id)).op);
        if (traits.data == DataRole::Unread)
            above.error = 0;
        for (const ValueId output : node.outputs | std::views::filter(&ValueId::operator bool)) {
            standings_[output] = above;
            // Quantised integers are compared once they are real numbers again.
            if (!traits.requantizes || isFloat(types_.type(output).dtype))
                match(output, id, above);
        }
    }

    std::unordered_map<ValueId, Partner> partners() && { return std::move(partners_); }

private:
    /// Where a value is on the other side. One without a partner takes that of its inputs.
    struct Standing {
        Group related;
        double error = 0;
        /// Whether it depends on constants alone.
        bool isFixed = false;
    };

    struct Option {
        const Counterpart* other = nullptr;
        double distance = 0;
        /// What speaks against it besides its numbers.
        double doubt = 0;

        double score() const { return std::min(distance, 1.0) + doubt; }
    };

    /// An array that was dumped from PyTorch has the name of its module, or the end of that.
    std::vector<std::string> namesOf(ValueId value, NodeId producer) const
    {
        std::vector names{types_.model().values[value].name};
        if (!producer || !others_.areArrays())
            return names;
        const std::string& node = types_.model().nodes[producer].name;
        const std::string module =
            absl::StrReplaceAll(node.substr(0, node.rfind('/')), {{"/", "."}});
        for (std::size_t dot = module.find('.'); dot != std::string::npos;
             dot = module.find('.', dot + 1))
            names.push_back(module.substr(dot + 1));
        return names;
    }

    /// Whether it decodes what the node before it has made of a computed value with a partner.
    bool endsQuantisePair(NodeId node) const
    {
        const Model& model = types_.model();
        if (!node || !requantizes(model.nodes[node]))
            return false;
        const NodeId first = types_.index().definition(model.nodes[node].input(0)).producer;
        return first && requantizes(model.nodes[first]) &&
               partners_.contains(model.nodes[first].input(0));
    }

    static bool goesBy(std::span<const std::string> names, const Counterpart& other)
    {
        return std::ranges::contains(names, other.name) ||
               std::ranges::find_first_of(other.aliases, names) != other.aliases.end();
    }

    std::vector<Option> optionsFor(ValueId value, NodeId producer, const Tensor& tensor,
                                   const Group& sources) const
    {
        const std::vector<double> sample = sampleOf(tensor);
        const bool isTelling =
            sample.size() >= fewestTelling && std::ranges::min(sample) != std::ranges::max(sample);
        const Group results = others_.resultsOf(sources);
        const std::string_view opType =
            producer ? types_.model().nodes[producer].opType : std::string_view();
        const std::vector<std::string> names = namesOf(value, producer);
        const std::uint64_t count = elementCount(tensor).value_or(0);
        const Group candidates = others_.areArrays()
                                     ? others_.arraysLike(count, sample, names)
                                     : others_.ofSize(count, results.empty() ? sources : results);
        const bool isOnlyRounded = endsQuantisePair(producer) && !others_.areArrays();
        std::vector<Option> options;
        for (const Counterpart* other : candidates) {
            // Noise may take it nearer to a later value. But a pair computes at most an activation.
            if (isOnlyRounded && !std::ranges::contains(sources, other) &&
                builtInOperators().purposeOf("", others_.operatorOf(*other)) != Purpose::Activation)
                continue;
            const double distance = overallError(sample, other->sample);
            const bool isResult = std::ranges::contains(results, other);
            const bool isNamed = goesBy(names, *other);
            if (!isResult && !isNamed && distance > (isTelling ? nearEnough : tolerance_) &&
                !(other->value && std::ranges::contains(sources, other)))
                continue;
            const bool isAlike = others_.operatorOf(*other) == opType;
            double doubt = (isResult ? 0 : doubtOfOtherWiring) +
                           (isAlike ? 0 : doubtOfOtherOperator) + (isNamed ? 0 : doubtOfOtherName) +
                           (other->tensor.dims == tensor.dims ? 0 : doubtOfOtherShape);
            // Numbers that nearly agree outweigh all else.
            if (isTelling)
                doubt *= std::min(distance + tolerance_, 1.0);
            options.push_back({other, distance, doubt});
        }
        std::ranges::stable_sort(options, {}, &Option::score);
        return options;
    }

    Partner bestOf(const Tensor& tensor, std::span<const Option> options) const
    {
        constexpr std::size_t mostRead = 3;
        constexpr std::size_t mostTurned = 4;
        Partner best;
        double bestScore = HUGE_VAL;
        const auto weigh = [&](const Option& option, const Tensor& expected,
                               const std::vector<std::size_t>& layout) {
            const double error = overallError(tensor, expected);
            if (const double score = Option{{}, error, option.doubt}.score(); score < bestScore) {
                best = {option.other, layout, error};
                bestScore = score;
            }
        };
        for (const Option& option : options | std::views::take(mostRead)) {
            // The sample has told nearly all, unless it has missed what differs.
            if (!best.other || best.error > 2 * option.distance + tolerance_)
                weigh(option, option.other->tensor, {});
        }
        std::size_t turned = 0;
        for (const Option& option : options) {
            for (const auto& layout : layoutsBetween(tensor, option.other->tensor)) {
                if (best.error > nearEnough && turned++ < mostTurned)
                    weigh(option, orRefuse(transposed(option.other->tensor, layout)), layout);
            }
        }
        return best;
    }

    void match(ValueId value, NodeId producer, const Standing& above)
    {
        const std::optional<Tensor> tensor = run_.tensorOf(value);
        if (!tensor || !isComparable(*tensor) || types_.type(value).isContainer() ||
            types_.index().isStoredConstant(value))
            return;
        const std::vector<Option> options = optionsFor(value, producer, *tensor, above.related);
        Partner partner = bestOf(*tensor, options);
        // Codes are compared once they are real numbers again.
        const bool isCode = partner.other && isInteger(tensor->dtype) &&
                            bitWidth(tensor->dtype) <= 32 && isFloat(partner.other->tensor.dtype) &&
                            partner.error > tolerance_;
        if (!partner.other || isCode)
            return;
        // The other side has fused this node with the next, and only holds what they start from.
        if (partner.error > tolerance_ && !others_.areArrays() &&
            std::ranges::contains(above.related, partner.other) && !onlyPassesOn(types_, producer))
            return;
        Standing& standing = standings_[value] = {{partner.other}, partner.error, above.isFixed};
        for (const Option& option : options) {
            if (standing.related.size() < largestGroup && option.other != partner.other &&
                option.distance <=
                    std::min(almostAsNear * options[0].distance, nearEnough) + tolerance_)
                standing.related.push_back(option.other);
        }
        partner.inherited = above.isFixed ? partner.error : above.error;
        partners_[value] = std::move(partner);
    }

    const KeptRun& run_;
    const TypedGraph& types_;
    const Counterparts& others_;
    double tolerance_;
    std::unordered_map<ValueId, Standing> standings_;
    std::unordered_map<ValueId, Partner> partners_;
};

/// Few values have an array, so one that is merely near to it is not its partner.
void keepNearest(std::unordered_map<ValueId, Partner>& partners, const KeptRun& run,
                 double tolerance)
{
    std::unordered_map<const Counterpart*, double> least;
    for (const Partner& partner : partners | std::views::values) {
        double& error = least.try_emplace(partner.other, partner.error).first->second;
        error = std::min(error, partner.error);
    }
    std::erase_if(partners, [&](const auto& entry) {
        const auto& [value, partner] = entry;
        const bool isNamed = run.types.model().values[value].name == partner.other->name;
        return !isNamed && partner.error > std::max(least[partner.other], tolerance);
    });
}

} // namespace

std::unordered_map<ValueId, Partner> partnersOf(const KeptRun& run, const Counterparts& others,
                                                double tolerance, const Context& context)
{
    PartnerSearch search(run, others, tolerance);
    for (const Declaration& input : *run.types.model().main().inputs)
        search.visitInput(input.value);
    const std::vector<NodeId>& order = run.types.index().graph(Model::mainGraph).order;
    for (double done = 0; const NodeId node : order) {
        if (context.stop.stop_requested())
            refuse("The comparison was cancelled");
        context.progress(done++ / static_cast<double>(order.size()));
        search.visit(node);
    }
    std::unordered_map<ValueId, Partner> partners = std::move(search).partners();
    if (others.areArrays())
        keepNearest(partners, run, tolerance);
    return partners;
}

} // namespace fixpoint
