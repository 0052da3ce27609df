#include "widgets/findings/scoreboard.h"

#include "widgets/common/text.h"

namespace fixpoint {

Scoreboard::Scoreboard(Document& document) : Finding(document)
{
    for (Job* job : {&opening_, &scoring_}) {
        document.watch(*job);
        connect(job, &Job::runningChanged, this, &Finding::changed);
    }
}

void Scoreboard::useSamples(const QString& path)
{
    if (path.isEmpty()) {
        opening_.cancel();
        return startOver(nullptr);
    }
    opening_.start(
        "Listing the samples",
        [path = toPath(path), choices = choices_,
         opened = document().history().opened()](const std::stop_token& /*stop*/) {
            return setupOf(opened, choices).and_then([&](Setup setup) {
                return Samples::open(path, std::move(setup));
            });
        },
        [this](Result<Samples> samples) {
            if (!samples)
                return document().report(std::unexpected(samples.error()));
            startOver(std::make_shared<const Samples>(std::move(*samples)));
            emit samplesArrived();
        });
}

void Scoreboard::choose(SetupChoices choices)
{
    choices_ = std::move(choices);
    if (samples())
        useSamples(toQString(samples()->path()));
}

void Scoreboard::watchSizes()
{
    if (!scorer_)
        startOver(nullptr);
}

std::shared_ptr<const StateScore> Scoreboard::scoreOf(const Model& state) const
{
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.state.sharesWith(state); });
    return found == entries_.end() ? nullptr : found->score;
}

std::shared_ptr<const StateScore> Scoreboard::shownScore() const
{
    const std::optional<Revision>& preview = document().preview();
    return scoreOf(preview ? preview->model : document().history().current());
}

void Scoreboard::startOver(std::shared_ptr<const Samples> samples)
{
    VerifyOptions& options = document().runChoices().options;
    options.samples = samples;
    scorer_ = std::make_shared<StateScorer>(document().history().opened(), std::move(samples),
                                            options.settings);
    entries_.clear();
    scoring_.cancel();
    follow();
    emit changed();
}

std::vector<Model> Scoreboard::states() const
{
    std::vector<Model> all;
    if (const std::optional<Revision>& preview = document().preview())
        all.push_back(preview->model);
    all.push_back(document().history().current());
    for (const Revision& revision : document().history().revisions())
        all.push_back(revision.model);
    return all;
}

void Scoreboard::follow()
{
    if (!scorer_)
        return;
    if (scorer_->settings() != document().runChoices().options.settings)
        return startOver(scorer_->samples());
    const std::vector<Model> wanted = states();
    const auto isWanted = [&](const Model& state) {
        return std::ranges::any_of(wanted,
                                   [&](const Model& each) { return each.sharesWith(state); });
    };
    std::erase_if(entries_, [&](const Entry& entry) { return !isWanted(entry.state); });
    if (scoring_.isRunning() && isWanted(beingScored_) && !scoreOf(beingScored_))
        return;
    const auto next =
        std::ranges::find_if(wanted, [this](const Model& state) { return !scoreOf(state); });
    if (next == wanted.end())
        scoring_.cancel();
    else
        score(*next);
}

void Scoreboard::score(const Model& state)
{
    beingScored_ = state;
    scoring_.start(
        samples() ? "Answering the samples" : "Measuring the file",
        [state, scorer = scorer_, opened = document().history().opened(),
         stale = document().options().staleBeforeEdits,
         progress = scoring_.progressReporter()](const std::stop_token& stop) {
            const Context context{findRunner(), stop, progress};
            if (state.sharesWith(opened))
                return scorer->scoreSource(context);
            return scorer->score(readyToSave(opened, state, stale), context);
        },
        [this, state](StateScore result) {
            entries_.push_back({state, std::make_shared<const StateScore>(std::move(result))});
            follow();
            emit changed();
        });
}

} // namespace fixpoint
