#include "core/compare/hearing.h"

#include "core/compare/branches.h"
#include "core/compare/coverage.h"
#include "core/compare/measure.h"
#include "core/compare/regions.h"
#include "core/compare/stacking.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <spdlog/spdlog.h>

#include <ranges>

namespace fixpoint {
namespace {

/// Both models get the tokens of the own one, and each its own cache.
Bout nextStepOf(const Bout& last, int step)
{
    NamedTensors otherOutputs = last.other->outputs;
    for (const auto& [name, tensor] : last.own->outputs) {
        if (roleOfPort(name) == PortRole::Logits)
            otherOutputs[name] = tensor;
    }
    return {fmt::format("at step {}", step + 1),
            TrialKind::Ordinary,
            {orRefuse(nextInputs(last.inputs.own, last.own->outputs)),
             orRefuse(nextInputs(last.inputs.other, otherOutputs))}};
}

/// Takes two models through trials, and then looks into what their outputs have not shown.
class Hearing {
public:
    Hearing(const Pairing& pairing, const VerifyOptions& options, const Context& context,
            Subject subject)
        : pairing_(pairing),
          options_(options),
          context_(context),
          subject_(subject),
          isOnlyRounding_(pairing.differsOnlyInRounding()),
          coverage_(pairing, isOnlyRounding_),
          branches_(pairing),
          probes_(options.looksInside ? coverage_.probes() : std::vector<ValueId>()),
          changes_(options.looksInside ? coverage_.fewChanges() : std::vector<ValueId>()),
          bench_(pairing, watchedFor(probes_), options.tolerance)
    {
    }

    Judgement hear(Judgement judgement) &&
    {
        result_ = std::move(judgement);
        runTrials();
        if (endsAtFailure())
            return std::move(result_);
        judgeOutputs(bench_, "");
        if (isStillSame())
            forceBranches();
        if (isStillSame() && options_.looksInside)
            lookInside();
        if (isStillSame() && options_.looksInside)
            doubtLoneChange();
        if (options_.ports.stacking && !hasDiffering())
            judgeBatch(*options_.ports.stacking);
        result_.sumUp(trials_);
        return std::move(result_);
    }

private:
    bool isStillSame() const
    {
        return std::ranges::all_of(
            result_.outputs | std::views::take(outputs().size()),
            [](const auto& each) { return each.verdict() == Verdict::Same; });
    }

    bool hasDiffering() const
    {
        return std::ranges::contains(result_.outputs, Verdict::Differs, &OutputVerdict::verdict);
    }

    const std::vector<ValuePair>& outputs() const { return pairing_.ports.outputs; }

    Watched watchedFor(std::span<const ValueId> twins) const
    {
        Watched watched;
        for (const ValueId value : twins)
            watched.add(coverage_.pairOf(value));
        for (const ValueId value : changes_)
            watched.add(coverage_.pairOf(value));
        for (const ValuePair& pair : coverage_.hiddenRewirings())
            watched.add(pair);
        branches_.watch(watched);
        return watched;
    }

    void runOnUsersSamples()
    {
        std::vector<Trial> trials = trialsOn(*options_.samples, pairing_, context_);
        // Real inputs seldom reach the bounds at which a change of structure shows. A tolerance is
        // for a change of the numbers, which may hold for real inputs only.
        if (!isOnlyRounding_ && !options_.tolerance)
            trials.append_range(extremeTrialsFor(pairing_, options_.seed));
        bench_.run(trials, context_.part(0.05, 0.9));
    }

    void runOnMadeUpInputs()
    {
        for (const SampleStyle style : sampleStyles) {
            const std::size_t first = bench_.bouts().size();
            bench_.run(trialsFor(pairing_, style, options_.seed, !isOnlyRounding_),
                       context_.part(0.05, 0.9));
            const Bout& ordinary = bench_.bouts()[first];
            const Result<RunResult>& led = pairing_.ownLeads ? ordinary.own : ordinary.other;
            const bool areAllGiven = bench_.bouts().size() == first + 1;
            if (led || led.error().kind != ErrorKind::InputsRefused || areAllGiven)
                break;
        }
    }

