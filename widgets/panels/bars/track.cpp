#include "widgets/panels/bars/track.h"

#include "widgets/common/theme.h"
#include "widgets/document/document.h"
#include "widgets/document/stepper.h"

#include <QMouseEvent>
#include <QPainter>
#include <QWidget>

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

class Track final : public QWidget {
public:
    explicit Track(Document& document) : document_(document), stepper_(document.stepper())
    {
        setObjectName("Track");
        setAccessibleName("Timeline");
        setFixedSize(190, 38);
        setCursor(Qt::PointingHandCursor);
        setToolTip(
            "Each bar is an iteration or a round, as tall as its changes are many. The marks "
            "above are the steps that tell something. Drag to move in time.");
        for (const auto signal : {&Document::sceneChanged, &Document::storyChanged})
            connect(&document, signal, this, [this] { update(); });
        connect(&stepper_, &Stepper::changed, this, [this] { update(); });
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        if (!document_.scene())
            return;
        QPainter painter(this);
        const double handle = xOf(stepper_.position());
        paintBars(painter, handle);
        paintMarks(painter);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().text);
        painter.drawRoundedRect(QRectF(handle - 1, 0, 2, baseline + 2), 1, 1);
    }

    void mousePressEvent(QMouseEvent* event) override
    {
        constexpr double reach = 3;
        if (!document_.scene())
            return;
        const auto distance = [&](const Moment& moment) {
            return std::abs(xOf(moment.step) - event->position().x());
        };
        const Story& story = stepper_.story();
        const auto nearest = std::ranges::min_element(story, {}, distance);
        if (!stepper_.showsRewrites() && event->position().y() < barsTop &&
            nearest != story.end() && distance(*nearest) <= reach)
            stepper_.goToMoment(static_cast<std::size_t>(nearest - story.begin()));
        else
            mouseMoveEvent(event);
    }

    void mouseMoveEvent(QMouseEvent* event) override
    {
        if (!document_.scene())
            return;
        const double place = std::clamp((event->position().x() - inset) / segment(), 0.0,
                                        static_cast<double>(stepper_.rounds().size()) - 1e-9);
        const IterationSummary& round = stepper_.rounds()[static_cast<std::size_t>(place)];
        const double share = place - std::floor(place);
        stepper_.seek(round.begin +
                      static_cast<Step>(std::lround(share * (round.end - round.begin))));
    }

private:
    static constexpr double inset = 4;
    static constexpr double barsTop = 11;
    static constexpr double baseline = 25;

    double segment() const
    {
        return (width() - 2 * inset) / static_cast<double>(stepper_.rounds().size());
    }

    double xOf(Step step) const
    {
        const std::span<const IterationSummary> rounds = stepper_.rounds();
        const auto round = std::ranges::lower_bound(rounds, step, {}, &IterationSummary::end);
        const double share = static_cast<double>(step - round->begin) / (round->end - round->begin);
        return inset + segment() * (static_cast<double>(round - rounds.begin()) + share);
    }

    void paintBars(QPainter& painter, double handle) const
    {
        constexpr double widthOfNumber = 18;
        QFont small = font();
        small.setPixelSize(10);
        painter.setFont(small);
        painter.setPen(theme().faint);
        const std::span<const IterationSummary> rounds = stepper_.rounds();
        const double most =
            std::log1p(std::ranges::max(rounds, {}, &IterationSummary::changes).changes + 1);
        for (const auto [number, round] : rounds | std::views::enumerate) {
            const double left = inset + segment() * static_cast<double>(number);
            const double tall =
                std::max(2.0, (baseline - barsTop) * std::log1p(round.changes) / most);
            const QRectF bar(left, baseline - tall, segment() - (segment() > 6 ? 2 : 0), tall);
            painter.fillRect(bar, withAlpha(theme().faint, 0.25));
            painter.fillRect(bar & QRectF(0, 0, handle, height()), withAlpha(theme().accent, 0.6));
            if (segment() > widthOfNumber && rounds.size() > 1)
                painter.drawText(QRectF(left, 0, segment(), height()),
                                 Qt::AlignHCenter | Qt::AlignBottom, QString::number(number + 1));
        }
    }

    void paintMarks(QPainter& painter) const
    {
        const auto mark = [&](Step step, const QColor& colour) {
            painter.fillRect(QRectF(xOf(step) - 1, 2, 2, barsTop - 4), colour);
        };
        if (!stepper_.showsRewrites()) {
            for (const Moment& moment : stepper_.story())
                mark(moment.step, theme().of(moment.sort));
        }
        for (const Step end : stepper_.chapters())
            mark(end, theme().accent);
        for (Step step = 0; const Rewrite& rewrite : stepper_.rewrites()) {
            ++step;
            if (rewrite.isBreak)
                mark(step, theme().error);
        }
    }

    Document& document_;
    Stepper& stepper_;
};

} // namespace

QWidget* newTrack(Document& document)
{
    return new Track(document);
}

} // namespace fixpoint
