#include "widgets/window/start_page.h"

#include "widgets/common/form.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/window/tours.h"

#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace fixpoint {
namespace {

QLabel* title()
{
    QLabel* label = plainLabel("Fixpoint");
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * 2.6);
    label->setFont(font);
    return label;
}

} // namespace

StartPage::StartPage()
{
    setObjectName("Start page");
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
}

Form* StartPage::examples()
{
    auto* form = new Form;
    form->addHeading("Guided tours");
    for (const auto& [file, name, lesson, stops] : tours()) {
        form->addLink(
                {}, name,
                [this, file] { emit openRequested(QString(":/examples/%1.onnxtxt").arg(file)); })
            ->setObjectName(file);
        form->addNote(lesson)->setContentsMargins(0, 0, 0, 6);
    }
    return form;
}

Form* StartPage::recentFiles()
{
    auto* form = new Form;
    form->addHeading("Recent");
    for (const QString& path : settings::recentFiles())
        form->addLink({}, QFileInfo(path).fileName(), [this, path] { emit openRequested(path); })
            ->setToolTip(asToolTip(path));
    if (settings::recentFiles().isEmpty())
        form->addNote("The models that you open will be listed here.");
    return form;
}

void StartPage::showEvent(QShowEvent* /*event*/)
{
    auto* target = new QFrame;
    target->setObjectName("target");
    target->setStyleSheet(
        "#target { border: 2px dashed palette(placeholder-text); border-radius: 10px; }");
    auto* row = new QHBoxLayout(target);
    row->setContentsMargins(24, 32, 24, 32);
    row->addWidget(plainLabel("Drop an .onnx or .onnxtxt file here."), 1);
    for (const auto& [text, request] : {std::pair("Open…", &StartPage::browseRequested),
                                        std::pair("New model", &StartPage::newRequested)}) {
        auto* button = new QPushButton(text);
        connect(button, &QPushButton::clicked, this, request);
        row->addWidget(button);
    }

    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setVerticalSpacing(14);
    grid->addWidget(title(), 1, 1, 1, 2);
    grid->addWidget(plainLabel("See an exact type on every edge of an ONNX graph, find out why it "
                               "is so, and mend it."),
                    2, 1, 1, 2);
    grid->addWidget(target, 3, 1, 1, 2);
    grid->addWidget(examples(), 4, 1);
    grid->addWidget(recentFiles(), 4, 2);
    grid->setColumnMinimumWidth(1, 460);
    grid->setColumnMinimumWidth(2, 280);
    for (const int margin : {0, 3})
        grid->setColumnStretch(margin, 1);
    grid->setRowStretch(0, 2);
    grid->setRowStretch(5, 3);
    if (QWidget* old = takeWidget())
        old->deleteLater();
    setWidget(page);
}

} // namespace fixpoint
