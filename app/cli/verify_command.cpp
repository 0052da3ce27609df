#include "app/cli/report.h"
#include "app/cli/session.h"
#include "core/io/tensor_file.h"
#include "core/run/verify.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <cmath>

namespace fixpoint::cli {
namespace {

NamedTensors loadInputs(const Arguments& arguments)
{
    NamedTensors inputs;
    for (const std::string& input : arguments.inputs) {
        const std::size_t split = input.find('=');
        if (split == std::string::npos)
            refuse("--input needs NAME=FILE, not {}", inQuotes(input));
        inputs[input.substr(0, split)] = orRefuse(loadTensor(input.substr(split + 1)));
    }
    return inputs;
}

Json reportOf(const Model& model, const Verification& verification, bool passed)
{
    Json report = newReport();
    report.update(
        {{"passed", passed},
         {"sizes", verification.sizes},
         {"summary", summaryOf(model, verification)},
         {"first_nan", verification.firstNaN ? Json(model.nameOf(verification.firstNaN)) : Json()},
         {"first_difference",
          verification.firstDifference ? Json(verification.firstDifference->name) : Json()},
         {"values", Json::object()}});
    for (const ObservedValue& observed : verification.values) {
        Json& entry = report["values"][model.values[observed.value].name] =
            cli::toJson(observed.real);
        entry["agrees"] = observed.agrees;
        if (const auto& statistics = observed.statistics)
            entry.update({{"min", statistics->least},
                          {"max", statistics->greatest},
                          {"mean", statistics->mean},
                          {"nans", statistics->nans}});
    }
    return report;
}

} // namespace

ExitStatus verifyCommand(const Arguments& arguments)
{
    if (arguments.tolerance && !std::isfinite(*arguments.tolerance))
        refuse("--tolerance needs a number, not {}", *arguments.tolerance);
    const Model model = load(arguments.model);
    VerifyOptions options{optionsFor(model, arguments).bindings,
                          loadInputs(arguments),
                          arguments.seed,
                          {},
                          arguments.tolerance};
    if (!arguments.other.empty())
        options.against = load(arguments.other);
    const Result<Verification> verification = verify(model, options);
    if (!verification) {
        // Where inference knows why it cannot run, that says more than the runtime does.
        const TypedGraph types = Inferencer().types(model, {.bindings = options.bindings});
        if (!types.hasErrors())
            refuse("Cannot verify {}. {}", inQuotes(arguments.model), verification.error().message);
        fmt::println(stderr, "{}", verification.error().message);
        Json report = newReport();
        report["passed"] = false;
        return finish(arguments, types, std::move(report));
    }
    const bool passed = verification->passed();
    const ExitStatus status = passed ? ExitStatus::Clean : ExitStatus::HasErrors;
    if (arguments.json) {
        print(reportOf(model, *verification, passed));
        return status;
    }
    for (const auto& [value, real, inferred, agrees, statistics] : verification->values) {
        if (arguments.allValues ||
            std::ranges::contains(*model.main().outputs, value, &Declaration::value))
            fmt::println("{}: {}{}", printable(model.values[value].name), real,
                         statistics ? ", " + toString(*statistics) : "");
    }
    fmt::println("{}", fmt::join(summaryOf(model, *verification), "\n"));
    return status;
}

} // namespace fixpoint::cli
