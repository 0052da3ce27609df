#include "widgets/canvas/scene_painter.h"

#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/findings.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

#include <QPainter>

#include <ranges>

namespace fixpoint {
namespace {

constexpr double leastScaleForText = 0.35;
constexpr double leastScaleForCurves = 0.12;
constexpr double dimmed = 0.42;
constexpr double radius = 5;
const QColor moduleColour(0x34506e);

QColor blend(const QColor& base, const QColor& tint, double share)
{
    const auto mix = [&](float a, float b) { return a + (b - a) * static_cast<float>(share); };
    return QColor::fromRgbF(mix(base.redF(), tint.redF()), mix(base.greenF(), tint.greenF()),
                            mix(base.blueF(), tint.blueF()));
}

QColor fillOf(const Model& model, const Box& box)
{
    if (box.node)
        return colourOf(
            purposeOf(canonicalDomain(model.nodes[box.node].domain), model.nodes[box.node].opType));
    return box.module ? moduleColour : theme().border;
}

} // namespace

QPen penFor(Kind kind)
{
    QPen pen(theme().of(kind), 1.3);
    if (kind == Kind::Shape)
        pen.setDashPattern({4, 2.5});
    else if (kind == Kind::ScalarNative)
        pen.setDashPattern({1, 2});
    else if (kind == Kind::ScalarTensor)
        pen.setDashPattern({7, 2, 1, 2});
    return pen;
}

std::optional<std::size_t> axisInLabel(const Type& type, double room, double offset)
{
    const QFontMetricsF font(canvasFont());
    const QString text = shown(label(type));
    if (!type.isTensor() || font.horizontalAdvance(text) > room)
        return std::nullopt;
    qsizetype end = text.indexOf('[');
    const auto isBefore = [&] {
        return offset + font.horizontalAdvance(text) / 2 <
               font.horizontalAdvance(text.left(end + 1));
    };
    for (std::size_t axis = 0; axis < type.rank() && (axis > 0 || !isBefore()); ++axis) {
        end += shown(toString((*type.shape)[axis])).size() + (axis == 0 ? 1 : 2);
        if (isBefore())
            return axis;
    }
    return std::nullopt;
}

ScenePainter::ScenePainter(QPainter& painter, const Document& document, const Marks& marks,
                           Liveliness liveliness)
    : painter_(painter),
      document_(document),
      scene_(*document.scene()),
      diagram_(*scene_.diagram),
      marks_(marks),
      liveliness_(liveliness)
{
}

void ScenePainter::paint(const QRectF& visible, double scale)
{
    const Diagram::Slice slice = diagram_.between(visible.top(), visible.bottom());
    if (scale < leastScaleForCurves)
        return paintOverview(slice, scale);
    showsText_ = scale >= leastScaleForText;
    painter_.setRenderHint(QPainter::Antialiasing, scale >= leastScaleForText / 2);
    const QRectF reach = visible.adjusted(-300, -40, 300, 40);
    std::vector<BoxId> boxes;
    for (const std::uint32_t box : slice.boxes) {
        if (reach.intersects(toQt(diagram_.boxes[box].rect)))
            boxes.emplace_back(box);
    }
    for (const std::uint32_t frame : slice.frames)
        paintFrame(diagram_.frames[frame], visible);
    for (const std::uint32_t edge : slice.edges)
        paintEdge(diagram_.edges[edge], reach);
    for (const BoxId box : boxes)
        paintBox(box);
    painter_.setOpacity(1);
    for (const BoxId box : showsText_ ? boxes : std::vector<BoxId>{}) {
        for (const Port& port : diagram_.portsOf(diagram_[box]))
            paintLabel(port);
        const auto [first, last] = marks_.arrows.equal_range(box);
        for (const auto& [asker, preference] : std::ranges::subrange(first, last))
            paintArrow(diagram_[box], *preference);
    }
}

ScenePainter::State ScenePainter::stateOf(ValueId value) const
{
    if (!scene_.scope)
        return {.kind = Kind::None};
    const Analysis& analysis = *scene_.analysis;
    const Stepper& stepper = document_.stepper();
    State state{analysis.slot(scene_.scope, value)};
    if (const Event* change = analysis.trace().lastChange(state.slot, stepper.step())) {
        state.kind = change->after;
        state.change =
            change >= analysis.trace().events().data() + stepper.since() ? change : nullptr;
    }
    state.isDimmed = !state.kind || isBehindError(scene_.index().definition(value).producer);
    return state;
}

bool ScenePainter::isBehindError(NodeId node) const
{
    const SiteId site = scene_.siteOf(node);
    return site && scene_.analysis->at(site).health == Health::Silenced;
}

bool ScenePainter::isSelected(ValueId value) const
{
    return std::ranges::contains(document_.navigator().selection().values, value);
}

/// Where many boxes fall on the same pixels, one stands for all.
void ScenePainter::paintOverview(const Diagram::Slice& slice, double scale)
{
    const double pixel = 1 / scale;
    painter_.setRenderHint(QPainter::Antialiasing, false);
    QList<QLineF> lines;
    for (const std::uint32_t edge :
         slice.edges.size() < 4000 ? std::span(slice.edges) : std::span<const std::uint32_t>()) {
        for (const auto [from, to] : diagram_.pointsOf(diagram_.edges[edge]) | std::views::pairwise)
            lines.append({toQt(from), toQt(to)});
    }
    painter_.setPen(QPen(theme().border, 0));
    painter_.drawLines(lines);
    QRectF last;
    for (const std::uint32_t index : slice.boxes) {
        const Box& box = diagram_.boxes[index];
        const BoxMarks& marks = marks_.boxes[index];
        const QRectF rect(box.rect.x, box.rect.y, std::max(box.rect.width, 2 * pixel),
                          std::max(box.rect.height, pixel));
        if (marks.errors > 0 || marks.isSelected)
            painter_.fillRect(rect.adjusted(-3 * pixel, -pixel, 3 * pixel, pixel),
                              marks.errors > 0 ? theme().error : theme().accent);
        else if (std::abs(rect.y() - last.y()) >= pixel ||
                 std::abs(rect.x() - last.x()) >= 2 * pixel)
            painter_.fillRect(last = rect,
                              marks.changes > 0 ? theme().changed : fillOf(scene_.model(), box));
    }
}

void ScenePainter::paintText(const QRectF& rect, int alignment, const QString& text,
                             const QColor& colour)
{
    if (!showsText_)
        return;
    painter_.setPen(colour);
    painter_.drawText(
        rect, alignment | Qt::AlignVCenter | Qt::TextSingleLine | Qt::TextDontClip,
        QFontMetricsF(painter_.font()).elidedText(text, Qt::ElideRight, rect.width()));
}

void ScenePainter::paintFrame(const Frame& frame, const QRectF& visible)
{
    const Module& module = (*diagram_.modules)[frame.module];
    const QRectF rect = toQt(frame.rect) & visible.adjusted(-20, -20, 20, 20);
    if (rect.isEmpty())
        return;
    const bool isChosen = module.path == document_.navigator().selection().module;
    painter_.setPen(QPen(isChosen ? theme().accent : withAlpha(theme().border, 0.6), 0));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(rect, radius, radius);
    // The name slides along, so that it stays in view.
    QRectF tab = tabRect(diagram_, frame);
    tab.moveTop(std::clamp(visible.top(), tab.top(),
                           std::max(tab.top(), frame.rect.bottom() - tab.height())));
    painter_.save();
    painter_.setFont(canvasFont(10));
    painter_.translate(tab.bottomLeft());
    painter_.rotate(-90);
    paintText({0, 0, tab.height(), tab.width()}, Qt::AlignHCenter, shown(module.name),
              isChosen ? theme().accent : theme().faint);
    painter_.restore();
}

void ScenePainter::paintEdge(const Edge& edge, const QRectF& visible)
{
    std::span<const Point> points = diagram_.pointsOf(edge);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
    if (bottom.y < visible.top() || top.y > visible.bottom())
        return;
    const ValueId value = diagram_[edge.from].value;
    const State state = stateOf(value);
    QPen pen = state.kind ? penFor(*state.kind) : QPen(theme().border, 1.3);
    const bool isLit = document_.findings().litValues().contains(value) &&
                       marks_.boxes[edge.to.index].isLit + marks_.boxes[edge.to.index].errors > 0;
    const bool isChosen = value == liveliness_.hovered || isSelected(value);
    const QPainterPath path = curveThrough(points);
    painter_.setOpacity(1);
    if (isLit || isChosen || state.change)
        painter_.strokePath(path, QPen(withAlpha(isChosen ? theme().accent
                                                 : isLit  ? theme().lit
                                                          : theme().changed,
                                                 0.4),
                                       6, Qt::SolidLine, Qt::FlatCap));
    painter_.setOpacity(state.isDimmed && state.kind ? dimmed : 1);
    if (!showsText_)
        pen = QPen(pen.color(), 0);
    painter_.strokePath(path, pen);
    const QPointF tip = toQt(points.back());
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(pen.color());
    painter_.drawPolygon(QPolygonF{tip, tip + QPointF(-3.5, -6.5), tip + QPointF(3.5, -6.5)});
}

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
    const QColor halo = isChosen        ? theme().accent
                        : marks.errors  ? theme().error
                        : marks.differs ? theme().good
                        : marks.isLit   ? theme().lit
                        : isHovered     ? withAlpha(theme().accent, 0.45)
                                        : QColor();
    painter_.setOpacity(1);
    if (halo.isValid()) {
        const double round = box.value ? box.rect.height / 2 + 3 : radius + 3;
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
    painter_.setOpacity(
        marks.errors == 0 && (!isReached || (first && isBehindError(first))) ? dimmed : 1);
    if (box.value)
        paintTerminal(box, text);
    else
        paintCard(box, text, marks);
    painter_.setOpacity(1);
    paintBadges(box, marks);
}

void ScenePainter::paintTerminal(const Box& box, const BoxText& text)
{
    const QRectF rect = toQt(box.rect);
    const bool isStub = box.kind == Box::Kind::Stub;
    const bool isMissing = !scene_.index().definition(box.value).exists();
    painter_.setPen(QPen(isMissing ? theme().error : theme().faint, 1,
                         isStub || isMissing ? Qt::DashLine : Qt::SolidLine));
    painter_.setBrush(isStub ? theme().canvas : blend(theme().card, theme().faint, 0.14));
    painter_.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2);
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
    const QColor fill =
        marks.errors > 0 && box.node ? QColor(0xc4202c) : fillOf(scene_.model(), box);
    const bool isStack =
        box.module && (*diagram_.modules)[box.module].sort == Module::Sort::Repeats;
    painter_.setPen(QPen(blend(theme().border, fill, 0.5), 1));
    painter_.setBrush(theme().card);
    for (int sheet = isStack ? 2 : 0; sheet >= 0; --sheet)
        painter_.drawRoundedRect(rect.translated(4.0 * sheet, -4.0 * sheet), radius, radius);
    const QRectF title(rect.topLeft(), QSizeF(rect.width(), metrics::titleHeight));
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(fill);
    QPainterPath header;
    header.setFillRule(Qt::WindingFill);
    header.addRoundedRect(title, radius, radius);
    if (rect.height() > title.height())
        header.addRect(title.adjusted(0, radius, 0, 0));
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
    if (row.value &&
        (hasMoved || isSelected(row.value) || document_.findings().litValues().contains(row.value)))
        painter_.fillRect(rect.adjusted(1, 0, -1, 0),
                          withAlpha(hasMoved                ? theme().changed
                                    : isSelected(row.value) ? theme().accent
                                                            : theme().lit,
                                    0.3));
    const QRectF inner = rect.adjusted(7, 0, -7, 0);
    const QFontMetricsF font(painter_.font());
    const double wanted = font.horizontalAdvance(shown(row.name)) + 1;
    const double nameWidth =
        std::min(wanted, std::max(inner.width() * 0.3,
                                  inner.width() - font.horizontalAdvance(shown(row.text)) - 8));
    paintText({inner.topLeft(), QSizeF(nameWidth, inner.height())}, Qt::AlignLeft, shown(row.name),
              theme().faint);
    paintText(inner.adjusted(nameWidth + 5, 0, 0, 0), Qt::AlignRight, shown(row.text),
              state.kind && isOnHost(*state.kind) ? theme().of(*state.kind) : theme().text);
    if (hasMoved)
        paintPill({rect.right() + 6, rect.center().y()},
                  shown(changeText(*scene_.analysis, *state.change)).replace("->", "→"),
                  theme().of(*state.kind));
}

