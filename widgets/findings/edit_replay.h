#pragma once

#include "core/explain/steps.h"
#include "widgets/document/stepper.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct Wave {
    TypedGraph before;
    std::vector<Rewrite> steps;
};

/// How the last edit spread through the graph, for the timeline to step through.
class EditReplay final : public Derived<Wave> {
public:
    using Derived::Derived;

    void start()
    {
        const History& history = document().history();
        derive("Replaying the edit", [model = history.revisions()[history.position() - 1].model](
                                         const Scene& scene, const std::stop_token& stop) {
            TypedGraph before = Inferencer().types(model, scene.analysis->options(), stop);
            std::vector<Rewrite> steps = waveOf(before, *scene.analysis);
            return Wave{std::move(before), std::move(steps)};
        });
    }

private:
    void follow() override { clear(); }

    void arrived(const Wave& wave) override
    {
        if (wave.steps.empty())
            emit document().announced("That edit changed no node and no type of the main graph.");
        document().stepper().endReplay();
        document().stepper().replay(Stepper::Subject::Edit, wave.steps);
    }
};

} // namespace fixpoint
