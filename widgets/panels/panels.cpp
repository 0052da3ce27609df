#include "widgets/panels/panels.h"

#include <array>

namespace fixpoint {

using NewPanel = Panel*(Document&);
NewPanel newOutlinePanel, newFindPanel, newOperatorsPanel, newChangesPanel, newPreferencesPanel,
    newReadBacksPanel, newProblemsPanel, newWhyPanel, newRequirementsPanel, newHistoryPanel,
    newDiffPanel, newVerifyPanel, newLogPanel;

std::span<const PanelType> panelTypes()
{
    using enum PanelType::Dock;
    static constexpr auto types = std::to_array<PanelType>({
        {"outline", "Outline", Side, newOutlinePanel, "Alt+1"},
        {"find", "Find", Side, newFindPanel},
        {"add", "Add", Side, newOperatorsPanel},
        {"changes", "Changes", Bottom, newChangesPanel, "Alt+2"},
        {"preferences", "Preferences", Bottom, newPreferencesPanel, "Alt+3"},
        {"read-backs", "Read-backs", Bottom, newReadBacksPanel},
        {"problems", "Problems", Bottom, newProblemsPanel, "Alt+4"},
        {"why", "Why", Bottom, newWhyPanel, "Alt+5"},
        {"requirements", "Requirements", Bottom, newRequirementsPanel, "Alt+6"},
        {"history", "History", Bottom, newHistoryPanel, "Alt+7"},
        {"diff", "Diff", Bottom, newDiffPanel, "Alt+8"},
        {"verify", "Verify", Bottom, newVerifyPanel, "Alt+9"},
        {"log", "Log", Bottom, newLogPanel},
    });
    return types;
}

} // namespace fixpoint