void ScenePainter::paintPill(QPointF leftCentre, const QString& text, const QColor& colour)
{
    painter_.save();
    painter_.setFont(canvasFont(10, true));
    const QRectF rect(leftCentre - QPointF(0, 7.5),
                      QSizeF(QFontMetricsF(painter_.font()).horizontalAdvance(text) + 11, 15));
    painter_.setPen(QPen(colour, 1));
    painter_.setBrush(blend(theme().card, colour, 0.12));
    painter_.drawRoundedRect(rect, 7.5, 7.5);
    paintText(rect, Qt::AlignHCenter, text, colour);
    painter_.restore();
}

void ScenePainter::paintBadges(const Box& box, const BoxMarks& marks)
{
    const QRectF rect = toQt(box.rect);
    if (marks.hasBreakpoint) {
        painter_.setPen(QPen(theme().canvas, 1.5));
        painter_.setBrush(theme().error);
        painter_.drawEllipse(QPointF(rect.left(), rect.top() + metrics::titleHeight / 2), 6, 6);
    }
    QPointF place(rect.right() + 8, rect.top() + 8);
    const auto add = [&](std::uint32_t count, const QString& text, const QColor& colour) {
        if (count > 0 && showsText_)
            paintPill(std::exchange(place, place + QPointF(0, 17)),
                      (count > 1 || box.module ? QString("%1 ").arg(count) : "") + text, colour);
    };
    add(marks.errors, marks.errors > 1 ? "errors" : "error", theme().error);
    add(marks.warnings, marks.warnings > 1 ? "warnings" : "warning", theme().warning);
    add(box.module ? marks.changes : 0, "changed", theme().warning);
    if (const auto what = box.node ? document_.findings().differenceAt(box.node) : std::nullopt)
        add(1, *what == Difference::What::Added ? "added" : "changed", theme().good);
}

