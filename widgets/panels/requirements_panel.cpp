#include "core/infer/types/callee.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/size_checker.h"
#include "widgets/panels/panel.h"

#include <QSplitter>
#include <QToolButton>

namespace fixpoint {
namespace {

/// The facts that the user assumes, then what the model still requires, and who asks for it.
class RequirementsPanel final : public Panel {
public:
    explicit RequirementsPanel(Document& document)
        : Panel(document),
          rows_(new RowsView("Requirements", {{}, {}})),
          askers_(new RowsView("Asked by", {{"The nodes that need it"}})),
          assume_(addButton("Assume", [this] { assume(); })),
          takeBack_(addButton("Take back", [this] { takeBack(); }))
    {
        assume_->setToolTip("Treat the requirement as a fact, which simplifies the formulas");
        rows_->setEmptyText("The model accepts inputs of any size that its types allow.");
        rows_->wrapLastColumn();
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(rows_);
        splitter->addWidget(askers_);
        setContent(splitter);
        refreshWith<SizeChecker>();
    }

    void refresh() override
    {
        facts_ = document().options().facts;
        if (const auto report = document().finding<SizeChecker>().latest())
            entries_ = report->requirements;
        rows_->setRows(
            facts_.size() + entries_.size(),
            [this](std::size_t row) {
                return row < facts_.size()
                           ? Row{{"assumed", shown(sentenceFor(facts_[row]))}, theme().good}
                           : Row{{"required",
                                  shown(entries_[row - facts_.size()].requirement.text)},
                                 theme().faint};
            },
            [this](std::size_t row) { choose(row); });
        rows_->markRow(0);
        choose(0);
    }

private:
    const SizeReport::Entry* chosenEntry() const
    {
        return chosen_ >= facts_.size() && chosen_ - facts_.size() < entries_.size()
                   ? &entries_[chosen_ - facts_.size()]
                   : nullptr;
    }

    void choose(std::size_t row)
    {
        chosen_ = row;
        const SizeReport::Entry* entry = chosenEntry();
        assume_->setEnabled(entry && entry->requirement.condition &&
                            canAssume(*entry->requirement.condition));
        takeBack_->setEnabled(row < facts_.size());
        std::vector<NodeId> nodes = entry ? entry->nodes : std::vector<NodeId>{};
        std::erase_if(nodes, [&](NodeId node) { return !scene().index().contains(node); });
        askers_->setRows(
            nodes.size(),
            [nodes, model = scene().model()](std::size_t asker) {
                return Row{{shown(describeNode(model, nodes[asker]))}};
            },
            [this, nodes](std::size_t asker) { document().navigator().reveal(nodes[asker]); });
    }

    void assume()
    {
        std::vector<Condition> facts = facts_;
        facts.push_back(*chosenEntry()->requirement.condition);
        document().setFacts(std::move(facts));
    }

    void takeBack()
    {
        std::vector<Condition> facts = facts_;
        facts.erase(facts.begin() + static_cast<std::ptrdiff_t>(chosen_));
        document().setFacts(std::move(facts));
    }

    RowsView* rows_;
    RowsView* askers_;
    QToolButton* assume_;
    QToolButton* takeBack_;
    std::vector<Condition> facts_;
    std::vector<SizeReport::Entry> entries_;
    std::size_t chosen_ = 0;
};

} // namespace

Panel* newRequirementsPanel(Document& document)
{
    return new RequirementsPanel(document);
}

} // namespace fixpoint
