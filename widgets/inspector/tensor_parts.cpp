#include "core/io/tensor_file.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/tensor/sparse_tensor.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/tensor/tensor_text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/inspector/pages.h"

#include <QApplication>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QPointer>
#include <QTableView>

namespace fixpoint {
namespace {

constexpr std::int64_t mostTypedElements = 64;
constexpr std::uint64_t mostEditedElements = 4096;
constexpr std::uint64_t mostElementsReadAtOnce = 65'536;

class Histogram : public QWidget {
public:
    Histogram() { setFixedHeight(48); }

    void setStatistics(const Statistics& statistics)
    {
        bins_ = statistics.histogram;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        const auto fullest =
            static_cast<double>(std::max<std::uint64_t>(std::ranges::max(bins_), 1));
        const double step = width() / static_cast<double>(bins_.size());
        for (double x = 0; const std::uint64_t count : bins_) {
            const double bar = std::max(height() * static_cast<double>(count) / fullest, 1.0);
            painter.fillRect(QRectF(x, height() - bar, step - 1, bar),
                             count > 0 ? theme().accent : theme().border);
            x += step;
        }
    }

private:
    decltype(Statistics::histogram) bins_{};
};

/// The last axis runs across; the others run down. Only the cells in view are read.
class TensorTable : public QAbstractTableModel {
public:
    TensorTable(Tensor tensor, std::function<Result<>(Tensor)> commit, QObject* parent)
        : QAbstractTableModel(parent),
          tensor_(std::move(tensor)),
          commit_(std::move(commit)),
          count_(elementCount(tensor_).value_or(0)),
          across_(tensor_.dims.size() < 2 || count_ == 0
                      ? 1
                      : static_cast<std::uint64_t>(tensor_.dims.back()))
    {
    }

    int rowCount(const QModelIndex& /*parent*/) const override
    {
        return static_cast<int>(std::min(count_ / across_, mostLines));
    }
    int columnCount(const QModelIndex& /*parent*/) const override
    {
        return static_cast<int>(std::min(across_, mostLines));
    }

    QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override
    {
        return role == Qt::DisplayRole ? section : QVariant();
    }

    Qt::ItemFlags flags(const QModelIndex& index) const override
    {
        return QAbstractTableModel::flags(index) |
               (count_ <= mostEditedElements ? Qt::ItemIsEditable : Qt::NoItemFlags);
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        return role == Qt::DisplayRole || role == Qt::EditRole
                   ? shown(elementText(tensor_, positionOf(index)))
                   : QVariant();
    }

    bool setData(const QModelIndex& index, const QVariant& value, int role) override
    {
        return value != data(index, role) &&
               withElement(tensor_, positionOf(index), value.toString().toStdString())
                   .and_then(commit_);
    }

private:
    /// The view keeps something for every line that it knows of.
    static constexpr std::uint64_t mostLines = 1'000'000;

    std::uint64_t positionOf(const QModelIndex& index) const
    {
        return static_cast<std::uint64_t>(index.row()) * across_ +
               static_cast<std::uint64_t>(index.column());
    }

    Tensor tensor_;
    std::function<Result<>(Tensor)> commit_;
    std::uint64_t count_;
    std::uint64_t across_;
};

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
                       histogram](const Result<Statistics>& statistics) {
        if (!summary)
            return;
        summary->setText(statistics
                             ? shown(toString(*statistics)) +
                                   QString(", deviation %1").arg(statistics->deviation, 0, 'g', 4)
                             : shown(statistics.error().message));
        histogram->setStatistics(statistics.value_or(Statistics{}));
    };
    const auto read = [tensor](const std::stop_token&) { return statisticsOf(tensor); };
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
        auto* table = new QTableView;
        table->setObjectName("Elements table");
        table->setAccessibleName("Elements");
        table->setModel(new TensorTable(
            tensor,
            [=, &document](Tensor edited) {
                const Result<> result = commit(std::move(edited));
                document.report(result);
                return result;
            },
            table));
        table->verticalHeader()->setDefaultSectionSize(20);
        table->horizontalHeader()->setDefaultSectionSize(86);
        table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
        table->setTabKeyNavigation(false);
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
                              document.report(saveNpy(tensor, toPath(path)));
                      }}});
}

} // namespace fixpoint