void ScenePainter::paintLabel(const Port& port)
{
    const State state = stateOf(port.value);
    if (!state.slot)
        return;
    const QRectF room = toQt(diagram_.labelOf(port));
    const auto was = liveliness_.flash > 0 || document_.preview() ? scene_.changed.find(port.value)
                                                                  : scene_.changed.end();
    QString text = state.kind ? shown(label(scene_.analysis->type(state.slot))) : "?";
    painter_.setFont(canvasFont());
    const QFontMetricsF font(painter_.font());
    if (state.change) {
        const QString before =
            state.change->what == Event::What::Moved
                ? shown(changeText(*scene_.analysis, *state.change)).replace("->", "→") + ": "
                : "? → ";
        text = before + text;
    } else if (was != scene_.changed.end()) {
        const QString both = shown(label(*was->second)) + " → " + text;
        text = font.horizontalAdvance(both) < room.width() ? both : text;
    }
    const double width = std::min(room.width(), font.horizontalAdvance(text) + 9);
    const QRectF rect(port.x - width / 2, room.top(), width, room.height() - 1);
    const double glow = state.change                  ? 1
                        : was == scene_.changed.end() ? 0
                        : document_.preview()         ? 1
                                                      : std::min(2 * liveliness_.flash, 1.0);
    const bool isLit = document_.findings().litValues().contains(port.value);
    painter_.setPen(isSelected(port.value) ? QPen(theme().accent, 1.5)
                    : isLit                ? QPen(theme().lit, 1)
                                           : QPen(Qt::NoPen));
    painter_.setBrush(blend(theme().canvas, theme().changed, 0.4 * glow));
    painter_.drawRoundedRect(rect, 4, 4);
    const QColor colour =
        !state.kind || *state.kind == Kind::Tensor ? theme().text : theme().of(*state.kind);
    paintText(rect.adjusted(3, 0, -3, 0), Qt::AlignHCenter, text,
              state.isDimmed ? blend(theme().canvas, colour, 0.55) : colour);
    QStringList notes;
    if (marks_.readBacks.contains(port.value))
        notes << "read-back";
    if (document_.stepper().breakpoints().values.contains(port.value))
        notes << "breakpoint";
    if (port.stubs > 0)
        notes << QString("↓ %1").arg(port.stubs);
    if (!notes.isEmpty())
        paintPill({rect.right() + 2, rect.center().y()}, notes.join(", "),
                  notes[0].startsWith("↓") ? theme().faint : theme().error);
}

