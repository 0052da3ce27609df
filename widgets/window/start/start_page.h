#pragma once

#include "widgets/common/job.h"

#include <QImage>
#include <QScrollArea>

namespace fixpoint {

/// What the window shows with no model: ways to open one.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    StartPage();

    /// Once, in the background. It is left to the window, which knows whether the page will stay.
    void drawTours();
    bool isBusy() const { return drawing_.isRunning(); }

signals:
    /// By the id of a command.
    void commandRequested(const QString& id);
    /// A file, or an example among the resources.
    void openRequested(const QString& path);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* introduction();
    QWidget* tourCards();
    QWidget* recentCards();
    void showPicturesOfTours();

    Job drawing_;
    /// One for each tour, once they are drawn.
    std::vector<QImage> pictures_;
};

} // namespace fixpoint
