#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct AddFunctions {
    static constexpr EditInfo info{.name = "add_functions",
                                   .purpose = "Copies in, from another model, the functions "
                                              "that define this one's unknown operators.",
                                   .example = "--file definitions.onnxtxt",
                                   .sentence = "Add functions"};

    std::filesystem::path file;

    Parameters parameters() { return {needs("file", &file, "The model that has the functions")}; }
    void apply(Draft& draft) const;
};

/// Whether a file of operators is a model with functions, and not a text of declarations.
bool holdsFunctions(const std::filesystem::path& path);
Result<Registry> loadDeclaredOperators(const Registry& registry, const std::filesystem::path& path);

} // namespace fixpoint
