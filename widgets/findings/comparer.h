#pragma once

#include "core/diff/diff.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// What differs from another model. A preview is always compared with the model before it.
class Comparer final : public Derived<std::vector<Difference>> {
public:
    explicit Comparer(Document& document) : Derived(document) { showOnCanvas(); }

    /// Nothing ends the comparison.
    void compareWith(std::optional<Model> other, const QString& title = {});
    /// Of the other model; empty where there is none.
    QString title() const;

private:
    void follow() override;

    std::optional<Model> other_;
    QString title_;
};

} // namespace fixpoint
