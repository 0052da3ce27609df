#pragma once

#include "core/repair/candidates/costs.h"
#include "core/repair/candidates/habits.h"
#include "core/repair/fix.h"

// Changes that might resolve a problem. Nothing here is checked yet.

namespace fixpoint {

/// How much a change presumes.
enum class Nature {
    Form,   ///< it says the same in a valid way
    Slip,   ///< it takes back a small mistake; the types mostly leave no choice
    Free,   ///< it is one of many that could fit the types, and needs other evidence
    Window, ///< the same, for strides, pads and their like
    Port,   ///< callers have to change
    Lossy,  ///< it discards data
};

struct Candidate {
    std::vector<Edit> edits;
    double cost = costs::slip;
    Nature nature = Nature::Slip;
    /// The node that it changes, or whose input it changes.
    SiteId site;
    /// The constant or input that it changes.
    ValueId value;
    /// Empty where `titleOf` is to give it.
    std::string title;
    /// A clause, for evidence that only its maker knows of.
    std::string reason;
};

using Candidates = std::vector<Candidate>;

std::string titleOf(const TypedGraph& types, const Candidate& candidate);

/// What candidates are derived from.
struct Clues {
    const TypedGraph& types;
    const Problem& problem;
    const Habits& habits;
    /// As `orphansOf` gives them.
    std::span<const ValueId> orphans;

    SiteId failing() const { return types.site(problem.scope, problem.node); }
    bool isAboutElementTypes() const
    {
        return problem.kind == ProblemKind::ElementType ||
               problem.kind == ProblemKind::DeclaredType;
    }
};

/// Of one wide node.
inline constexpr std::size_t mostVariedInputs = 12;

/// Those of a node's inputs that are worth varying.
std::vector<std::size_t> variedInputs(const TypedGraph& types, SiteId site);

/// Whether the problem is a named size, such as the channels, that a layer's weights leave no
/// choice about.
bool isPinnedByWeights(const Clues& clues);

/// The nearest few that the node could read.
std::vector<ValueId> orphansBefore(const Clues& clues, SiteId site);

// Each of these changes one node, or what it reads.

Candidates otherAttributes(const Clues& clues, SiteId site);
/// Also other sizes for the model's inputs.
Candidates otherConstants(const Clues& clues, SiteId site);
Candidates otherElementTypes(const Clues& clues, SiteId site);
/// Swapped operands, values that lack a reader, and the node left out or with another operator.
Candidates otherWiring(const Clues& clues, SiteId site);
/// Any value from shortly before in place of an input.
Candidates nearbyValues(const Clues& clues, SiteId site);
/// A node in front of it that stands in such a place elsewhere in the model.
Candidates habitualNodes(const Clues& clues, SiteId site);
/// A node in front of it that rearranges axes, or at the failing node also crops or pads.
Candidates rearrangingNodes(const Clues& clues, SiteId site);

/// An earlier value in place of one that depends on its own reader.
Candidates cycleCuts(const Clues& clues);
/// For problems of names, signatures, imports and declarations.
Candidates structureCandidates(const Clues& clues);

/// Numbers that might stand in place of one, each with its cost: those that would close the gap of
/// the failed condition, and its neighbours.
std::map<std::int64_t, double> alternativesTo(std::int64_t number, const Problem& problem);

} // namespace fixpoint
