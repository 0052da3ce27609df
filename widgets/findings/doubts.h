#pragma once

#include "widgets/findings/finding.h"

namespace fixpoint {

/// The warnings of the edits that led to the model on show, until the user dismisses them.
class Doubts final : public Finding {
public:
    explicit Doubts(Document& document) : Finding(document) { showOnCanvas(); }

    const std::vector<Warning>& open() const { return open_; }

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
        std::erase_if(open_, [&](const Warning& warning) { return dismissed_.contains(warning); });
    }

    std::vector<Warning> open_;
    std::set<Warning> dismissed_;
};

} // namespace fixpoint
