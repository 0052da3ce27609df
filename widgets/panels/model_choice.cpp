#include "widgets/panels/model_choice.h"

#include "core/io/model_file.h"
#include "widgets/common/text.h"

#include <QFileDialog>

namespace fixpoint {

void chooseModel(QWidget* parent, Document& document,
                 const std::function<void(Model, const QString& name)>& use)
{
    const QString path =
        QFileDialog::getOpenFileName(parent, "Choose a model", {}, modelFileFilter);
    if (path.isEmpty())
        return;
    // Each panel has a job of its own, so that only its next choice replaces this one.
    Job* job = parent->findChild<Job*>(Qt::FindDirectChildrenOnly);
    if (!job) {
        job = new Job(parent);
        document.watch(*job);
    }
    job->start(
        "Opening", [path](const std::stop_token&) { return loadModel(toPath(path)); },
        [&document, use, path](Result<Model> model) {
            if (model)
                use(std::move(*model), QFileInfo(path).fileName());
            else
                emit document.refused(shown(model.error().message));
        });
}

} // namespace fixpoint
