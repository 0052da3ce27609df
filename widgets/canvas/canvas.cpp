#include "widgets/canvas/canvas.h"

#include "core/edit/wiring_edits.h"
#include "widgets/canvas/picking.h"
#include "widgets/canvas/scene_painter.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"

#include <QApplication>
#include <QMimeData>
#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

#include <cmath>

namespace fixpoint {
namespace {

constexpr double greatestScale = 4;
constexpr double leastReadableScale = 0.72;
constexpr double comfortableScale = 0.9;
constexpr double overviewScreens = 3;
constexpr double margin = 24;
constexpr double keyStep = 90;

} // namespace

Canvas::Canvas(Document& document, QWidget* parent) : QWidget(parent), document_(document)
{
    setObjectName("Canvas");
    setAccessibleName("Graph");
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setAcceptDrops(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(240, 140);
    flash_.setStartValue(1.0);
    flash_.setEndValue(0.0);
    flash_.setDuration(2200);
    glide_.setStartValue(1.0);
    glide_.setEndValue(0.0);
    glide_.setDuration(220);
    glide_.setEasingCurve(QEasingCurve::OutCubic);
    connect(&glide_, &QVariantAnimation::valueChanged, this, [this] { update(); });
    connect(&flash_, &QVariantAnimation::valueChanged, this, [this] { update(); });
    connect(&document, &Document::sceneChanged, this, &Canvas::showNewScene);
    connect(&document.navigator(), &Navigator::revealed, this, &Canvas::showSelection);
    connect(&document.navigator(), &Navigator::newNodeShown, this, [this](NodeId node) {
        isUntouched_ = false;
        showBox(scene_->diagram->boxOf(node));
    });
    connect(&document.navigator(), &Navigator::selectionChanged, this, &Canvas::invalidateMarks);
    connect(&document.stepper(), &Stepper::changed, this, &Canvas::invalidateMarks);
    connect(&document, &Document::marksChanged, this, &Canvas::invalidateMarks);
}

void Canvas::invalidateMarks()
{
    marks_.reset();
    updateView();
}

void Canvas::updateView()
{
    update();
    emit viewChanged();
}

const Marks& Canvas::marks()
{
    return marks_ ? *marks_ : marks_.emplace(document_);
}

void Canvas::showNewScene()
{
    const auto before = std::exchange(scene_, document_.scene());
    if (!before || before->viewpoint.path != scene_->viewpoint.path)
        showStart();
    else if (before->diagram != scene_->diagram && scene_->diagram->gaps.empty())
        keepInPlace(*before);
    glide_.stop();
    if (before && before->diagram != scene_->diagram && !scene_->diagram->gaps.empty())
        glide_.start();
    if (!before)
        showSelection();
    isUntouched_ = isUntouched_ && (!before || before->model().sharesWith(scene_->model()));
    flash_.stop();
    if (!scene_->changed.empty())
        flash_.start();
    hovered_ = {};
    invalidateMarks();
}

/// At the inputs, and all of it where that is still readable.
void Canvas::showStart()
{
    const Diagram& diagram = *scene_->diagram;
    const Rect bounds = diagram.bounds.grown(margin);
    const double fitting = std::min(width() / bounds.width, height() / bounds.height);
    scale_ = fitting >= leastReadableScale * 0.8
                 ? std::min(fitting, 1.0)
                 : std::clamp(
                       std::min(width() / bounds.width, overviewScreens * height() / bounds.height),
                       leastReadableScale, 1.0);
    const auto first = std::ranges::min_element(diagram.boxes, {}, [](const Box& box) {
        return std::pair(box.kind != Box::Kind::Input, box.rect.y);
    });
    const double spare = std::max(bounds.width - visibleRect().width(), 0.0) / 2;
    const double x = first == diagram.boxes.end()
                         ? 0
                         : std::clamp(first->rect.centre().x, bounds.centre().x - spare,
                                      bounds.centre().x + spare);
    origin_ = {x - visibleRect().width() / 2,
               bounds.y - std::max(visibleRect().height() - bounds.height, 0.0) / 2};
    if (first != diagram.boxes.end() && first->reach.bottom() > visibleRect().bottom())
        origin_.setY(first->rect.y - visibleRect().height() / 3);
    isUntouched_ = true;
}

void Canvas::showSelection()
{
    if (scene_)
        showBox(selectedBox(document_, *scene_));
}

void Canvas::showBox(BoxId box)
{
    if (!box)
        return;
    const QRectF rect = toQt((*scene_->diagram)[box].rect);
    if (scale_ >= (isUntouched_ ? comfortableScale : leastReadableScale * 0.8) &&
        visibleRect().contains(rect.adjusted(-margin, -margin, margin, margin)))
        return;
    const Rect bounds = scene_->diagram->bounds.grown(margin / 2);
    // A little smaller is better than cut off at the sides.
    const double fitting = width() / bounds.width;
    scale_ =
        std::max(scale_, fitting >= leastReadableScale * 0.95 ? std::min(fitting, comfortableScale)
                                                              : comfortableScale);
    origin_ = rect.center() - QPointF(width() * 0.5, height() * 0.6) / scale_;
    // No room is spent beside the graph, or above its start.
    const double spare = bounds.width - visibleRect().width();
    origin_.setX(spare < 0 ? bounds.x + spare / 2
                           : std::clamp(origin_.x(), bounds.x, bounds.x + spare));
    origin_.setY(std::max(origin_.y(), scene_->diagram->bounds.y - margin));
    updateView();
}

/// After a new layout, the selection, or else a box in the middle, stays under the user's eyes.
void Canvas::keepInPlace(const Scene& before)
{
    const Diagram& old = *before.diagram;
    const QRectF visible = visibleRect();
    std::vector<std::uint32_t> anchors = old.between(visible.top(), visible.bottom()).boxes;
    const BoxId selected = selectedBox(document_, before);
    std::ranges::sort(anchors, {}, [&](std::uint32_t box) {
        return box == selected.index && visible.intersects(toQt(old.boxes[box].rect))
                   ? -1
                   : (toQt(old.boxes[box].rect.centre()) - visible.center()).manhattanLength();
    });
    for (const std::uint32_t anchor : anchors) {
        const Box& was = old.boxes[anchor];
        const Diagram& diagram = *scene_->diagram;
        if (const BoxId box = was.value ? BoxId{} : diagram.boxOf(old.nodesIn(was).front())) {
            origin_ += QPointF(diagram[box].rect.centre().x - was.rect.centre().x,
                               diagram[box].rect.y - was.rect.y);
            return keepInReach();
        }
    }
    if (!visible.intersects(toQt(scene_->diagram->bounds)) || old.boxes.empty())
        showStart();
}

void Canvas::keepInReach()
{
    const QRectF bounds = toQt(scene_->diagram->bounds);
    // The graph always reaches a tenth of the way into the view.
    const QSizeF kept = visibleRect().size() / 10;
    const QSizeF slack = visibleRect().size() - kept;
    origin_ = {
        std::clamp(origin_.x(), bounds.left() - slack.width(), bounds.right() - kept.width()),
        std::clamp(origin_.y(), bounds.top() - slack.height(), bounds.bottom() - kept.height())};
    updateView();
}

void Canvas::panBy(QPointF pixels)
{
    origin_ -= pixels / scale_;
    isUntouched_ = false;
    keepInReach();
}

void Canvas::centreOn(QPointF point)
{
    panBy((visibleRect().center() - point) * scale_);
}

void Canvas::zoomBy(double factor, std::optional<QPointF> around)
{
    const QPointF pivot = around.value_or(QRectF(rect()).center());
    const QPointF fixed = toDiagram(pivot);
    const Rect bounds = scene_->diagram->bounds.grown(margin);
    scale_ = std::clamp(scale_ * factor,
                        std::min({width() / bounds.width, height() / bounds.height, 0.25}),
                        greatestScale);
    panBy(pivot - toWidget(fixed));
}

void Canvas::zoomToFit()
{
    const Rect bounds = scene_->diagram->bounds.grown(margin);
    scale_ = std::min({width() / bounds.width, height() / bounds.height, 1.0});
    centreOn(toQt(bounds.centre()));
}

Hit Canvas::hitUnder(QPointF point) const
{
    return scale_ < 0.1 ? Hit{} : hitAt(*scene_->diagram, toDiagram(point), 5 / scale_);
}

void Canvas::hover(ValueId value)
{
    if (std::exchange(hovered_, value) != value)
        update();
}

bool Canvas::event(QEvent* event)
{
    if (!scene_ && event->isInputEvent())
        return false;
    if (event->type() == QEvent::ToolTip && scene_) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), toolTipAt(document_, hitUnder(help->pos())), this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture)
            zoomBy(1 + gesture->value(), gesture->position());
    } else if (event->type() == QEvent::Leave || event->type() == QEvent::DragLeave) {
        hover({});
    }
    return QWidget::event(event);
}

