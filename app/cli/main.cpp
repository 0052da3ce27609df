#include "app/cli/commands.h"
#include "core/support/error.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

using namespace fixpoint;
using namespace fixpoint::cli;

int main(int argc, char** argv)
{
    CLI::App app("x", "fixpoint-cli");
    Arguments arguments;
    auto* command = app.add_subcommand("infer");
    command->add_option("MODEL", arguments.model)->required();
    command->add_option("-o", arguments.output);
    command->add_option("--bind", arguments.bindings)->allow_extra_args(false);
    command->add_flag("--json", arguments.json);
    command->add_flag("--force", arguments.force);
    CLI11_PARSE(app, argc, argv);
    const auto status = attempt([&] { return infer(arguments); });
    if (!status)
        fmt::println(stderr, "{}", status.error().message);
    return static_cast<int>(status.value_or(ExitStatus::CouldNotRun));
}
