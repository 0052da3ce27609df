#include "core/io/output_guard.h"
#include "core/report/reports.h"
#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/common/views/flame_graph.h"
#include "widgets/common/views/plot.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/costing.h"
#include "widgets/panels/panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QSplitter>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

/// The graph has the colours of the chosen measure for as long as this can be seen.
class CostPanel final : public Panel {
public:
    explicit CostPanel(Document& document) : Panel(document), coster_(refreshWith<Coster>())
    {
        refreshWith<Profiler>();
        QStringList titles;
        for (const Measure measure : measures)
            titles << shown(titleOf(measure));
        addChoice("Measure", titles << "Time", [this](std::size_t row) {
            coster_.setMeasure(row < measures.size() ? std::optional(measures.at(row))
                                                     : std::nullopt);
        });
        addChoice("Group", {"By module", "By operator"}, [this](std::size_t row) {
            isByModule_ = row == 0;
            invalidate();
        });
        addChoice("Picture", {"Flame graph", "Against a size", "Memory along the run"},
                  [this](std::size_t row) { pictures_->setCurrentIndex(static_cast<int>(row)); });
        auto* compares = new QCheckBox("Before the last edit");
        compares->setObjectName(compares->text());
        connect(compares, &QCheckBox::toggled, &coster_, &Coster::setComparesWithLast);
        addControl(compares);
        addButton("Export…", [this] { exportFigures(); });
        for (QWidget* picture : std::initializer_list<QWidget*>{flames_, growth_, memory_})
            pictures_->addWidget(picture);
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(rows_);
        splitter->addWidget(pictures_);
        splitter->setSizes({1400, 1000});
        auto* content = new QWidget;
        auto* column = new QVBoxLayout(content);
        column->setContentsMargins({});
        total_->setContentsMargins(8, 0, 8, 0);
        total_->setObjectName("Total");
        total_->setMinimumWidth(1);
        column->addWidget(total_);
        column->addWidget(splitter, 1);
        setContent(content);
        rows_->setSortable(1, [this](int clicked) {
            isByAmount_ = clicked > 0;
            invalidate();
        });
    }

    void refresh() override
    {
        const auto costing = coster_.result();
        if (!costing)
            return;
        total_->setText(describeTotal(*costing));
        showRows(costing);
        std::vector<FlameGraph::Bar> bars;
        for (const CostRow& row : costing->byModule)
            bars.push_back(
                {shown(row.name.substr(row.name.rfind('/') + 1)), amountOf(row), row.depth});
        flames_->setBars(std::move(bars),
                         [this, costing](std::size_t row) { goTo(costing->byModule[row]); });
        showGrowth(costing->cost.total[coster_.measure().value_or(Measure::Macs)]);
        memory_->setData({"Live bytes", costing->cost.liveBytes, "inputs", "outputs",
                          [](double bytes) { return shown(withPrefix(bytes)); },
                          [this, costing](std::size_t place) {
                              document().navigator().reveal(costing->cost.nodes[place].node);
                          },
                          false, costing->cost.peakAt});
    }

protected:
    void showEvent(QShowEvent* event) override
    {
        coster_.setWanted(true);
        Panel::showEvent(event);
    }

    void hideEvent(QHideEvent* /*event*/) override { coster_.setWanted(false); }

private:
    void addChoice(const QString& name, const QStringList& options,
                   const std::function<void(std::size_t)>& choose)
    {
        auto* choice = new QComboBox;
        choice->setObjectName(name);
        choice->setAccessibleName(name);
        choice->addItems(options);
        connect(choice, &QComboBox::currentIndexChanged, this,
                [choose](int row) { choose(static_cast<std::size_t>(row)); });
        addControl(choice);
    }

    double amountOf(const CostRow& row) const
    {
        if (const std::optional<Measure> measure = coster_.measure())
            return usualValue(row.figures[*measure]);
        return std::ranges::fold_left(
            row.nodes, 0.0, [&](double sum, NodeId node) { return sum + coster_.amountOf(node); });
    }

    bool isPartial(const CostRow& row) const
    {
        const std::optional<Measure> measure = coster_.measure();
        return measure && row.figures.isPartial(*measure);
    }

    QString describeTime(double inNodes) const
    {
        const double rest = document().finding<Profiler>().microsecondsOf(NodeId{});
        if (inNodes + rest == 0)
            return "Take a profile in the Time panel first.";
        return QString("Time: %1 in nodes, and %2 that belongs to none")
            .arg(coster_.format(inNodes), coster_.format(rest));
    }