    void runTrials()
    {
        if (options_.samples)
            runOnUsersSamples();
        else
            runOnMadeUpInputs();
        const std::vector<Bout> complete = bench_.completeBouts();
        if (complete.empty())
            return;
        Bout last = complete.front();
        for (int step = 1; step < options_.steps && last.isComplete(); ++step) {
            bench_.run(std::vector{nextStepOf(last, step)}, context_.part(0.9, 0.9));
            last = bench_.bouts().back();
        }
        result_.inputs = last.inputs;
        result_.runtime = complete.front().own->runtime;
        branches_.noteReached(bench_.bouts());
    }

    /// Whether a model has failed so that there is nothing more to compare.
    bool endsAtFailure()
    {
        const std::span<const Bout> bouts = bench_.bouts();
        result_.hasRun = std::ranges::any_of(bouts, [](const Bout& bout) { return !!bout.own; });
        for (const Bout& bout : bouts) {
            if (!bout.other || bout.own)
                continue;
            const Error& failure = bout.own.error();
            if (failure.kind == ErrorKind::NoKernel)
                return end(Ground::NoKernel, failure.message);
            if (!isBeyondRuntime(failure, pairing_.own.types.model(), options_.settings,
                                 context_)) {
                result_.inputs = bout.inputs;
                return end(Ground::Fails, fmt::format("It fails {}, where the other model runs. {}",
                                                      bout.title, failure.message));
            }
            if (!result_.hasRun)
                return end(Ground::NotRun, failure.message);
        }
        if (std::ranges::any_of(bouts, &Bout::isComplete))
            return false;
        const Bout& first = bouts.front();
        if (result_.hasRun && !first.other)
            return end(Ground::NotRun, "The other model does not run on these inputs. " +
                                           first.other.error().message);
        return end(Ground::NotRun, (first.own ? first.other : first.own).error().message);
    }

    bool end(Ground ground, std::string reason)
    {
        reason = asSentence(reason);
        for (auto [pair, output] : std::views::zip(outputs(), result_.outputs)) {
            if (!pairing_.isProven(pair) || ground == Ground::Fails)
                output = {output.name, ground, reason};
        }
        result_.sumUp(0);
        // The new parts of a model are no output that is compared.
        if (result_.ground < ground || result_.outputs.empty()) {
            result_.ground = ground;
            result_.reason = std::move(reason);
        }
        return true;
    }

    /// The worse verdict of an output stands, and the greater error.
    void note(std::size_t position, OutputVerdict verdict)
    {
        OutputVerdict& known = result_.outputs[position];
        const std::optional<double> error = std::max(known.error, verdict.error);
        verdict.tolerance = std::max(verdict.tolerance, known.tolerance);
        if (verdict.ground > known.ground)
            known = std::move(verdict);
        known.error = error;
    }

    void judgeOutputs(Bench& bench, std::string_view occasion)
    {
        const std::size_t bouts = bench.completeBouts().size();
        trials_ += bouts;
        Ground worst = Ground::Measured;
        for (std::size_t position = 0; position < outputs().size(); ++position) {
            const ValuePair& pair = outputs()[position];
            if (pairing_.isProven(pair) || bouts == 0)
                continue;
            const std::string name = inQuotes(pairing_.own.nameOf(pair.own));
            Assessment found =
                bench.assess(pair, fmt::format("{}the output {}", occasion, name), context_);
            if (isConfirmed(pair, found))
                confirmed_.insert(pair.own);
            if (found.ground > worst) {
                worst = found.ground;
                result_.inputs = found.inputs;
            }
            if (pairing_.ports.hasOwnInputs && found.ground == Ground::Numbers) {
                found.ground = Ground::NotRun;
                found.reason += " But the other model lacks an input that this one reads.";
            }
            note(position, std::move(found));
        }
    }

    bool isConfirmed(const ValuePair& pair, const Assessment& found) const
    {
        const bool isConstant = !pairing_.own.varying.contains(pair.own) &&
                                !pairing_.other.varying.contains(pair.other);
        // A region alone has had all sorts of numbers, so a constant result is its true one.
        const bool mayBeConstant =
            isConstant || (subject_ == Subject::RegionAlone && found.hasNumbers);
        return found.verdict() == Verdict::Same && (found.isTelling || mayBeConstant);
    }

