#pragma once

#include "core/infer/causes.h"
#include "core/repair/diagnosis.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// The suspects and fixes of one problem: the worst, until the user chooses another. They stay
/// while one of the fixes is previewed.
class Advisor final : public Derived<Diagnosis> {
public:
    explicit Advisor(Document& document);

    /// Of the scene's problems.
    const std::vector<Cause>& causes() const { return causes_; }
    /// By its position among the causes.
    void diagnose(std::size_t cause);
    std::optional<std::size_t> problem() const { return problem_; }
    void lightPathOf(const Suspect& suspect);

    /// From now on fixes are run, and held against it.
    void setReference(VerifyOptions reference, const QString& name);
    /// Empty where there is none.
    const QString& referenceName() const { return referenceName_; }

    void apply(const Fix& fix);

private:
    void follow() override;
    void arrived(const Diagnosis& diagnosis) override;

    std::vector<Cause> causes_;
    std::optional<std::size_t> problem_;
    VerifyOptions reference_;
    QString referenceName_;
};

} // namespace fixpoint
