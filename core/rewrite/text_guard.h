#pragma once

#include "core/rewrite/equation.h"

namespace fixpoint {

/// The conditions that a user puts on the matches of a pattern, as docs/own-patterns.md has them.
class TextGuard {
public:
    /// Throws a Refusal that names the line.
    TextGuard(std::string_view text, const NodePattern& pattern);

    /// The reason of the first condition that is not known to hold.
    Objection objectionTo(const LiveGraph& graph, const PatternMatch& match) const;

private:
    /// Something that a match tells, such as `size(x, -1)`.
    struct Probe {
        enum class Of { Rank, Size, ElementType, Readers, Attribute };

        Of of = Of::Rank;
        ValueId value;
        std::int64_t axis = 0;
        std::string attribute;
    };

    struct Line {
        /// Formulas, in which each probe has a name.
        std::string left;
        std::string right;
        std::string_view relation;
        std::map<std::string, Probe, std::less<>> probes;
        std::string reason;
    };

    static Line parseLine(std::string_view text, const NodePattern& pattern);
    static std::string withProbesNamed(std::string_view side, const NodePattern& pattern,
                                       Line& line);
    static Probe parseProbe(std::string_view text, const NodePattern& pattern);
    static Dim measure(const Probe& probe, const LiveGraph& graph, const PatternMatch& match);
    static bool holds(const Line& line, const LiveGraph& graph, const PatternMatch& match);

    std::vector<Line> lines_;
};

} // namespace fixpoint
