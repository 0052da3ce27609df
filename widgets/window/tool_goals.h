#pragma once

#include <span>
#include <string_view>

// What users want of each command of the Tools menu, and what they call it.

namespace fixpoint {

struct ToolEntry {
    /// Of a command, which for a transform is its name.
    std::string_view id;
    /// The caption of its submenu.
    const char* goal;
    /// Other words by which the palette finds it.
    const char* keywords = "";
};

/// In the order of their submenus. A transform that is not among them stands below those.
std::span<const ToolEntry> toolEntries();

} // namespace fixpoint
