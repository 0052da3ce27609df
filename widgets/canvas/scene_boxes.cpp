#include "widgets/canvas/scene_painter.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

#include <QPainter>

#include <algorithm>

// How a ScenePainter paints nodes, modules, inputs and outputs.

namespace fixpoint {

void ScenePainter::paintBox(BoxId id)
{
    const Box& box = diagram_[id];
    const BoxMarks& marks = marks_.boxes[id.index];
    const ValueId hovered = liveliness_.hovered;
    const auto carriesHovered = [&](const Edge& edge) {
        return diagram_[edge.from].value == hovered;
    };
    const bool isHovered =
        hovered && (std::ranges::contains(diagram_.portsOf(box), hovered, &Port::value) ||
                    std::ranges::any_of(diagram_.edgesInto(id), carriesHovered));
    const bool isChosen = marks.isSelected || (box.value && isSelected(box.value));
    const QColor halo = isChosen     ? theme().accent
                        : marks.halo ? QColor(marks.halo)
                        : isHovered  ? withAlpha(theme().accent, 0.45)
                                     : QColor();
    painter_.setOpacity(1);
    if (halo.isValid()) {
        const double round = box.value ? box.rect.height / 2 + 3 : cornerRadius + 3;
        painter_.setPen(QPen(halo, 2.2));
        painter_.setBrush(Qt::NoBrush);
        painter_.drawRoundedRect(toQt(box.rect.grown(3)), round, round);
    }
    const BoxText text =
        showsText_ ? textOf(diagram_, box, *scene_.analysis, scene_.scope) : BoxText{};
    const NodeId first =
        box.module ? diagram_.modules->nodes()[(*diagram_.modules)[box.module].first] : box.node;
    const bool isReached =
        box.portCount == 0 || box.value || stateOf(diagram_.ports[box.firstPort].value).kind;
    const bool isFaded = marks.isGone || !isReached || (first && isBehindError(first));
    painter_.setOpacity(isFaded && !marks.hasError ? dimmed : 1);
    occupancy_.take(toQt(box.rect));
    if (box.value)
        paintTerminal(box, text);
    else
        paintCard(box, text, marks);
    if (marks.isGone) {
        painter_.setOpacity(1);
        painter_.setPen(QPen(theme().error, 1.2));
        painter_.drawLine(toQt(box.rect).bottomLeft(), toQt(box.rect).topRight());
    }
}

void ScenePainter::paintTerminal(const Box& box, const BoxText& text)
{
    const QRectF rect = toQt(box.rect);
    const bool isStub = box.kind == Box::Kind::Stub;
    const bool isMissing = !scene_.index().definition(box.value).exists();
    paintRounded(rect, rect.height() / 2,
                 isStub ? theme().canvas : blend(theme().card, theme().faint, 0.14),
                 QPen(isMissing ? theme().error : theme().faint, 1,
                      isStub || isMissing ? Qt::DashLine : Qt::SolidLine));
    painter_.setFont(canvasFont(isStub ? 10 : 12));
    const QString name =
        QFontMetricsF(painter_.font())
            .elidedText(shown(text.title), Qt::ElideLeft, rect.width() - (isStub ? 28 : 14));
    paintText(rect, Qt::AlignHCenter, isStub ? "↑ " + name : name,
              isMissing ? theme().error
              : isStub  ? theme().faint
                        : theme().text);
}

void ScenePainter::paintCard(const Box& box, const BoxText& text, const BoxMarks& marks)
{
    const QRectF rect = toQt(box.rect);
    const QColor fill = marks.fill ? QColor(marks.fill) : fillOf(scene_.model(), diagram_, box);
    const bool isStack =
        box.module && (*diagram_.modules)[box.module].sort == Module::Sort::Repeats;
    for (int sheet = isStack ? 2 : 0; sheet >= 0; --sheet)
        paintRounded(rect.translated(4.0 * sheet, -4.0 * sheet), cornerRadius, theme().card,
                     QPen(blend(theme().border, fill, 0.5), 1));
    const QRectF title(rect.topLeft(), QSizeF(rect.width(), metrics::titleHeight));
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(fill);
    QPainterPath header;
    header.setFillRule(Qt::WindingFill);
    header.addRoundedRect(title, cornerRadius, cornerRadius);
    if (rect.height() > title.height())
        header.addRect(title.adjusted(0, cornerRadius, 0, 0));
    painter_.drawPath(header);
    painter_.setFont(canvasFont(12, true));
    const bool opens =
        box.module || !scene_.model().nodes[box.node].bodies().empty() ||
        (scene_.scope && !scene_.analysis->scopesInside(scene_.siteOf(box.node)).empty());
    paintText(title.adjusted(6, 0, -6, 0), Qt::AlignHCenter,
              (opens ? "▸ " : "") + shown(text.title), Qt::white);
    painter_.setFont(canvasFont());
    for (std::size_t row = 0; row < text.rows.size(); ++row)
        paintRow(rowRect(box, row), text.rows[row]);
}

void ScenePainter::paintRow(const QRectF& rect, const BoxText::Row& row)
{
    const State state = row.value ? stateOf(row.value) : State{};
    const bool hasMoved = state.change && state.change->what == Event::What::Moved;
    if (row.value && (hasMoved || isSelected(row.value) || marks_.litValues.contains(row.value)))
        painter_.fillRect(rect.adjusted(1, 0, -1, 0),
                          withAlpha(hasMoved                ? theme().changed
                                    : isSelected(row.value) ? theme().accent
                                                            : theme().lit,
                                    0.3));
    const QRectF inner = rect.adjusted(7, 0, -7, 0);
    const double wanted = widthOf(shown(row.name)) + 1;
    const double nameWidth = std::min(
        wanted, std::max(inner.width() * 0.3, inner.width() - widthOf(shown(row.text)) - 8));
    paintText({inner.topLeft(), QSizeF(nameWidth, inner.height())}, Qt::AlignLeft, shown(row.name),
              theme().faint);
    paintText(inner.adjusted(nameWidth + 5, 0, 0, 0), Qt::AlignRight, shown(row.text),
              state.kind && isOnHost(*state.kind) ? theme().of(*state.kind) : theme().text);
    if (hasMoved)
        notes_.emplace_back(
            rect.adjusted(-4, 0, 4, 0),
            Note{shownChange(*scene_.analysis, *state.change), theme().of(*state.kind)});
}

} // namespace fixpoint
