#include "widgets/window/verdict_button.h"

#include "widgets/common/icons.h"
#include "widgets/common/theme.h"

namespace fixpoint {

VerdictButton::VerdictButton()
{
    setObjectName("Verdict button");
    setToolTip(
        "The worst that inference, the target and the last run have found. Click to go there.");
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setAutoRaise(true);
    connect(this, &QToolButton::clicked, this, [this] {
        if (document_)
            emit document_->commandWanted(health_.command);
    });
}

void VerdictButton::showHealthOf(Document* document)
{
    static constexpr std::array icons{"pass", "question", "warning", "error"};
    document_ = document;
    health_ = document ? healthOf(*document) : ModelHealth{ModelHealth::Level::Unknown};
    const auto level = static_cast<std::size_t>(health_.level);
    const QColor colour =
        std::array{theme().good, theme().faint, theme().warning, theme().error}.at(level);
    setEnabled(!health_.command.isEmpty());
    if (std::exchange(colour_, colour) == colour && health_.text == text())
        return;
    setText(health_.text);
    setIcon(health_.text.isEmpty() ? QIcon() : fixpoint::icon(icons.at(level), colour));
    QPalette colours;
    colours.setColor(QPalette::ButtonText, colour);
    setPalette(colours);
}

} // namespace fixpoint
