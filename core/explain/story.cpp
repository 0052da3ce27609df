#include "core/explain/story.h"

#include "core/explain/labels.h"
#include "core/explain/like_events.h"
#include "core/explain/new_sizes.h"
#include "core/explain/ports.h"
#include "core/explain/stalls.h"
#include "core/explain/steps.h"
#include "core/explain/why.h"
#include "core/infer/causes.h"
#include "core/infer/sizes/requirements.h"
#include "core/infer/types/callee.h"
#include "core/support/text.h"

#include <ranges>

namespace fixpoint {
namespace {

/// Which moments stay where the story is too long: the earlier of these.
enum class Urgency { Frame, Fault, Demand, Summary, Formula, Number, Repetition };

/// A moment whose words, which take time, are only found if it stays.
struct Contender {
    Moment moment;
    Urgency urgency = Urgency::Frame;
    std::function<void(Moment&)> word;
    /// How many like it it stands for, with itself.
    std::size_t count = 1;
};

class Narrator {
public:
    explicit Narrator(const Analysis& analysis)
        : analysis_(analysis), trace_(analysis.trace()), labeller_(analysis)
    {
    }

    Story tell(const std::stop_token& stop) &&
    {
        for (const auto add :
             {&Narrator::addInputs, &Narrator::addNewSizes, &Narrator::addLostSizes,
              &Narrator::addRequirements, &Narrator::addErrors, &Narrator::addIgnoredPreferences,
              &Narrator::addIterations, &Narrator::addWaits}) {
            if (stop.stop_requested())
                return {};
            (this->*add)();
        }
        const std::size_t leftOut = keepMostTelling();
        addEnd(leftOut);

        Story story;
        for (Contender& each : contenders_) {
            if (each.word)
                each.word(each.moment);
            if (each.count > 1)
                each.moment.sentence +=
                    fmt::format(" The same happens {}.", counted(each.count - 1, "more time"));
            each.moment.sentence = withShortPaths(each.moment.sentence);
            story.push_back(std::move(each.moment));
        }
        return story;
    }

private:
    using Sort = Moment::Sort;

    /// Only counts a moment whose likeness has come before.
    void addOnce(const std::string& likeness, Contender contender)
    {
        const auto [place, isNew] = places_.try_emplace(likeness, contenders_.size());
        if (isNew)
            contenders_.push_back(std::move(contender));
        else
            ++contenders_[place->second].count;
    }

    /// The end of the node's step in the first iteration.
    Step stepAt(SiteId site) const
    {
        for (std::size_t output = 0; output < analysis_.nodeAt(site).outputs.size(); ++output) {
            const SlotId slot = analysis_.output(site, output);
            if (const auto history = slot ? trace_.historyOf(slot) : std::vector<Step>();
                !history.empty())
                return trace_.next(history.front(), Stride::Node);
        }
        return trace_.iterations().front().end;
    }

    std::string_view operatorAt(SiteId site) const
    {
        return site ? analysis_.nodeAt(site).opType : std::string_view();
    }

    std::string subjectAt(SiteId site) const
    {
        return describeNode(analysis_.model(), analysis_.nodeIdAt(site));
    }

    SlotId firstOf(std::span<const Declaration> ports) const
    {
        return ports.empty() ? SlotId{} : analysis_.slot(mainScope, ports.front().value);
    }

    std::string listOf(std::span<const Declaration> ports) const
    {
        constexpr std::size_t mostNamed = 4;
        const std::vector<PortGroup> groups = groupsOfPorts(analysis_.index(), ports);
        std::vector<std::string> parts;
        for (const PortGroup& group : groups | std::views::take(mostNamed)) {
            const ValueId value = ports[group.front()].value;
            parts.push_back(fmt::format("{} as {}",
                                        group.size() > 1
                                            ? counted(group.size(), "cache")
                                            : inQuotes(analysis_.model().values[value].name),
                                        labeller_.labelOf(analysis_.type(value)).text()));
        }
        if (groups.size() > mostNamed)
            parts.push_back(fmt::format("and {} more", groups.size() - mostNamed));
        return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
    }

    void addInputs()
    {
        const std::vector<Declaration>& inputs = *analysis_.model().main().inputs;
        const Step firstLesson = nextLesson(analysis_, 0, Direction::Forwards);
        contenders_.push_back({{Sort::Inputs,
                                trace_.previous(firstLesson, Stride::Node),
                                {},
                                firstOf(inputs),
                                "The model takes " + listOf(inputs) + "."}});
    }

    void addNewSizes()
    {
        for (const NewSizes& born : newSizesIn(analysis_)) {
            const Shape& shape = *analysis_.type(born.slot).shape;
            const bool hasFormula = std::ranges::any_of(
                born.axes, [&](std::size_t axis) { return !shape[axis].isNumber(); });
            // Each layer has its own names for the sizes that come from data.
            addOnce(born.comeFromData ? fmt::format("data {}", operatorAt(born.site))
                                      : fmt::format("size {}", born.slot.index),
                    {{Sort::NewSize, stepAt(born.site), born.site, born.slot},
                     hasFormula ? Urgency::Formula : Urgency::Number,
                     [this, born](Moment& moment) {
                         moment.sentence = describe(analysis_, labeller_, born);
                     }});
        }
    }

