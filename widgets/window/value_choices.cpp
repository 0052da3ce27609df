#include "widgets/window/value_choices.h"

#include "core/ir/type_text.h"
#include "widgets/common/text.h"

namespace fixpoint {

std::vector<ValueId> realInputs(const Scene& scene)
{
    std::vector<ValueId> inputs;
    for (const Declaration& input : *scene.model().main().inputs) {
        if (!scene.index().initializerOf(input.value))
            inputs.push_back(input.value);
    }
    return inputs;
}

QString describeValue(const Scene& scene, ValueId value)
{
    const SlotId slot = scene.slotOf(value);
    return shown(scene.model().values[value].name +
                 (slot ? ": " + label(scene.analysis->type(slot)) : ""));
}

} // namespace fixpoint
