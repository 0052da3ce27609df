#include "core/compare/judgement.h"
#include "core/script/script.h"
#include "core/transform/precision/width_preferences.h"
#include "core/transform/quantise/quantise.h"
#include "widgets/common/text.h"
#include "widgets/common/views/plot.h"
#include "widgets/document/navigator.h"
#include "widgets/panels/panel.h"

#include <QSplitter>
#include <QToolButton>

#include <ranges>

namespace fixpoint {
namespace {

constexpr double bytesOfMegabyte = 1e6;

/// What the last quantising has chosen for each layer, and what else it could have.
class BitsPanel final : public Panel {
public:
    explicit BitsPanel(Document& document) : Panel(document)
    {
        for (const int bits : {4, 8, 32})
            pins_.push_back(addButton(QString("Pin to %1 bits").arg(bits),
                                      [this, bits] { pinSelected(bits); }));
        rows_->wrapLastColumn();
        rows_->setEmptyText("Quantise the model, from the Tools menu, to see here which layers "
                            "have asked for more bits.");
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(plot_);
        splitter->addWidget(rows_);
        splitter->setSizes({1000, 2000});
        setContent(splitter);
        connect(&document, &Document::historyChanged, this, &BitsPanel::invalidate);
    }

    void refresh() override
    {
        const Revision* revision = lastQuantising();
        for (QToolButton* pin : pins_) {
            pin->setEnabled(previewedRequest().has_value());
            pin->setToolTip(
                "Quantises again, with the selected layer at these bits. It takes a preview.");
        }
        plot_->setVisible(revision != nullptr);
        layers_.clear();
        if (revision) {
            plot(revision->tradeoffs);
            list(*revision);
        }
        rows_->setRows(
            layers_.size(),
            [layers = layers_](std::size_t row) { return Row{{shown(layers[row].sentence)}}; },
            [this](std::size_t row) { document().navigator().revealNamed(layers_[row].name); });
    }

private:
    struct Entry {
        std::string name;
        std::string sentence;
    };

    const Revision* lastQuantising() const
    {
        for (const Revision* revision : document().shownRevisions() | std::views::reverse) {
            if (!revision->tradeoffs.empty())
                return revision;
        }
        return nullptr;
    }

    std::optional<Quantise> previewedRequest() const
    {
        const std::optional<Revision>& preview = document().preview();
        if (!preview || preview->tradeoffs.empty() || preview->lines.size() != 1)
            return std::nullopt;
        const Result<Edit> edit =
            parseScriptLine(ModelIndex(document().history().current()), preview->lines[0]);
        return edit && edit->as<Quantise>() ? std::optional(*edit->as<Quantise>()) : std::nullopt;
    }

    /// The last word on each layer. Those that were widened come first, in their order.
    void list(const Revision& revision)
    {
        std::set<NodeId> listed;
        std::vector<const Rewrite*> last;
        for (const Rewrite& rewrite : revision.rewrites | std::views::reverse) {
            if (rewrite.pattern == widensLayer && listed.insert(rewrite.node).second)
                last.push_back(&rewrite);
        }
        std::ranges::reverse(last);
        const std::size_t firstRound = last.empty() ? 0 : last.front()->round;
        std::ranges::stable_partition(
            last, [&](const Rewrite* rewrite) { return rewrite->round > firstRound; });
        for (const Rewrite* rewrite : last)
            layers_.push_back({revision.model.nameOf(rewrite->node), rewrite->sentence});
    }

    void plot(std::span<const Tradeoff> tradeoffs)
    {
        constexpr std::size_t columns = 200;
        const double smallest = tradeoffs.front().bytes;
        const double largest = tradeoffs.back().bytes;
        const auto bytesAt = [=](std::size_t column) {
            return std::lerp(smallest, largest, static_cast<double>(column) / (columns - 1));
        };
        const auto megabytes = [](double bytes) {
            return QString::number(bytes / bytesOfMegabyte, 'g', 3) + " MB";
        };
        Plot::Data data{.title = "The estimated error at each size",
                        .first = megabytes(smallest),
                        .last = megabytes(largest),
                        .describe = [](double error) { return shown(asPercent(error)); },
                        .choose = [=, this](std::size_t column) { takeSize(bytesAt(column)); }};
        const double chosen = std::ranges::find_if(tradeoffs, &Tradeoff::isChosen)->bytes;
        for (std::size_t column = 0; column < columns; ++column) {
            const auto larger =
                std::ranges::upper_bound(tradeoffs, bytesAt(column), {}, &Tradeoff::bytes);
            data.numbers.push_back(std::prev(larger)->error);
            if (bytesAt(column) <= chosen)
                data.marked = column;
        }
        plot_->setData(std::move(data));
    }

    void takeSize(double bytes)
    {
        if (std::optional<Quantise> request = previewedRequest()) {
            request->megabytes = bytes / bytesOfMegabyte;
            request->tolerance = 0;
            // The plot is of all choices, however slow.
            request->slowdown = HUGE_VAL;
            document().startPreview({*request});
        }
    }

    void pinSelected(int bits)
    {
        std::optional<Quantise> request = previewedRequest();
        if (const std::optional<std::size_t> row = rows_->currentRow(); request && row) {
            request->pin(layers_.at(*row).name, bits);
            document().startPreview({*request});
        }
    }

    Plot* plot_ = new Plot("Error by size");
    RowsView* rows_ = new RowsView("Bits of the layers", {{}});
    std::vector<QToolButton*> pins_;
    std::vector<Entry> layers_;
};

} // namespace

Panel* newBitsPanel(Document& document)
{
    return new BitsPanel(document);
}

} // namespace fixpoint
