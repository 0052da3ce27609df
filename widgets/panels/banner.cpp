#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/document.h"
#include "widgets/document/storage.h"
#include "widgets/findings/size_checker.h"
#include "widgets/panels/panels.h"

#include <QPainter>

#include <ranges>

namespace fixpoint {
namespace {

class Banner final : public FormHolder {
public:
    Banner(Document& document, std::function<void()> reload)
        : FormHolder("Banner"), document_(document), reload_(std::move(reload))
    {
        connect(&document, &Document::historyChanged, this, &Banner::refresh);
        connect(&document.finding<SizeChecker>(), &Finding::changed, this, &Banner::refresh);
        connect(&document, &Document::pausedChanged, this, &Banner::refresh);
        connect(&document.storage(), &Storage::changed, this, &Banner::refresh);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(rect(), withAlpha(theme().changed, 0.22));
    }

private:
    void refresh()
    {
        constexpr std::size_t mostNotes = 4;
        const std::optional<Revision>& preview = document_.preview();
        const auto sizes = document_.finding<SizeChecker>().latest();
        const bool refusesSizes = sizes && !sizes->refused.empty();
        if (!preview && !refusesSizes && !document_.isPaused() &&
            !document_.storage().isChangedOnDisk())
            return hide();
        Form& form = renew();
        if (document_.storage().isChangedOnDisk())
            form.addWithButtons("Another program has changed this model's file.",
                                {{"Reload and replay my edits", reload_}});
        if (document_.isPaused())
            form.addWithButtons("The graph is out of date, since the work on it was cancelled.",
                                {{"Resume", [this] { document_.resume(); }}});
        if (preview) {
            form.addWithButtons(
                "Preview: " + shown(preview->title),
                {{"Apply", [this] { document_.acceptPreview(); }, "Apply the preview (Ctrl+Enter)"},
                 {"Discard", [this] { document_.discardPreview(); }, "Discard the preview"}});
            const std::vector<std::string> remarks = preview->remarks();
            for (const std::string& note : remarks | std::views::take(mostNotes))
                form.addText({}, shown(note));
            if (remarks.size() > mostNotes)
                form.addText({}, QString("The history will list %1 more notes.")
                                     .arg(remarks.size() - mostNotes));
        }
        if (refusesSizes) {
            for (const auto& [name, nearest] : sizes->refused)
                offerSizes(form, name, nearest);
        }
        show();
    }

    void offerSizes(Form& form, const std::string& name, const NearestSizes& nearest)
    {
        std::vector<Form::Button> buttons;
        for (const auto& size : {nearest.below, nearest.above}) {
            if (size)
                buttons.push_back(
                    {QString("Try %1").arg(*size),
                     [this, name, size] { std::ignore = document_.trySize(name, size); },
                     QString("Try %1 for %2").arg(*size).arg(shown(name))});
        }
        form.addWithButtons("The model refuses this " + shown(name) +
                                (buttons.empty() ? "." : ". The nearest that fit:"),
                            buttons);
    }

    Document& document_;
    std::function<void()> reload_;
};

} // namespace

QWidget* newBanner(Document& document, std::function<void()> reload)
{
    return new Banner(document, std::move(reload));
}

} // namespace fixpoint
