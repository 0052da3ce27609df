#include "tests/window/user.h"

#include "core/io/model_file.h"
#include "core/io/save.h"
#include "tests/support/decimal_comma.h"
#include "widgets/canvas/canvas.h"
#include "widgets/common/settings.h"
#include "widgets/common/text.h"
#include "widgets/window/workspace.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QTimer>

namespace fixpoint::test {

User::User()
{
    useDecimalComma();
    settings::keepIn(pathOf("settings"));
    start();
}

void User::start()
{
    window_ = std::make_unique<MainWindow>();
    window_->resize(1500, 1400);
    window_->show();
    window_->offerRecovery();
    settle();
}

void User::crashAndRestart(const std::function<void()>& meanwhile)
{
    // An orderly end removes the recovery files, so they are put back as a crash leaves them.
    QDir recovery(settings::recoveryFolder());
    recovery.mkpath(".");
    std::filesystem::copy(toPath(recovery.path()), toPath(pathOf("aside")),
                          std::filesystem::copy_options::recursive);
    window_.reset();
    recovery.removeRecursively();
    QDir().rename(pathOf("aside"), recovery.path());
    for (const QString& lock : recovery.entryList({"*.lock"}))
        recovery.remove(lock);
    if (meanwhile)
        meanwhile();
    start();
}

QString User::write(const QString& name, const Model& model) const
{
    must(saveModel(model, toPath(pathOf(name))));
    return pathOf(name);
}

Model User::read(const QString& name) const
{
    return must(loadModel(toPath(pathOf(name))));
}

Document& User::document()
{
    return window_->current()->document();
}

Canvas& User::canvas()
{
    return window_->current()->canvas();
}

void User::settle()
{
    constexpr int patience = 60'000;
    if (isHurried_)
        return;
    QTest::qWait(1);
    if (!QTest::qWaitFor([&] { return !window_->isBusy(); }, patience))
        qFatal("The window stays busy");
    QTest::qWait(1);
    QWidget* front =
        QApplication::activeModalWidget() ? QApplication::activeModalWidget() : window_.get();
    front->activateWindow();
    if (front->isVisible() && !QTest::qWaitForWindowActive(front))
        qFatal("The window does not become active");
}

void User::hurry(const std::function<void()>& actions)
{
    isHurried_ = true;
    actions();
    isHurried_ = false;
    settle();
}

void User::openExample(const QString& name)
{
    click(name);
}

void User::open(const QString& path)
{
    window_->open(path);
    settle();
}

QWidget& User::find(const QString& name)
{
    const QWidget* front =
        QApplication::activeModalWidget() ? QApplication::activeModalWidget() : window_.get();
    for (QWidget* widget : front->findChildren<QWidget*>(name)) {
        if (widget->isVisible())
            return *widget;
    }
    qFatal("No visible widget is called '%s'", qPrintable(name));
}

QString User::textOf(const QString& name)
{
    return find(name).property("text").toString();
}

QString User::rowsOf(const QString& name)
{
    const QAbstractItemModel& model = *dynamic_cast<QAbstractItemView&>(find(name)).model();
    QString text;
    for (int row = 0; row < model.rowCount(); ++row) {
        for (int column = 0; column < model.columnCount(); ++column)
            text += model.index(row, column).data().toString() +
                    (column + 1 < model.columnCount() ? " | " : "\n");
    }
    return text;
}

void User::click(const QString& name)
{
    // A check box takes no clicks to the right of its text.
    QWidget& widget = find(name);
    QTest::mouseClick(&widget, Qt::LeftButton, {},
                      {std::min(widget.width() / 2, 20), widget.height() / 2});
    settle();
}

void User::clickRow(const QString& list, int row)
{
    auto& view = dynamic_cast<QAbstractItemView&>(find(list));
    view.scrollTo(view.model()->index(row, 0));
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {},
                      view.visualRect(view.model()->index(row, 0)).center());
    settle();
}

