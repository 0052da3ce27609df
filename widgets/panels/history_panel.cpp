#include "core/io/output_guard.h"
#include "core/script/script.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/panels/panel.h"

#include <QFileDialog>

namespace fixpoint {
namespace {

class HistoryPanel final : public Panel {
public:
    explicit HistoryPanel(Document& document)
        : Panel(document), rows_(new RowsView("History", {{"", 620}, {}}))
    {
        addButton("Save as script…", [this] { saveScript(); });
        addButton("Replay a script…", [this] { replayScript(); });
        setContent(rows_);
        connect(&document, &Document::historyChanged, this, &HistoryPanel::invalidate);
    }

    void refresh() override
    {
        const History& history = document().history();
        std::vector<Row> rows;
        for (const Revision& revision : history.revisions())
            rows.push_back({{shown(revision.title),
                             shown(fmt::format("{}", fmt::join(revision.remarks(), "; ")))},
                            rows.size() > history.position() ? theme().faint : QColor()});
        rows_->setRows(
            rows.size(), [rows](std::size_t row) { return rows[row]; },
            [this](std::size_t row) { document().moveInHistory(row); });
        rows_->markRow(history.position());
    }

private:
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

    RowsView* rows_;
};

} // namespace

Panel* newHistoryPanel(Document& document)
{
    return new HistoryPanel(document);
}

} // namespace fixpoint
