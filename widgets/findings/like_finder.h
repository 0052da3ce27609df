#pragma once

#include "core/rewrite/text_pattern.h"
#include "core/support/text.h"
#include "widgets/common/text.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

using PatternMatches = Result<std::vector<std::vector<NodeId>>>;

/// The matches of a pattern, until the next edit.
class LikeFinder final : public Derived<PatternMatches> {
public:
    explicit LikeFinder(Document& document) : Derived(document) { showOnCanvas(); }

    void find(const std::string& pattern)
    {
        pattern_ = pattern;
        derive("Finding the matches",
               [pattern](const Scene& scene, const std::stop_token& /*stop*/) {
                   return matchesOf(scene.index(), pattern);
               });
    }

    const std::string& pattern() const { return pattern_; }

private:
    void follow() override { clear(); }

    void arrived(const PatternMatches& matches) override
    {
        document().report(matches.transform([](const auto& /*all*/) {}),
                          matches ? shown("Found " + counted(matches->size(), "time")) : "");
    }

    std::string pattern_;
};

} // namespace fixpoint
