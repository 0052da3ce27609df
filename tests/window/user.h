#pragma once

#include "tests/support/editing.h"
#include "tests/support/suite.h"
#include "widgets/document/document.h"
#include "widgets/window/main_window.h"

#include <QTemporaryDir>

namespace fixpoint {
class Canvas;
}

namespace fixpoint::test {

/// Works the real main window by clicks and keys. Each action waits until the window is idle, and
/// one whose target is not there ends the test program. The user's locale has a decimal comma.
class User {
public:
    User();

    MainWindow& window() { return *window_; }
    Document& document();
    Canvas& canvas();
    QString pathOf(const QString& name) const { return folder_.filePath(name); }
    /// Saves a model in the user's folder, as another program would, and gives its path.
    QString write(const QString& name, const Model& model) const;
    Model read(const QString& name) const;
    /// Ends the window as a crash would, and starts another.
    void crashAndRestart(const std::function<void()>& meanwhile = {});

    void openExample(const QString& name);
    void open(const QString& path);
    /// A visible widget, by its object name.
    QWidget& find(const QString& name);
    QString textOf(const QString& name);
    /// All cells of a list, row by row.
    QString rowsOf(const QString& name);

    void click(const QString& name);
    void clickNode(const std::string& name);
    void clickRow(const QString& list, int row);
    /// Opens a list of choices, and clicks the first that contains the text.
    void choose(const QString& list, const QString& text);
    /// For an action that opens a file dialog.
    void chooseFile(const QString& path, const std::function<void()>& action);
    QPoint placeOfNode(const std::string& name);
    QPoint placeOfLabel(const std::string& value);
    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    /// Replaces a field's text, and presses Enter.
    void enter(const QString& field, const QString& text);
    /// The same, without Enter.
    void type(const QString& field, const QString& text);
    /// Through the command palette.
    void run(const QString& command);
    /// Presses a button of the open message box, and gives the box's text.
    QString answer(const QString& button);
    void settle();
    /// Takes actions with no wait between them, so that no background work ends meanwhile.
    void hurry(const std::function<void()>& actions);

private:
    void start();

    QTemporaryDir folder_;
    std::unique_ptr<MainWindow> window_;
    bool isHurried_ = false;
};

} // namespace fixpoint::test
