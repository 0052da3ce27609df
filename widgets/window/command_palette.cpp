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
    filter->setPlaceholderText("Type a command");
    filter->setAccessibleName("Command");
    auto* list = new QTreeWidget;
    list->setColumnCount(2);
    list->setColumnWidth(0, 360);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(filter);
    layout->addWidget(list);
    steerListFrom(filter, list);

    const auto fill = [=](const QString& query) {
        list->clear();
        for (QAction* action : actions) {
            const QString name = titleOf(*action);
            const auto isInName = [&](const QString& word) {
                return name.contains(word, Qt::CaseInsensitive);
            };
            if (action->isEnabled() && std::ranges::all_of(query.split(' '), isInName))
                (new QTreeWidgetItem(list,
                                     {name, action->shortcut().toString(QKeySequence::NativeText)}))
                    ->setData(0, Qt::UserRole, QVariant::fromValue(action));
        }
        list->setCurrentItem(list->topLevelItem(0));
    };
    const auto run = [=] {
        if (const QTreeWidgetItem* item = list->currentItem()) {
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
