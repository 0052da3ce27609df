#include "widgets/window/size_bar.h"

#include "widgets/common/text.h"
#include "widgets/document/document.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpressionValidator>
#include <QToolTip>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostFields = 64;

} // namespace

SizeBar::SizeBar()
{
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setFixedHeight(QLineEdit().sizeHint().height());
    viewport()->setAutoFillBackground(false);
}

QWidget* SizeBar::fieldFor(const std::string& name)
{
    auto* field = new QLineEdit;
    field->setObjectName("Size " + shown(name));
    field->setAccessibleName(field->objectName());
    field->setPlaceholderText("any");
    field->setToolTip(asToolTip("Try a number for " + shown(name) + ". The model stays as it is."));
    field->setFixedWidth(54);
    field->setAlignment(Qt::AlignCenter);
    field->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,10}"), field));
    connect(field, &QLineEdit::textEdited, this, [this, field, name](const QString& text) {
        const Result<> tried = document_->trySize(
            name, text.isEmpty() ? std::nullopt : std::optional(text.toLongLong()));
        QToolTip::showText(field->mapToGlobal(field->rect().center()),
                           asToolTip(tried ? "" : shown(tried.error().message)), field);
    });
    return field;
}

void SizeBar::showSizesOf(Document* document)
{
    std::vector<std::string> names;
    if (document && document->scene()) {
        for (const NamedSize& size : document->scene()->analysis->sizes().all()) {
            if (!size.isFormula && names.size() < mostFields)
                names.push_back(size.name);
        }
    }
    document_ = document;
    if (std::exchange(names_, names) != names) {
        auto* row = new QWidget;
        auto* layout = new QHBoxLayout(row);
        layout->setContentsMargins(6, 0, 6, 0);
        for (const std::string& name : names) {
            QLabel* label = plainLabel(fontMetrics().elidedText(
                shown(document->scene()->labeller.aliasOf(name)), Qt::ElideMiddle, 130));
            label->setToolTip(asToolTip(shown(name)));
            label->setWordWrap(false);
            layout->addWidget(label);
            layout->addWidget(fieldFor(name));
        }
        layout->addStretch();
        setWidget(row);
        row->setAutoFillBackground(false);
    }
    for (const auto [name, field] : std::views::zip(names, findChildren<QLineEdit*>())) {
        const auto bound = document->options().bindings.find(name);
        const QString text =
            bound == document->options().bindings.end() ? "" : QString::number(bound->second);
        if (field->text() != text)
            field->setText(text);
    }
}

} // namespace fixpoint
