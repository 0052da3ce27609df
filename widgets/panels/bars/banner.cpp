#include "core/support/text.h"
#include "widgets/common/elided_label.h"
#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/document.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"
#include "widgets/findings/preview_trial.h"
#include "widgets/findings/size_checker.h"
#include "widgets/panels/panels.h"
#include "widgets/panels/preview_verdict.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace fixpoint {
namespace {

/// One line for each thing to decide.
class Banner final : public FormHolder {
public:
    Banner(Document& document, std::function<void()> reload)
        : FormHolder("Banner"), document_(document), reload_(std::move(reload))
    {
        for (const auto signal :
             {&Document::historyChanged, &Document::pausedChanged, &Document::scriptChanged})
            connect(&document, signal, this, &Banner::refresh);
        connect(&document.finding<SizeChecker>(), &Finding::changed, this, &Banner::refresh);
        connect(&document.storage(), &Storage::changed, this, &Banner::refresh);
        connect(&document.finding<PreviewTrial>(), &Finding::changed, this, &Banner::showTrial);
        connect(&document, &Document::sceneChanged, this, &Banner::showTrial);
        connect(&document.stepper(), &Stepper::changed, this, &Banner::followReplay);
        connect(&document, &Document::sceneChanged, this, &Banner::followReplay);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(rect(), withAlpha(theme().changed, 0.16));
    }

private:
    void refresh()
    {
        const std::optional<Revision>& preview = document_.preview();
        const auto sizes = document_.finding<SizeChecker>().latest();
        const bool refusesSizes = sizes && !sizes->refused.empty();
        if (!preview && !refusesSizes && !document_.isPaused() && !isReplayingEdit_ &&
            !document_.stoppedScript() && !document_.storage().isChangedOnDisk())
            return hide();

        form_ = &renew();
        if (document_.storage().isChangedOnDisk())
            addLine("Another program has changed this model's file.",
                    {{"Reload and replay my edits", reload_}});
        if (document_.isPaused())
            addLine("The graph is out of date, since the work on it was cancelled.",
                    {{"Resume", [this] { document_.resume(); }}});
        if (isReplayingEdit_)
            addLine("Replay: " + shown(document_.shownRevisions().back()->title) +
                        ". Step (F10) follows the change from node to node.",
                    {{"End the replay", [this] { document_.stepper().endReplay(); }}});
        if (document_.stoppedScript())
            addScript(*document_.stoppedScript());
        else if (preview)
            addPreview(*preview);
        // Once the first fits, the next has its turn.
        if (refusesSizes)
            offerSizes(sizes->refused.begin()->first, sizes->refused.begin()->second);
        show();
    }

    QHBoxLayout& addLine(const QString& text, const std::vector<Form::Button>& buttons)
    {
        auto* line = new QWidget;
        auto* layout = new QHBoxLayout(line);
        layout->setContentsMargins({});
        layout->setSpacing(4);
        auto* label = new ElidedLabel;
        label->setObjectName("Banner text");
        label->showText(text);
        layout->addWidget(label, 1);
        for (const Form::Button& button : buttons)
            layout->addWidget(newButton(button));
        line->setMinimumHeight(fontMetrics().height());
        form_->addRow({}, line);
        return *layout;
    }

    void followReplay()
    {
        const bool isReplayingEdit = document_.stepper().subject() == Stepper::Subject::Edit;
        if (std::exchange(isReplayingEdit_, isReplayingEdit) != isReplayingEdit)
            refresh();
    }

    Form::Button buttonToPanel(const QString& text, const QString& panel) const
    {
        return {text, [this, panel] { emit document_.commandWanted("panel_" + panel); }};
    }

    void addScript(const StoppedScript& script)
    {
        addLine(shown(fmt::format("The script stops at step {} of {}: {}", script.position + 1,
                                  script.lines.size(), script.cause)),
                {buttonToPanel("Change it…", "script"),
                 {"Skip it", [this] { document_.mendScript({}); }},
                 {"Give up", [this] { document_.discardPreview(); }}});
    }

    void addPreview(const Revision& preview)
    {
        const auto accept = [this] { document_.acceptPreview(true); };
        const std::size_t remarks = preview.warnings.size() + preview.notes.size();
        Form::Button details = buttonToPanel(
            preview.warnings.empty() ? (remarks == 0 ? "Details" : shown(counted(remarks, "note")))
                                     : shown(counted(preview.warnings.size(), "warning")),
            "preview");
        details.toolTip = "Show the preview's details";
        const QString title = "Preview: " + shown(preview.title) + ".";
        QHBoxLayout& line = addLine(
            title,
            {details,
             buttonToPanel("Differences", "diff"),
             preview.refusal ? Form::Button{"Apply anyway", accept, "Apply the refused preview"}
                             : Form::Button{"Apply", accept, "Apply the preview (Ctrl+Enter)"},
             {"Discard", [this] { document_.discardPreview(); }, "Discard the preview"}});
        line.itemAt(0)->widget()->setMaximumWidth(fontMetrics().horizontalAdvance(title + "  "));
        trial_ = new ElidedLabel;
        trial_->setObjectName("Trial");
        line.insertWidget(1, trial_, 1);
        showTrial();
    }

    /// The buttons stay as they are, since one may be half pressed when the run ends.
    void showTrial()
    {
        if (!trial_)
            return;
        const PreviewVerdict verdict = verdictOnPreview(document_);
        trial_->showText(verdict.sentence, verdict.colour);
    }

    void offerSizes(const std::string& name, const NearestSizes& nearest)
    {
        std::vector<Form::Button> buttons;
        for (const auto& size : {nearest.below, nearest.above}) {
            if (size)
                buttons.push_back(
                    {QString("Try %1").arg(*size),
                     [this, name, size] { std::ignore = document_.trySize(name, size); },
                     QString("Try %1 for %2").arg(*size).arg(shown(name))});
        }
        addLine("The model refuses this " + shown(name) +
                    (buttons.empty() ? "." : ". The buttons have the nearest that fit."),
                buttons);
    }

    Document& document_;
    std::function<void()> reload_;
    Form* form_ = nullptr;
    QPointer<ElidedLabel> trial_;
    bool isReplayingEdit_ = false;
};

} // namespace

QWidget* newBanner(Document& document, std::function<void()> reload)
{
    return new Banner(document, std::move(reload));
}

} // namespace fixpoint
