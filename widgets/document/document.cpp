#include "widgets/document/document.h"

#include "core/ir/model_changes.h"
#include "core/run/runner.h"
#include "core/script/checks.h"
#include "core/support/refuse.h"
#include "widgets/common/text.h"
#include "widgets/document/navigator.h"
#include "widgets/document/stepper.h"
#include "widgets/document/storage.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

namespace fixpoint {
namespace {

Result<Revision> titled(Result<Revision> revision, const QString& title)
{
    if (revision && !title.isEmpty())
        revision->title = title.toStdString();
    return revision;
}

/// Edits name what the user sees. Where the history has moved on since, they go through names.
Result<Revision> reviseFrom(const ModelIndex& seen, const Model& current,
                            std::span<const Edit> edits, const Context& context,
                            const VerifyOptions* checking = nullptr)
{
    if (seen.model().sharesWith(current))
        return revise(seen, edits, context, checking);
    return revise(seen, edits, context).and_then([&](const Revision& revision) {
        return titled(replay(current, revision.lines, context, checking), shown(revision.title));
    });
}

struct Replayed {
    /// Up to the step that fails, where one does.
    Result<Revision> revision;
    std::optional<StoppedScript> stop;
};

Replayed replayAsFarAsItGoes(const Model& model, const std::vector<std::string>& lines,
                             const VerifyOptions& checking, const Context& context)
{
    auto whole = replay(model, lines, context, &checking);
    if (whole)
        return {std::move(*whole)};
    const ReplayError& error = whole.error();
    return {replay(model, std::span(lines).first(error.position), context, &checking),
            StoppedScript{lines, error.position, error.cause}};
}

} // namespace

Document::Document(Opened opened)
    : history_(std::move(opened.history)),
      runChoices_{{.against = history_.opened()}},
      navigator_(std::make_unique<Navigator>(*this)),
      stepper_(std::make_unique<Stepper>(*this))
{
    for (Job* job : {&sceneJob_, &editJob_, &tensorJob_})
        watch(*job);
    connect(&sceneJob_, &Job::runningChanged, this, [this] {
        const bool isPaused = !sceneJob_.isRunning() && (needsInference_ || needsLayout_);
        if (std::exchange(isPaused_, isPaused) != isPaused)
            emit pausedChanged();
    });
    connect(&editJob_, &Job::runningChanged, this, [this] {
        if (awaitingPreview_ && !editJob_.isRunning())
            concludePreview(failure("That was cancelled"));
    });
    storage_ = std::make_unique<Storage>(*this, opened);
    refresh();
}

Document::~Document() = default;

void Document::report(const Result<>& result, const QString& success)
{
    if (!result)
        emit refused(shown(result.error().message));
    else if (!success.isEmpty())
        emit announced(success);
}

void Document::watch(Job& job)
{
    jobs_.append(&job);
    connect(&job, &Job::runningChanged, this, &Document::busyChanged);
    connect(&job, &Job::failed, this, &Document::refused);
}

Job* Document::busyJob() const
{
    const auto found =
        std::ranges::find_if(jobs_, [](const Job* job) { return job && job->isRunning(); });
    return found == jobs_.end() ? nullptr : *found;
}

bool Document::isUpToDate() const
{
    return !needsInference_ && scene_->model().sharesWith(shownModel());
}

Result<> Document::apply(const std::vector<Edit>& edits, const QString& title)
{
    return applyFrom(scene_->index(), edits, title);
}

Result<> Document::applyFrom(const ModelIndex& earlier, const std::vector<Edit>& edits,
                             const QString& title)
{
    if (preview_ || editJob_.isRunning())
        return failure("Apply or discard the preview first");
    return titled(reviseFrom(earlier, history_.current(), edits, {findRunner()}), title)
        .transform([&](Revision revision) { push(std::move(revision)); });
}

void Document::applyOrReport(const std::vector<Edit>& edits, const QString& title)
{
    report(apply(edits, title));
}

void Document::applyInPlaceOfPreview(const std::vector<Edit>& edits, const QString& title)
{
    discardPreview();
    report(titled(revise(ModelIndex(history_.current()), edits), title)
               .transform([&](Revision revision) { push(std::move(revision)); }));
}

void Document::push(Revision revision)
{
    spdlog::info("{}", revision.title);
    for (const std::string& note : revision.remarks())
        spdlog::warn("{}", note);
    const bool needsLayout = revision.isWholeModel;
    nearby_ = std::move(revision.nearby);
    history_.push(std::move(revision));
    modelChanged(needsLayout);
}

void Document::moveInHistory(std::size_t position)
{
    discardPreview();
    const std::size_t from = history_.position();
    history_.moveTo(position);
    const auto [first, last] = std::minmax({from, history_.position()});
    if (first != last)
        modelChanged(std::ranges::any_of(history_.revisions().subspan(first + 1, last - first),
                                         &Revision::isWholeModel));
}

void Document::startPreview(const std::vector<Edit>& edits, const QString& title)
{
    // A fix was found for the model without any preview, whichever one is on show.
    const auto seen = preview_ ? nullptr : scene_;
    const bool hasTransform = std::ranges::any_of(edits, &EditInfo::isWholeModel, &Edit::info);
    editJob_.start(
        hasTransform ? "Editing and checking" : "Editing",
        [=, current = history_.current(), choices = choicesAtSizes(),
         progress = editJob_.progressReporter()](const std::stop_token& stop) {
            const Context context{findRunner(), stop, progress};
            const Result<VerifyOptions> checking =
                hasTransform ? choices.checkingFor(current) : VerifyOptions{};
            return checking.and_then([&](const VerifyOptions& options) {
                return titled(seen ? reviseFrom(seen->index(), current, edits, context, &options)
                                   : revise(ModelIndex(current), edits, context, &options),
                              title);
            });
        },
        [this](Result<Revision> revision) { showPreview(std::move(revision)); });
}

void Document::startPreviewOfScript(const std::vector<std::string>& lines)
{
    editJob_.start(
        "Replaying",
        [lines, current = history_.current(), choices = choicesAtSizes(),
         progress = editJob_.progressReporter()](const std::stop_token& stop) -> Replayed {
            const Result<VerifyOptions> checking = choices.checkingFor(current);
            if (!checking)
                return {std::unexpected(checking.error())};
            return replayAsFarAsItGoes(current, lines, *checking, {findRunner(), stop, progress});
        },
        [this](Replayed replayed) {
            if (replayed.stop && replayed.stop->position == 0)
                discardPreview();
            else
                showPreview(std::move(replayed.revision));
            setStoppedScript(std::move(replayed.stop));
        });
}

void Document::mendScript(const std::string& line)
{
    if (!stoppedScript_)
        return;
    std::vector<std::string> lines = stoppedScript_->lines;
    const auto failing = lines.begin() + static_cast<std::ptrdiff_t>(stoppedScript_->position);
    if (line.empty())
        lines.erase(failing);
    else
        *failing = line;
    startPreviewOfScript(lines);
}

void Document::setStoppedScript(std::optional<StoppedScript> script)
{
    if (!script && !stoppedScript_)
        return;
    stoppedScript_ = std::move(script);
    emit scriptChanged();
}

void Document::awaitPreview(std::function<void(const Result<>&)> conclude)
{
    awaitingPreview_ = std::move(conclude);
}

void Document::concludePreview(const Result<>& result)
{
    if (const auto conclude = std::exchange(awaitingPreview_, {}))
        conclude(result);
    else
        report(result);
}

void Document::showPreview(Result<Revision> revision)
{
    if (!revision)
        return concludePreview(std::unexpected(revision.error()));
    if (isUnedited(history_.current(), revision->model)) {
        concludePreview(revision->refusal ? failure("{}", *revision->refusal) : Result<>());
        discardPreview();
        if (!revision->refusal)
            emit announced(shown(fmt::format("{}: there is nothing to change. {}", revision->title,
                                             fmt::join(revision->remarks(), " "))));
        return;
    }
    concludePreview({});
    const bool needsLayout = revision->isWholeModel || (preview_ && preview_->isWholeModel);
    preview_ = std::move(*revision);
    setStoppedScript({});
    modelChanged(needsLayout);
}

void Document::setShowsSourceOfPreview(bool shows)
{
    if (!preview_ || std::exchange(showsSource_, shows) == shows)
        return;
    needsInference_ = true;
    requestLayout();
}

const Model& Document::shownModel() const
{
    return preview_ && !showsSource_ ? preview_->model : history_.current();
}

std::vector<const Revision*> Document::shownRevisions() const
{
    std::vector<const Revision*> shown;
    for (const Revision& revision : history_.revisions().first(history_.position() + 1))
        shown.push_back(&revision);
    if (preview_)
        shown.push_back(&*preview_);
    return shown;
}

void Document::acceptPreview(bool byForce)
{
    if (!preview_)
        return;
    if (preview_->refusal && !byForce)
        return emit announced("The preview is refused. Only \"Apply anyway\" takes it.");
    if (preview_->isWholeModel)
        preview_->notes.push_back(checkOf(*preview_).sentence);
    // A preview that is still being made starts from the model without this one.
    editJob_.cancel();
    spdlog::info("{}", preview_->title);
    history_.push(*std::exchange(preview_, std::nullopt));
    setStoppedScript({});
    modelChanged(false);
}

void Document::discardPreview()
{
    editJob_.cancel();
    setStoppedScript({});
    if (preview_)
        modelChanged(std::exchange(preview_, std::nullopt)->isWholeModel);
}

Result<> Document::trySize(const std::string& name, std::optional<std::int64_t> size)
{
    Bindings bindings = options_.bindings;
    bindings.erase(name);
    if (size)
        bindings[name] = *size;
    return checkBindings(scene_->index(), bindings).transform([&] {
        options_.bindings = bindings;
        needsInference_ = true;
        refresh();
        emit marksChanged();
    });
}

void Document::setFacts(std::vector<Condition> facts)
{
    options_.facts = std::move(facts);
    needsInference_ = true;
    refresh();
}

void Document::setOperators(Registry operators)
{
    options_.operators = std::move(operators);
    needsInference_ = true;
    refresh();
}

RunChoices Document::choicesAtSizes() const
{
    RunChoices choices = runChoices_;
    choices.options.bindings = options_.bindings;
    return choices;
}

void Document::resume()
{
    if (isPaused_)
        refresh();
}

void Document::requestLayout()
{
    needsLayout_ = true;
    refresh();
}

void Document::modelChanged(bool needsLayout)
{
    needsInference_ = true;
    const bool showedSource = std::exchange(showsSource_, false);
    needsLayout_ = needsLayout_ || needsLayout || showedSource;
    refresh();
    emit historyChanged();
}

void Document::refresh()
{
    // Edits wait for the first scene, which tells what was stale from the start.
    const bool isFirst = !options_.staleBeforeEdits;
    const SceneRequest request{isFirst ? history_.opened() : shownModel(),
                               options_,
                               navigator_->viewpoint(),
                               needsInference_,
                               needsLayout_,
                               std::exchange(nearby_, {})};
    sceneJob_.start(
        needsInference_ ? "Inferring" : "Laying out",
        [request, inferencer = inferencer_, last = scene_](const std::stop_token& stop) {
            return buildScene(*inferencer, request, last.get(), stop);
        },
        [this](std::shared_ptr<const Scene> scene) { publish(std::move(scene)); });
}

void Document::publish(std::shared_ptr<const Scene> scene)
{
    const auto last = std::exchange(scene_, std::move(scene));
    needsInference_ = needsLayout_ = false;
    if (!options_.staleBeforeEdits)
        options_.staleBeforeEdits = scene_->analysis->staleDeclarations();
    if (!preview_)
        std::erase_if(options_.bindings, [&](const auto& binding) {
            return !scene_->analysis->sizes().find(binding.first);
        });
    stepper_->follow(last.get());
    navigator_->follow(last.get());
    if (!last || last->analysis != scene_->analysis)
        emit analysisChanged();
    emit sceneChanged();
    navigator_->finishReveal();
    if (!scene_->model().sharesWith(shownModel()))
        modelChanged(true);
}

} // namespace fixpoint
