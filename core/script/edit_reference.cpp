#include "core/edit/fragment.h"
#include "core/script/script.h"
#include "core/script/script_values.h"
#include "core/transform/catalogue.h"

namespace fixpoint {
namespace {

constexpr std::string_view headOfTransforms = R"(# Transforms and small edits

<!-- Made by core/script/edit_reference.cpp. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1. -->

An edit's name is an `op` in a [script](scripts.md), a [command](command-line.md) and a
[Python method](python.md). Its keys are the flags and the arguments there. [Scripts](scripts.md#values)
says how each type is written.

## Transforms

A transform can rework a whole model, and is [checked](checks.md#transforms) unless `check` is false.
The window's Tools menu has it under its title.
)";

constexpr std::string_view headOfSmallEdits = R"(
## Small edits

A small edit changes one place, and is not run.
)";

std::string entryFor(const Parameter& parameter)
{
    std::string need;
    if (!parameter.isRequired) {
        const ScriptJson fallback = toScript(ModelIndex(emptyModel()), parameter);
        const std::string text = fallback.dump();
        need = fallback.empty() || text == R"("")" ? ", optional" : ", default " + text;
    }
    return fmt::format("- `{}` ({}{}): {}\n", parameter.key, parameter.typeName(), need,
                       parameter.description);
}

std::string sectionFor(Edit edit)
{
    const EditInfo& info = edit.info();
    std::string entries;
    for (const Parameter& parameter : edit.parameters()) {
        if (parameter.key != checkKey)
            entries += entryFor(parameter);
    }
    return fmt::format("\n### `{}`{}{}\n\n{}\n{}{}", info.name, info.title.empty() ? "" : ": ",
                       info.title, info.purpose, entries.empty() ? "" : "\n", entries);
}

} // namespace

std::string editReference()
{
    std::string transforms(headOfTransforms);
    std::string smallEdits(headOfSmallEdits);
    for (const Edit& edit : allEdits())
        (edit.info().isWholeModel ? transforms : smallEdits) += sectionFor(edit);
    return transforms + smallEdits;
}

} // namespace fixpoint
