#include "core/io/save.h"
#include "core/support/file.h"
#include "core/support/process.h"
#include "tests/growth/graphs.h"
#include "tests/support/editing.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <ranges>

// fixpoint-growth [GRAPH [COMMAND]]: how much longer each command of fixpoint-cli takes for ten
// times the input. The arguments keep the graphs and commands whose names contain them.

namespace fixpoint::growth {
namespace {

using test::must;

constexpr std::size_t usualSize = 1000;
constexpr double greatestRatio = 15;
constexpr rlim_t mostSeconds = 60;

struct Command {
    std::string_view name;
    /// MODEL, VALUE and the scripts SCRIPT and DYNAMIC are filled in, and "@" starts the name of a
    /// file in the scratch folder.
    std::string_view words;
    bool needsRun = false;
};

constexpr auto commands = std::to_array<Command>({
    {"infer", "infer MODEL -o @out.onnx --force"},
    {"infer-json", "infer MODEL --json"},
    {"trace", "trace MODEL --json"},
    {"explain", "explain MODEL VALUE"},
    {"render", "render MODEL -o @out.svg"},
    {"collapse", "render MODEL --collapse -o @out.dot"},
    {"fix-list", "fix MODEL --json"},
    {"fix-apply", "fix MODEL -o @out.onnx"},
    {"simplify", "edit MODEL --script @simplify.json -o @out.onnx --force"},
    {"diff", "diff MODEL MODEL"},
    {"verify", "verify MODEL", true},
    {"compare", "verify MODEL --against MODEL", true},
    {"expose", "edit MODEL --script SCRIPT -o @out.onnx --force"},
    {"dynamic", "edit MODEL --script DYNAMIC -o @out.onnx --force"},
    {"cost", "cost MODEL --json"},
    {"check", "check MODEL --target onnxruntime-cpu"},
});

/// Unlike the time on the clock, this does not depend on what else the machine does.
double secondsOfChildren()
{
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct Input {
    std::string path;
    std::string firstOutput;
};

class Benchmark {
public:
    Benchmark()
    {
        must(writeFile(folder_ / "simplify.json",
                       R"({"version": 1, "edits": [{"op": "simplify"}]})"));
    }

    /// Returns how many commands miss the target.
    int measure(const GraphShape& shape, std::string_view wanted) const
    {
        const Input usual = write(shape, usualSize);
        const Input large = write(shape, 10 * usualSize);
        int misses = 0;
        for (const Command& command : commands) {
            if (!command.name.contains(wanted) || (command.needsRun && !shape.runs))
                continue;
            const std::optional<double> less = secondsOf(command, usual);
            const std::optional<double> more = less ? secondsOf(command, large) : less;
            const bool isMiss = !more || *more > greatestRatio * *less;
            const std::string figures = more
                                            ? fmt::format("{:7.0f} ms {:7.0f} ms {:6.1f}",
                                                          1000 * *less, 1000 * *more, *more / *less)
                                            : "failed, or was stopped";
            fmt::println("{:20}{:12}{}{}", shape.name, command.name, figures,
                         isMiss ? "  MISS" : "");
            std::fflush(stdout);
            misses += isMiss ? 1 : 0;
        }
        return misses;
    }

private:
    Input write(const GraphShape& shape, std::size_t size) const
    {
        const Model model = shape.make(size);
        const std::filesystem::path path = folder_ / fmt::format("{}_{}.onnx", shape.name, size);
        must(saveModel(model, path));
        nlohmann::json exposing = nlohmann::json::array();
        const ModelIndex index(model);
        for (const ValueId value : index.graph(Model::mainGraph).values) {
            if (index.definition(value).producer && !index.definition(value).isOutput)
                exposing.push_back({{"op", "add_output"}, {"value", model.values[value].name}});
        }
        const auto writeScript = [&](const char* ending, const nlohmann::json& edits) {
            must(writeFile(path.string() + ending,
                           nlohmann::json{{"version", 1}, {"edits", edits}}.dump()));
        };
        writeScript(".SCRIPT", exposing);
        writeScript(".DYNAMIC",
                    nlohmann::json::array(
                        {{{"op", "make_dynamic"},
                          {"axis", 0},
                          {"name", "samples"},
                          {"inputs", {model.values[model.main().inputs->front().value].name}}}}));
        return {path.string(), model.values[model.main().outputs->front().value].name};
    }

    std::optional<double> secondsOf(const Command& command, const Input& input) const
    {
        std::vector<std::string> arguments;
        for (const auto part : std::views::split(command.words, ' ')) {
            const std::string_view word(part);
            if (word == "MODEL")
                arguments.push_back(input.path);
            else if (word == "VALUE")
                arguments.push_back(input.firstOutput);
            else if (word == "SCRIPT" || word == "DYNAMIC")
                arguments.push_back(fmt::format("{}.{}", input.path, word));
            else if (word.starts_with('@'))
                arguments.push_back((folder_ / word.substr(1)).string());
            else
                arguments.emplace_back(word);
        }
        const double before = secondsOfChildren();
        const ProcessEnd end =
            must(runProcess(programFolder() / "fixpoint-cli", arguments, {}, ScratchFile(), {}));
        // Not every graph has an axis that can be made dynamic, and a refusal must be quick too.
        if (!end.signal.empty() || (end.status > 1 && command.name != "dynamic"))
            return std::nullopt;
        return secondsOfChildren() - before;
    }

    TemporaryFolder folder_;
};

} // namespace
} // namespace fixpoint::growth

int main(int argc, char** argv)
{
    using namespace fixpoint::growth;
    // Children inherit the limit, each with a count of its own.
    const rlimit limit{mostSeconds, mostSeconds};
    setrlimit(RLIMIT_CPU, &limit);
    const Benchmark benchmark;
    fmt::println("{:32}{:>10} {:>10} {:>6}", "", usualSize, 10 * usualSize, "ratio");
    int misses = 0;
    for (const GraphShape& shape : graphShapes()) {
        if (argc < 2 || shape.name.contains(argv[1]))
            misses += benchmark.measure(shape, argc < 3 ? "" : argv[2]);
    }
    fmt::println("{} over {} times as long", misses, greatestRatio);
    return misses == 0 ? 0 : 1;
}
