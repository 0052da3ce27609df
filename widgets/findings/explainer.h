#pragma once

#include "core/explain/why.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// What a "why" is about.
struct Question {
    enum class Subject { Size, ElementType, Kind, Fusion };

    ValueId value;
    Subject subject = Subject::Size;
    std::size_t axis = 0;
};

/// The answer to the user's last "why". It is given again after each edit.
class Explainer final : public Derived<Explanation> {
    Q_OBJECT

public:
    using Derived::Derived;

    void ask(std::optional<Question> question);
    const std::optional<Question>& question() const { return question_; }

signals:
    void asked();

private:
    void follow() override;
    void arrived(const Explanation& explanation) override;

    std::optional<Question> question_;
};

} // namespace fixpoint
