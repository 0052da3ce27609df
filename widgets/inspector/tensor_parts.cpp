#include "core/io/arrays/tensor_file.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/tensor/sparse_tensor.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/tensor/tensor_text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/common/views/tensor_views.h"
#include "widgets/inspector/pages.h"

#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QTableView>

namespace fixpoint {
namespace {

constexpr std::int64_t mostTypedElements = 64;
constexpr std::uint64_t mostElementsReadAtOnce = 65'536;

/// Takes edited elements, and commits them in the form of the tensor that they came from.
std::function<Result<>(Tensor)> committing(const Tensor& tensor,
                                           const std::function<Result<>(Tensor)>& commit)
{
    return
        [=](Tensor elements) { return withElements(tensor, std::move(elements)).and_then(commit); };
}

void addStatistics(Form& form, Document& document, const Tensor& tensor)
{
    QLabel* summary = form.addNote("Reading…");
    auto* histogram = new Histogram;
    form.addRow({}, histogram);
    const auto show = [summary = QPointer(summary),
                       histogram](const Result<Distribution>& statistics) {
        if (!summary)
            return;
        summary->setText(statistics
                             ? shown(toString(*statistics)) +
                                   QString(", deviation %1").arg(statistics->deviation, 0, 'g', 4)
                             : shown(statistics.error().message));
        histogram->setDistribution(statistics.value_or(Distribution{}));
    };
    const auto read = [tensor](const std::stop_token&) { return distributionOf(tensor); };
    // A large one goes to the document's job, so that leaving the page never waits for it. That job
    // serves one tensor at a time, so any further one on the page waits for a click.
    if (elementCount(tensor) <= mostElementsReadAtOnce) {
        show(read({}));
    } else if (form.findChildren<QWidget*>("Large histogram").isEmpty()) {
        histogram->setObjectName("Large histogram");
        document.tensorJob().start("Reading a tensor", read, show);
    } else {
        summary->clear();
        form.addButtons({{"Read the statistics", [=, &document] {
                              document.tensorJob().start("Reading a tensor", read, show);
                          }}});
    }
}

} // namespace

void addTensorField(Form& form, const QString& label, const Tensor& tensor,
                    const std::function<Result<>(Tensor)>& commit,
                    const std::vector<Form::Button>& buttons)
{
    const bool isSmall =
        tensor.type().elementCount().number().value_or(INT64_MAX) <= mostTypedElements;
    const Result<std::string> text =
        isSmall ? tensorText(elementsOf(tensor)) : std::unexpected(Error{});
    QLineEdit* field = form.addField(
        label, shown(text.value_or(toString(tensor.type()))),
        [tensor, commit](const QString& typed) {
            return parseTensor(typed.toStdString(), elementsOf(tensor))
                .and_then(committing(tensor, commit));
        },
        buttons);
    field->setReadOnly(!text);
    field->setToolTip(asToolTip(shown(toString(tensor.type())) +
                                "\nType the elements, or another type first: int64[2] = 1, 2"));
}

void addTensorDetails(Form& form, Document& document, const Tensor& stored,
                      const std::function<Result<>(Tensor)>& store)
{
    const Tensor tensor = elementsOf(stored);
    const auto commit = committing(stored, store);
    if (stored.sparse)
        form.addNote(shown(fmt::format(
            "Sparse, with {}{}", counted(elementCount(stored).value_or(0), "stored value"),
            tensor.dims == stored.sparse->dims ? "" : "; only those are shown")));
    if (elementCount(tensor) > 8 && tensor.dtype != DType::String) {
        addStatistics(form, document, tensor);
        QTableView* table = newTensorTable(tensor, [=, &document](Tensor edited) {
            const Result<> result = commit(std::move(edited));
            document.report(result);
            return result;
        });
        table->setFixedHeight(190);
        form.addRow({}, table);
    }
    QWidget* window = QApplication::activeWindow();
    form.addButtons({{"Load…",
                      [=, &document] {
                          const QString path = QFileDialog::getOpenFileName(
                              window, "Load a tensor", {}, "Tensors (*.npy *.pb);;All files (*)");
                          if (!path.isEmpty())
                              document.report(loadTensor(toPath(path)).and_then(commit));
                      }},
                     {"Save…", [=, &document] {
                          const QString path = QFileDialog::getSaveFileName(
                              window, "Save the tensor", "tensor.npy", "NumPy arrays (*.npy)");
                          if (!path.isEmpty())
                              document.report(saveNpy(tensor, toPath(path), document.source()));
                      }}});
}

} // namespace fixpoint
