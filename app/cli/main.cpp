#include "app/cli/commands.h"
#include "core/support/error.h"
#include "core/support/overloaded.h"
#include "core/support/process.h"
#include "core/support/text.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace {

using namespace fixpoint;
using namespace fixpoint::cli;

std::string withDashes(std::string name)
{
    std::ranges::replace(name, '_', '-');
    return name;
}

class CommandLine {
public:
    CommandLine()
    {
        app_.set_version_flag("--version", "fixpoint-cli " FIXPOINT_VERSION);
        app_.footer("Exit status: 0 with no errors, 1 where the model has errors, a comparison "
                    "does not pass or a result is refused, 2 where the command could not run.");
        app_.require_subcommand(1);
        addInspectingCommands();
        addChangingCommands();
        addComparingCommands();
        addAnsweringCommands();
        addCostingCommands();
        for (const api::TransformSpec& edit : api::transforms())
            addEditCommand(edit);
    }

    ExitStatus run(int argc, char** argv)
    {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return ExitStatus::Clean;
        } catch (const CLI::ParseError& error) {
            const bool isUnknownCommand = !command_ && argc > 1 && app_.get_subcommands().empty();
            throw Refusal{fmt::format("{}; see --help", isUnknownCommand
                                                            ? inQuotes(argv[1]) + " is no command"
                                                            : printable(error.what()))};
        }
        spdlog::set_default_logger(spdlog::stderr_logger_mt("fixpoint"));
        spdlog::set_level(isVerbose_ ? spdlog::level::debug : spdlog::level::warn);
        return command_(arguments_);
    }