void Canvas::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), theme().canvas);
    if (!scene_ || scene_->diagram->boxes.empty()) {
        painter.setPen(theme().faint);
        painter.drawText(rect(), Qt::AlignCenter,
                         scene_ ? "Add an input in the inspector, then drag operators here."
                         : document_.isPaused() ? ""
                                                : "Inferring…");
        return;
    }
    painter.scale(scale_, scale_);
    painter.translate(-origin_);
    if (glide_.state() == QAbstractAnimation::Running)
        paintGliding(painter);
    else
        paintScene(painter, visibleRect());
    if (tool_)
        tool_->paint(painter);
}

void Canvas::paintScene(QPainter& painter, const QRectF& part)
{
    const bool isFlashing = flash_.state() == QAbstractAnimation::Running;
    ScenePainter scenePainter(painter, document_, marks(), texts_,
                              {hovered_, isFlashing ? flash_.currentValue().toDouble() : 0});
    scenePainter.paint(part, scale_);
    if (part == visibleRect() && std::exchange(kindsInView_, scenePainter.kinds()) != kindsInView_)
        emit kindsInViewChanged();
}

/// What lies below a new row slides down from where it was, and so uncovers that row.
void Canvas::paintGliding(QPainter& painter)
{
    const Gap gap = scene_->diagram->gaps.front();
    const double lag = gap.height * glide_.currentValue().toDouble();
    QRectF above = visibleRect();
    above.setBottom(gap.top + gap.height - lag);
    QRectF below = visibleRect().translated(0, lag);
    below.setTop(gap.top + gap.height);
    for (const auto& [part, shift] : {std::pair(above, 0.0), std::pair(below, lag)}) {
        const QRectF shown = part & visibleRect().translated(0, shift);
        if (part.height() <= 0 || shown.isEmpty())
            continue;
        painter.save();
        painter.translate(0, -shift);
        painter.setClipRect(shown);
        paintScene(painter, shown);
        painter.restore();
    }
}

