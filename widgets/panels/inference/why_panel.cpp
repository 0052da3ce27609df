#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/explainer.h"
#include "widgets/panels/panel.h"

namespace fixpoint {
namespace {

class WhyPanel final : public Panel {
public:
    explicit WhyPanel(Document& document) : Panel(document), rows_(new RowsView("Why", {{}}))
    {
        rows_->wrapLastColumn();
        setContent(rows_);
        connect(&refreshWith<Explainer>(), &Explainer::asked, this, &Panel::hasNews);
    }

    void refresh() override
    {
        const auto& explainer = document().finding<Explainer>();
        const auto answer = explainer.result();
        rows_->setEmptyText(
            explainer.standing() == Standing::Pending
                ? "Working it out…"
                : "Click a dimension on the canvas, or one of the inspector's Why buttons.");
        rows_->setRows(
            answer ? answer->links.size() : 0,
            [answer](std::size_t row) {
                constexpr int deepestIndent = 8;
                const Link& link = answer->links[row];
                return Row{
                    {QString(3LL * std::min(link.depth, deepestIndent), ' ') + shown(link.text)}};
            },
            [this, answer](std::size_t row) {
                document().navigator().reveal(answer->links[row].site, answer->links[row].slot);
            });
    }

private:
    RowsView* rows_;
};

} // namespace

Panel* newWhyPanel(Document& document)
{
    return new WhyPanel(document);
}

} // namespace fixpoint
