#include "app/cli/commands.h"
#include "core/support/error.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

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
        app_.footer("Exit status: 0 with no errors, 1 where the model has errors or a comparison "
                    "differs, 2 where the command could not run.");
        app_.require_subcommand(1);
        addInspectingCommands();
        addChangingCommands();
        addComparingCommands();
        for (const api::TransformSpec& transform : api::transforms())
            addTransformCommand(transform);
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
        sub.footer(fmt::format("Example:\n  fixpoint-cli {} {}", name, example));
        sub.callback([this, command] { command_ = command; });
        sub.add_option("MODEL", arguments_.model, "An .onnx or .onnxtxt file")->required();
        sub.add_option("--bind", arguments_.bindings,
                       "Try a number for a named input size; changes nothing that is written")
            ->type_name("NAME=SIZE")
            ->allow_extra_args(false);
        sub.add_flag("--json", arguments_.json, "Print the report as JSON");
        sub.add_flag("--verbose", isVerbose_, "Log to standard error");
        return sub;
    }

    CLI::Option& addOutput(CLI::App& command, const char* purpose)
    {
        CLI::Option& output =
            *command.add_option("-o,--output", arguments_.output, purpose)->type_name("OUT");
        command.add_flag("--force", arguments_.force, "Write OUT even with errors left");
        command
            .add_option("--weights", arguments_.weights,
                        "Where OUT keeps its weights; as in MODEL by default")
            ->check(CLI::IsMember({"inside", "beside"}));
        return output;
    }

    void addInputs(CLI::App& command)
    {
        command.add_option("--input", arguments_.inputs, "Take an input from an .npy or .pb file")
            ->type_name("NAME=FILE")
            ->allow_extra_args(false);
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
        CLI::App& render =
            add("render", renderCommand, "Draw the graph", "model.onnx -o graph.svg");
        render.add_option("-o,--output", arguments_.output, "An .svg or .dot file")
            ->type_name("OUT")
            ->required();
        render.add_flag("--collapse", arguments_.collapse, "Draw a large model as its modules");
        render.add_flag("--force", arguments_.force,
                        "Has no effect: a picture is written with errors too");
    }

    void addChangingCommands()
    {
        CLI::App& edit = add("edit", editCommand, "Apply a script of edits",
                             "model.onnx --script edits.json -o edited.onnx");
        edit.add_option("--script", arguments_.script, "The edits, as JSON")
            ->type_name("FILE")
            ->required();
        addOutput(edit, "Write the edited model").required();
        CLI::App& fix = add("fix", fixCommand, "List the fixes for each problem, or apply them",
                            "broken.onnx --sure -o mended.onnx");
        addOutput(fix, "Apply the best fix for each error, and write the result");
        fix.add_flag("--sure", arguments_.onlySure, "Apply no guess");
        fix.add_option(
               "--against", arguments_.references,
               "A model whose outputs the result must give, or the .npy or .pb file of an output")
            ->type_name("OTHER|NAME=FILE")
            ->allow_extra_args(false);
        addInputs(fix);
    }

    void addComparingCommands()
    {
        CLI::App& verify =
            add("verify", verifyCommand, "Run the model in ONNX Runtime, and compare",
                "edited.onnx --against model.onnx --bind batch=2");
        verify.add_option("--against", arguments_.other, "A model whose outputs must be the same")
            ->type_name("OTHER");
        addInputs(verify);
        verify.add_option("--seed", arguments_.verify.seed, "For the random inputs");
        verify
            .add_option("--tolerance", arguments_.verify.tolerance,
                        "Outputs may differ by this share of their largest element")
            ->check(CLI::NonNegativeNumber);
        verify.add_flag("--all", arguments_.verify.withAllValues,
                        "Print the statistics of every value");
        add("diff", diffCommand, "List what differs between two models", "before.onnx after.onnx")
            .add_option("OTHER", arguments_.other, "The model to compare it with")
            ->required();
    }

    void addTransformCommand(const api::TransformSpec& transform)
    {
        CLI::App& command =
            add(transform.name, transformCommand, transform.purpose,
                std::string(trimmed("model.onnx -o out.onnx " + transform.example)));
        command.group("TRANSFORMS");
        if (transform.name.contains('_'))
            command.alias(withDashes(transform.name));
        command.preparse_callback(
            [this, name = transform.name](std::size_t) { arguments_.transform = name; });
        addOutput(command, "Write the result").required();
        for (const api::TransformSpec::Parameter& parameter : transform.parameters) {
            const std::string flag = "--" + withDashes(parameter.key);
            const auto store = [this, key = parameter.key](const auto& value) {
                arguments_.parameters[key] = value;
            };
            const auto addOption = Overloaded{
                [&](const std::map<std::string, std::int64_t>& /*sizes*/) {
                    const auto storeSizes = [=](const auto& pairs) {
                        store(parseSizes(flag, pairs));
                    };
                    return command.add_option_function<std::vector<std::string>>(flag, storeSizes)
                        ->type_name("NAME=SIZE");
                },
                [&]<class T>(const T& /*other*/) {
                    return command.add_option_function<T>(flag, store);
                }};
            std::visit(addOption, parameter.fallback)
                ->description(parameter.purpose)
                ->required(parameter.isRequired)
                ->allow_extra_args(false);
        }
    }

    CLI::App app_{"Infers, explains, edits and checks ONNX models.", "fixpoint-cli"};
    Arguments arguments_;
    Command command_ = nullptr;
    bool isVerbose_ = false;
};

} // namespace

int main(int argc, char** argv)
{
    try {
        return static_cast<int>(CommandLine().run(argc, argv));
    } catch (const Refusal& refusal) {
        fmt::println(stderr, "fixpoint-cli: {}", refusal.message);
    } catch (const std::exception& error) {
        fmt::println(stderr, "fixpoint-cli: {}", printable(error.what()));
    }
    return static_cast<int>(ExitStatus::CouldNotRun);
}
