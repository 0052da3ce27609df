#pragma once

#include <QScrollArea>

namespace fixpoint {

class Form;

/// What the window shows with no model: ways to open one.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    StartPage();

signals:
    void browseRequested();
    void newRequested();
    /// A file, or an example among the resources.
    void openRequested(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    Form* examples();
    Form* recentFiles();
};

} // namespace fixpoint
