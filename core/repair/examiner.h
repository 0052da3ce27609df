#pragma once

#include "core/infer/analysis.h"
#include "core/repair/candidates/candidate.h"
#include "core/repair/evidence/symptoms.h"
#include "core/repair/known_problems.h"

namespace fixpoint {

/// A candidate that resolves the problem and breaks nothing, with what speaks for and against it.
struct Examined {
    Candidate candidate;
    TwinLayers::Support twins;
    /// Of its result, at the tried sizes and without them.
    TypedGraph types;
    std::optional<TypedGraph> unbound;
    /// The position of the first error that the problem had hidden; nothing where none shows.
    std::optional<std::size_t> uncovered;
    /// Values that it gives a reader, and that it leaves without one.
    std::vector<ValueId> adopted;
    std::vector<ValueId> abandoned;
    /// Whether results near the problem still lack a reader.
    bool leavesOrphans = false;
    bool holdsAtOneSize = false;
    /// Whether the failing node then meets an axis of 1, which broadcasts to anything.
    bool collapsesAxis = false;
    /// Whether it takes an open size, mostly the batch, off the first axis of an output.
    bool movesBatch = false;
    bool changesOutputs = false;
    bool restoresDeclarations = false;
    /// For a change in many places: how many, and whether the types fit without some of them.
    std::size_t places = 1;
    bool hasOpenPlaces = false;
    /// The candidate's cost, less the evidence for it.
    double score = 0;

    const TypedGraph& general() const { return unbound ? *unbound : types; }
    std::size_t errors() const { return types.count(Severity::Error); }
    bool discardsData() const { return candidate.nature == Nature::Lossy || !abandoned.empty(); }
    /// Whether more than the types speaks for it.
    bool isBacked() const
    {
        return twins.isClear || !adopted.empty() || candidate.nature == Nature::Form;
    }
};

/// The better one is the lesser.
std::partial_ordering compareMerit(const Examined& a, const Examined& b);
/// Whether both get equally far, so that only their scores part them.
bool areOnPar(const Examined& a, const Examined& b);

/// By how much the evidence of twins lowers a cost.
double weightOf(const TwinLayers::Support& support);

struct Excerpt;

/// Applies candidates, and infers what they change.
class Examiner {
public:
    /// With an excerpt, `types` and `problem` are the excerpt's own.
    Examiner(const TypedGraph& types, const Problem& problem, const Excerpt* excerpt,
             std::stop_token stop);

    std::span<const ValueId> orphans() const { return orphans_; }
    /// Without `support`, the twins are asked about the result.
    std::optional<Examined> examine(Candidate candidate, const TwinLayers& twins,
                                    std::optional<TwinLayers::Support> support);
    /// The sites that all inferences so far have had.
    std::size_t work() const { return work_; }

private:
    bool resolves(const TypedGraph& after) const;
    bool hidesTypes(const TypedGraph& after) const;
    bool collapsesAxis(const TypedGraph& after) const;
    /// Empty where the node is gone.
    std::vector<const Type*> failingInputs(const TypedGraph& types) const;
    void weighSizes(Examined& examined);
    void weighOrphans(Examined& examined) const;
    void weighDeclarations(Examined& examined) const;

    const TypedGraph& types_;
    const Problem& problem_;
    const Excerpt* excerpt_;
    std::stop_token stop_;
    KnownProblems known_;
    std::vector<ValueId> orphans_;
    InferenceOptions options_;
    InferenceOptions unboundOptions_;
    Inferencer inferencer_;
    /// The inferencer's own, from which it infers only what a candidate changes.
    std::optional<TypedGraph> base_;
    std::optional<TypedGraph> unboundBase_;
    std::optional<Confinement> confinement_;
    std::size_t work_ = 0;
};

} // namespace fixpoint
