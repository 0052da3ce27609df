#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct AddFunctions : TransformDefaults {
    static constexpr TransformInfo info{.name = "add_functions",
                                        .purpose = "Copies in, from another model, the functions "
                                                   "that define this one's unknown operators.",
                                        .example = "--file definitions.onnxtxt"};

    std::string file;

    std::vector<Parameter> parameters() { return {{"file", "The other model's file", &file}}; }
    static std::string describe(const Model& /*before*/) { return "Add functions"; }
    void apply(Draft& draft) const;
};

/// Whether a file of operators is a model with functions, and not a text of declarations.
bool holdsFunctions(const std::filesystem::path& path);
Result<Registry> loadDeclaredOperators(const Registry& registry, const std::filesystem::path& path);

} // namespace fixpoint
