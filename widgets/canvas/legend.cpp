#include "widgets/canvas/legend.h"

#include "core/explain/steps.h"
#include "widgets/canvas/geometry.h"
#include "widgets/canvas/style.h"
#include "widgets/common/text.h"

#include <QPainter>
#include <QWidget>

namespace fixpoint {
namespace {

constexpr std::array kinds{Kind::Tensor, Kind::ScalarTensor, Kind::Shape, Kind::ScalarNative};
constexpr int sampleWidth = 28;
constexpr int gap = 6;

QString captionOf(Kind kind)
{
    static constexpr std::array captions{"", "GPU tensor", "GPU number", "CPU sizes", "CPU number"};
    return captions.at(std::to_underlying(kind));
}

class Legend final : public QWidget {
public:
    Legend()
    {
        setFont(canvasFont());
        setAccessibleName("Legend");
        QStringList lines{
            "An edge's colour and line tell its kind: where a GPU program would hold the value."};
        for (const Kind kind : kinds)
            lines << shown(fmt::format("{}: {}.", toString(kind), placeOf(kind)));
        lines << "On the GPU: " + shown(meaningOf(Kind::Tensor))
              << "On the CPU: " + shown(meaningOf(Kind::Shape));
        setToolTip(asToolTip(lines.join('\n')));
        int total = 0;
        for (const Kind kind : kinds)
            total += widthOf(kind);
        setFixedSize(total, fontMetrics().height() + 4);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        for (int x = 0; const Kind kind : kinds) {
            painter.setPen(penFor(kind));
            painter.drawLine(QLineF(x, height() / 2.0, x + sampleWidth, height() / 2.0));
            painter.drawText(rect().adjusted(x + sampleWidth + gap, 0, 0, 0), Qt::AlignVCenter,
                             captionOf(kind));
            x += widthOf(kind);
        }
    }

private:
    int widthOf(Kind kind) const
    {
        return sampleWidth + 3 * gap + fontMetrics().horizontalAdvance(captionOf(kind));
    }
};

} // namespace

QWidget* newLegend()
{
    return new Legend;
}

} // namespace fixpoint
