#include "widgets/panels/panels.h"

#include <array>

namespace fixpoint {

using NewPanel = Panel*(Document&);
NewPanel newOutlinePanel, newFindPanel, newOperatorsPanel, newChangesPanel, newPreferencesPanel,
    newReadBacksPanel, newProblemsPanel, newWhyPanel, newRequirementsPanel, newHistoryPanel,
    newDiffPanel, newVerifyPanel, newDriftPanel, newTensorPanel, newLayersPanel, newCostPanel,
    newTimePanel, newTargetPanel, newLogPanel;
NewPanel newAnswersPanel, newStoryPanel, newWatchPanel, newPreviewPanel, newScriptPanel,
    newBitsPanel;

std::span<const PanelType> panelTypes()
{
    using enum PanelGroup::Side;
    static constexpr PanelGroup outline{"list-tree", "Outline", "What is in the model?", Left};
    static constexpr PanelGroup problems{"warning", "Problems",
                                         "What is wrong, and which sizes does it take?"};
    static constexpr PanelGroup inference{"lightbulb", "Inference",
                                          "Why does a value have its type and its place?"};
    static constexpr PanelGroup numbers{"debug-alt", "Numbers", "What does it compute?"};
    static constexpr PanelGroup cost{"dashboard", "Cost",
                                     "What does it cost, and where does it run?"};
    static constexpr PanelGroup history{"history", "History", "What has changed?"};
    static constexpr auto types = std::to_array<PanelType>({
        {"outline", "Outline", &outline, newOutlinePanel, "Alt+1", "tree modules layers"},
        {"find", "Find", &outline, newFindPanel, "", "search"},
        {"add", "Add", &outline, newOperatorsPanel, "", "operators ops insert"},
        {"problems", "Problems", &problems, newProblemsPanel, "Alt+4", "errors warnings fixes"},
        {"requirements", "Requirements", &problems, newRequirementsPanel, "Alt+6", "constraints"},
        {"story", "Story", &inference, newStoryPanel, "", "shape inference summary"},
        {"why", "Why", &inference, newWhyPanel, "Alt+5", "explain dimension"},
        {"changes", "Changes", &inference, newChangesPanel, "Alt+2", "trace rewrites"},
        {"preferences", "Preferences", &inference, newPreferencesPanel, "Alt+3", "kinds host"},
        {"read-backs", "GPU Waits", &inference, newReadBacksPanel, "", "read-backs sync memcpy"},
        {"verify", "Verify", &numbers, newVerifyPanel, "Alt+9", "run compare inputs"},
        {"answers", "Answers", &numbers, newAnswersPanel, "", "samples photos labels predictions"},
        {"watch", "Watch", &numbers, newWatchPanel, "", "run debug breakpoints"},
        {"errors", "Drift", &numbers, newDriftPanel, "", "numerical errors accuracy mismatch"},
        {"tensor", "Tensor", &numbers, newTensorPanel, "", "weights activations feature maps"},
        {"int8", "Int8", &numbers, newLayersPanel, "", "harm QDQ"},
        {"cost", "Cost", &cost, newCostPanel, "", "FLOPs MACs parameters memory size"},
        {"time", "Time", &cost, newTimePanel, "", "profile latency speed benchmark"},
        {"target", "Target", &cost, newTargetPanel, "", "TensorRT WebGPU unsupported adapt"},
        {"history", "History", &history, newHistoryPanel, "Alt+7", "undo replay script"},
        {"preview", "Preview", &history, newPreviewPanel, "", "details notes"},
        {"bits", "Bits", &history, newBitsPanel, "", "int4 int8 pin"},
        {"diff", "Diff", &history, newDiffPanel, "Alt+8", "compare differences"},
        {"script", "Script", &history, newScriptPanel},
        {"log", "Log", &history, newLogPanel},
    });
    return types;
}

} // namespace fixpoint
