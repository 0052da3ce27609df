#include "core/script/script.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/panels/panel.h"

#include <QLabel>
#include <QPlainTextEdit>
#include <QVBoxLayout>

namespace fixpoint {
namespace {

/// The steps of a script whose replay has stopped, and the one that fails, to change or to skip.
class ScriptPanel final : public Panel {
public:
    explicit ScriptPanel(Document& document) : Panel(document)
    {
        rows_->setEmptyText("Where a script that History replays has a step that fails, you can "
                            "change or skip it here.");
        cause_ = form_->addText({}, {});
        cause_->setObjectName("Why it fails");
        cause_->setForegroundRole(QPalette::BrightText);
        editor_->setObjectName("Failing step");
        editor_->setAccessibleName("The step that fails");
        editor_->setTabChangesFocus(true);
        editor_->setFixedHeight(7 * fontMetrics().height());
        form_->addRow({}, editor_);
        report_ = form_->addRefusal();
        form_->addButtons({{"Try the changed step", [this] { tryChanged(); }},
                           {"Skip this step", [&document] { document.mendScript({}); }}});

        auto* content = new QWidget;
        auto* column = new QVBoxLayout(content);
        column->setContentsMargins({});
        column->addWidget(form_);
        column->addWidget(rows_, 1);
        setContent(content);

        connect(&document, &Document::scriptChanged, this, [this, &document] {
            // Only here, so that no new scene wipes out what is being typed.
            if (const auto& script = document.stoppedScript()) {
                editor_->setPlainText(QString::fromStdString(script->lines[script->position]));
                report_({});
                emit hasNews();
            }
            invalidate();
        });
    }

    void refresh() override
    {
        const std::optional<StoppedScript>& script = document().stoppedScript();
        form_->setVisible(script.has_value());
        if (!script)
            return rows_->setRows(0, {});
        cause_->setText(
            shown(fmt::format("Step {} fails: {}", script->position + 1, script->cause)));
        rows_->setRows(script->lines.size(), [script = *script](std::size_t row) {
            constexpr std::size_t longestLine = 300;
            const bool fails = row == script.position;
            const char* state = fails ? "fails" : row < script.position ? "done" : "waits";
            return Row{{QString("%1  %2").arg(row + 1).arg(state),
                        shown(elided(script.lines[row], longestLine))},
                       fails ? theme().error : theme().faint};
        });
        rows_->markRow(script->position);
    }

private:
    void tryChanged()
    {
        const std::array typed{editor_->toPlainText().toStdString()};
        const Result<std::vector<std::string>> lines = splitScript(joinScript(typed));
        if (!lines)
            return report_(std::unexpected(lines.error()));
        if (lines->size() != 1)
            return report_(failure("Write one step, between braces"));
        document().mendScript(lines->front());
    }

    Form* form_ = new Form;
    QLabel* cause_ = nullptr;
    QPlainTextEdit* editor_ = new QPlainTextEdit;
    Form::Report report_;
    RowsView* rows_ = new RowsView("Steps of the script", {{}, {}});
};

} // namespace

Panel* newScriptPanel(Document& document)
{
    return new ScriptPanel(document);
}

} // namespace fixpoint
