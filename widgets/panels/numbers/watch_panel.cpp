#include "core/support/text.h"
#include "widgets/common/form.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/debugger.h"
#include "widgets/panels/panel.h"

#include <QToolButton>
#include <QVBoxLayout>

#include <ranges>

namespace fixpoint {
namespace {

/// The numbers of the changed values, the watched ones and the outputs, and the run's breakpoints.
class WatchPanel final : public Panel {
public:
    explicit WatchPanel(Document& document) : Panel(document), debugger_(refreshWith<Debugger>())
    {
        for (const auto& [text, id] : {std::pair("Step through the run", "step_through_run"),
                                       std::pair("Break on a condition…", "break_on_condition")})
            buttons_ << addButton(text, [&document, id] { emit document.commandWanted(id); });
        state_->setObjectName("State of the run");
        state_->setContentsMargins(8, 0, 8, 4);
        rows_->wrapLastColumn();

        auto* content = new QWidget;
        auto* column = new QVBoxLayout(content);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(state_);
        column->addWidget(breakpoints_);
        column->addWidget(rows_, 1);
        setContent(content);

        connect(&document.stepper(), &Stepper::changed, this, &WatchPanel::invalidate);
        connect(&debugger_, &Finding::changed, this, [this] {
            const auto run = debugger_.run();
            const std::size_t count = debugger_.watched().size() + debugger_.breakpoints().size() +
                                      (run ? run->changes.size() : 0);
            if (run && count > std::exchange(entryCount_, count))
                emit hasNews();
        });
    }

    void refresh() override
    {
        const auto run = debugger_.run();
        for (QToolButton* button : std::as_const(buttons_))
            button->setEnabled(run != nullptr);
        state_->setText(describeState());
        listBreakpoints();

        std::vector<ValueId> values;
        if (run)
            values.append_range(run->changes | std::views::keys);
        values.append_range(debugger_.watched());
        values.append_range(*scene().model().main().outputs |
                            std::views::transform(&Declaration::value));
        std::unordered_set<ValueId> listed;
        std::erase_if(values, [&](ValueId value) { return !run || !listed.insert(value).second; });
        std::vector<Row> rows;
        for (const ValueId value : values)
            rows.push_back(rowFor(*run, value));
        rows_->setRows(
            rows.size(), [rows](std::size_t row) { return rows[row]; },
            [this, values](std::size_t row) { document().navigator().reveal(values[row]); });
    }

private:
    QString describeState() const
    {
        if (debugger_.standing() == Standing::Pending)
            return "Running what follows…";
        if (const std::optional<Error> obstacle = debugger_.obstacle())
            return shown(obstacle->message);
        const auto run = debugger_.run();
        if (!run)
            return "Verify (Ctrl+R) runs the model. Its numbers then follow your edits.";
        if (run->nodesRun == 0)
            return "Select a value to watch it, or to change its numbers, in the inspector.";
        return shown(fmt::format("Ran {} of {} again.", run->nodesRun,
                                 counted(scene().model().main().nodes->size(), "node")));
    }

    Row rowFor(const LiveRun& run, ValueId id) const
    {
        const QString name = shown(scene().model().values[id].name);
        const LiveValue* value = debugger_.reached(id);
        if (!value)
            return {{name, run.find(id) ? "not reached yet" : "the run did not come by it"},
                    theme().faint};
        QStringList parts{value->statistics ? shown(toString(*value->statistics)) : "",
                          shown(standingOf(run, id))};
        parts.removeAll("");
        const bool isOff = value->drift && value->drift->error > run.tolerance;
        return {{name, parts.join("; ")},
                value->isLikeReference ? theme().good
                : isOff                ? theme().warning
                                       : QColor()};
    }

    void listBreakpoints()
    {
        const std::vector<RunBreakpoint>& all = debugger_.breakpoints();
        breakpoints_->setVisible(!all.empty());
        if (all.empty())
            return;
        Form& form = breakpoints_->renew();
        for (const auto& [position, breakpoint] : all | std::views::enumerate) {
            const QString condition = shown(breakpoint.condition.text);
            const QString place =
                isPresent(scene().index(), breakpoint.value)
                    ? shown(inQuotes(scene().model().values[breakpoint.value].name))
                : breakpoint.value ? "a value that is gone"
                                   : "any value";
            const auto remove = [this, position] {
                std::vector<RunBreakpoint> rest = debugger_.breakpoints();
                rest.erase(rest.begin() + position);
                debugger_.setBreakpoints(std::move(rest));
            };
            form.addWithButtons("Break where " + condition + " at " + place,
                                {{"×", remove, "Remove the breakpoint " + condition}});
        }
    }

    Debugger& debugger_;
    QList<QToolButton*> buttons_;
    QLabel* state_ = plainLabel({});
    FormHolder* breakpoints_ = new FormHolder("Breakpoints");
    RowsView* rows_ = new RowsView("Watched", {{"Value", 170}, {"Numbers"}});
    std::size_t entryCount_ = 0;
};

} // namespace

Panel* newWatchPanel(Document& document)
{
    return new WatchPanel(document);
}

} // namespace fixpoint
