#pragma once

#include "core/analysis/numbers/live_run.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct VerifiedRun {
    /// What was run. The outcome has its ids, so only names lead to the scene.
    Model model;
    /// Empty unless it was read from a file.
    QString file;
    Result<Verification> outcome;
    /// The same numbers under the scene's ids. Null where it failed.
    std::shared_ptr<const LiveRun> live;
};

/// A run of the model as it is now, or of a file that it was exported to. An edit clears it.
class Verifier final : public Derived<VerifiedRun> {
public:
    explicit Verifier(Document& document);

    /// It waits for the scene to catch up with the edits.
    void verify(const QString& file = {});
    /// The same on these samples, in place of the document's.
    void verifyOn(std::shared_ptr<const Samples> samples);
    VerifyOptions& options() { return document().runChoices().options; }
    InputSources& inputs() { return document().runChoices().inputs; }
    /// With the sizes in the toolbar.
    RunChoices choices() const { return document().choicesAtSizes(); }

    /// Null unless a run has succeeded.
    std::shared_ptr<const Verification> verification() const;
    /// From the model that was run. No id where the scene has no such value.
    ValueId inScene(ValueId value) const;
    NodeId inScene(NodeId node) const;

private:
    void follow() override;

    std::optional<QString> wanted_;
    std::shared_ptr<const Samples> wantedSamples_;
    Model verified_;
};

} // namespace fixpoint