void Canvas::resizeEvent(QResizeEvent* event)
{
    const QPoint shift =
        mapTo(window(), QPoint()) - std::exchange(corner_, mapTo(window(), QPoint()));
    if (!scene_)
        return;
    emit viewChanged();
    if (isUntouched_) {
        showStart();
        return showSelection();
    }
    const BoxId selected = selectedBox(document_, *scene_);
    const bool showedSelection = selected && QRectF(origin_, QSizeF(event->oldSize()) / scale_)
                                                 .contains(toQt((*scene_->diagram)[selected].rect));
    // A banner or a panel must not push the graph around, unless it would hide the selection.
    origin_ += QPointF(shift) / scale_;
    if (showedSelection && !visibleRect().contains(toQt((*scene_->diagram)[selected].rect)))
        showBox(selected);
}

void Canvas::wheelEvent(QWheelEvent* event)
{
    const QPointF turn = event->angleDelta();
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomBy(std::pow(1.0018, turn.y()), event->position());
    else if (const QPointF step =
                 event->pixelDelta().isNull() ? turn * 0.8 : QPointF(event->pixelDelta());
             event->modifiers().testFlag(Qt::ShiftModifier))
        panBy(step.transposed());
    else
        panBy(step);
}

void Canvas::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    const QPointF direction((key == Qt::Key_Right) - (key == Qt::Key_Left),
                            (key == Qt::Key_Down) - (key == Qt::Key_Up));
    const BoxId selected = selectedBox(document_, *scene_);
    if (!direction.isNull() && event->modifiers().testFlag(Qt::ShiftModifier)) {
        panBy(-keyStep * direction);
    } else if (!direction.isNull()) {
        moveSelection(document_, direction, toDiagram({width() / 2.0, 0}),
                      event->modifiers().testFlag(Qt::ControlModifier));
    } else if (key == Qt::Key_PageDown || key == Qt::Key_PageUp) {
        panBy({0, (key == Qt::Key_PageUp ? 0.9 : -0.9) * height()});
    } else if (key == Qt::Key_Home || key == Qt::Key_End) {
        const Rect& bounds = scene_->diagram->bounds;
        const double inset = visibleRect().height() / 2 - margin;
        centreOn({visibleRect().center().x(),
                  key == Qt::Key_Home ? bounds.y + inset : bounds.bottom() - inset});
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && selected) {
        activate(document_, {.box = selected});
    } else if (key == Qt::Key_Escape) {
        tool_.reset();
        pressedAt_.reset();
        document_.discardPreview();
        if (document_.stepper().isReplaying())
            document_.stepper().endReplay();
        pick(document_, {}, {}, false);
    } else {
        QWidget::keyPressEvent(event);
    }
}

