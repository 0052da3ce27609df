#pragma once

#include "core/run/verify.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct VerifiedRun {
    /// What was run. The outcome has its ids, so only names lead to the scene.
    Model model;
    /// Empty unless it was read from a file.
    QString file;
    Result<Verification> outcome;
};

/// A run of the model as it is now, or of a file that it was exported to. An edit clears it.
class Verifier final : public Derived<VerifiedRun> {
public:
    explicit Verifier(Document& document);

    /// It waits for the scene to catch up with the edits.
    void verify(const QString& file = {});
    VerifyOptions& options() { return options_; }
    const ObservedValue* observed(ValueId value) const;

private:
    void follow() override;

    VerifyOptions options_;
    std::optional<QString> wanted_;
    Model verified_;
};

} // namespace fixpoint
