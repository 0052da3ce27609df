#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/document.h"
#include "widgets/document/stepper.h"
#include "widgets/panels/panels.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QToolButton>

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// One segment for each iteration, with a bar for how much it changed.
class Track final : public QWidget {
public:
    explicit Track(Document& document) : document_(document)
    {
        setObjectName("Track");
        setAccessibleName("Timeline");
        setFixedSize(170, 34);
        setCursor(Qt::PointingHandCursor);
        setToolTip("Each iteration's bar shows how many values it changed. Drag to move in time.");
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        if (!document_.scene())
            return;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        QFont small = font();
        small.setPixelSize(10);
        painter.setFont(small);
        const Step step = document_.stepper().position();
        const double most =
            std::log1p(std::ranges::max(iterations(), {}, &IterationSummary::changes).changes) +
            0.01;
        double handle = inset;
        for (const auto [number, iteration] : iterations() | std::views::enumerate) {
            const QRectF cell(inset + segment() * static_cast<double>(number), 2, segment(),
                              height() - 4);
            const double share = std::clamp((static_cast<double>(step) - iteration.begin) /
                                                (iteration.end - iteration.begin),
                                            0.0, 1.0);
            QRectF bar = cell.adjusted(0, 0, segment() > 6 ? -2 : 0, -13);
            bar.setTop(bar.bottom() -
                       std::max(2.0, bar.height() * std::log1p(iteration.changes) / most));
            painter.fillRect(bar, withAlpha(theme().faint, 0.3));
            painter.fillRect(
                QRectF(bar.topLeft(),
                       QSizeF(std::min(bar.width(), cell.width() * share), bar.height())),
                withAlpha(theme().accent, 0.75));
            painter.setPen(theme().faint);
            if (segment() > 18)
                painter.drawText(
                    cell, Qt::AlignHCenter | Qt::AlignBottom,
                    segment() > 90
                        ? QString("%1: %2 changed").arg(number + 1).arg(iteration.changes)
                        : QString::number(number + 1));
            handle += segment() * share;
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().text);
        painter.drawRoundedRect(QRectF(handle - 2.5, 0, 3, height() - 11), 1.5, 1.5);
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }

    void mouseMoveEvent(QMouseEvent* event) override
    {
        if (!document_.scene())
            return;
        const double place = std::clamp((event->position().x() - inset) / segment(), 0.0,
                                        static_cast<double>(iterations().size()) - 1e-9);
        const IterationSummary& iteration = iterations()[static_cast<std::size_t>(place)];
        document_.stepper().seek(iteration.begin +
                                 static_cast<Step>(std::lround((place - std::floor(place)) *
                                                               (iteration.end - iteration.begin))));
    }

private:
    static constexpr double inset = 4;

    std::span<const IterationSummary> iterations() const { return document_.stepper().rounds(); }
    double segment() const
    {
        return (width() - 2 * inset) / static_cast<double>(iterations().size());
    }

    Document& document_;
};

class Timeline final : public QWidget {
public:
    explicit Timeline(Document& document)
        : document_(document),
          layout_(new QHBoxLayout(this)),
          track_(new Track(document)),
          status_(plainLabel({}))
    {
        Stepper& stepper = document.stepper();
        layout_->setContentsMargins(6, 3, 8, 1);
        layout_->setSpacing(0);
        addButton("first", "Go to the start", [&] { stepper.seek(0); });
        addButton("previous", "Step back (Shift+F10)",
                  [&] { stepper.advance(Direction::Backwards); });
        addButton("next", "Step over (F10)", [&] { stepper.advance(Direction::Forwards); });
        addButton("into", "Step into a module or body (F11)", [&] { stepper.stepInto(); });
        addButton("out", "Step out (Shift+F11)", [&] { stepper.stepOut(); });
        addButton("last", "Go to the converged state", [&] { stepper.seek(UINT32_MAX); });
        play_ = addButton("play", "Play (F6)", [&] { stepper.setPlaying(!stepper.isPlaying()); });
        auto* stride = new QComboBox;
        stride->setObjectName("Stride");
        stride->setAccessibleName("Length of a step");
        stride->addItems({"by node", "by phase", "by iteration"});
        stride->setCurrentIndex(static_cast<int>(stepper.stride()));
        connect(stride, &QComboBox::currentIndexChanged, this,
                [&](int index) { stepper.setStride(static_cast<Stride>(index)); });
        layout_->addWidget(stride);
        layout_->addSpacing(8);
        layout_->addWidget(track_);
        layout_->addSpacing(8);
        status_->setObjectName("Step");
        QFont small = font();
        small.setPixelSize(12);
        status_->setFont(small);
        status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        layout_->addWidget(status_, 1);
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        setFixedHeight(2 * fontMetrics().height() + 10);
        setEnabled(false);
        connect(&stepper, &Stepper::changed, this, &Timeline::refresh);
        connect(&document, &Document::sceneChanged, this, &Timeline::refresh);
    }

private:
    QToolButton* addButton(const QString& name, const QString& purpose,
                           const std::function<void()>& action)
    {
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setIcon(icon(name));
        button->setToolTip(purpose);
        button->setAccessibleName(purpose);
        button->setAutoRaise(true);
        connect(button, &QToolButton::clicked, this, action);
        layout_->addWidget(button);
        return button;
    }

    void refresh()
    {
        setEnabled(true);
        play_->setIcon(icon(document_.stepper().isPlaying() ? "pause" : "play"));
        status_->setText(shown(document_.stepper().describePosition()));
        status_->setToolTip(asToolTip(status_->text()));
        track_->update();
    }

    Document& document_;
    QHBoxLayout* layout_;
    Track* track_;
    QLabel* status_;
    QToolButton* play_ = nullptr;
};

} // namespace

QWidget* newTimeline(Document& document)
{
    return new Timeline(document);
}

} // namespace fixpoint
