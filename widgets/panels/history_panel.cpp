#include "core/io/output_guard.h"
#include "core/script/script.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/findings/scoreboard.h"
#include "widgets/panels/answers/score_text.h"
#include "widgets/panels/panel.h"

#include <QFileDialog>
#include <QSplitter>

namespace fixpoint {
namespace {

/// The states of the model, each with its row of the scoreboard.
class HistoryPanel final : public Panel {
public:
    explicit HistoryPanel(Document& document)
        : Panel(document),
          scoreboard_(refreshWith<Scoreboard>()),
          rows_(new RowsView("History", {{"State", 620}, {"Size"}, {"Run"}, {"Agreement"}}))
    {
        addButton("Save as script…", [this] { saveScript(); });
        addButton("Replay a script…", [this] { replayScript(); });
        notes_->wrapLastColumn();
        auto* splitter = new QSplitter(Qt::Vertical);
        splitter->addWidget(rows_);
        splitter->addWidget(notes_);
        splitter->setSizes({2000, 1000});
        setContent(splitter);
        connect(&document, &Document::historyChanged, this, &HistoryPanel::invalidate);
    }

    void refresh() override
    {
        scoreboard_.watchSizes();
        const History& history = document().history();
        std::vector<Row> rows;
        for (const Revision& revision : history.revisions())
            rows.push_back(
                rowOf(revision, {}, rows.size() > history.position() ? theme().faint : QColor()));
        const std::size_t states = rows.size();
        if (const std::optional<Revision>& preview = document().preview())
            rows.push_back(rowOf(*preview, "Preview: ", theme().accent));
        rows_->setRows(
            rows.size(), [rows](std::size_t row) { return rows[row]; },
            [this, states](std::size_t row) {
                if (row < states)
                    document().moveInHistory(row);
            });
        for (const int column : {2, 3})
            rows_->setColumnHidden(column, !scoreboard_.samples());
        rows_->markRow(history.position());
        const std::vector<std::string> notes = history.revisions()[history.position()].remarks();
        notes_->setRows(notes.size(),
                        [notes](std::size_t row) { return Row{{shown(notes[row])}}; });
        notes_->setVisible(!notes.empty());
    }

private:
    Row rowOf(const Revision& revision, const QString& prefix, const QColor& colour) const
    {
        return {QStringList(prefix + shown(revision.title))
                    << scoreCellsOf(scoreboard_.scoreOf(revision.model).get()),
                colour};
    }

    void saveScript()
    {
        const QString path = QFileDialog::getSaveFileName(this, "Save the edits as a script",
                                                          "edits.json", "Edit scripts (*.json)");
        if (!path.isEmpty())
            document().report(writeOutput(toPath(path), joinScript(document().history().lines()),
                                          document().source()),
                              "Saved " + path);
    }

    void replayScript()
    {
        const QString path = QFileDialog::getOpenFileName(this, "Replay a script", {},
                                                          "Edit scripts (*.json);;All files (*)");
        if (path.isEmpty())
            return;
        if (const auto lines = readFile(toPath(path), largestScript).and_then(splitScript))
            document().startPreviewOfScript(*lines);
        else
            emit document().refused("Cannot replay " + path + ": " + shown(lines.error().message));
    }

    Scoreboard& scoreboard_;
    RowsView* rows_;
    RowsView* notes_ = new RowsView("Notes on the state", {{}});
};

} // namespace

Panel* newHistoryPanel(Document& document)
{
    return new HistoryPanel(document);
}

} // namespace fixpoint
