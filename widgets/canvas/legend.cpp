#include "widgets/canvas/legend.h"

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

class Legend final : public QWidget {
public:
    Legend()
    {
        setFont(canvasFont());
        setAccessibleName("Legend");
        setToolTip("An edge's colour and line tell how generated code would hold its value");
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
                             shown(toString(kind)));
            x += widthOf(kind);
        }
    }

private:
    int widthOf(Kind kind) const
    {
        return sampleWidth + 3 * gap + fontMetrics().horizontalAdvance(shown(toString(kind)));
    }
};

} // namespace

QWidget* newLegend()
{
    return new Legend;
}

} // namespace fixpoint
