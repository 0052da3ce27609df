#include "widgets/panels/panels.h"

#include <array>

namespace fixpoint {

using NewPanel = Panel*(Document&);
NewPanel newOutlinePanel, newFindPanel, newOperatorsPanel, newChangesPanel, newPreferencesPanel,
    newReadBacksPanel, newProblemsPanel, newWhyPanel, newRequirementsPanel, newHistoryPanel,
    newDiffPanel, newVerifyPanel, newDriftPanel, newTensorPanel, newLayersPanel, newCostPanel,
    newTimePanel, newTargetPanel, newLogPanel;

std::span<const PanelType> panelTypes()
{
    using enum PanelGroup::Dock;
    static constexpr PanelGroup outline{"outline", "Outline", "What is in the model?", Side};
    static constexpr PanelGroup problems{"problems", "Problems",
                                         "What is wrong, and which sizes does it take?", Bottom};
    static constexpr PanelGroup inference{"inference", "Inference",
                                          "Why does a value have its type and its place?", Bottom};
    static constexpr PanelGroup numbers{"numbers", "Numbers", "What does it compute?", Bottom};
    static constexpr PanelGroup cost{"cost", "Cost", "What does it cost, and where does it run?",
                                     Bottom};
    static constexpr PanelGroup history{"history", "History", "What has changed?", Bottom};
    static constexpr auto types = std::to_array<PanelType>({
        {"outline", "Outline", &outline, newOutlinePanel, "Alt+1"},
        {"find", "Find", &outline, newFindPanel},
        {"add", "Add", &outline, newOperatorsPanel},
        {"problems", "Problems", &problems, newProblemsPanel, "Alt+4"},
        {"requirements", "Requirements", &problems, newRequirementsPanel, "Alt+6"},
        {"why", "Why", &inference, newWhyPanel, "Alt+5"},
        {"changes", "Changes", &inference, newChangesPanel, "Alt+2"},
        {"preferences", "Preferences", &inference, newPreferencesPanel, "Alt+3"},
        {"read-backs", "Read-backs", &inference, newReadBacksPanel},
        {"verify", "Verify", &numbers, newVerifyPanel, "Alt+9"},
        {"errors", "Errors", &numbers, newDriftPanel},
        {"tensor", "Tensor", &numbers, newTensorPanel},
        {"int8", "Int8", &numbers, newLayersPanel},
        {"cost", "Cost", &cost, newCostPanel},
        {"time", "Time", &cost, newTimePanel},
        {"target", "Target", &cost, newTargetPanel},
        {"history", "History", &history, newHistoryPanel, "Alt+7"},
        {"diff", "Diff", &history, newDiffPanel, "Alt+8"},
        {"log", "Log", &history, newLogPanel},
    });
    return types;
}

} // namespace fixpoint
