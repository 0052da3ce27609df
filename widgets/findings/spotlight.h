#pragma once

#include "widgets/findings/finding.h"

namespace fixpoint {

/// The values that the canvas lights up: the path of an explanation, or that of a suspect.
class Spotlight final : public Finding {
public:
    explicit Spotlight(Document& document) : Finding(document) { showOnCanvas(); }

    const std::unordered_set<ValueId>& values() const { return values_; }

    void light(std::span<const SlotId> path)
    {
        values_.clear();
        for (const SlotId slot : path)
            values_.insert(scene().analysis->valueAt(slot));
        emit changed();
    }

private:
    void follow() override { values_.clear(); }

    std::unordered_set<ValueId> values_;
};

} // namespace fixpoint
