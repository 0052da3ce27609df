#include "app/cli/commands.h"
#include "app/cli/onnxsim_flags.h"
#include "app/cli/run_flags.h"
#include "core/support/error.h"
#include "core/support/overloaded.h"
#include "core/support/process.h"
#include "core/support/text.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace {

using namespace fixpoint;
using namespace fixpoint::cli;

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

    CLI::App& addRunning(const std::string& name, Command run, const std::string& purpose,
                         std::string_view example)
    {
        CLI::App& command = add(name, run, purpose, example);
        addRunFlags(command, arguments_);
        return command;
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
        addCheck(edit, arguments_);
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
        addTolerance(fix, arguments_);
    }

    void addComparingCommands()
    {
        CLI::App& verify =
            addRunning("verify", verifyCommand, "Run the model in ONNX Runtime, and compare",
                       "edited.onnx --against model.onnx --bind batch=2");
        api::VerifyRequest& request = arguments_.verify;
        addOtherSide(verify, arguments_,
                     "A model whose outputs must be the same, or an .npz file of expected values");
        verify
            .add_option("--steps", request.steps, "Feed caches and states back for this many steps")
            ->check(CLI::Range(1, 10'000));
        verify.add_option("--save-inputs", request.savedInputs, "Write the inputs to an .npz file")
            ->type_name("FILE");
        verify.add_option("--save-values", request.savedValues, "Write all values to an .npz file")
            ->type_name("FILE");
        verify.add_flag("--all", request.withAllValues, "Print the statistics of every value");
        addAnswerFlags(verify, arguments_);

        CLI::App& narrow = addRunning(
            "narrow", narrowCommand,
            "Convert to float16 (fp16), with the fewest float32 nodes that meet a tolerance",
            "model.onnx --inputs sentences.npz -o half.onnx");
        addTolerance(narrow, arguments_);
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
        addOtherSide(reduce, arguments_, "Follow a difference from this model");
        reduce.add_option("COMMAND", arguments_.command,
                          "After --: what fails, with {} for the file. ONNX Runtime by default");
        add("diff", diffCommand, "List what differs between two models", "before.onnx after.onnx")
            .add_option("OTHER", arguments_.other, "The model to compare it with")
            ->required();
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
        addAnswerFlags(answer, arguments_);
        addChoices(add("setup", setupCommand,
                       "Say how samples are prepared; flags are stored beside the model",
                       "model.onnx --labels labels.txt --mean 0.5 --deviation 0.5"),
                   arguments_);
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
                        "A built-in one, such as onnxruntime-cpu or tensorrt, or a file")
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
            const bool isSimplify = edit.name == "simplify";
            addCommonFlags(command, isSimplify ? simplifyCommand : transformCommand,
                           trimmed("model.onnx -o out.onnx " + edit.example));
            for (const api::TransformSpec::Parameter& parameter : edit.parameters)
                addParameter(command, parameter)
                    ->description(parameter.purpose)
                    ->required(parameter.isRequired)
                    ->allow_extra_args(false);
            addOutput(command, "Write the result").required();
            if (edit.isChecked)
                addCheck(command, arguments_);
            if (isSimplify)
                addOnnxsimFlags(command, arguments_);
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
