#pragma once

#include "core/script/history.h"
#include "widgets/common/job.h"
#include "widgets/document/run_choices.h"
#include "widgets/document/scene.h"

#include <QPointer>

#include <typeindex>

namespace fixpoint {

class Navigator;
class Stepper;
class Storage;
struct Opened;

/// A script whose replay has stopped at a step that fails.
struct StoppedScript {
    std::vector<std::string> lines;
    /// Of that step, counted from 0. Those before it are the preview.
    std::size_t position = 0;
    std::string cause;
};

/// One open model. It owns the history and the tried sizes, and keeps a scene of them up to date.
/// Panels talk to it and to its parts, never to each other.
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(Opened opened);
    ~Document() override;

    Navigator& navigator() const { return *navigator_; }
    Stepper& stepper() const { return *stepper_; }
    Storage& storage() const { return *storage_; }
    /// The document's one finding of a class. The first call makes it.
    template <class Sort>
    Sort& finding() const
    {
        std::unique_ptr<QObject>& entry = findings_[typeid(Sort)];
        if (!entry) {
            entry = std::make_unique<Sort>(const_cast<Document&>(*this));
            static_cast<Sort&>(*entry).catchUp();
        }
        return static_cast<Sort&>(*entry);
    }

    /// Null until the first inference is done. It may lag behind the history for a moment.
    const std::shared_ptr<const Scene>& scene() const { return scene_; }
    /// Whether the scene has caught up with the history, the preview and the tried sizes.
    bool isUpToDate() const;
    /// After a cancel the scene stays behind, until `resume` or the next change.
    bool isPaused() const { return isPaused_; }
    void resume();
    const History& history() const { return history_; }

    /// The edits refer to the scene. They become one step of undo, or none if one is refused.
    Result<> apply(const std::vector<Edit>& edits, const QString& title = {});
    /// The same, for callers with no place to show a refusal.
    void applyOrReport(const std::vector<Edit>& edits, const QString& title = {});
    /// For edits that refer to an earlier snapshot. They find their nodes by name.
    Result<> applyFrom(const ModelIndex& earlier, const std::vector<Edit>& edits,
                       const QString& title);
    /// For a fix, which refers to the model as it is without any preview.
    void applyInPlaceOfPreview(const std::vector<Edit>& edits, const QString& title);
    void moveInHistory(std::size_t position);

    /// Shows the result of edits, or of a script's lines, without making them yet. Each transform
    /// is checked first.
    void startPreview(const std::vector<Edit>& edits, const QString& title = {});
    void startPreviewOfScript(const std::vector<std::string>& lines);
    /// The preview that is being made ends in a call of `conclude`, and in no message of its own.
    void awaitPreview(std::function<void(const Result<>&)> conclude);
    /// Gives up the preview that is being made, and keeps any that is on show.
    void cancelPreview() { editJob_.cancel(); }
    /// The same for a revision of the current model that is made already.
    void showPreview(Result<Revision> revision);
    const std::optional<Revision>& preview() const { return preview_; }
    /// The revisions that lead to the model on show, the preview's last.
    std::vector<const Revision*> shownRevisions() const;
    /// One that is refused is only reported, unless it is taken `byForce`.
    void acceptPreview(bool byForce = false);
    void discardPreview();
    /// It lasts until its preview is applied or discarded.
    const std::optional<StoppedScript>& stoppedScript() const { return stoppedScript_; }
    /// Replays it again, with another line for the step that fails. An empty one skips the step.
    void mendScript(const std::string& line);
    /// While the timeline is inside a transform, the scene may be of the model that it starts from.
    bool showsSourceOfPreview() const { return showsSource_; }
    void setShowsSourceOfPreview(bool shows);

    const InferenceOptions& options() const { return options_; }
    /// Nothing takes the number back.
    Result<> trySize(const std::string& name, std::optional<std::int64_t> size);
    void setFacts(std::vector<Condition> facts);
    void setOperators(Registry operators);

    RunChoices& runChoices() { return runChoices_; }
    /// With the sizes in the toolbar.
    RunChoices choicesAtSizes() const;

    /// Brings the scene up to date after a change of the navigator's viewpoint.
    void requestLayout();

    /// What the model was read from, which no output may replace.
    const ModelSource& source() const { return history_.current().header->source; }

    /// Emits `refused` for a failure, and else announces `success`, if there is one.
    void report(const Result<>& result, const QString& success = {});

    /// Has a job count towards `busyJob`, and reports its failures.
    void watch(Job& job);
    /// For the inspector, which reads one large tensor at a time.
    Job& tensorJob() { return tensorJob_; }
    /// Null where nothing is going on.
    Job* busyJob() const;

signals:
    /// For findings, just before `sceneChanged`, unless only the geometry is new.
    void analysisChanged();
    void sceneChanged();
    /// An overlay has something else to show.
    void marksChanged();
    void historyChanged();
    void storyChanged();
    void scriptChanged();
    void busyChanged();
    void pausedChanged();
    /// Something that the user asked for could not be done.
    void refused(const QString& message);
    void announced(const QString& message);
    /// A panel asks the window to run one of its commands.
    void commandWanted(const QString& id);
    /// A model has been written that deserves a tab of its own.
    void openingWanted(const QString& path, const QString& message);

private:
    const Model& shownModel() const;
    void concludePreview(const Result<>& result);
    void setStoppedScript(std::optional<StoppedScript> script);
    void push(Revision revision);
    void modelChanged(bool needsLayout);
    void refresh();
    void publish(std::shared_ptr<const Scene> scene);

    History history_;
    std::optional<Revision> preview_;
    bool showsSource_ = false;
    std::function<void(const Result<>&)> awaitingPreview_;
    std::optional<StoppedScript> stoppedScript_;
    /// What the last edit has left for the next scene.
    std::optional<ModelIndex> nearby_;
    InferenceOptions options_;
    RunChoices runChoices_;
    std::shared_ptr<const Scene> scene_;
    bool needsInference_ = true;
    bool needsLayout_ = true;
    bool isPaused_ = false;
    /// Used by the scene job alone.
    std::shared_ptr<Inferencer> inferencer_ = std::make_shared<Inferencer>();
    QList<QPointer<Job>> jobs_;
    Job sceneJob_;
    Job editJob_;
    Job tensorJob_;
    std::unique_ptr<Navigator> navigator_;
    std::unique_ptr<Stepper> stepper_;
    std::unique_ptr<Storage> storage_;
    mutable std::map<std::type_index, std::unique_ptr<QObject>> findings_;
};

} // namespace fixpoint
