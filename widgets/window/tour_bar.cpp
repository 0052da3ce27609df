#include "widgets/common/form.h"
#include "widgets/common/theme.h"
#include "widgets/document/storage.h"
#include "widgets/window/tours.h"
#include "widgets/window/workspace.h"

#include <QLabel>
#include <QPainter>

namespace fixpoint {
namespace {

class TourBar final : public FormHolder {
public:
    explicit TourBar(Workspace& workspace) : FormHolder("Tour"), workspace_(workspace)
    {
        const Storage& storage = workspace.document().storage();
        for (const Tour& tour : tours()) {
            if (storage.path().isEmpty() && storage.title() == tour.file)
                stops_ = tour.stops;
        }
        if (stops_.empty())
            return;
        showStop(0);
        // Without a parent yet, it would show as a window of its own.
        setParent(&workspace);
        show();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(rect(), withAlpha(theme().accent, 0.12));
    }

private:
    void showStop(std::size_t stop)
    {
        std::vector<Form::Button> buttons;
        if (stop > 0)
            buttons.push_back({"Back", [this, stop] { showStop(stop - 1); }, "Back in the tour"});
        if (stop + 1 < stops_.size())
            buttons.push_back({"Next", [this, stop] { showStop(stop + 1); }, "Next in the tour"});
        else
            buttons.push_back({"Done", [this] { hide(); }, "Finish the tour"});
        buttons.push_back({"×", [this] { hide(); }, "End the tour"});
        Form& form = renew();
        form.addWithButtons(
            QString("%1/%2   %3").arg(stop + 1).arg(stops_.size()).arg(stops_[stop].text), buttons);
        form.findChild<QLabel*>()->setObjectName("Tour text");
        if (stops_[stop].show && workspace_.document().scene())
            stops_[stop].show(workspace_);
    }

    Workspace& workspace_;
    std::span<const TourStop> stops_;
};

} // namespace

QWidget* newTourBar(Workspace& workspace)
{
    return new TourBar(workspace);
}

} // namespace fixpoint
