#include "widgets/window/start/start_page.h"

#include "core/layout/layout.h"
#include "widgets/canvas/thumbnail.h"
#include "widgets/common/icons.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/document/opening.h"
#include "widgets/window/start/model_card.h"
#include "widgets/window/start/recent_pictures.h"
#include "widgets/window/tours.h"

#include <QDir>
#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include <ranges>

namespace fixpoint {
namespace {

constexpr int cardsInRow = 3;
constexpr int cardSpacing = 14;

QLabel* headline(const QString& text, double scale)
{
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setWeight(QFont::DemiBold);
    label->setFont(font);
    return label;
}

QLabel* aside(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QWidget* section(const QString& title, const QList<ModelCard*>& cards)
{
    auto* widget = new QWidget;
    auto* grid = new QGridLayout(widget);
    grid->setContentsMargins({});
    grid->setSpacing(cardSpacing);
    grid->addWidget(headline(title, 1.15), 0, 0, 1, cardsInRow);
    for (int place = 0; ModelCard* card : cards) {
        grid->addWidget(card, 1 + place / cardsInRow, place % cardsInRow);
        ++place;
    }
    grid->setColumnStretch(cardsInRow, 1);
    return widget;
}

struct DrawnExample {
    Analysis analysis;
    std::optional<Diagram> diagram;
};

std::vector<DrawnExample> layOutTours(const std::stop_token& stop)
{
    std::vector<DrawnExample> examples;
    for (const Tour& tour : tours()) {
        const Analysis analysis =
            analyse(orRefuse(openWork({.base = tour.path()}, stop)).history.current());
        examples.push_back({analysis, layOut(analysis.index(), {}, stop)});
    }
    return examples;
}

} // namespace

StartPage::StartPage()
{
    setObjectName("Start page");
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
}

void StartPage::drawTours()
{
    if (!pictures_.empty() || isBusy())
        return;
    drawing_.start("Drawing the tours", layOutTours,
                   [this](const std::vector<DrawnExample>& examples) {
                       for (const auto& [analysis, diagram] : examples)
                           pictures_.push_back(thumbnailOf(*diagram, analysis, mainScope));
                       showPicturesOfTours();
                   });
}

void StartPage::showPicturesOfTours()
{
    for (const auto& [tour, picture] : std::views::zip(tours(), pictures_)) {
        if (auto* card = widget() ? widget()->findChild<QAbstractButton*>(tour.file) : nullptr)
            static_cast<ModelCard*>(card)->setPicture(picture);
    }
}

QWidget* StartPage::introduction()
{
    auto* widget = new QWidget;
    widget->setFixedWidth(270);
    auto* column = new QVBoxLayout(widget);
    column->setContentsMargins({});
    column->setSpacing(10);
    auto* logo = new QLabel;
    logo->setPixmap(QIcon(":/icons/fixpoint.svg").pixmap(56));
    column->addWidget(logo);
    column->addWidget(headline("Fixpoint", 2.4));
    column->addWidget(plainLabel("See an exact type on every edge of an ONNX graph, find out why "
                                 "it is so, and mend it."));
    column->addSpacing(cardSpacing);
    for (const auto& [text, picture, id] : {std::tuple("Open a model…", "folder-opened", "open"),
                                            std::tuple("New model", "new-file", "new"),
                                            std::tuple("Read the manual", "book", "help")}) {
        auto* button = new QPushButton(icon(picture), QString(" ") + text);
        button->setMinimumHeight(34);
        connect(button, &QPushButton::clicked, this, [this, id] { emit commandRequested(id); });
        column->addWidget(button);
    }
    column->addWidget(aside("Or drop an .onnx or .onnxtxt file anywhere in this window."));
    column->addStretch();
    return widget;
}

QWidget* StartPage::tourCards()
{
    QList<ModelCard*> cards;
    for (const Tour& tour : tours()) {
        ModelCard* card = cards.emplace_back(new ModelCard(tour.title, tour.lesson, 3));
        card->setObjectName(tour.file);
        connect(card, &QAbstractButton::clicked, this,
                [this, &tour] { emit openRequested(tour.path()); });
    }
    return section("Guided tours", cards);
}

/// The File menu has the rest.
QWidget* StartPage::recentCards()
{
    QList<ModelCard*> cards;
    for (const QString& path : settings::recentFiles().mid(0, cardsInRow)) {
        const QFileInfo file(path);
        ModelCard* card =
            cards.emplace_back(new ModelCard(file.fileName(), "in " + file.dir().dirName(), 1));
        card->setObjectName("Recent " + file.fileName());
        card->setToolTip(asToolTip(path));
        card->setPicture(keptPictureOf(path));
        connect(card, &QAbstractButton::clicked, this, [this, path] { emit openRequested(path); });
    }
    return section("Recent", cards);
}

void StartPage::showEvent(QShowEvent* /*event*/)
{
    auto* cards = new QVBoxLayout;
    cards->setSpacing(2 * cardSpacing);
    if (!settings::recentFiles().isEmpty())
        cards->addWidget(recentCards());
    cards->addWidget(tourCards());

    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setContentsMargins(24, 24, 24, 24);
    grid->addWidget(introduction(), 1, 1);
    grid->setColumnMinimumWidth(2, 3 * cardSpacing);
    grid->addLayout(cards, 1, 3);
    for (const int margin : {0, 4})
        grid->setColumnStretch(margin, 1);
    grid->setRowStretch(0, 2);
    grid->setRowStretch(2, 3);
    if (QWidget* old = takeWidget())
        old->deleteLater();
    setWidget(page);
    showPicturesOfTours();
}

} // namespace fixpoint
