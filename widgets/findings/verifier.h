#pragma once

#include "core/run/verify.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// A run of the model as it is now. An edit clears it.
class Verifier final : public Derived<Result<Verification>> {
public:
    explicit Verifier(Document& document);

    void verify();
    VerifyOptions& options() { return options_; }
    const ObservedValue* observed(ValueId value) const;

private:
    void follow() override;

    VerifyOptions options_;
    Model verified_;
};

} // namespace fixpoint