    void forceBranches()
    {
        // Each round reaches one level further in.
        constexpr int mostRounds = 6;
        for (int round = 0; round < mostRounds && isStillSame(); ++round) {
            const std::optional<Pairing> forced = branches_.forced();
            if (!forced)
                break;
            Bench bench(*forced, watchedFor({}), options_.tolerance);
            bench.run(bench_.completeBouts(), context_.part(0.9, 0.95));
            branches_.noteReached(bench.bouts());
            judgeOutputs(bench, "in a branch that they do not take, ");
        }
        if (const std::optional<std::string> reason = branches_.firstUnreached()) {
            for (std::size_t position = 0; position < outputs().size(); ++position) {
                if (!pairing_.isProven(outputs()[position]))
                    note(position, {result_.outputs[position].name, Ground::Unshown, *reason});
            }
        }
    }

    /// It fails where a run has not kept the value.
    Result<Assessment> assessInner(Bench& bench, const ValuePair& pair) const
    {
        const std::string subject = "the value " + inQuotes(pairing_.own.nameOf(pair.own));
        return attempt([&] { return bench.assess(pair, subject, context_); });
    }

    void doubtHidden(ValueId value, const Assessment& found)
    {
        result_.inputs = found.inputs;
        doubt(value, Ground::Hidden, found.reason + " No output has shown that.");
    }

    void judgeTwins(Bench& bench, std::span<const ValueId> twins)
    {
        for (const ValueId value : twins) {
            const ValuePair pair = coverage_.pairOf(value);
            const Result<Assessment> found = assessInner(bench, pair);
            if (found && isConfirmed(pair, *found))
                confirmed_.insert(value);
            else if (found && found->verdict() != Verdict::Same)
                differing_[value] = *found;
        }
    }

    std::vector<ValueId> unshownRegions() const
    {
        std::vector<ValueId> ends = coverage_.unshown(confirmed_);
        std::erase_if(ends,
                      [&](ValueId end) { return !coverage_.twins().regionEnds.contains(end); });
        return ends;
    }

    void lookInside()
    {
        for (const ValuePair& pair : coverage_.hiddenRewirings()) {
            const Result<Assessment> found = assessInner(bench_, pair);
            if (found && found->verdict() != Verdict::Same)
                return doubtHidden(pair.own, *found);
        }
        judgeTwins(bench_, probes_);
        if (!unshownRegions().empty()) {
            const std::vector<ValueId> twins = coverage_.unshown(confirmed_);
            Bench bench(pairing_, watchedFor(twins), options_.tolerance);
            bench.run(bench_.completeBouts(), context_.part(0.9, 0.95));
            judgeTwins(bench, twins);
        }
        // A value that averages a difference away clears only the way through itself.
        for (const ValueId value : coverage_.unshown(confirmed_)) {
            if (differing_.contains(value))
                return doubtHidden(value, differing_[value]);
        }
        if (const ValueId end = firstUnsureAlone(unshownRegions()))
            doubt(end, Ground::Unshown,
                  fmt::format("The models differ on the way to {}, which no trial gave telling "
                              "numbers.",
                              inQuotes(pairing_.own.nameOf(end))));
    }

    /// A change may be made up for by another, beside it or after it. One that stands alone is only
    /// damped on its way, and other inputs may bring it out.
    void doubtLoneChange()
    {
        std::map<ValueId, Assessment> differing;
        for (const ValueId end : changes_) {
            if (const auto found = assessInner(bench_, coverage_.pairOf(end));
                found && found->verdict() == Verdict::Differs)
                differing[end] = *found;
        }
        if (differing.size() != 1)
            return;
        const auto& [lone, found] = *differing.begin();
        const ValueSet later = dependantsOf(pairing_.own.types, {&lone, 1});
        const auto follows = [&](ValueId end) { return end != lone && later.contains(end); };
        // In 16 bits, rounding alone takes an inner value some way past the tolerance.
        constexpr double mostTolerances = 10;
        const bool mayBeRounding = found.tolerance >= toleranceOf(DType::Float16) &&
                                   found.error <= mostTolerances * found.tolerance;
        if (!mayBeRounding && std::ranges::none_of(changes_, follows))
            doubtHidden(lone, found);
    }

