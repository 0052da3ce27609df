#include "core/io/arrays/tensor_file.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_parts.h"
#include "widgets/common/text.h"
#include "widgets/common/views/tensor_views.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/debugger.h"
#include "widgets/panels/panel.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QSpinBox>
#include <QTableView>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

enum class TensorForm { Table, HeatMap, FeatureMaps };

struct TensorSide {
    std::string title;
    Tensor tensor;
    Distribution statistics;
    QImage image;
};

/// The tensor and, with a partner, that and their difference.
std::vector<TensorSide> sidesOf(const std::string& name, const Tensor& tensor,
                                const std::optional<ValueDrift>& drift, const std::string& slice,
                                TensorForm form)
{
    std::vector<TensorSide> sides{{name, tensor}};
    if (drift) {
        Tensor other = drift->layout.empty() ? drift->expected
                                             : orRefuse(transposed(drift->expected, drift->layout));
        other.dims = tensor.dims;
        sides.push_back({drift->partner + " of the other", other});
    }
    for (TensorSide& side : sides) {
        if (!slice.empty())
            side.tensor = orRefuse(castTensor(orRefuse(sliceOf(side.tensor, slice)), tensor.dtype));
    }
    if (drift)
        sides.push_back({"Difference",
                         orRefuse(castTensor(orRefuse(subtracted(sides[0].tensor, sides[1].tensor)),
                                             DType::Float32))});
    for (TensorSide& side : sides) {
        side.statistics = distributionOf(side.tensor).value_or(Distribution{});
        if (form != TensorForm::Table)
            side.image = heatMapOf(side.tensor, side.statistics, form == TensorForm::FeatureMaps);
    }
    return sides;
}

/// The elements of the selected weight, or of the selected value in the last run.
class TensorPanel final : public Panel {
public:
    explicit TensorPanel(Document& document) : Panel(document), debugger_(refreshWith<Debugger>())
    {
        form_->addItems({"Table", "Heat map", "Feature maps"});
        form_->setObjectName("Show as");
        form_->setAccessibleName("Show as");
        slice_->setObjectName("Slice");
        slice_->setAccessibleName("Slice");
        slice_->setPlaceholderText("A slice, such as 0, :, 2:10");
        trip_->setObjectName("Trip");
        trip_->setAccessibleName("Trip, call or item");
        trip_->setPrefix("Trip ");
        addControl(form_);
        addButton("Save as .npy…", [this] { save(); });
        addControl(trip_);
        addControl(slice_, 1);
        room_->setWidgetResizable(true);
        room_->setFrameShape(QFrame::NoFrame);
        setContent(room_);
        document.watch(job_);
        connect(form_, &QComboBox::currentIndexChanged, this, &TensorPanel::invalidate);
        connect(slice_, &QLineEdit::editingFinished, this, &TensorPanel::invalidate);
        connect(trip_, &QSpinBox::valueChanged, this, &TensorPanel::invalidate);
        connect(&document.navigator(), &Navigator::selectionChanged, this,
                &TensorPanel::invalidate);
    }

    void refresh() override
    {
        const ValueId value = document().navigator().selectedValue();
        const auto run = debugger_.run();
        const LiveValue* numbers = run ? run->find(value) : nullptr;
        std::vector<Tensor> trips = numbers ? numbers->trips : std::vector<Tensor>{};

        if (const auto stored = value ? storedTensor(scene().index(), value) : std::nullopt)
            trips = {*stored};
        const QSignalBlocker quiet(trip_);
        trip_->setRange(0, std::max(static_cast<int>(trips.size()) - 1, 0));
        trip_->setVisible(trips.size() > 1);
        job_.cancel();
        if (trips.empty())
            return display(
                failure("Select a weight, or run the model in Verify and select a value."));
        // The same numbers again would only take the room.
        const bool differs = numbers && numbers->drift && numbers->drift->error > 0 &&
                             elementCount(numbers->drift->expected) == elementCount(trips.back());
        job_.start(
            "Reading a tensor",
            [name = scene().model().values[value].name,
             tensor = trips[static_cast<std::size_t>(trip_->value())],
             drift = differs ? numbers->drift : std::nullopt,
             slice = slice_->text().trimmed().toStdString(),
             form =
                 static_cast<TensorForm>(form_->currentIndex())](const std::stop_token& /*stop*/) {
                return attempt([&] { return sidesOf(name, tensor, drift, slice, form); });
            },
            [this](const Result<std::vector<TensorSide>>& sides) { display(sides); });
    }

private:
    void display(const Result<std::vector<TensorSide>>& sides)
    {
        auto* content = new QWidget;
        auto* stack = new QVBoxLayout(content);
        stack->setContentsMargins(8, 0, 8, 4);
        shown_ = sides ? std::optional(sides->front().tensor) : std::nullopt;
        if (!sides)
            stack->addWidget(plainLabel(shown(sides.error().message)), 1, Qt::AlignVCenter);
        for (const auto& [title, tensor, statistics, image] :
             sides.value_or(std::vector<TensorSide>{})) {
            auto* column = new QVBoxLayout;
            QLabel* caption = plainLabel(shown(
                fmt::format("{}: {}, {}", title, label(tensor.type()), toString(statistics))));
            caption->setObjectName(QString("Tensor %1").arg(stack->count() + 1));
            caption->setMinimumWidth(1);
            auto* histogram = new Histogram;
            histogram->setFixedHeight(40);
            histogram->setDistribution(statistics);
            column->setSpacing(2);
            column->addWidget(caption);
            column->addWidget(histogram);
            column->addWidget(image.isNull() ? newTensorTable(tensor) : newImageView(image), 1);
            stack->addLayout(column, 1);
        }
        room_->setWidget(content);
    }

    void save()
    {
        const std::optional<Tensor> tensor = shown_;
        const QString path =
            tensor ? QFileDialog::getSaveFileName(this, "Save the tensor", "tensor.npy",
                                                  "NumPy arrays (*.npy)")
                   : QString();
        if (tensor && !path.isEmpty())
            document().report(saveNpy(*tensor, toPath(path), document().source()));
    }

    Debugger& debugger_;
    QComboBox* form_ = new QComboBox;
    QLineEdit* slice_ = new QLineEdit;
    QSpinBox* trip_ = new QSpinBox;
    QScrollArea* room_ = new QScrollArea;
    std::optional<Tensor> shown_;
    Job job_;
};

} // namespace

Panel* newTensorPanel(Document& document)
{
    return new TensorPanel(document);
}

} // namespace fixpoint
