#pragma once

#include "core/compare/judge.h"
#include "core/repair/fix.h"
#include "core/repair/suspects.h"

namespace fixpoint {

/// What is known beyond the model itself.
struct Witnesses {
    struct LastEdit {
        Model before;
        std::string title;
    };

    /// Another model or expected outputs, if any, and how to run them.
    VerifyOptions reference;
    std::optional<LastEdit> lastEdit;
};

/// Fails where the reference names ports that the model lacks, or has outputs without their inputs.
Result<> checkReference(const Model& model, const VerifyOptions& reference);
/// Expected outputs need not be given for all.
Judgement judgeRepaired(const Model& model, VerifyOptions reference, const Bindings& bindings,
                        const Context& context);

/// Both lists have the best first.
struct Diagnosis {
    std::vector<Suspect> suspects;
    std::vector<Fix> fixes;
    /// Where the size of an input is the cause, sentences that say so.
    std::string sizeCause;
    /// Whether only the nodes around the problem were searched and inferred.
    bool isNearby = false;
};

/// Tries changes upstream of a problem of `types`, keeps those that resolve it, and weighs the
/// evidence for each. Only a reference makes it run anything.
Diagnosis diagnose(const TypedGraph& types, const Problem& problem, const Witnesses& witnesses = {},
                   const Context& context = {});

class Excerpter;

/// Diagnoses any number of problems in a time that grows with that number, not with its product
/// with the model's size.
class Diagnoser {
public:
    /// For each kind of problem.
    static constexpr int mostWholeSearches = 10;

    explicit Diagnoser(const TypedGraph& types, Witnesses witnesses = {}, Context context = {});

    /// As `diagnose` for the first problems of each kind, and `nearby` for the rest.
    Diagnosis of(const Problem& problem);
    /// Searches an excerpt. A fix from it changes no type that a sound node outside reads.
    Diagnosis nearby(const Problem& problem);

private:
    const TypedGraph& types_;
    Witnesses witnesses_;
    Context context_;
    std::shared_ptr<const Excerpter> excerpter_;
    std::map<ProblemKind, int> wholeSearches_;
};

} // namespace fixpoint
