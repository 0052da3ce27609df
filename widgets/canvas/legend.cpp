#include "widgets/canvas/legend.h"

#include "core/explain/steps.h"
#include "widgets/canvas/canvas.h"
#include "widgets/canvas/geometry.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"

#include <QPainter>
#include <QWidget>

namespace fixpoint {
namespace {

constexpr std::array kinds{Kind::Tensor, Kind::ScalarTensor, Kind::Shape, Kind::ScalarNative};
constexpr int sampleWidth = 22;
constexpr int gap = 6;

QString captionOf(Kind kind)
{
    static constexpr std::array captions{"", "GPU tensor", "GPU number", "CPU sizes", "CPU number"};
    return captions.at(std::to_underlying(kind));
}

class Legend final : public QWidget {
public:
    explicit Legend(Canvas& canvas) : canvas_(canvas)
    {
        setFont(canvasFont());
        setObjectName("Legend");
        setAccessibleName("Legend");
        QStringList lines{
            "An edge's colour and line tell its kind: where a GPU program would hold the value."};
        for (const Kind kind : kinds)
            lines << shown(fmt::format("{}: {}.", toString(kind), placeOf(kind)));
        lines << "On the GPU: " + shown(meaningOf(Kind::Tensor))
              << "On the CPU: " + shown(meaningOf(Kind::Shape));
        setToolTip(asToolTip(lines.join('\n')));
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        connect(&canvas, &Canvas::kindsInViewChanged, this, [this] {
            QStringList captions;
            for (const Kind kind : inView())
                captions << captionOf(kind);
            setAccessibleDescription(captions.join(", "));
            update();
        });
    }

protected:
    /// From the right, as far as there is room.
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        for (int x = width(); const Kind kind : inView() | std::views::reverse) {
            x -= widthOf(kind);
            if (x < 0)
                break;
            painter.setPen(penFor(kind));
            painter.drawLine(QLineF(x, height() / 2.0, x + sampleWidth, height() / 2.0));
            painter.drawText(rect().adjusted(x + sampleWidth + gap, 0, 0, 0), Qt::AlignVCenter,
                             captionOf(kind));
        }
    }

private:
    std::vector<Kind> inView() const
    {
        std::vector<Kind> found(std::from_range, canvas_.kindsInView());
        std::erase(found, Kind::None);
        return found;
    }
    int widthOf(Kind kind) const
    {
        return sampleWidth + 3 * gap + fontMetrics().horizontalAdvance(captionOf(kind));
    }

    const Canvas& canvas_;
};

} // namespace

QWidget* newLegend(Canvas& canvas)
{
    return new Legend(canvas);
}

} // namespace fixpoint
