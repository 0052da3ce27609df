#pragma once

#include "core/edit/edit.h"

// Edits of named sizes, which every declaration may mention, also inside formulas.

namespace fixpoint {

struct RenameSize {
    static constexpr EditInfo info =
        smallEdit("rename_size", "Renames a size, inside formulas too.",
                  "--size unk__412 --name batch", "Rename the size '{size}' to '{name}'");

    std::string size;
    std::string name;

    Parameters parameters()
    {
        return {needs("size", &size, "Its old name"), needs("name", &name, "Its new name")};
    }
    void apply(Draft& draft) const;
};

/// Rewrites each dim_param that mentions a size which `replacement` changes.
void rewriteSizes(Draft& draft, const Substitution& replacement);

} // namespace fixpoint