void Canvas::mousePressEvent(QMouseEvent* event)
{
    const QPointF point = event->position();
    const Hit hit = hitUnder(point);
    if (event->button() == Qt::RightButton) {
        const Selection& selection = document_.navigator().selection();
        const bool isSelected =
            hit.box && std::ranges::any_of(scene_->diagram->nodesIn((*scene_->diagram)[hit.box]),
                                           [&](NodeId node) {
                                               return std::ranges::contains(selection.nodes, node);
                                           });
        const bool isSeveral = selection.nodes.size() + selection.values.size() > 1;
        const bool isOnOther = hit.box || (hit.value && !isSeveral);
        if (isOnOther && !isSelected && !std::ranges::contains(selection.values, hit.value))
            pick(document_, {hit.box, {}, {}, hit.frame, {}, hit.value}, {}, false);
        return;
    }
    pressedAt_ = point;
}

void Canvas::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF point = event->position();
    if (!pressedAt_) {
        const Hit hit = hitUnder(point);
        setCursor(hit.label ? Qt::PointingHandCursor : Qt::ArrowCursor);
        return hover(hit.value);
    }
    if (!tool_ && (point - *pressedAt_).manhattanLength() >= QApplication::startDragDistance()) {
        const PortId port =
            event->buttons() == Qt::LeftButton ? hitUnder(*pressedAt_).label : PortId{};
        tool_ = dragTool(*this, *pressedAt_, port, event->modifiers().testFlag(Qt::ShiftModifier));
    }
    if (tool_) {
        tool_->move(point);
        update();
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event)
{
    if (!std::exchange(pressedAt_, std::nullopt))
        return;
    isUntouched_ = false;
    if (const auto tool = std::move(tool_))
        tool->finish();
    else if (event->button() == Qt::LeftButton)
        pick(document_, hitUnder(event->position()), toDiagram(event->position()),
             event->modifiers() != Qt::NoModifier);
    update();
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    activate(document_, hitUnder(event->position()));
}

void Canvas::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(scene_ && event->mimeData()->hasFormat(operatorMimeType));
}

void Canvas::dragMoveEvent(QDragMoveEvent* event)
{
    hover(hitUnder(event->position()).value);
    event->accept();
}

void Canvas::dropEvent(QDropEvent* event)
{
    const QByteArrayList name = event->mimeData()->data(operatorMimeType).split('\n');
    const std::string domain = name.value(0).toStdString();
    const std::string opType = name.value(1).toStdString();
    const Hit hit = hitUnder(event->position());
    const NodeId reader = hit.edge && hit.edge->input != Edge::noInput
                              ? (*scene_->diagram)[hit.edge->to].node
                              : NodeId{};
    if (hit.value)
        document_.applyOrReport({InsertNode{.value = hit.value,
                                            .opType = opType,
                                            .domain = domain,
                                            .consumer = reader,
                                            .input = reader ? hit.edge->input : 0}});
    else
        document_.applyOrReport(
            {AddNode{.opType = opType, .domain = domain, .graph = scene_->diagram->graph}});
    event->acceptProposedAction();
    setFocus();
}

} // namespace fixpoint
