#include "widgets/window/clipboard.h"

#include "core/edit/fragment.h"
#include "core/io/model_decoder.h"
#include "core/io/model_encoder.h"
#include "core/io/onnx_text.h"
#include "core/support/text.h"
#include "core/transform/paste.h"
#include "widgets/common/text.h"
#include "widgets/document/document.h"
#include "widgets/document/navigator.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>

namespace fixpoint {
namespace {

constexpr const char* fragmentMimeType = "application/x-onnx";
constexpr std::size_t largestAsText = 1U << 20U;

} // namespace

void copySelection(Document& document)
{
    const std::vector<NodeId>& nodes = document.navigator().selection().nodes;
    const Model fragment = fragmentOf(*document.scene()->analysis, nodes);
    const Result<std::string> bytes = modelBytes(fragment);
    if (!bytes) {
        emit document.refused(shown(bytes.error().message));
        return;
    }
    auto* data = new QMimeData;
    data->setData(fragmentMimeType, QByteArray::fromStdString(*bytes));
    const auto text = bytes->size() <= largestAsText ? modelText(fragment, TextFidelity::SameGraph)
                                                     : std::unexpected(Error{});
    if (text)
        data->setText(QString::fromStdString(*text));
    QGuiApplication::clipboard()->setMimeData(data);
    emit document.announced(
        shown("Copied " + counted(nodes.size(), "node") + (text ? "" : ", though not as text")));
}

void paste(Document& document)
{
    const QMimeData* data = QGuiApplication::clipboard()->mimeData();
    if (!data)
        return;
    const Scene& scene = *document.scene();
    const Result<Model> fragment =
        data->hasFormat(fragmentMimeType)
            ? decodeModel(Bytes(data->data(fragmentMimeType).toStdString()), std::nullopt)
            : parseFragment(data->text().toStdString(), scene.model());
    if (fragment)
        document.applyOrReport({Paste{.fragment = *fragment, .graph = scene.viewpoint.graph()}});
    else
        emit document.refused(shown(fragment.error().message));
}

} // namespace fixpoint
