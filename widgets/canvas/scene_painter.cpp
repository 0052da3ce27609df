#include "widgets/canvas/scene_painter.h"

#include "widgets/canvas/style.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

#include <QPainter>

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

constexpr double leastScaleForText = 0.35;
constexpr double leastScaleForCurves = 0.12;
constexpr double widestLabel = 1500;
constexpr std::size_t mostOverviewEdges = 4000;

/// Smoothing is most of the cost of a shape. A pale one, or one under an outline, can do without.
class Unsmoothed {
public:
    explicit Unsmoothed(QPainter& painter)
        : painter_(painter), wasSmooth_(painter.testRenderHint(QPainter::Antialiasing))
    {
        painter_.setRenderHint(QPainter::Antialiasing, false);
    }
    Unsmoothed(const Unsmoothed&) = delete;
    Unsmoothed& operator=(const Unsmoothed&) = delete;
    ~Unsmoothed() { painter_.setRenderHint(QPainter::Antialiasing, wasSmooth_); }

private:
    QPainter& painter_;
    bool wasSmooth_;
};

} // namespace

ScenePainter::ScenePainter(QPainter& painter, const Document& document, const Marks& marks,
                           TextCache& texts, Liveliness liveliness)
    : painter_(painter),
      document_(document),
      scene_(*document.scene()),
      diagram_(*scene_.diagram),
      marks_(marks),
      texts_(texts),
      liveliness_(liveliness)
{
}

