#include "app/cli/session.h"

#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <charconv>

namespace fixpoint::cli {

Model load(const std::string& path)
{
    return orRefuse(loadModel(path));
}

InferenceOptions optionsFor(const Model& model, const Arguments& arguments)
{
    InferenceOptions options;
    for (const std::string_view binding : arguments.bindings) {
        const std::size_t split = binding.rfind('=');
        const std::string_view digits = trimmed(binding.substr(split + 1));
        std::int64_t size = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
        if (split == std::string_view::npos || error != std::errc() || end != digits.end())
            refuse("--bind needs NAME=SIZE with a whole number, not {}", inQuotes(binding));
        options.bindings[std::string(binding.substr(0, split))] = size;
    }
    if (options.bindings.empty())
        return options;
    if (const auto checked = checkBindings(ModelIndex(model), options.bindings); !checked)
        refuse("Cannot bind the sizes of {}. {}", inQuotes(arguments.model),
               checked.error().message);
    return options;
}

bool shouldWrite(const Arguments& arguments, const TypedGraph& types)
{
    if (arguments.output.empty())
        return false;
    if (!types.hasErrors() || arguments.force)
        return true;
    fmt::println(stderr, "{} was not written, as the model has {}; --force writes it anyway.",
                 inQuotes(arguments.output), counted(types.count(Severity::Error), "error"));
    return false;
}

void write(const Model& model, const Arguments& arguments)
{
    using enum WeightPlacement;
    if (const auto loss = lossOnSaving(model, arguments.output))
        fmt::println(stderr, "warning: {}", *loss);
    orRefuse(saveModel(model, arguments.output,
                       {.weights = arguments.weights == "inside"   ? Inside
                                   : arguments.weights == "beside" ? Beside
                                                                   : AsSource}));
}

SlotId slotNamed(const TypedGraph& types, const Arguments& arguments)
{
    ValueId value = types.index().findValue(arguments.value);
    if (const NodeId node = types.index().findNode(arguments.value); node && !value)
        value = types.model().nodes[node].output(0);
    if (!value)
        refuse("{} has no value or node called {}", inQuotes(arguments.model),
               inQuotes(arguments.value));
    const ScopeId scope = types.firstScopeOf(types.model().values[value].graph);
    if (!scope)
        refuse("In {}, {} lies in a function that is never called", inQuotes(arguments.model),
               inQuotes(arguments.value));
    return types.slot(scope, value);
}

ExitStatus finish(const Arguments& arguments, const TypedGraph& types, Json report)
{
    if (arguments.json) {
        report["problems"] = problemsToJson(types);
        print(report);
    } else {
        printProblems(types);
    }
    return statusOf(types);
}

ExitStatus statusOf(const TypedGraph& types)
{
    return types.hasErrors() ? ExitStatus::HasErrors : ExitStatus::Clean;
}

} // namespace fixpoint::cli
