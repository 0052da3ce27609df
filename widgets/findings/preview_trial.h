#pragma once

#include "core/compare/judge.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// The judge's word on small edits that are being previewed. A transform brings its own.
class PreviewTrial final : public Derived<Judgement> {
public:
    using Derived::Derived;

private:
    void follow() override;
};

} // namespace fixpoint
