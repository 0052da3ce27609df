#include "core/infer/types/callee.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/common/views/plot.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/verifier.h"
#include "widgets/panels/panel.h"

#include <QSplitter>

#include <ranges>

namespace fixpoint {
namespace {

/// Each value's error against the other model, and how much of it each node adds.
class DriftPanel final : public Panel {
public:
    explicit DriftPanel(Document& document)
        : Panel(document),
          verifier_(refreshWith<Verifier>()),
          rows_(new RowsView("Drift", {{"Node"}, {"Error"}, {"It adds"}, {"Other side", 100}})),
          plot_(new Plot("Error along the depth"))
    {
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(rows_);
        splitter->addWidget(plot_);
        splitter->setSizes({3000, 2000});
        setContent(splitter);
        rows_->setEmptyText("Compare the model with another in Verify, to see how far each value "
                            "drifts from its partner there.");
        rows_->setSortable(addedColumn, [this](int column) {
            column_ = column;
            invalidate();
        });
    }

    void refresh() override
    {
        const auto run = verifier_.verification();
        if (!run) {
            rows_->setRows(0, {});
            return plot_->setData({});
        }
        const auto producerOf = [run](const ValueDrift& drift) {
            return run->run->types.index().definition(drift.value).producer;
        };
        const auto reveal = [=, this](const ValueDrift& drift) {
            document().navigator().reveal(verifier_.inScene(producerOf(drift)));
        };
        const std::vector<ValueDrift>& all = run->drift.values;
        std::vector<const ValueDrift*> sorted;
        for (const ValueDrift& drift : all)
            sorted.push_back(&drift);
        if (column_ == errorColumn || column_ == addedColumn)
            std::ranges::stable_sort(sorted, std::greater(),
                                     column_ == errorColumn ? &ValueDrift::error
                                                            : &ValueDrift::added);
        rows_->setRows(
            sorted.size(),
            [=](std::size_t row) {
                const ValueDrift& drift = *sorted[row];
                return Row{{shown(describeNode(run->run->types.model(), producerOf(drift))),
                            shown(asPercent(drift.error)), shown(asPercent(drift.added)),
                            shown(drift.partner)},
                           producerOf(drift) == run->originNode() ? theme().warning : QColor()};
            },
            [=](std::size_t row) { reveal(*sorted[row]); });
        const ValueDrift* witness = run->origin ? run->drift.find(run->origin->witness) : nullptr;
        plot_->setData({"The error of each value, in the order of the run",
                        {std::from_range, all | std::views::transform(&ValueDrift::error)},
                        "inputs",
                        "outputs",
                        [](double error) { return shown(asPercent(error)); },
                        [=](std::size_t position) { reveal(run->drift.values[position]); },
                        true,
                        witness ? std::optional<std::size_t>(witness - all.data()) : std::nullopt});
    }

private:
    static constexpr int errorColumn = 1;
    static constexpr int addedColumn = 2;

    Verifier& verifier_;
    RowsView* rows_;
    Plot* plot_;
    int column_ = addedColumn;
};

} // namespace

Panel* newDriftPanel(Document& document)
{
    return new DriftPanel(document);
}

} // namespace fixpoint
