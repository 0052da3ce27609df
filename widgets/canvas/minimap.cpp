#include "widgets/canvas/minimap.h"

#include "widgets/canvas/canvas.h"
#include "widgets/canvas/geometry.h"
#include "widgets/common/theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace fixpoint {
namespace {

QRectF scaledInto(const QRectF& target, const Rect& bounds, const QRectF& rect)
{
    const double across = target.width() / bounds.width;
    const double down = target.height() / bounds.height;
    return {target.x() + (rect.x() - bounds.x) * across, target.y() + (rect.y() - bounds.y) * down,
            std::max(rect.width() * across, 1.0), std::max(rect.height() * down, 1.0)};
}

class Minimap final : public QWidget {
public:
    explicit Minimap(Canvas& canvas) : canvas_(canvas)
    {
        constexpr int stripWidth = 40;
        setObjectName("Minimap");
        setAccessibleName("Overview of the graph");
        setFixedWidth(stripWidth);
        setAttribute(Qt::WA_OpaquePaintEvent);
        connect(&canvas, &Canvas::viewChanged, this, [this] { update(); });
    }

private:
    const Diagram& diagram() const { return *canvas_.document().scene()->diagram; }

    /// Empty where the diagram fits the canvas.
    QRectF mapRect() const
    {
        constexpr double inset = 4;
        constexpr double leastHeight = 40;
        if (!canvas_.document().scene() || diagram().boxes.empty() ||
            canvas_.visibleRect().contains(toQt(diagram().bounds)))
            return {};
        QRectF map = QRectF(rect()).adjusted(inset, inset, -inset, -inset);
        const double inProportion = map.width() * diagram().bounds.height / diagram().bounds.width;
        map.setHeight(std::round(std::min(std::max(inProportion, leastHeight), map.height())));
        return map;
    }

    void drawBoxes(QSize size)
    {
        constexpr std::size_t mostBoxes = 1000;
        picture_ = QImage(size, QImage::Format_ARGB32_Premultiplied);
        picture_.fill(theme().card);
        QPainter painter(&picture_);
        const std::vector<Box>& boxes = diagram().boxes;
        const QColor colour = withAlpha(theme().faint, 0.6);
        for (std::size_t box = 0; box < boxes.size(); box += boxes.size() / mostBoxes + 1)
            painter.fillRect(scaledInto(picture_.rect(), diagram().bounds, toQt(boxes[box].rect)),
                             colour);
        drawn_ = canvas_.document().scene()->diagram;
    }

    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.fillRect(rect(), theme().canvas);
        const QRectF map = mapRect();
        if (map.isEmpty())
            return;
        if (drawn_.lock().get() != &diagram() || picture_.size() != map.size().toSize())
            drawBoxes(map.size().toSize());
        painter.drawImage(map, picture_);
        painter.setPen(theme().border);
        painter.drawRect(map.adjusted(-1, -1, 0, 0));
        const Rect& bounds = diagram().bounds;
        for (const BoxId box : canvas_.marks().failed)
            painter.fillRect(
                scaledInto(map, bounds, toQt(diagram()[box].rect)).adjusted(-2, -1, 2, 1),
                theme().error);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(theme().accent);
        painter.setBrush(withAlpha(theme().accent, 0.15));
        painter.drawRect(scaledInto(map, bounds, canvas_.visibleRect()) & map);
    }

    void changeEvent(QEvent* event) override
    {
        if (event->type() == QEvent::PaletteChange)
            drawn_.reset();
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override
    {
        const QRectF map = mapRect();
        if (map.isEmpty() || event->buttons() != Qt::LeftButton)
            return;
        const Rect& bounds = diagram().bounds;
        const QPointF offset = event->position() - map.topLeft();
        canvas_.centreOn(
            {bounds.x + std::clamp(offset.x() / map.width(), 0.0, 1.0) * bounds.width,
             bounds.y + std::clamp(offset.y() / map.height(), 0.0, 1.0) * bounds.height});
    }

    Canvas& canvas_;
    QImage picture_;
    std::weak_ptr<const Diagram> drawn_;
};

} // namespace

QWidget* newMinimap(Canvas& canvas)
{
    return new Minimap(canvas);
}

} // namespace fixpoint
