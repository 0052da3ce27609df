#include "widgets/window/busy_indicator.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace fixpoint {

BusyIndicator::BusyIndicator() : title_(new QLabel), progress_(new QProgressBar)
{
    auto* cancel = new QToolButton;
    cancel->setText("Cancel");
    cancel->setAutoRaise(true);
    progress_->setFixedSize(70, 6);
    progress_->setTextVisible(false);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 0, 8, 0);
    for (QWidget* part : std::initializer_list<QWidget*>{title_, progress_, cancel})
        layout->addWidget(part);
    connect(cancel, &QToolButton::clicked, this, [this] {
        // The job that the title names, though the next may have begun.
        if (named_)
            named_->cancel();
    });
    ticker_.setInterval(200);
    connect(&ticker_, &QTimer::timeout, this, [this] {
        named_ = job_;
        setVisible(job_);
        if (!job_)
            return;
        title_->setText(job_->title() + "…");
        progress_->setRange(0, job_->progress() < 0 ? 0 : 100);
        progress_->setValue(static_cast<int>(100 * job_->progress()));
    });
}

void BusyIndicator::follow(Job* job)
{
    job_ = job;
    if (!job) {
        ticker_.stop();
        hide();
    } else if (!ticker_.isActive()) {
        ticker_.start();
    }
}

} // namespace fixpoint
