#include "app/cli/run_flags.h"

#include <algorithm>

namespace fixpoint::cli {
namespace {

/// For a flag that a transform may have for a parameter of its own.
std::string freeFlags(const CLI::App& command, const std::string& name)
{
    if (!command.get_option_no_throw("--check"))
        return "--" + name;
    const bool isTaken = command.get_option_no_throw("--" + name) != nullptr;
    return (isTaken ? "" : "--" + name + ",") + "--check-" + name;
}

template <class T>
CLI::Option* addChoice(CLI::App& command, const std::string& flag, std::optional<T>& choice)
{
    if constexpr (api::Named<T>) {
        const auto store = [&choice](const std::string& name) {
            choice = api::valueNamed<T>(name);
        };
        return command.add_option_function<std::string>(flag, store)
            ->check(CLI::IsMember(std::vector<std::string>(std::from_range, namesOf(T{}))));
    } else if constexpr (std::same_as<T, bool>) {
        return command.add_flag(flag, choice);
    } else {
        CLI::Option* option =
            command.add_option_function<T>(flag, [&choice](const T& value) { choice = value; });
        if constexpr (std::same_as<T, std::vector<double>>)
            option->delimiter(',')->allow_extra_args(false);
        return option;
    }
}

void addInputFlags(CLI::App& command, Arguments& arguments)
{
    api::VerifyRequest& request = arguments.verify;
    command
        .add_option(
            freeFlags(command, "input"), arguments.inputs,
            "An input: a file (.npy, .pb, an image, a sound), numbers, zeros, ones or count")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command
        .add_option(freeFlags(command, "inputs"), request.inputsFile, "Inputs from an .npz file")
        ->type_name("FILE");
    // A transform that learns from samples is checked on them too.
    if (CLI::Option* own = command.get_option_no_throw("--samples"))
        own->each([&request](const std::string& path) { request.samples = path; });
    else
        command
            .add_option("--samples", request.samples,
                        "A folder of images, sounds or .npz files, or lines of text")
            ->type_name("PATH");
    command.add_option("--seed", request.seed, "For the random inputs");
    command
        .add_option_function<std::vector<double>>(
            freeFlags(command, "mean"),
            [&request](const std::vector<double>& numbers) { request.setup.mean = numbers; },
            "Of an image, after division by 255")
        ->delimiter(',')
        ->allow_extra_args(false);
    command
        .add_option_function<std::vector<double>>(
            freeFlags(command, "deviation"),
            [&request](const std::vector<double>& numbers) { request.setup.deviation = numbers; },
            "Likewise")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::PositiveNumber);
    command.add_flag("--bgr", request.setup.isBlueFirst, "Give an image with blue first");
    command
        .add_option_function<std::string>(
            "--resize",
            [&request](const std::string& filter) {
                request.setup.filter = api::valueNamed<api::ImageFilter>(filter);
            },
            "Pillow's filter for an image; bicubic by default")
        ->check(CLI::IsMember({"bicubic", "bilinear"}));
    command
        .add_option("--sample-rate", request.setup.sampleRate, "Resample a sound to this many Hz")
        ->check(CLI::PositiveNumber);
}

void addRuntimeFlags(CLI::App& command, Arguments& arguments)
{
    api::Runtime& runtime = arguments.verify.runtime;
    command.add_option("--provider", runtime.provider, "Such as CUDA");
    command.add_option("--provider-option", arguments.providerOptions, "Such as device_id=1")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command.add_option("--provider-library", runtime.providerLibrary, "A plug-in provider")
        ->type_name("FILE");
    command.add_option("--runtime", runtime.library, "Your own ONNX Runtime library")
        ->type_name("FILE");
    command.add_option("--custom-ops", runtime.customOperators, "A library of custom operators")
        ->type_name("FILE")
        ->allow_extra_args(false);
    command.add_option("--timeout", runtime.seconds, "Stop a run after these seconds")
        ->capture_default_str()
        ->check(CLI::Range(1, 1'000'000));
    command.add_option("--memory", runtime.memory, "Stop a run that needs more megabytes");
    command.add_option("--disk", runtime.diskBudget, "Megabytes of values that a run may keep")
        ->capture_default_str();
}

} // namespace

void addRunFlags(CLI::App& command, Arguments& arguments)
{
    addInputFlags(command, arguments);
    addRuntimeFlags(command, arguments);
}

void addCheck(CLI::App& command, Arguments& arguments)
{
    command.option_defaults()->group("THE CHECK");
    command.add_flag("--check", arguments.checks,
                     "Hold the result against the source; --check=false skips that");
    if (!command.get_option_no_throw("--tolerance"))
        addTolerance(command, arguments);
    addRunFlags(command, arguments);
}

void addOtherSide(CLI::App& command, Arguments& arguments, const std::string& purpose)
{
    api::VerifyRequest& request = arguments.verify;
    command.add_option("--against", arguments.other, purpose)->type_name("OTHER");
    const std::map<std::string, api::Optimisation> levels{{"basic", api::Optimisation::Basic},
                                                          {"all", api::Optimisation::All}};
    command
        .add_option_function<std::string>(
            "--against-optimised",
            [&request, levels](const std::string& level) {
                request.otherOptimisation = levels.at(level);
            },
            "Compare with a run at this level of optimisation")
        ->check(CLI::IsMember(levels));
    command.add_option("--against-provider", request.otherProvider,
                       "Compare with a run on this provider");
    addTolerance(command, arguments);
}

void addTolerance(CLI::App& command, Arguments& arguments)
{
    command
        .add_option("--tolerance", arguments.verify.tolerance,
                    "The error that an output may have, such as 0.01 for 1%")
        ->check(CLI::NonNegativeNumber);
}

void addChoices(CLI::App& command, Arguments& arguments)
{
    api::forEachChoice([&](const char* key, const char* purpose, auto member) {
        if (const std::string flag = "--" + withDashes(key); !command.get_option_no_throw(flag))
            addChoice(command, flag, arguments.verify.setup.*member)->description(purpose);
    });
}

void addAnswerFlags(CLI::App& command, Arguments& arguments)
{
    command.add_option("--least-agreement", arguments.verify.leastAgreement,
                       "Pass where the answers agree at least this far, such as 0.99");
    addChoices(command, arguments);
}

std::string withDashes(std::string name)
{
    std::ranges::replace(name, '_', '-');
    return name;
}

} // namespace fixpoint::cli
