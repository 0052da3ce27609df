#include "widgets/common/elided_label.h"
#include "widgets/common/icons.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/debugger.h"
#include "widgets/findings/storyteller.h"
#include "widgets/panels/bars/track.h"
#include "widgets/panels/panels.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QStandardItemModel>
#include <QToolButton>

namespace fixpoint {
namespace {

void setOffered(QComboBox& choice, auto item, bool isOffered)
{
    static_cast<QStandardItemModel*>(choice.model())
        ->item(static_cast<int>(item))
        ->setEnabled(isOffered);
}

/// It is the status bar too: a message takes the place of the step's sentence for a while.
class Timeline final : public QWidget {
public:
    explicit Timeline(Document& document)
        : document_(document), stepper_(document.stepper()), layout_(new QHBoxLayout(this))
    {
        document.finding<Storyteller>();
        layout_->setContentsMargins(8, 2, 12, 1);
        layout_->setSpacing(0);
        addChoice(subject_, "Subject", "What the timeline steps through",
                  {"Inference", "Last edit", "Transform", "Run"});
        layout_->addSpacing(6);
        addButtons();
        layout_->addSpacing(6);
        addChoice(pace_, "Stride", "How far a step goes",
                  {"by story", "by node", "by phase", "by iteration"});
        layout_->addSpacing(10);
        layout_->addWidget(newTrack(document));
        layout_->addSpacing(10);
        addSentence();
        setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        setEnabled(false);

        connect(subject_, &QComboBox::activated, this,
                [this](int item) { choose(static_cast<Subject>(item)); });
        connect(pace_, &QComboBox::activated, this,
                [this](int item) { stepper_.setPace(static_cast<Pace>(item)); });
        connect(&stepper_, &Stepper::changed, this, &Timeline::endMessage);
        connect(&document, &Document::sceneChanged, this, &Timeline::refresh);
        connect(&document.finding<Debugger>(), &Finding::changed, this, &Timeline::refresh);
        connect(&document, &Document::announced, this, &Timeline::showMessage);
        connect(&messageTimer_, &QTimer::timeout, this, &Timeline::endMessage);
    }

private:
    using Subject = Stepper::Subject;
    using Pace = Stepper::Pace;

    void addChoice(QComboBox* choice, const QString& name, const QString& purpose,
                   const QStringList& options)
    {
        choice->setObjectName(name);
        choice->setAccessibleName(purpose);
        choice->setToolTip(purpose);
        choice->addItems(options);
        layout_->addWidget(choice);
    }

    QToolButton* addButton(const QString& name, const QString& picture, const QString& purpose,
                           const std::function<void()>& action)
    {
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setIcon(icon(picture));
        button->setToolTip(purpose);
        button->setAccessibleName(purpose);
        button->setAutoRaise(true);
        button->setFixedSize(26, 26);
        connect(button, &QToolButton::clicked, this, action);
        layout_->addWidget(button);
        return button;
    }

    void addButtons()
    {
        addButton("first", "debug-restart", "Go to the start", [this] { stepper_.seek(0); });
        addButton("previous", "debug-step-back", "Step back (Shift+F10)",
                  [this] { stepper_.advance(Direction::Backwards); });
        addButton("next", "debug-step-over", "Step (F10)",
                  [this] { stepper_.advance(Direction::Forwards); });
        addButton("into", "debug-step-into", "Step to the very next node (F11)",
                  [this] { stepper_.stepInto(); });
        addButton("out", "debug-step-out", "Step out (Shift+F11)", [this] { stepper_.stepOut(); });
        addButton("continue", "debug-continue", "Continue to the next breakpoint (F5)",
                  [this] { stepper_.runToBreakpoint(Direction::Forwards); });
        addButton("last", "debug-stop", "Go to the end", [this] { stepper_.seek(UINT32_MAX); });
        play_ = addButton("play", "play", "Play (F6)",
                          [this] { stepper_.setPlaying(!stepper_.isPlaying()); });
    }

    void addSentence()
    {
        QFont small = font();
        small.setPixelSize(12);
        sentence_->setFont(small);
        sentence_->setObjectName("Step");
        layout_->addWidget(sentence_, 1);
        setFixedHeight(sentenceLines * sentence_->fontMetrics().height() + 4);
    }

    void choose(Subject subject)
    {
        if (subject == Subject::Inference)
            stepper_.showInference();
        else if (subject == Subject::Transform)
            stepper_.showTransform();
        else if (subject != stepper_.subject())
            emit document_.commandWanted(subject == Subject::Edit ? "replay_edit"
                                                                  : "step_through_run");
        refresh();
    }

    void showMessage(const QString& message)
    {
        using namespace std::chrono_literals;
        messageTimer_.start(8s);
        sentence_->showText(message, theme().accent);
    }

    void endMessage()
    {
        messageTimer_.stop();
        refresh();
    }

    void refreshChoices()
    {
        const std::optional<Revision>& preview = document_.preview();
        subject_->setCurrentIndex(static_cast<int>(stepper_.subject()));
        setOffered(*subject_, Subject::Edit, document_.history().position() > 0 && !preview);
        setOffered(*subject_, Subject::Transform, preview && !preview->rewrites.empty());
        setOffered(*subject_, Subject::Run, document_.finding<Debugger>().run() != nullptr);

        const bool isTransform = stepper_.subject() == Subject::Transform;
        for (const auto& [pace, inInference, inTransform] :
             {std::tuple(Pace::Story, "by story", "by pattern"),
              std::tuple(Pace::Node, "by node", "by match"),
              std::tuple(Pace::Iteration, "by iteration", "by round")})
            pace_->setItemText(static_cast<int>(pace), isTransform ? inTransform : inInference);
        setOffered(*pace_, Pace::Phase, !isTransform);
        pace_->setCurrentIndex(static_cast<int>(stepper_.pace()));
        pace_->setEnabled(!stepper_.isReplaying());
    }

    void refresh()
    {
        if (!document_.scene())
            return;
        setEnabled(true);
        refreshChoices();
        if (std::exchange(isPlaying_, stepper_.isPlaying()) != isPlaying_)
            play_->setIcon(icon(isPlaying_ ? "debug-pause" : "play"));
        if (!messageTimer_.isActive())
            sentence_->showText(shown(stepper_.describePosition()));
    }

    static constexpr int sentenceLines = 3;

    Document& document_;
    Stepper& stepper_;
    QHBoxLayout* layout_;
    QComboBox* subject_ = new QComboBox;
    QComboBox* pace_ = new QComboBox;
    ElidedLabel* sentence_ = new ElidedLabel(sentenceLines);
    QToolButton* play_ = nullptr;
    bool isPlaying_ = false;
    QTimer messageTimer_;
};

} // namespace

QWidget* newTimeline(Document& document)
{
    return new Timeline(document);
}

} // namespace fixpoint
