#include "widgets/canvas/scene_painter.h"
#include "widgets/canvas/style.h"
#include "widgets/common/theme.h"

#include <QPainter>

// How a ScenePainter paints badges, notes and arrows, so that their words cover nothing.

namespace fixpoint {
namespace {

constexpr double pillHeight = 15;
constexpr double pillGap = 2;

QFont pillFont()
{
    return canvasFont(10, true);
}

} // namespace

QRectF ScenePainter::pillFor(const QString& text) const
{
    constexpr double padding = 11;
    return {0, 0, texts_.widthOf(pillFont(), text) + padding, pillHeight};
}

void ScenePainter::paintPill(const QRectF& rect, const QString& text, const QColor& colour)
{
    painter_.setFont(pillFont());
    paintRounded(rect, pillHeight / 2, blend(theme().canvas, colour, 0.14), Qt::NoPen);
    paintText(rect, Qt::AlignHCenter, text, colour);
}

void ScenePainter::noteBeside(const Port& port, const QRectF& label)
{
    for (const auto& noteOn : marks_.noters) {
        if (Note note = noteOn(port); !note.text.isEmpty())
            notes_.emplace_back(label, std::move(note));
    }
    if (const auto found = marks_.notes.find(port.value); found != marks_.notes.end()) {
        for (const Note& note : found->second)
            notes_.emplace_back(label, note);
    }
    if (port.stubs > 0)
        notes_.emplace_back(label, Note{QString("↓ %1").arg(port.stubs), theme().faint});
}

void ScenePainter::paintNote(const QRectF& beside, const Note& note)
{
    const QRectF pill = pillFor(note.text);
    const double level = beside.center().y() - pillHeight / 2;
    const double below = beside.bottom() + 1;
    // The edge leaves from the middle.
    const double edge = beside.center().x();
    paintPill(occupancy_.place({pill.translated(beside.right() + pillGap, level),
                                pill.translated(edge + 2 * pillGap, below),
                                pill.translated(edge - 2 * pillGap - pill.width(), below),
                                pill.translated(beside.left() - pillGap - pill.width(), level)}),
              note.text, note.colour);
}

void ScenePainter::addBadge(BoxId id, std::uint32_t count, const char* text, const QColor& colour)
{
    if (count > 0)
        addBadge(id, (count > 1 || diagram_[id].module ? QString("%1 ").arg(count) : "") + text,
                 colour);
}

void ScenePainter::addBadge(BoxId id, const QString& text, const QColor& colour)
{
    if (!showsText_)
        return;
    // Clear of a halo, and of the sheets of a stack.
    constexpr double distance = 9;
    constexpr double row = pillHeight + pillGap;
    const QRectF box = toQt(diagram_[id].rect);
    const QRectF pill = pillFor(text).translated(0, box.top());
    const double right = box.right() + distance;
    const double left = box.left() - distance - pill.width();
    const double above = -pillHeight - distance / 2;
    paintPill(occupancy_.place({pill.translated(right, 0), pill.translated(right, row),
                                pill.translated(box.right() - pill.width(), above),
                                pill.translated(left, 0), pill.translated(left, row),
                                pill.translated(box.left(), above)}),
              text, colour);
}

void ScenePainter::addArrow(BoxId from, ValueId value, const QString& text, const QPen& pen)
{
    if (!showsText_)
        return;
    const Box& box = diagram_[from];
    const double pillWidth = pillFor(text).width() + pillGap;
    const QRectF leftOfBox(box.rect.x - pillWidth - 30, box.rect.y, pillWidth, box.rect.height);
    const bool goesRight = std::ranges::any_of(
        diagram_.between(leftOfBox.top(), leftOfBox.bottom()).boxes, [&](std::uint32_t other) {
            return leftOfBox.intersects(toQt(diagram_.boxes[other].rect));
        });
    const QPointF outwards(goesRight ? 1 : -1, 0);
    const auto sideOf = [&](const Rect& rect) { return goesRight ? rect.x + rect.width : rect.x; };
    const QPointF start(sideOf(box.rect), box.rect.y + metrics::titleHeight / 2);
    QPointF end;
    if (const PortId port = diagram_.portOf(value)) {
        const Rect& source = diagram_[diagram_[port].box].rect;
        end = source.y > box.rect.y - 600 ? QPointF(sideOf(source), source.centre().y)
                                          : start + QPointF(0, -60);
    } else {
        const std::vector<BoxText::Row> rows =
            textOf(diagram_, box, *scene_.analysis, scene_.scope).rows;
        const auto row = static_cast<std::size_t>(
            std::ranges::find(rows, value, &BoxText::Row::value) - rows.begin());
        end = {start.x(), rowRect(box, std::min(row, rows.size() - 1)).center().y()};
    }
    const QColor colour = pen.color();
    QPainterPath path(start);
    path.cubicTo(start + 28 * outwards, end + 34 * outwards, end + 5 * outwards);
    painter_.strokePath(path, pen);
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    const QPointF base = end + 7 * outwards;
    painter_.drawPolygon(QPolygonF{end, base + QPointF(0, -4), base + QPointF(0, 4)});
    const QPointF anchor = diagram_.portOf(value) ? path.pointAtPercent(0.5) : end + 24 * outwards;
    const QRectF pill = pillFor(text).translated(
        anchor + QPointF(goesRight ? pillGap : -pillWidth, -pillHeight / 2));
    paintPill(
        occupancy_.place({pill, pill.translated(0, pillHeight), pill.translated(0, -pillHeight)},
                         Qt::Vertical),
        text, colour);
}

} // namespace fixpoint
