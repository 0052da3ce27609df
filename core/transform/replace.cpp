#include "core/rewrite/text_pattern.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {

struct Replace : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "replace",
        .title = "Replace a Pattern",
        .purpose = "Replaces every match of some nodes by others; both are ONNX text. A name that "
                   "is read and not defined stands for any value.",
        .example = "--find 's = Sigmoid (x) y = Mul (x, s)' --with 'y = Relu (x)'"};

    std::string find;
    std::string with;

    std::vector<Parameter> parameters()
    {
        return {{"find", "Find", &find}, {"with", "Replace with", &with}};
    }
    static std::string describe(const Model& /*before*/) { return "Replace a pattern"; }

    void apply(Draft& draft) const
    {
        const Pattern pattern = orRefuse(textPattern(elided(find, 60), find, with, draft.model()));
        if (rewrite(draft, {&pattern, 1}) == 0)
            refuse("Nothing in the model matches the pattern");
    }
};

FIXPOINT_TRANSFORM(Replace)

} // namespace fixpoint
