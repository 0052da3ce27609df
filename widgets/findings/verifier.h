#pragma once

#include "core/analysis/numbers/verify.h"
#include "core/run/given_inputs.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct VerifiedRun {
    /// What was run. The outcome has its ids, so only names lead to the scene.
    Model model;
    /// Empty unless it was read from a file.
    QString file;
    Result<Verification> outcome;
};

/// What the user has chosen for the runs of a document.
struct RunChoices {
    VerifyOptions options;
    InputSources inputs;

    /// With the inputs read, which takes time. Throws a Refusal where one cannot be.
    VerifyOptions optionsFor(const Model& model, std::vector<std::string>* notes = nullptr) const;
};

/// A run of the model as it is now, or of a file that it was exported to. An edit clears it.
class Verifier final : public Derived<VerifiedRun> {
public:
    explicit Verifier(Document& document);

    /// It waits for the scene to catch up with the edits.
    void verify(const QString& file = {});
    VerifyOptions& options() { return choices_.options; }
    InputSources& inputs() { return choices_.inputs; }
    /// With the sizes in the toolbar.
    RunChoices choices() const;

    /// Null unless a run has succeeded.
    std::shared_ptr<const Verification> verification() const;
    /// Between the scene and the model that was run. No id where the other has no such value.
    ValueId inRun(ValueId value) const;
    ValueId inScene(ValueId value) const;
    NodeId inScene(NodeId node) const;
    const ObservedValue* observed(ValueId value) const;

    /// Puts the run on the timeline.
    void stepThrough();

private:
    void follow() override;

    RunChoices choices_;
    std::optional<QString> wanted_;
    Model verified_;
};

} // namespace fixpoint