    /// Runs regions on inputs of their own. The whole model may never give them such, so a
    /// difference there only leaves the doubt.
    ValueId firstUnsureAlone(std::span<const ValueId> ends) const
    {
        constexpr std::size_t mostKinds = 48;
        if (ends.empty() || subject_ == Subject::RegionAlone)
            return ends.empty() ? ValueId{} : ends.front();
        RegionCutter cutter(pairing_, coverage_.twins(),
                            {std::from_range, differing_ | std::views::keys},
                            bench_.completeBouts().front().inputs);
        std::set<decltype(Region::kind)> kinds;
        for (const ValueId end : ends) {
            const std::optional<Region> region = cutter.endingAt(coverage_.pairOf(end));
            if (region && !kinds.insert(region->kind).second)
                continue;
            if (!region || kinds.size() > mostKinds)
                return end;
            const VerifyOptions alone{.against = region->other,
                                      .tolerance = options_.tolerance,
                                      .settings = options_.settings,
                                      .otherSettings = options_.otherSettings,
                                      .ports = region->ports};
            const Judgement found =
                judgeModels(region->own, alone, context_.part(0.95, 1), Subject::RegionAlone);
            spdlog::debug("The region up to {}, alone: {}", pairing_.own.nameOf(end), found.reason);
            if (found.verdict() != Verdict::Same)
                return end;
        }
        return {};
    }

    /// For the outputs that depend on a value.
    void doubt(ValueId value, Ground ground, const std::string& reason)
    {
        const ValueSet reached = dependantsOf(pairing_.own.types, {&value, 1});
        for (std::size_t position = 0; position < outputs().size(); ++position) {
            const ValuePair& pair = outputs()[position];
            if (reached.contains(pair.own) && !pairing_.isProven(pair))
                note(position, {result_.outputs[position].name, ground, reason});
        }
    }

    void judgeBatch(const Stacking& stacking)
    {
        const Bout ordinary = bench_.completeBouts().front();
        std::vector<OutputVerdict> verdicts =
            judgeStacked(pairing_, stacking, ordinary, options_, context_.part(0.9, 1));
        for (std::size_t position = 0; position < verdicts.size(); ++position)
            note(position, std::move(verdicts[position]));
        ++trials_;
    }

    const Pairing& pairing_;
    const VerifyOptions& options_;
    const Context& context_;
    Subject subject_;
    bool isOnlyRounding_;
    Coverage coverage_;
    Branches branches_;
    std::vector<ValueId> probes_;
    std::vector<ValueId> changes_;
    Bench bench_;
    /// Its outputs start with one for each pair.
    Judgement result_;
    std::size_t trials_ = 0;
    /// Twins that were equal, on numbers that would have shown a difference.
    ValueSet confirmed_;
    /// Inner twins that were not.
    std::map<ValueId, Assessment> differing_;
};

} // namespace

std::string asSentence(const std::string& text)
{
    return text.ends_with('.') ? text : text + '.';
}

Judgement orUndecided(const std::function<Judgement()>& work)
{
    Result<Judgement> result = attempt(work);
    return result ? std::move(*result)
                  : Judgement{Ground::NotRun, asSentence(result.error().message)};
}

Judgement judgeModels(const Model& model, const VerifyOptions& options, const Context& context,
                      Subject subject)
{
    return orUndecided([&] {
        const Pairing pairing(model, options);
        const PairedPorts& ports = pairing.ports;
        Judgement judgement{.reason = "It runs, but no output can be compared."};
        for (const ValuePair& pair : ports.outputs)
            judgement.outputs.push_back({pairing.own.nameOf(pair.own), Ground::Proven,
                                         "Both models compute it in the same way."});
        judgement.outputs.append_range(ports.strays);
        const bool isProven = std::ranges::all_of(
            ports.outputs, [&](const ValuePair& pair) { return pairing.isProven(pair); });
        if (!isProven || ports.hasNewParts || options.ports.stacking)
            return Hearing(pairing, options, context, subject).hear(std::move(judgement));
        judgement.sumUp(0);
        return judgement;
    });
}

} // namespace fixpoint
