#pragma once

#include "widgets/findings/costing.h"
#include "widgets/findings/finding.h"

#include <ranges>

namespace fixpoint {

/// The warnings of the edits that led to the model on show, and of the target, until the user
/// dismisses them.
class Doubts final : public Finding {
public:
    explicit Doubts(Document& document)
        : Finding(document), target_(document.finding<TargetChecker>())
    {
        showOnCanvas();
        connect(&target_, &Finding::changed, this, [this] {
            follow();
            emit changed();
        });
    }

    const std::vector<Warning>& open() const { return open_; }
    /// Those that come from edits, and not from the target.
    std::size_t countFromEdits() const { return countFromEdits_; }

    void dismiss(const Warning& warning)
    {
        dismissed_.insert(warning);
        follow();
        emit changed();
    }

private:
    void follow() override
    {
        open_.clear();
        for (const Revision* revision : document().shownRevisions())
            open_.append_range(revision->warnings);
        countFromEdits_ = open_.size();
        if (const auto violations = target_.result())
            open_.append_range(*violations | std::views::transform(&TargetViolation::warning));
        std::erase_if(open_, [&](const Warning& warning) { return dismissed_.contains(warning); });
    }

    const TargetChecker& target_;
    std::vector<Warning> open_;
    std::size_t countFromEdits_ = 0;
    std::set<Warning> dismissed_;
};

} // namespace fixpoint
