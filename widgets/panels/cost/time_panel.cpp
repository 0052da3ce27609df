#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/findings/costing.h"
#include "widgets/panels/panel.h"

#include <QFileDialog>

namespace fixpoint {
namespace {

std::string describeKernel(const TimedKernel& kernel)
{
    if (kernel.origin == KernelOrigin::Own || kernel.origin == KernelOrigin::Rest)
        return kernel.opType;
    return fmt::format("{}, {}", kernel.opType, toString(kernel.origin));
}

/// The kernels that ONNX Runtime ran, the slowest first.
class TimePanel final : public Panel {
public:
    explicit TimePanel(Document& document) : Panel(document), profiler_(refreshWith<Profiler>())
    {
        addButton("Profile", [this] { profiler_.start(); });
        addButton("Load a profile…", [this] {
            const QString path = QFileDialog::getOpenFileName(this, "A profile of ONNX Runtime", {},
                                                              "Profiles (*.json)");
            if (!path.isEmpty())
                profiler_.start(path);
        });
        setContent(rows_);
    }

    void refresh() override
    {
        const auto profile = profiler_.result();
        rows_->setEmptyText(profile && !*profile
                                ? shown(profile->error().message)
                                : "Time the model in ONNX Runtime, at the sizes in the toolbar. "
                                  "The Cost panel then adds the time up by module.");
        rows_->setRows(
            profile && *profile ? (*profile)->size() : 0,
            [profile](std::size_t row) {
                const TimedKernel& kernel = (**profile)[row];
                return Row{{shown(kernel.name), QString::number(kernel.microseconds, 'f', 1),
                            shown(describeKernel(kernel)), shown(kernel.provider)}};
            },
            [this, profile](std::size_t row) {
                if (const NodeId node = (**profile)[row].node)
                    document().navigator().reveal(node);
            });
    }

private:
    Profiler& profiler_;
    RowsView* rows_ =
        new RowsView("Kernels", {{"Kernel"}, {"µs"}, {"Runs as", 110}, {"Provider", 70}});
};

} // namespace

Panel* newTimePanel(Document& document)
{
    return new TimePanel(document);
}

} // namespace fixpoint
