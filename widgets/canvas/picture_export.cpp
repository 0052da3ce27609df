#include "widgets/canvas/picture_export.h"

#include "core/io/output_guard.h"
#include "core/layout/picture.h"
#include "core/support/refuse.h"
#include "widgets/canvas/scene_painter.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"

#include <QBuffer>
#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>

#include <cmath>

namespace fixpoint {
namespace {

constexpr double mostPixels = 60e6;
constexpr double longestSide = 32'000;
/// Readers refuse a taller page.
constexpr double tallestPage = 14'000;

void paintPart(QPainter& painter, const Document& document, const Marks& marks, const QRectF& part,
               double scale)
{
    painter.resetTransform();
    painter.scale(scale, scale);
    painter.translate(-part.topLeft());
    painter.fillRect(part, theme().canvas);
    TextCache texts;
    ScenePainter(painter, document, marks, texts).paint(part, 1);
}

Result<> writePng(const Document& document, const QRectF& bounds, QBuffer& buffer)
{
    const double scale = std::min({2.0, std::sqrt(mostPixels / (bounds.width() * bounds.height())),
                                   longestSide / std::max(bounds.width(), bounds.height())});
    if (scale < 0.5)
        return failure(
            "The graph is too large for a readable PNG; collapse some modules, or use SVG or PDF");
    QImage image((bounds.size() * scale).toSize(), QImage::Format_RGB32);
    QPainter painter(&image);
    paintPart(painter, document, Marks(document), bounds, scale);
    image.save(&buffer, "PNG");
    return {};
}

void writePdf(const Document& document, const QRectF& bounds, QBuffer& buffer)
{
    QRectF page(bounds.topLeft(), QSizeF(bounds.width(), std::min(bounds.height(), tallestPage)));
    QPdfWriter writer(&buffer);
    writer.setResolution(72);
    writer.setPageSize(QPageSize(page.size(), QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    QPainter painter(&writer);
    const Marks marks(document);
    for (; page.top() < bounds.bottom(); page.translate(0, page.height())) {
        if (page.top() > bounds.top())
            writer.newPage();
        paintPart(painter, document, marks, page, 1);
    }
}

} // namespace

Result<> exportPicture(const Document& document, const QString& path)
{
    const Scene& scene = *document.scene();
    const QRectF bounds = toQt(scene.diagram->bounds.grown(60));
    const QString ending = QFileInfo(path).suffix().toLower();
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    Result<> drawn;
    if (ending == "svg")
        buffer.write(
            QByteArray::fromStdString(toSvg(*scene.diagram, *scene.analysis, scene.scope)));
    else if (ending == "png")
        drawn = writePng(document, bounds, buffer);
    else if (ending == "pdf")
        writePdf(document, bounds, buffer);
    else
        drawn = failure("The name of a picture must end in .svg, .png or .pdf");
    return drawn.and_then(
        [&] { return writeOutput(toPath(path), buffer.data().toStdString(), document.source()); });
}

} // namespace fixpoint