void User::choose(const QString& list, const QString& text)
{
    auto& box = dynamic_cast<QComboBox&>(find(list));
    const int row = box.findText(text, Qt::MatchContains);
    if (row < 0)
        qFatal("'%s' has no choice '%s'", qPrintable(list), qPrintable(text));
    box.showPopup();
    QAbstractItemView& view = *box.view();
    const QPoint place = view.visualRect(view.model()->index(row, 0)).center();
    QMouseEvent move(QEvent::MouseMove, place, view.viewport()->mapToGlobal(place), Qt::NoButton,
                     Qt::NoButton, {});
    QApplication::sendEvent(view.viewport(), &move);
    QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, place);
    settle();
}

void User::chooseFile(const QString& path, const std::function<void()>& action)
{
    QTimer watcher;
    QObject::connect(&watcher, &QTimer::timeout, &watcher, [&] {
        if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
            watcher.stop();
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
            static_cast<QDialog*>(dialog)->accept();
        }
    });
    watcher.start(1);
    action();
    if (watcher.isActive())
        qFatal("No file dialog has opened");
}

QPoint User::placeOfNode(const std::string& name)
{
    const Scene& scene = *document().scene();
    const Rect& rect = (*scene.diagram)[scene.diagram->boxOf(scene.index().findNode(name))].rect;
    return canvas().toWidget({rect.x + rect.width / 4, rect.y + 8}).toPoint();
}

QPoint User::placeOfLabel(const std::string& value)
{
    const Scene& scene = *document().scene();
    return canvas()
        .toWidget(toQt(
            scene.diagram
                ->labelOf((*scene.diagram)[scene.diagram->portOf(scene.index().findValue(value))])
                .centre()))
        .toPoint();
}

void User::clickNode(const std::string& name)
{
    QTest::mouseClick(&canvas(), Qt::LeftButton, {}, placeOfNode(name));
    canvas().setFocus();
    settle();
}

void User::drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers)
{
    QTest::mousePress(&canvas(), Qt::LeftButton, modifiers, from);
    for (const QPoint place : {(from + to) / 2, to}) {
        QMouseEvent move(QEvent::MouseMove, place, canvas().mapToGlobal(place), Qt::NoButton,
                         Qt::LeftButton, modifiers);
        QApplication::sendEvent(&canvas(), &move);
        canvas().repaint();
    }
    QTest::mouseRelease(&canvas(), Qt::LeftButton, modifiers, to);
    settle();
}

void User::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    QTest::keyClick(QApplication::focusWidget() ? QApplication::focusWidget() : window_.get(), key,
                    modifiers);
    settle();
}

void User::type(const QString& field, const QString& text)
{
    auto& editor = dynamic_cast<QLineEdit&>(find(field));
    editor.setFocus();
    editor.selectAll();
    // Keys would open a list of completions, which needs events to give the focus back.
    if (isHurried_) {
        editor.setText(text);
        editor.setModified(true);
        return;
    }
    QTest::keyClick(&editor, Qt::Key_Delete);
    QTest::keyClicks(&editor, text);
}

void User::enter(const QString& field, const QString& text)
{
    type(field, text);
    if (QWidget* popup = QApplication::activePopupWidget())
        popup->hide();
    QTest::keyClick(&find(field), Qt::Key_Return);
    settle();
}

void User::run(const QString& command)
{
    press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
    QTest::keyClicks(QApplication::focusWidget(), command);
    press(Qt::Key_Return);
}

QString User::answer(const QString& button)
{
    const auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    if (!box)
        qFatal("No message box is open");
    for (QAbstractButton* each : box->buttons()) {
        if (each->text().remove('&').contains(QRegularExpression(button))) {
            QString text = box->text();
            QTest::mouseClick(each, Qt::LeftButton);
            settle();
            return text;
        }
    }
    qFatal("No message box has a button '%s'", qPrintable(button));
}

} // namespace fixpoint::test
