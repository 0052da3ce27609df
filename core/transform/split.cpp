#include "core/support/refuse.h"
#include "core/transform/extract.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// The values that are computed from these, and they themselves.
std::unordered_set<ValueId> dependantsOf(const ModelIndex& index, std::span<const ValueId> values)
{
    std::unordered_set<ValueId> found(std::from_range, values);
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        if (std::ranges::any_of(index.reads(node),
                                [&](ValueId input) { return input && found.contains(input); }))
            found.insert_range(index.ports().outputs(node));
    }
    return found;
}

} // namespace

struct Split {
    static constexpr EditInfo info{
        .name = "split",
        .title = "Split at the Selected Values",
        .purpose =
            "Keeps one of the two halves of a model. The second has all outputs that depend on "
            "the values, and the first has the rest. Join puts them together again.",
        .example = "--values hidden --second"};

    std::vector<ValueId> values;
    bool keepsSecond = false;

    Parameters parameters()
    {
        return {needs("values", &values, "The values between the halves").labelled("Values"),
                takes("second", &keepsSecond, "Keep the second half")};
    }
    static bool isOffered(const Situation& now) { return !now.values.empty(); }
    std::string suggest(const Situation& now)
    {
        values.assign_range(now.values);
        return {};
    }
    std::string describe(const Model& /*before*/) const
    {
        return keepsSecond ? "Keep the second half" : "Keep the first half";
    }

    void apply(Draft& draft) const
    {
        const std::unordered_set<ValueId> later = dependantsOf(draft.before(), values);
        Extract half;
        (keepsSecond ? half.inputs : half.outputs) = values;
        for (const Declaration& output : *draft.model().main().outputs) {
            if (later.contains(output.value) == keepsSecond)
                half.outputs.push_back(output.value);
        }
        if (values.empty() || half.outputs.empty())
            refuse("No output depends on those values");
        half.apply(draft);
    }
};

FIXPOINT_EDIT(Split)

} // namespace fixpoint