    void addLostSizes()
    {
        for (const SiteId site : analysis_.order()) {
            const SlotId slot =
                analysis_.nodeAt(site).output(0) ? analysis_.output(site, 0) : SlotId{};
            if (!slot || !losesSize(analysis_, slot))
                continue;
            addOnce(fmt::format("lost {}", operatorAt(site)),
                    {{Sort::LostSize, stepAt(site), site, slot},
                     Urgency::Fault,
                     [this](Moment& moment) {
                         // No type has this axis, so the answer is about whatever is unknown.
                         const Explanation why = whySize(analysis_, moment.slot, maxRank);
                         moment.sentence =
                             fmt::format("The type {} is not complete. {}.",
                                         labeller_.labelOf(analysis_.type(moment.slot)).text(),
                                         why.links.front().text);
                     }});
        }
    }

    void addRequirements()
    {
        for (const Requirement& requirement : requirementsOf(analysis_)) {
            if (requirement.sites.empty())
                continue;
            const SiteId site = requirement.sites.front();
            const std::string text = labeller_.withAliases(requirement.text);
            accepted_.push_back(text);
            contenders_.push_back(
                {{Sort::Requirement,
                  stepAt(site),
                  site,
                  {},
                  fmt::format("{} adds a requirement on the inputs: {}.", subjectAt(site), text)},
                 Urgency::Demand});
        }
    }

    void addErrors()
    {
        for (const Cause& cause : causesOf(analysis_)) {
            const Problem& problem = cause.problem;
            if (problem.severity != Severity::Error)
                continue;
            const SiteId site =
                problem.node ? analysis_.site(problem.scope, problem.node) : SiteId{};
            const Step step = site ? stepAt(site) : contenders_.front().moment.step;
            contenders_.push_back(
                {{Sort::Error, step, site, {}, printable(problem.message)}, Urgency::Fault});
        }
    }

    void addIgnoredPreferences()
    {
        for (Step step = 0; step < trace_.end(); ++step) {
            const Event& event = trace_.events()[step];
            if (event.what != Event::What::Asked)
                continue;
            const Preference& asked = analysis_.preferences()[event.detail];
            if (asked.fate <= Fate::Granted)
                continue;
            addOnce(fmt::format("ignored {} {}", operatorAt(asked.site),
                                std::to_underlying(asked.fate)),
                    {{Sort::Ignored, step + 1, asked.site, asked.slot},
                     Urgency::Demand,
                     [this, &event](Moment& moment) {
                         moment.sentence = lessonOf(analysis_, event) + ".";
                     }});
        }
    }

    /// The last one is the end.
    void addIterations()
    {
        constexpr std::size_t mostTold = 5;
        for (std::size_t number = 1; number < analysis_.iterations(); ++number) {
            const IterationSummary& iteration = trace_.iterations()[number - 1];
            const auto events =
                trace_.events().subspan(iteration.begin, iteration.end - iteration.begin);
            const auto moved = std::ranges::find(events, Event::What::Moved, &Event::what);
            contenders_.push_back({{Sort::Iteration,
                                    iteration.end,
                                    {},
                                    moved == events.end() ? SlotId{} : moved->slot},
                                   number <= mostTold ? Urgency::Summary : Urgency::Repetition,
                                   [this, number](Moment& moment) {
                                       moment.sentence = summaryOfIteration(analysis_, number);
                                   }});
        }
    }

    /// Only the converged kinds tell where the CPU waits.
    void addWaits()
    {
        for (const LikeReadBacks& alike : likeReadBacksIn(analysis_)) {
            const ReadBack& first = *alike.front();
            contenders_.push_back({{Sort::Wait, trace_.end(), first.site, first.slot},
                                   Urgency::Demand,
                                   [this, &first](Moment& moment) {
                                       Stall stall = stallAt(analysis_, first);
                                       moment.sentence = std::move(stall.sentence);
                                       moment.path = std::move(stall.path);
                                   },
                                   alike.size()});
        }
    }

    /// Leaves room for the end, and returns how many had to go.
    std::size_t keepMostTelling()
    {
        const std::size_t surplus =
            contenders_.size() - std::min(contenders_.size(), longestStory - 1);
        std::ranges::stable_sort(contenders_, {}, &Contender::urgency);
        contenders_.resize(contenders_.size() - surplus);
        std::ranges::stable_sort(contenders_, {}, [](const Contender& each) {
            return std::pair(each.moment.step, each.moment.sort);
        });
        return surplus;
    }

    void addEnd(std::size_t leftOut)
    {
        constexpr std::size_t mostRequirements = 5;
        const std::vector<Declaration>& outputs = *analysis_.model().main().outputs;
        std::string text = fmt::format("Converged in iteration {}. The model gives {}.",
                                       analysis_.iterations(), listOf(outputs));
        if (!accepted_.empty())
            text += fmt::format(" Its requirements: {}{}.",
                                fmt::join(accepted_ | std::views::take(mostRequirements), "; "),
                                accepted_.size() > mostRequirements ? "; and more" : "");
        if (analysis_.readBacks().empty())
            text += " The GPU never has to wait.";
        if (leftOut > 0)
            text += fmt::format(" This story leaves out {}.", counted(leftOut, "lesser step"));
        contenders_.push_back({{Sort::End, trace_.end(), {}, firstOf(outputs), std::move(text)}});
    }

    const Analysis& analysis_;
    const Trace& trace_;
    Labeller labeller_;
    std::vector<Contender> contenders_;
    TextMap<std::size_t> places_;
    std::vector<std::string> accepted_;
};

} // namespace

std::string_view toString(Moment::Sort sort)
{
    static constexpr std::array names{"inputs",    "new size", "lost size", "requires", "error",
                                      "iteration", "ignored",  "GPU waits", "outputs"};
    return names.at(std::to_underlying(sort));
}

Story storyOf(const Analysis& analysis, const std::stop_token& stop)
{
    return Narrator(analysis).tell(stop);
}

} // namespace fixpoint
