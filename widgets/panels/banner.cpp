#include "core/script/checks.h"
#include "core/support/text.h"
#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/document.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"
#include "widgets/findings/preview_trial.h"
#include "widgets/findings/size_checker.h"
#include "widgets/panels/panels.h"

#include <QLabel>
#include <QPainter>

namespace fixpoint {
namespace {

QColor colourOf(Verdict verdict, bool isRefused)
{
    if (isRefused)
        return theme().error;
    if (verdict == Verdict::Undecided)
        return theme().text;
    return verdict == Verdict::Same ? theme().good : theme().warning;
}

void setTextColour(QLabel& label, const QColor& colour)
{
    QPalette palette = label.palette();
    palette.setColor(label.foregroundRole(), colour);
    label.setPalette(palette);
}

class Banner final : public FormHolder {
public:
    Banner(Document& document, std::function<void()> reload)
        : FormHolder("Banner"), document_(document), reload_(std::move(reload))
    {
        connect(&document, &Document::historyChanged, this, &Banner::refresh);
        connect(&document.finding<SizeChecker>(), &Finding::changed, this, &Banner::refresh);
        connect(&document.finding<PreviewTrial>(), &Finding::changed, this, &Banner::showTrial);
        connect(&document, &Document::sceneChanged, this, &Banner::showTrial);
        connect(&document.stepper(), &Stepper::changed, this, &Banner::followReplay);
        connect(&document, &Document::sceneChanged, this, &Banner::followReplay);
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
        const std::optional<Revision>& preview = document_.preview();
        const auto sizes = document_.finding<SizeChecker>().latest();
        const bool refusesSizes = sizes && !sizes->refused.empty();
        if (!preview && !refusesSizes && !document_.isPaused() && !isReplaying_ &&
            !document_.storage().isChangedOnDisk())
            return hide();
        Form& form = renew();
        if (document_.storage().isChangedOnDisk())
            form.addWithButtons("Another program has changed this model's file.",
                                {{"Reload and replay my edits", reload_}});
        if (document_.isPaused())
            form.addWithButtons("The graph is out of date, since the work on it was cancelled.",
                                {{"Resume", [this] { document_.resume(); }}});
        if (isReplaying_)
            form.addWithButtons("Replay: " + shown(document_.shownRevisions().back()->title) +
                                    ". Step (F10) follows the change from node to node.",
                                {{"End the replay", [this] { document_.stepper().replay({}); }}});
        if (preview)
            addPreview(form, *preview);
        if (refusesSizes) {
            for (const auto& [name, nearest] : sizes->refused)
                offerSizes(form, name, nearest);
        }
        show();
    }

    void followReplay()
    {
        if (std::exchange(isReplaying_, document_.stepper().isReplaying()) != isReplaying_)
            refresh();
    }

    void addPreview(Form& form, const Revision& preview)
    {
        constexpr std::size_t mostRemarks = 4;
        const auto accept = [this] { document_.acceptPreview(true); };
        form.addWithButtons(
            "Preview: " + shown(preview.title),
            {preview.refusal ? Form::Button{"Apply anyway", accept, "Apply the refused preview"}
                             : Form::Button{"Apply", accept, "Apply the preview (Ctrl+Enter)"},
             {"Discard", [this] { document_.discardPreview(); }, "Discard the preview"}});
        trial_ = form.addText({}, {});
        trial_->setObjectName("Trial");
        showTrial();
        const std::vector<std::string> remarks = preview.remarks();
        for (std::size_t index = 0; index < std::min(remarks.size(), mostRemarks); ++index) {
            QLabel* label = form.addText({}, shown(remarks[index]));
            if (index < preview.warnings.size())
                setTextColour(*label, theme().warning);
        }
        if (remarks.size() > mostRemarks)
            form.addText({}, shown("The history will list " +
                                   counted(remarks.size() - mostRemarks, "more note") + "."));
    }

    /// The buttons stay as they are, since one may be half pressed when the run ends.
    void showTrial()
    {
        if (!trial_)
            return;
        const std::optional<Revision>& preview = document_.preview();
        if (preview && preview->isWholeModel) {
            const CheckSummary check = checkOf(*preview);
            trial_->setText(shown(check.sentence));
            return setTextColour(*trial_, colourOf(check.verdict, preview->refusal.has_value()));
        }
        const auto& finding = document_.finding<PreviewTrial>();
        const auto trial = document_.isUpToDate() ? finding.result() : nullptr;
        const bool isPending = !document_.isUpToDate() || finding.standing() == Standing::Pending;
        trial_->setText(trial       ? shown(trial->reason)
                        : isPending ? "Running the model before and after…"
                                    : "The result was not run.");
        setTextColour(*trial_, colourOf(trial ? trial->verdict() : Verdict::Undecided,
                                        trial && trial->ground == Ground::Fails));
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
    QPointer<QLabel> trial_;
    bool isReplaying_ = false;
};

} // namespace

QWidget* newBanner(Document& document, std::function<void()> reload)
{
    return new Banner(document, std::move(reload));
}

} // namespace fixpoint