private:
    using Command = ExitStatus (*)(const Arguments&);

    CLI::App& add(const std::string& name, Command command, const std::string& purpose,
                  std::string_view example)
    {
        CLI::App& sub = *app_.add_subcommand(name, purpose);
        addCommonFlags(sub, command, example);
        return sub;
    }

    void addCommonFlags(CLI::App& sub, Command command, std::string_view example)
    {
        sub.footer(fmt::format("Example:\n  fixpoint-cli {} {}", sub.get_name(), example));
        sub.callback([this, command] { command_ = command; });
        sub.add_option("MODEL", arguments_.model, "An .onnx or .onnxtxt file, or a model's folder")
            ->required();
        sub.add_option("--bind", arguments_.bindings,
                       "Try a number for a named input size; changes nothing that is written")
            ->type_name("NAME=SIZE")
            ->allow_extra_args(false);
        sub.add_option("--operators", arguments_.operatorFiles,
                       "Declarations or functions of your own operators")
            ->type_name("FILE")
            ->allow_extra_args(false);
        sub.add_flag("--json", arguments_.json, "Print the report as JSON");
        sub.add_flag("--verbose", isVerbose_, "Log to standard error");
    }

    CLI::Option& addOutput(CLI::App& command, const char* purpose)
    {
        const char* flags = command.get_option_no_throw("--output") ? "-o" : "-o,--output";
        CLI::Option& output =
            *command.add_option(flags, arguments_.output, purpose)->type_name("OUT");
        command.add_flag("--force", arguments_.force,
                         "Write OUT even with errors left, or where it is refused");
        command
            .add_option("--weights", arguments_.weights,
                        "Where OUT keeps its weights; as in MODEL by default")
            ->check(CLI::IsMember({"inside", "beside"}));
        return output;
    }

    /// For a flag that a transform may have for a parameter of its own.
    static std::string freeFlags(const CLI::App& command, const std::string& name)
    {
        if (!command.get_option_no_throw("--check"))
            return "--" + name;
        const bool isTaken = command.get_option_no_throw("--" + name) != nullptr;
        return (isTaken ? "" : "--" + name + ",") + "--check-" + name;
    }

    CLI::App& addRunning(const std::string& name, Command run, const std::string& purpose,
                         std::string_view example)
    {
        CLI::App& command = add(name, run, purpose, example);
        addRunFlags(command);
        return command;
    }

    void addRunFlags(CLI::App& command)
    {
        api::VerifyRequest& request = arguments_.verify;
        command
            .add_option(
                freeFlags(command, "input"), arguments_.inputs,
                "An input: a file (.npy, .pb, an image, a sound), numbers, zeros, ones or count")
            ->type_name("NAME=VALUE")
            ->allow_extra_args(false);
        command
            .add_option(freeFlags(command, "inputs"), request.inputsFile,
                        "Inputs from an .npz file")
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
                [&request](const std::vector<double>& numbers) {
                    request.setup.deviation = numbers;
                },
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
            .add_option("--sample-rate", request.setup.sampleRate,
                        "Resample a sound to this many Hz")
            ->check(CLI::PositiveNumber);
        api::Runtime& runtime = request.runtime;
        command.add_option("--provider", runtime.provider, "Such as CUDA");
        command.add_option("--provider-option", arguments_.providerOptions, "Such as device_id=1")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        command.add_option("--provider-library", runtime.providerLibrary, "A plug-in provider")
            ->type_name("FILE");
        command.add_option("--runtime", runtime.library, "Your own ONNX Runtime library")
            ->type_name("FILE");
        command
            .add_option("--custom-ops", runtime.customOperators, "A library of custom operators")
            ->type_name("FILE")
            ->allow_extra_args(false);
        command.add_option("--timeout", runtime.seconds, "Stop a run after these seconds")
            ->capture_default_str()
            ->check(CLI::Range(1, 1'000'000));
        command.add_option("--memory", runtime.memory, "Stop a run that needs more megabytes");
        command.add_option("--disk", runtime.diskBudget, "Megabytes of values that a run may keep")
            ->capture_default_str();
    }

    /// After the command's own flags.
    void addCheck(CLI::App& command)
    {
        command.option_defaults()->group("THE CHECK");
        command.add_flag("--check", arguments_.checks,
                         "Hold the result against the source; --check=false skips that");
        if (!command.get_option_no_throw("--tolerance"))
            addTolerance(command);
        addRunFlags(command);
    }

    void addOtherSide(CLI::App& command, const std::string& purpose)
    {
        api::VerifyRequest& request = arguments_.verify;
        command.add_option("--against", arguments_.other, purpose)->type_name("OTHER");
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
        addTolerance(command);
    }

    void addTolerance(CLI::App& command)
    {
        command
            .add_option("--tolerance", arguments_.verify.tolerance,
                        "The error that an output may have, such as 0.01 for 1%")
            ->check(CLI::NonNegativeNumber);
    }

    void addInspectingCommands()
    {
        addOutput(add("infer", inferCommand, "Print the inputs, outputs, requirements and problems",
                      "model.onnx --bind batch=4 -o typed.onnx"),
                  "Write the model with every inferred type");
        add("trace", traceCommand, "Print each iteration's changes and preferences",
            "model.onnx --value logits")
            .add_option("--value", arguments_.value, "Only what concerns this value");
        CLI::App& explain =
            add("explain", explainCommand, "Say why a value has its type, size and kind",
                "model.onnx logits --axis 1");
        explain.add_option("VALUE", arguments_.value, "The name of a value or node")->required();
        explain.add_option("--axis", arguments_.axis, "Only this dimension");
        explain.add_flag("--fusion", arguments_.asksForFusion, "Say why simplify does not fuse it")
            ->excludes("--axis");
        CLI::App& render =
            add("render", renderCommand, "Draw the graph", "model.onnx -o graph.svg");
        render.add_option("-o,--output", arguments_.output, "An .svg or .dot file")
            ->type_name("OUT")
            ->required();
        render.add_flag("--collapse", arguments_.collapse, "Draw a large model as its modules");
    }

    void addChangingCommands()
    {
        CLI::App& edit = add("edit", editCommand, "Apply a script of edits",
                             "model.onnx --script edits.json -o edited.onnx");
        edit.add_option("--script", arguments_.script, "The edits, as JSON")
            ->type_name("FILE")
            ->required();
        addOutput(edit, "Write the edited model").required();
        addCheck(edit);
        CLI::App& fix =
            addRunning("fix", fixCommand, "List the fixes for each problem, or apply them",
                       "broken.onnx -o mended.onnx");
        addOutput(fix, "Apply the sure fixes, and write the result");
        fix.add_flag("--guess,!--sure", arguments_.guesses,
                     "Apply the best guess too, where no fix is sure");
        fix.add_option(
               "--against", arguments_.references,
               "A model whose outputs the result must give, or the .npy or .pb file of an output")
            ->type_name("OTHER|NAME=FILE")
            ->allow_extra_args(false);
        addTolerance(fix);
    }

    void addComparingCommands()
    {
        CLI::App& verify =
            addRunning("verify", verifyCommand, "Run the model in ONNX Runtime, and compare",
                       "edited.onnx --against model.onnx --bind batch=2");
        api::VerifyRequest& request = arguments_.verify;
        addOtherSide(verify,
                     "A model whose outputs must be the same, or an .npz file of expected values");
        verify
            .add_option("--steps", request.steps, "Feed caches and states back for this many steps")
            ->check(CLI::Range(1, 10'000));
        verify.add_option("--save-inputs", request.savedInputs, "Write the inputs to an .npz file")
            ->type_name("FILE");
        verify.add_option("--save-values", request.savedValues, "Write all values to an .npz file")
            ->type_name("FILE");
        verify.add_flag("--all", request.withAllValues, "Print the statistics of every value");
        addAnswerFlags(verify);

        CLI::App& narrow = addRunning(
            "narrow", narrowCommand,
            "Convert to float16 (fp16), with the fewest float32 nodes that meet a tolerance",
            "model.onnx --inputs sentences.npz -o half.onnx");
        addTolerance(narrow);
        addOutput(narrow, "Write the result").required();
        CLI::App& harm = addRunning("harm", harmCommand,
                                    "Rank the layers of a quantized (int8) model by their error",
                                    "int8.onnx --against float.onnx --worst 2 -o mixed.onnx");
        harm.add_option("--against", arguments_.other, "The float model")
            ->type_name("OTHER")
            ->required();
        harm.add_option("--worst", arguments_.layers, "How many layers OUT takes back to float")
            ->check(CLI::PositiveNumber);
        addOutput(harm, "Write the model with its worst layers in float");
        CLI::App& reduce = addRunning("reduce", reduceCommand,
                                      "Cut a model down to the nodes on which it fails, or differs",
                                      "model.onnx -o small.onnx -- trtexec --onnx={}");
        reduce
            .add_option("-o,--output", arguments_.output,
                        "Write the part, and its inputs beside it")
            ->type_name("OUT")
            ->required();
        addOtherSide(reduce, "Follow a difference from this model");
        reduce.add_option("COMMAND", arguments_.command,
                          "After --: what fails, with {} for the file. ONNX Runtime by default");
        add("diff", diffCommand, "List what differs between two models", "before.onnx after.onnx")
            .add_option("OTHER", arguments_.other, "The model to compare it with")
            ->required();
    }

    template <class T>
    static CLI::Option* addChoice(CLI::App& command, const std::string& flag,
                                  std::optional<T>& choice)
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

    /// Those that the command does not have yet.
    void addChoices(CLI::App& command)
    {
        api::forEachChoice([&](const char* key, const char* purpose, auto member) {
            if (const std::string flag = "--" + withDashes(key); !command.get_option_no_throw(flag))
                addChoice(command, flag, arguments_.verify.setup.*member)->description(purpose);
        });
    }

    void addAnswerFlags(CLI::App& command)
    {
        command.add_option("--least-agreement", arguments_.verify.leastAgreement,
                           "Pass where the answers agree at least this far, such as 0.99");
        addChoices(command);
    }

    void addAnsweringCommands()
    {
        CLI::App& answer = addRunning(
            "answer", answerCommand, "Print what the model says to samples, and compare that",
            "small.onnx --samples photos --against exported --least-agreement 0.99");
        answer.get_option("--samples")->required();
        answer.add_option("--against", arguments_.other, "The model to agree with")
            ->type_name("OTHER");
        answer
            .add_option("--save", arguments_.verify.savedAnswers,
                        "Write the boxes, masks, images or sounds")
            ->type_name("FOLDER");
        addAnswerFlags(answer);
        addChoices(add("setup", setupCommand,
                       "Say how samples are prepared; flags are stored beside the model",
                       "model.onnx --labels labels.txt --mean 0.5 --deviation 0.5"));
    }

    void addCostingCommands()
    {
        add("cost", costCommand, "Count MACs, FLOPs, parameters and memory",
            "model.onnx --bind sequence=4096")
            .add_option("--csv", arguments_.output, "Write the figures of each node")
            ->type_name("FILE");
        addRunning("profile", profileCommand, "Time each node in ONNX Runtime",
                   "model.onnx --bind batch=1")
            .add_option("--load", arguments_.other,
                        "Read a profile that ONNX Runtime wrote, and run nothing")
            ->type_name("FILE");
        add("check", checkCommand, "List what a target cannot run", "model.onnx --target tensorrt")
            .add_option("--target", arguments_.other,
                        "onnxruntime-cpu, onnxruntime-webgpu, tensorrt, or a file")
            ->type_name("NAME_OR_FILE")
            ->required();
    }

    void addEditCommand(const api::TransformSpec& edit)
    {
        CLI::App& command = *app_.add_subcommand(edit.name, edit.purpose);
        command.group(edit.isChecked ? "TRANSFORMS" : "SMALL EDITS");
        if (edit.name.contains('_'))
            command.alias(withDashes(edit.name));
        if (edit.name == "quantise")
            command.alias("quantize");
        // Only the command that is run gets its flags, which for all would slow every start.
        command.preparse_callback([this, edit, &command](std::size_t) {
            arguments_.transform = edit.name;
            addCommonFlags(command, transformCommand,
                           trimmed("model.onnx -o out.onnx " + edit.example));
            for (const api::TransformSpec::Parameter& parameter : edit.parameters)
                addParameter(command, parameter)
                    ->description(parameter.purpose)
                    ->required(parameter.isRequired)
                    ->allow_extra_args(false);
            addOutput(command, "Write the result").required();
            if (edit.isChecked)
                addCheck(command);
        });
    }

    CLI::Option* addParameter(CLI::App& command, const api::TransformSpec::Parameter& parameter)
    {
        const std::string flag = "--" + withDashes(parameter.key);
        const auto store = [this, key = parameter.key](const auto& value) {
            arguments_.parameters[key] = value;
        };
        using Texts = std::vector<std::string>;
        const auto addOption = Overloaded{
            [&](const std::map<std::string, std::int64_t>& /*sizes*/) {
                const auto storeSizes = [=](const Texts& pairs) { store(parseSizes(flag, pairs)); };
                return command.add_option_function<Texts>(flag, storeSizes)->type_name("NAME=SIZE");
            },
            [&](bool /*isOn*/) {
                return command.add_flag_function(flag,
                                                 [=](std::int64_t count) { store(count > 0); });
            },
            [&](const Texts& /*texts*/) {
                return command.add_option_function<Texts>(flag, store)->type_name(parameter.type);
            },
            [&]<class Number>(const std::vector<Number>& /*numbers*/) {
                return command.add_option_function<std::string>(flag, store)
                    ->type_name(parameter.type);
            },
            [&]<class T>(const T& fallback) {
                return command.add_option_function<T>(flag, store)
                    ->type_name(parameter.type)
                    ->default_str(parameter.isRequired ? "" : fmt::format("{}", fallback));
            }};
        return std::visit(addOption, parameter.fallback);
    }

    CLI::App app_{"Infers, explains, edits and checks ONNX models.", "fixpoint-cli"};
    Arguments arguments_;
    Command command_ = nullptr;
    bool isVerbose_ = false;
};

} // namespace

int main(int argc, char** argv)
{
    surviveFileSizeLimit();
    std::string cause;
    try {
        const ExitStatus status = CommandLine().run(argc, argv);
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0)
            return static_cast<int>(status);
    } catch (const Refusal& refusal) {
        cause = refusal.message;
    } catch (const std::bad_alloc&) {
        cause = "There is not enough memory";
    } catch (const std::exception& error) {
        cause = printable(error.what());
    }
    if (std::ferror(stdout) != 0)
        cause = "The report cannot be written to standard output; is the disk full?";
    // Unlike fmt, this does not throw where standard error is full too.
    std::fputs(fmt::format("fixpoint-cli: {}\n", cause).c_str(), stderr);
    return static_cast<int>(ExitStatus::CouldNotRun);
}
