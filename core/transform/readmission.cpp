#include "core/transform/readmission.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <span>

namespace fixpoint {
namespace {

class Readmission {
public:
    using Run = std::span<const OptionalChange>;

    Readmission(Run all, int attempts, const std::function<bool(const Names&)>& passes)
        : all_(all), isOut_(all.size(), true), attempts_(attempts), passes_(passes)
    {
    }

    Names search() &&
    {
        suspect(all_);
        while (!harmful_.empty() && attempts_ > 0) {
            const Run run = harmful_.extract(harmful_.begin()).mapped();
            const Run first = run.first(middleOf(run));
            const Run second = run.subspan(first.size());
            // Later changes have less of the model behind them to magnify their errors.
            if (letIn(second)) {
                suspect(first);
                continue;
            }
            suspect(second);
            if (attempts_ > 0 && !letIn(first))
                suspect(first);
        }
        return leftOut();
    }

private:
    static double worthOf(Run run)
    {
        return std::ranges::fold_left(run | std::views::transform(&OptionalChange::worth), 0.0,
                                      std::plus());
    }

    static std::size_t middleOf(Run run)
    {
        const double half = worthOf(run) / 2;
        std::size_t middle = 1;
        for (double worth = run[0].worth; middle + 1 < run.size() && worth < half; ++middle)
            worth += run[middle].worth;
        return middle;
    }

    void suspect(Run run)
    {
        if (run.size() > 1)
            harmful_.emplace(worthOf(run), run);
    }

    bool letIn(Run run)
    {
        --attempts_;
        const auto first = isOut_.begin() + (run.data() - all_.data());
        std::fill_n(first, run.size(), false);
        const bool passes = passes_(leftOut());
        std::fill_n(first, run.size(), !passes);
        return passes;
    }

    Names leftOut() const
    {
        Names names;
        for (const auto& [change, isOut] : std::views::zip(all_, isOut_)) {
            if (isOut)
                names.push_back(change.name);
        }
        return names;
    }

    Run all_;
    std::vector<bool> isOut_;
    int attempts_;
    const std::function<bool(const Names&)>& passes_;
    /// Runs of changes that are known to do harm together.
    std::multimap<double, Run, std::greater<>> harmful_;
};

} // namespace

Names leftOutOf(const std::vector<OptionalChange>& changes, int attempts,
                const std::function<bool(const Names&)>& passes)
{
    return Readmission(changes, attempts, passes).search();
}

} // namespace fixpoint