    QString describeTotal(const Costing& costing) const
    {
        const std::optional<Measure> measure = coster_.measure();
        if (!measure)
            return describeTime(amountOf(costing.byModule[0]));
        const Count& total = costing.cost.total[*measure];
        std::string text =
            fmt::format("{}: {}", titleOf(*measure), describe(costing.cost.total, *measure));
        if (costing.before)
            text += fmt::format("; before: {}", describe(*costing.before, *measure));
        if (!costing.cost.branches.empty())
            text += ". Each If counts with its costlier branch";
        if (costing.cost.cache)
            text += fmt::format(". Bytes of the cache: {}", describe(*costing.cost.cache));
        if (!costing.cost.unknown.empty())
            text += fmt::format(". Not counted in full: {}, first {}",
                                counted(costing.cost.unknown.size(), "node"),
                                inQuotes(scene().model().nameOf(costing.cost.unknown[0])));
        return shown(
            text + ". Orange costs most." +
            (total.number() ? "" : " Numbers take an open batch as 1, and other sizes as 128."));
    }

    void showRows(const std::shared_ptr<const Costing>& costing)
    {
        std::vector<std::pair<double, const CostRow*>> sorted;
        for (const CostRow& row : isByModule_ ? costing->byModule : costing->byOperator)
            sorted.emplace_back(amountOf(row), &row);
        if (isByAmount_)
            std::ranges::stable_sort(sorted, std::greater(),
                                     &std::pair<double, const CostRow*>::first);
        rows_->setRows(
            sorted.size(),
            [this, sorted, costing, whole = amountOf(costing->byModule[0])](std::size_t row) {
                const auto [amount, entry] = sorted[row];
                const bool hasShare = whole > 0 && !isPartial(costing->byModule[0]);
                return Row{{shown(entry->name),
                            (isPartial(*entry) ? "≥ " : "") + coster_.format(amount),
                            hasShare ? shown(asPercent(amount / whole)) : QString()}};
            },
            [this, sorted, costing](std::size_t row) { goTo(*sorted[row].second); });
    }

    /// Against the open size in which it grows fastest.
    void showGrowth(const Count& total)
    {
        constexpr std::int64_t largest = 4096;
        const std::vector<const Symbol*> sizes = total.symbols();
        if (sizes.empty())
            return growth_->setData(
                {"It depends on no open size", {0}, {}, {}, [](double) { return "0"; }});
        const Symbol* size = std::ranges::max(sizes, {}, [&](const Symbol* each) {
            return std::pair(degreeIn(total, *each), usualSize(*each));
        });
        std::vector<double> amounts;
        for (std::int64_t number = 32; number <= largest; number += 32)
            amounts.push_back(static_cast<double>(total.valueAt([&](const Symbol& symbol) {
                return symbol.name == size->name ? number : usualSize(symbol);
            })));
        growth_->setData({"Against " + shown(size->name), std::move(amounts), "32",
                          QString::number(largest),
                          [](double amount) { return shown(withPrefix(amount)); }});
    }

    /// To its costliest node.
    void goTo(const CostRow& row) const
    {
        if (!row.nodes.empty() && coster_.result())
            document().navigator().reveal(std::ranges::max(
                row.nodes, {}, [&](NodeId node) { return coster_.amountOf(node); }));
    }

    void exportFigures()
    {
        const QString path = QFileDialog::getSaveFileName(this, "Export the cost", "cost.csv",
                                                          "CSV (*.csv);;JSON (*.json)");
        if (const auto costing = coster_.result(); costing && !path.isEmpty())
            document().report(writeOutput(toPath(path),
                                          path.endsWith(".json", Qt::CaseInsensitive)
                                              ? costReport(*scene().analysis, Format::Json).text
                                              : costAsCsv(costing->cost, scene().model()),
                                          document().source()));
    }

    Coster& coster_;
    QLabel* total_ = plainLabel({});
    RowsView* rows_ = new RowsView("Costs", {{"Part"}, {"Amount"}, {"Share"}});
    QStackedWidget* pictures_ = new QStackedWidget;
    FlameGraph* flames_ = new FlameGraph;
    Plot* growth_ = new Plot("Against a size");
    Plot* memory_ = new Plot("Memory along the run");
    bool isByModule_ = true;
    bool isByAmount_ = true;
};

} // namespace

Panel* newCostPanel(Document& document)
{
    return new CostPanel(document);
}

} // namespace fixpoint
