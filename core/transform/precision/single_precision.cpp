#include "core/compare/rounding.h"
#include "core/support/refuse.h"
#include "core/transform/inline_functions.h"
#include "core/transform/no_ops.h"

namespace fixpoint {

struct ConvertToFloat32 {
    static constexpr EditInfo info{.name = "convert_to_float32",
                                   .title = "Convert to Float32",
                                   .purpose = "Turns all that is float16 or bfloat16 into float32, "
                                              "the inputs and outputs too. Weights "
                                              "keep their rounding. Functions are inlined first.",
                                   .sentence = "Convert to float32"};

    static void apply(Draft& draft)
    {
        if (draft.types().hasErrors())
            refuse("Mend the model's errors first: a conversion needs every element type");
        // It undoes the rounding between nodes, however much that was.
        draft.promise().changesNumbers = true;
        if (!draft.model().functions->empty())
            InlineFunctions::apply(draft);
        widenHalves(draft);
        draft.settle();
        rewrite(draft, std::array{removeIdleCasts()});
    }
};

FIXPOINT_EDIT(ConvertToFloat32)

} // namespace fixpoint
