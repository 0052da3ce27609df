#pragma once

#include "core/run/trial.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// A run of the model before and after the edits that are being previewed.
class PreviewTrial final : public Derived<Trial> {
public:
    using Derived::Derived;

private:
    void follow() override;
};

} // namespace fixpoint
