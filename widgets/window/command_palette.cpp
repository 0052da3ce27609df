#include "widgets/common/list_keys.h"
#include "widgets/window/commands.h"
#include "widgets/window/dialogs.h"

#include <QAction>
#include <QDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace fixpoint {

void showCommandPalette(QWidget* parent, const QList<QAction*>& actions)
{
    auto* dialog = new QDialog(parent);
    dialog->setWindowTitle("Commands");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->resize(520, 380);
    auto* filter = new QLineEdit;
    filter->setPlaceholderText("Type a command, or what you want: fp16, FLOPs, run, tour");
    filter->setAccessibleName("Command");
    auto* list = new QTreeWidget;
    list->setColumnCount(2);
    list->setObjectName("Commands");
    list->setFrameShape(QFrame::NoFrame);
    list->setColumnWidth(0, 360);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(filter);
    layout->addWidget(list);
    steerListFrom(filter, list);

    const auto fill = [=](const QString& query) {
        list->clear();
        const auto hasAllWords = [words = query.split(' ')](const QString& text) {
            return std::ranges::all_of(words, [&](const QString& word) {
                return text.contains(word, Qt::CaseInsensitive);
            });
        };
        QList<QAction*> found = actions;
        found.removeIf([&](const QAction* action) {
            return !hasAllWords(titleOf(*action) + ' ' + keywordsOf(*action));
        });
        std::ranges::stable_partition(
            found, [&](const QAction* action) { return hasAllWords(titleOf(*action)); });
        std::ranges::stable_partition(found, &QAction::isEnabled);
        for (QAction* action : std::as_const(found)) {
            const QString keys = action->shortcut().toString(QKeySequence::NativeText);
            auto* item = new QTreeWidgetItem(
                list, {titleOf(*action), action->isEnabled() ? keys : "not possible now"});
            item->setDisabled(!action->isEnabled());
            item->setData(0, Qt::UserRole, QVariant::fromValue(action));
            item->setForeground(1, list->palette().placeholderText());
            item->setSizeHint(0, {0, list->fontMetrics().height() + 8});
        }

        list->setCurrentItem(list->topLevelItem(0));
    };
    const auto run = [=] {
        if (const QTreeWidgetItem* item = list->currentItem(); item && !item->isDisabled()) {
            dialog->accept();
            item->data(0, Qt::UserRole).value<QAction*>()->trigger();
        }
    };
    QObject::connect(filter, &QLineEdit::textChanged, dialog, fill);
    QObject::connect(filter, &QLineEdit::returnPressed, dialog, run);
    QObject::connect(list, &QTreeWidget::itemActivated, dialog, run);
    fill({});
    dialog->open();
}

} // namespace fixpoint