void ScenePainter::paint(const QRectF& visible, double scale)
{
    const QRectF reach = visible.adjusted(-300, -40, 300, 40);
    const Diagram::Slice slice = diagram_.between(reach.top(), reach.bottom());
    if (scale < leastScaleForCurves)
        return paintOverview(slice, scale);
    showsText_ = scale >= leastScaleForText;
    painter_.setRenderHint(QPainter::Antialiasing, scale >= leastScaleForText / 2);
    std::vector<BoxId> boxes;
    for (const std::uint32_t box : slice.boxes) {
        if (reach.intersects(toQt(diagram_.boxes[box].rect)))
            boxes.emplace_back(box);
    }
    for (const std::uint32_t frame : slice.frames)
        paintFrame(diagram_.frames[frame], visible);
    for (const std::uint32_t edge : slice.edges)
        paintEdge(diagram_.edges[edge], reach, visible);
    for (const BoxId box : boxes)
        paintBox(box);
    painter_.setOpacity(1);
    for (const BoxId box : boxes) {
        for (const Port& port : diagram_.portsOf(diagram_[box]))
            paintLabel(port);
    }
    for (const std::uint32_t frame : slice.frames)
        paintFrameTitle(diagram_.frames[frame], visible);
    for (const auto& [beside, note] : notes_)
        paintNote(beside, note);
    for (const BoxId box : boxes) {
        for (const auto& paintOverlay : marks_.painters)
            paintOverlay(*this, box);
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
    if (slice.edges.size() < mostOverviewEdges) {
        QList<QLineF> lines;
        for (const std::uint32_t edge : slice.edges) {
            for (const auto [from, to] :
                 diagram_.pointsOf(diagram_.edges[edge]) | std::views::pairwise)
                lines.append({toQt(from), toQt(to)});
        }
        painter_.setPen(QPen(theme().border, 0));
        painter_.drawLines(lines);
    }
    QRectF last;
    for (const std::uint32_t index : slice.boxes) {
        const Box& box = diagram_.boxes[index];
        const BoxMarks& marks = marks_.boxes[index];
        const QRectF rect(box.rect.x, box.rect.y, std::max(box.rect.width, 2 * pixel),
                          std::max(box.rect.height, pixel));
        if (marks.hasError || marks.isSelected)
            painter_.fillRect(rect.adjusted(-3 * pixel, -pixel, 3 * pixel, pixel),
                              marks.hasError ? theme().error : theme().accent);
        else if (std::abs(rect.y() - last.y()) >= pixel ||
                 std::abs(rect.x() - last.x()) >= 2 * pixel)
            painter_.fillRect(last = rect, marks.distantFill
                                               ? QColor(marks.distantFill)
                                               : fillOf(scene_.model(), diagram_, box));
    }
}

void ScenePainter::paintRounded(const QRectF& rect, double radius, const QColor& fill,
                                const QPen& outline)
{
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(fill);
    {
        const Unsmoothed unsmoothed(painter_);
        painter_.drawRoundedRect(rect, radius, radius);
    }
    if (outline.style() == Qt::NoPen)
        return;
    painter_.setPen(outline);
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRoundedRect(rect, radius, radius);
}

double ScenePainter::widthOf(const QString& text) const
{
    return texts_.widthOf(painter_.font(), text);
}

void ScenePainter::paintText(const QRectF& rect, Qt::Alignment alignment, const QString& text,
                             const QColor& colour)
{
    if (!showsText_)
        return;
    const QStaticText line = texts_.fitted(painter_.font(), text, rect.width());
    const double spare = rect.width() - widthOf(line.text());
    const double indent = alignment == Qt::AlignLeft    ? 0
                          : alignment == Qt::AlignRight ? spare
                                                        : spare / 2;
    painter_.setPen(colour);
    painter_.drawStaticText(
        QPointF(rect.x() + indent, rect.center().y() - QFontMetricsF(painter_.font()).height() / 2),
        line);
}

void ScenePainter::paintFrame(const Frame& frame, const QRectF& visible)
{
    const Module& module = (*diagram_.modules)[frame.module];
    const QRectF rect = toQt(frame.rect) & visible.adjusted(-20, -20, 20, 20);
    if (rect.isEmpty())
        return;
    const bool isChosen = module.path == document_.navigator().selection().module;
    painter_.setPen(
        QPen(isChosen ? theme().accent : blend(theme().canvas, theme().border, 0.6), 0));
    painter_.setBrush(Qt::NoBrush);
    {
        const Unsmoothed unsmoothed(painter_);
        painter_.drawRoundedRect(rect, cornerRadius, cornerRadius);
    }
}

void ScenePainter::paintFrameTitle(const Frame& frame, const QRectF& visible)
{
    if (!showsText_ || !visible.intersects(toQt(frame.rect)))
        return;
    const Module& module = (*diagram_.modules)[frame.module];
    const bool isChosen = module.path == document_.navigator().selection().module;
    // The name slides along, so that it stays in view.
    QRectF tab = tabRect(diagram_, frame);
    tab.moveTop(std::clamp(visible.top(), tab.top(),
                           std::max(tab.top(), frame.rect.bottom() - tab.height())));
    tab = occupancy_.place({tab}, Qt::Vertical);
    if (tab.bottom() > frame.rect.bottom() + metrics::labelHeight)
        return;
    painter_.save();
    painter_.setFont(canvasFont(10));
    painter_.translate(tab.bottomLeft());
    painter_.rotate(-90);
    paintText({0, 0, tab.height(), tab.width()}, Qt::AlignHCenter, shown(module.name),
              isChosen ? theme().accent : theme().faint);
    painter_.restore();
}

void ScenePainter::paintEdge(const Edge& edge, const QRectF& reach, const QRectF& visible)
{
    std::span<const Point> points = diagram_.pointsOf(edge);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
    const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
    const auto crosses = [&](const QRectF& part) {
        return bottom.y >= part.top() && top.y <= part.bottom() && right.x >= part.left() &&
               left.x <= part.right();
    };
    if (!crosses(reach))
        return;
    const ValueId value = diagram_[edge.from].value;
    const State state = stateOf(value);
    if (state.kind && crosses(visible))
        kinds_.insert(*state.kind);
    QPen pen = state.kind ? penFor(*state.kind) : QPen(theme().border, 1.3);
    const bool isLit = marks_.litValues.contains(value) &&
                       (marks_.boxes[edge.to.index].isLit || marks_.boxes[edge.to.index].hasError);
    const bool isChosen = value == liveliness_.hovered || isSelected(value);
    const QPainterPath path = curveThrough(points);
    painter_.setOpacity(1);
    if (isLit || isChosen || state.change) {
        const QColor glow = isChosen ? theme().accent : isLit ? theme().lit : theme().changed;
        const Unsmoothed unsmoothed(painter_);
        painter_.strokePath(path, QPen(withAlpha(glow, 0.4), 6, Qt::SolidLine, Qt::FlatCap));
    }
    painter_.setOpacity(state.isDimmed && state.kind ? dimmed : 1);
    if (!showsText_)
        pen = QPen(pen.color(), 0);
    else if (std::lround(pen.widthF() * painter_.deviceTransform().m11()) <= 1)
        pen.setWidth(0); // Qt draws a line of one pixel several times as fast as any other.
    painter_.strokePath(path, pen);
    const QPointF tip = toQt(points.back());
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(pen.color());
    painter_.drawPolygon(QPolygonF{tip, tip + QPointF(-3.5, -6.5), tip + QPointF(3.5, -6.5)});
}

void ScenePainter::paintLabel(const Port& port)
{
    const State state = showsText_ ? stateOf(port.value) : State{};
    if (!state.slot)
        return;
    const QRectF room = toQt(diagram_.labelOf(port));
    const auto typeIn = [&](const std::unordered_map<ValueId, const Type*>& types) {
        const auto found = types.find(port.value);
        return found == types.end() ? nullptr : found->second;
    };
    const auto textFor = [&](const Type& type) {
        return QString::fromStdString(
            fitted(scene_.labeller.labelOf(type), room.width(), [&](const QString& text) {
                return widthOf(text);
            }).text());
    };
    const bool isReplaying = document_.stepper().subject() == Stepper::Subject::Edit;
    const Type* was = isReplaying                                    ? typeIn(marks_.justReached)
                      : liveliness_.flash > 0 || document_.preview() ? typeIn(scene_.changed)
                                                                     : nullptr;
    const Type* unreached = typeIn(marks_.unreached);
    painter_.setFont(canvasFont());
    QString text =
        state.kind ? textFor(unreached ? *unreached : scene_.analysis->type(state.slot)) : "?";
    const bool hasMoved = state.change && state.change->what == Event::What::Moved;
    const QString before = hasMoved       ? "GPU → CPU: "
                           : state.change ? "? → "
                           : was          ? textFor(*was) + " → "
                                          : "";
    if (widthOf(before + text) < room.width())
        text.prepend(before);
    painter_.setFont(labelFont(widthOf(text), room.width()));
    const double width = std::min(widthOf(text) + 9, widestLabel);
    const QRectF rect(port.x - width / 2, room.top(), width, room.height() - 1);
    const bool glowsSteadily = state.change || (was && (isReplaying || document_.preview()));
    const double glow = glowsSteadily ? 1 : was ? std::min(2 * liveliness_.flash, 1.0) : 0;
    const bool isLit = marks_.litValues.contains(port.value);
    const QPen outline = isSelected(port.value) ? QPen(theme().accent, 1.5)
                         : isLit                ? QPen(theme().lit, 1)
                                                : QPen(Qt::NoPen);
    if (glow > 0 || outline.style() != Qt::NoPen)
        paintRounded(rect, 4, blend(theme().canvas, theme().changed, 0.4 * glow), outline);
    else
        painter_.fillRect(rect, theme().canvas);
    const QColor colour =
        !state.kind || !isOnHost(*state.kind) ? theme().text : theme().of(*state.kind);
    paintText(rect.adjusted(3, 0, -3, 0), Qt::AlignHCenter, text,
              state.isDimmed ? blend(theme().canvas, colour, 0.55) : colour);
    occupancy_.take(rect);
    noteBeside(port, rect);
}

} // namespace fixpoint
