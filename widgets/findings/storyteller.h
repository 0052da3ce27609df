#pragma once

#include "widgets/document/stepper.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

/// Gives the stepper the story of each analysis.
class Storyteller final : public Derived<Story> {
public:
    using Derived::Derived;

private:
    void follow() override
    {
        derive("Finding the story", [](const Scene& scene, const std::stop_token& stop) {
            return storyOf(*scene.analysis, stop);
        });
    }

    void arrived(const Story& story) override { document().stepper().setStory(story); }
};

} // namespace fixpoint
