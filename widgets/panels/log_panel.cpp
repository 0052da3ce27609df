#include "widgets/common/text.h"
#include "widgets/panels/panel.h"
#include "widgets/panels/panels.h"

#include <QApplication>
#include <QListView>
#include <QPointer>
#include <QStringListModel>
#include <QTime>

#include <spdlog/sinks/callback_sink.h>
#include <spdlog/spdlog.h>

namespace fixpoint {
namespace {

constexpr int mostLines = 1000;

/// One for the whole application, the newest line first.
QStringListModel& lines()
{
    static auto* const model = new QStringListModel(qApp);
    return *model;
}

} // namespace

void captureLog()
{
    const auto append = [model = QPointer(&lines())](const spdlog::details::log_msg& message) {
        const QString line = QTime::currentTime().toString("hh:mm:ss  ") +
                             (message.level >= spdlog::level::warn ? "Warning: " : "") +
                             shown({message.payload.data(), message.payload.size()});
        QMetaObject::invokeMethod(
            model,
            [model, line] {
                model->insertRow(0);
                model->setData(model->index(0), line);
                model->removeRows(mostLines, model->rowCount() - mostLines);
            },
            Qt::QueuedConnection);
    };
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "window", std::make_shared<spdlog::sinks::callback_sink_mt>(append)));
    spdlog::set_level(spdlog::level::debug);
}

Panel* newLogPanel(Document& document)
{
    auto* view = new QListView;
    view->setObjectName("Log");
    view->setAccessibleName("Log");
    view->setModel(&lines());
    view->setUniformItemSizes(true);
    view->setEditTriggers(QAbstractItemView::NoEditTriggers);
    view->setFrameShape(QFrame::NoFrame);
    auto* panel = new Panel(document);
    panel->setContent(view);
    return panel;
}

} // namespace fixpoint
