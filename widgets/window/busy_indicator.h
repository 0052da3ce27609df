#pragma once

#include "widgets/common/job.h"

#include <QPointer>
#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace fixpoint {

/// Shows a job's progress and offers to cancel it, once it takes longer than a moment.
class BusyIndicator : public QWidget {
public:
    BusyIndicator();

    /// Null where nothing is going on.
    void follow(Job* job);

private:
    QPointer<Job> job_;
    QPointer<Job> named_;
    QLabel* title_;
    QProgressBar* progress_;
    QTimer ticker_;
};

} // namespace fixpoint
