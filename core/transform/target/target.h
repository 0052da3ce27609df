#pragma once

#include "core/edit/edit.h"

// What a runtime or a device can run. docs/targets.md gives the format of its file.

namespace fixpoint {

struct OpsetRange {
    int first = 1;
    int last = INT32_MAX;

    bool contains(int opset) const { return opset >= first && opset <= last; }
};

/// What an attribute, an input or an output must be, or must not be.
struct Limit {
    std::string name;
    bool excludes = false;
    /// Texts, numbers and ranges such as "0..9", or "absent", "constant", "empty" or "rank4".
    std::vector<std::string> words;
};

/// The name in "node!=alone", for a provider that declines a model of that one node.
inline constexpr std::string_view nodeItself = "node";

/// One way to run an operator.
struct Kernel {
    /// Of the operator's own versions.
    OpsetRange versions;
    /// By type variable; "*" stands for the first input. Any other takes all types.
    std::map<std::string, std::vector<DType>> types;
    std::vector<Limit> limits;
};

struct Target {
    std::string title;
    /// Whether its table comes from running the real thing.
    bool isConfirmed = false;
    OpsetRange opsets;
    OpsetRange irVersions;
    /// Empty for all.
    std::vector<DType> elementTypes;
    std::size_t greatestRank = maxRank;
    bool needsStaticSizes = false;
    /// Whether it runs an operator without a kernel by the standard's definition.
    bool expands = false;
    /// Whether it runs float16 with a float32 kernel.
    bool widens = false;
    /// Whether it computes what depends on constants alone when it loads a model.
    bool folds = false;
    /// By name, after the domain and a dot where there is one.
    std::map<std::string, std::vector<Kernel>> kernels;
    /// Sentences on lines that may be mistyped.
    std::vector<std::string> remarks;

    bool hasType(DType dtype) const
    {
        return elementTypes.empty() || std::ranges::contains(elementTypes, dtype);
    }
};

std::vector<std::string> builtInTargets();
Result<Target> loadTarget(const std::string& nameOrFile);
Result<std::string> textOfTarget(const std::string& nameOrFile);
/// The text as the start of a user's own target, which no run has confirmed.
std::string asOwnTarget(std::string_view text);
/// The text with another line for the element types; with none of them, without such a line.
std::string withElementTypes(std::string_view text, std::span<const DType> types);
/// An error is a clause that names the line.
Result<Target> parseTarget(std::string_view text);

/// "Our chip was not confirmed by running."
std::string standingOf(const Target& target);

/// Why a target cannot run a node.
struct TargetGap {
    enum class Cause { Operator, Version, Type, Limit, Rank, Sizes };

    SiteId site;
    Cause cause = Cause::Operator;
    /// It follows the target's title: "lacks the operator".
    std::string clause;
};

/// In topological order, and one for a node however often its function is called.
std::vector<TargetGap> gapsIn(const TypedGraph& types, const Target& target);
/// A target that folds while it loads knows the result of a Shape, but not that of a Size.
enum class Folder : std::uint8_t { Fixpoint, Target };
/// By site: whether a node depends on constants alone, and may be folded.
std::vector<bool> foldableSites(const TypedGraph& types, Folder folder = Folder::Fixpoint);

/// What a target has against a node, a port or the whole model.
struct TargetViolation {
    Warning warning;
    /// Such as "Reshape node" or "input".
    std::string subject;
    /// It starts with the target's title.
    std::string reason;
};

/// Those with the same subject and reason.
struct LikeViolations {
    std::string text;
    std::vector<Warning> members;
};

/// What concerns the whole model, and then the gaps.
std::vector<TargetViolation> violationsOf(const TypedGraph& types, const Target& target);
/// In the order of their first members.
std::vector<LikeViolations> likeViolationsIn(std::span<const TargetViolation> violations);
/// The violations' warnings. Each text gives the reason.
std::vector<Warning> unsupportedIn(const TypedGraph& types, const Target& target);

using TypeChanges = std::map<DType, DType>;
/// Whether a kernel takes the node once its element types are changed so.
bool hasKernel(const TypedGraph& types, SiteId site, const Target& target,
               const TypeChanges& changes);
/// Whether the target would fail on the node in a float of 16 bits. It widens only float16, and
/// only where no kernel takes that type, even one that then rejects the node's attributes.
bool failsInHalf(const TypedGraph& types, SiteId site, const Target& target,
                 DType half = DType::Float16);

} // namespace fixpoint
