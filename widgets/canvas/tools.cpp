#include "widgets/canvas/tools.h"

#include "core/edit/fitting.h"
#include "core/edit/wiring_edits.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"

#include <QPainter>

namespace fixpoint {
namespace {

class PanTool final : public Tool {
public:
    PanTool(Canvas& canvas, QPointF start) : canvas_(canvas), last_(start) {}

    void move(QPointF point) override { canvas_.panBy(point - std::exchange(last_, point)); }

private:
    Canvas& canvas_;
    QPointF last_;
};

class BandTool final : public Tool {
public:
    BandTool(Canvas& canvas, QPointF start)
        : canvas_(canvas), band_(canvas.toDiagram(start), QSizeF())
    {
    }

    void move(QPointF point) override { band_.setBottomRight(canvas_.toDiagram(point)); }

    void finish() override
    {
        const Diagram& diagram = *canvas_.document().scene()->diagram;
        const QRectF band = band_.normalized();
        Selection selection;
        for (const std::uint32_t index : diagram.between(band.top(), band.bottom()).boxes) {
            if (band.intersects(toQt(diagram.boxes[index].rect)))
                selection.nodes.append_range(diagram.nodesIn(diagram.boxes[index]));
        }
        canvas_.document().navigator().select(std::move(selection));
    }

    void paint(QPainter& painter) const override
    {
        painter.setPen(QPen(theme().accent, 0));
        painter.setBrush(withAlpha(theme().accent, 0.12));
        painter.drawRect(band_.normalized());
    }

private:
    Canvas& canvas_;
    QRectF band_;
};

class WireTool final : public Tool {
public:
    WireTool(Canvas& canvas, const Port& source)
        : canvas_(canvas),
          scene_(canvas.document().scene()),
          value_(source.value),
          start_{source.x, (*scene_->diagram)[source.box].rect.bottom() + metrics::labelHeight}
    {
        findSockets();
    }

    void move(QPointF point) override
    {
        end_ = canvas_.toDiagram(point);
        target_ = nullptr;
        for (const Socket& socket : sockets_) {
            const bool isNearer = !target_ || std::abs(socket.place.x() - end_.x()) <
                                                  std::abs(target_->place.x() - end_.x());
            if (socket.box.contains(end_) && isNearer)
                target_ = &socket;
        }
    }

    void finish() override
    {
        if (target_)
            canvas_.document().applyOrReport({Connect{target_->node, target_->input, value_}});
    }

    void paint(QPainter& painter) const override
    {
        const QPointF end = target_ ? target_->place : end_;
        painter.strokePath(curveThrough(std::array{start_, Point{end.x(), end.y()}}),
                           QPen(theme().accent, 2));
        for (const Socket& socket : sockets_) {
            painter.setPen(QPen(socket.result ? theme().good : theme().faint, 1.5));
            painter.setBrush(socket.result ? theme().good : theme().card);
            const double size = &socket == target_ ? 7 : 4.5;
            painter.drawEllipse(socket.place, size, size);
        }
        if (!target_)
            return;
        const Result<Type>& result = target_->result;
        const QString text = shown(
            target_->name + (result ? " gives " + label(*result) : ": " + result.error().message));
        painter.setFont(canvasFont());
        const QRectF bubble =
            painter.boundingRect(QRectF(end + QPointF(16, -200), QSizeF(340, 190)),
                                 Qt::AlignBottom | Qt::TextWordWrap, text);
        painter.setPen(result ? theme().good : theme().error);
        painter.setBrush(theme().card);
        painter.drawRoundedRect(bubble.adjusted(-6, -3, 6, 3), 4, 4);
        painter.drawText(bubble, Qt::TextWordWrap, text);
    }

private:
    struct Socket {
        NodeId node;
        std::size_t input = 0;
        std::string name;
        QPointF place;
        QRectF box;
        Result<Type> result;
    };

    void findSockets()
    {
        constexpr std::size_t mostSockets = 2000;
        const Diagram& diagram = *scene_->diagram;
        const Analysis& analysis = *scene_->analysis;
        for (const std::uint32_t index :
             diagram.between(canvas_.visibleRect().top(), canvas_.visibleRect().bottom()).boxes) {
            const Box& box = diagram.boxes[index];
            const SiteId site = scene_->siteOf(box.node);
            const std::size_t count = site ? connectableInputs(analysis, site) : 0;
            for (std::size_t input = 0; input < count && sockets_.size() < mostSockets; ++input)
                sockets_.push_back(
                    {box.node, input, inputNameAt(analysis, site, input),
                     socketAt(box, input, count), toQt(box.rect.grown(10)),
                     typeIfConnected(analysis, site, input, scene_->slotOf(value_))});
        }
    }

    Canvas& canvas_;
    std::shared_ptr<const Scene> scene_;
    ValueId value_;
    Point start_;
    QPointF end_;
    std::vector<Socket> sockets_;
    const Socket* target_ = nullptr;
};

} // namespace

std::unique_ptr<Tool> dragTool(Canvas& canvas, QPointF start, PortId label, bool hasShift)
{
    if (hasShift)
        return std::make_unique<BandTool>(canvas, start);
    if (label)
        return std::make_unique<WireTool>(canvas, (*canvas.document().scene()->diagram)[label]);
    return std::make_unique<PanTool>(canvas, start);
}

} // namespace fixpoint
