#pragma once

#include "core/repair/diagnosis.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// The suspects and fixes of one problem: the worst, until the user chooses another. They stay
/// while one of the fixes is previewed.
class Advisor final : public Derived<Diagnosis> {
public:
    explicit Advisor(Document& document);

    /// By its position among the scene's problems.
    void diagnose(std::size_t problem);
    std::optional<std::size_t> problem() const { return problem_; }
    void lightPathOf(const Suspect& suspect);

private:
    void follow() override;
    void arrived(const Diagnosis& diagnosis) override;

    std::optional<std::size_t> problem_;
};

} // namespace fixpoint