/// Out of the asking box's left side, to the row of a constant or the label of another value.
void ScenePainter::paintArrow(const Box& box, const Preference& preference)
{
    const ValueId value = scene_.analysis->valueAt(preference.slot);
    const QPointF start(box.rect.x, box.rect.y + metrics::titleHeight / 2);
    QPointF end;
    if (const PortId port = diagram_.portOf(value)) {
        const Rect& source = diagram_[diagram_[port].box].rect;
        end = source.y > box.rect.y - 600 ? QPointF(source.x, source.centre().y)
                                          : start + QPointF(0, -60);
    } else {
        const std::vector<BoxText::Row> rows =
            textOf(diagram_, box, *scene_.analysis, scene_.scope).rows;
        const auto row = static_cast<std::size_t>(
            std::ranges::find(rows, value, &BoxText::Row::value) - rows.begin());
        end = {box.rect.x, rowRect(box, std::min(row, rows.size() - 1)).center().y()};
    }
    const QColor colour = theme().of(preference.fate);
    QPainterPath path(start);
    path.cubicTo(start - QPointF(28, 0), end - QPointF(34, 0), end - QPointF(5, 0));
    painter_.strokePath(
        path, QPen(colour, 1.5, preference.fate > Fate::Granted ? Qt::DashLine : Qt::SolidLine));
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    painter_.drawPolygon(QPolygonF{end, end + QPointF(-7, -4), end + QPointF(-7, 4)});
    const QString text = shown(toString(preference.kind)) + "? " + shown(toString(preference.fate));
    const QPointF anchor = diagram_.portOf(value) ? path.pointAtPercent(0.5) : end - QPointF(24, 0);
    paintPill(anchor - QPointF(QFontMetricsF(canvasFont(10, true)).horizontalAdvance(text) + 13, 0),
              text, colour);
}

} // namespace fixpoint
