#pragma once

#include "core/rewrite/matcher.h"
#include "core/rewrite/rewriter.h"

// A built-in pattern in three parts: the nodes as text, a guard, and what takes their place.

namespace fixpoint {

/// A match, read by the names of its equation.
class Terms {
public:
    Terms(const LiveGraph& graph, const NodePattern& pattern, const PatternMatch& match)
        : graph_(graph), pattern_(pattern), match_(match)
    {
    }

    const LiveGraph& graph() const { return graph_; }
    /// No id for a name in an alternative that was not taken.
    ValueId operator[](std::string_view name) const;
    NodeId producer(std::string_view name) const { return graph_.producer((*this)[name]); }
    const Type& type(std::string_view name) const { return graph_.type((*this)[name]); }
    /// Empty where the rank or one of the sizes is unknown.
    Shape shape(std::string_view name) const;
    std::optional<double> number(std::string_view name) const;
    /// Whether the constant is that number, to float32's digits. True where the match lacks it.
    bool is(std::string_view name, double wanted) const;
    /// Whether an axis of the value, counted from either end, is its last.
    bool isLastAxis(std::int64_t axis, std::string_view name) const;

private:
    const LiveGraph& graph_;
    const NodePattern& pattern_;
    const PatternMatch& match_;
};

/// Why nodes that match must stay, as a clause: "the keys may be empty".
using Objection = std::optional<std::string>;

struct Equation {
    std::string name;
    std::string did;
    /// A NodePattern in ONNX text.
    std::string find;
    Objection (*guard)(const Terms& terms);
    void (*replace)(Rewriter& rewriter, NodeId root, const Terms& terms);
    /// The first that has the replacement's operators.
    int opset = 1;
    Fit fit = Fit::Exact;
    /// For a fusion: the operator that takes the place of the nodes.
    std::string_view makes;
};

/// A pattern that matches at a node, but does not apply.
struct Miss {
    std::string pattern;
    std::string reason;

    auto operator<=>(const Miss&) const = default;
};
using Misses = std::map<NodeId, Miss>;

/// A sentence for each pattern and reason, which names the first node and counts the others.
std::vector<std::string> sentencesFor(const Model& model, const Misses& misses);

/// How near the nodes around one are to an equation.
struct NearMatch {
    std::string pattern;
    NodeId root;
    std::size_t nodeCount = 0;
    std::size_t flawCount = 0;
    /// Nothing where it applies.
    Objection objection;
};

/// Reads the text once, for any number of patterns.
class CompiledEquation {
public:
    CompiledEquation(Equation equation);

    std::string_view makes() const { return equation_.makes; }
    /// It notes in `misses` the first miss at each node. Both this and they must outlive it.
    Pattern pattern(Misses& misses) const;
    /// A match that ends in `root`, has at most so many flaws, and in which `member` has a part.
    std::optional<NearMatch> nearMatch(const LiveGraph& graph, NodeId root, NodeId member,
                                       std::size_t mostFlaws) const;

private:
    Objection objectionTo(const LiveGraph& graph, const PatternMatch& match) const;
    bool apply(Rewriter& rewriter, NodeId id, Misses& misses) const;

    Equation equation_;
    NodePattern find_;
};

} // namespace fixpoint
