#include "app/cli/commands.h"

#include "app/progress_bar.h"
#include "core/support/file.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <charconv>
#include <cstdlib>
#include <ranges>

namespace fixpoint::cli {
namespace {

constexpr std::uint64_t largestScriptFile = 1ULL << 30U;

ProgressBar& progressBar()
{
    static ProgressBar bar;
    return bar;
}

template <class T>
T orStop(api::Expected<T> result)
{
    progressBar().clear();
    if (!result)
        throw Refusal{std::move(result.error())};
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

std::optional<std::int64_t> wholeNumberIn(std::string_view text)
{
    const std::string_view digits = trimmed(text);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end() ? std::optional(number) : std::nullopt;
}

api::Model load(const std::string& path)
{
    if (const auto files = orStop(api::modelsAt(path)); files.size() > 1)
        fmt::println(stderr, "note: This works on {}. Only answers also take the decoder.",
                     inQuotes(files.front().string()));
    return orStop(
        api::Model::open(path, {.runner = api::defaultRunner(),
                                .progress = [](double share) { progressBar().show(share); }}));
}

/// All that the command reads beside its model.
std::vector<std::filesystem::path> filesOf(const Arguments& arguments)
{
    std::vector<std::filesystem::path> files = api::filesOf(arguments.verify);
    files.emplace_back(arguments.script);
    std::vector<std::string> models = arguments.references;
    models.push_back(arguments.other);
    for (const std::string& model : models)
        files.append_range(api::modelsAt(model).value_or(std::vector<std::filesystem::path>()));
    for (const auto* pairs : {&arguments.inputs, &arguments.references}) {
        for (const std::string& pair : *pairs) {
            if (pair.contains('='))
                files.emplace_back(pair.substr(pair.find('=') + 1));
        }
    }
    return files;
}

api::Model bound(api::Model model, const Arguments& arguments)
{
    model = model.protecting(filesOf(arguments));
    for (const std::string& file : arguments.operatorFiles)
        model = orStop(model.withOperators(file));
    const api::Expected<api::Model> result =
        model.withSizes(parseSizes("--bind", arguments.bindings));
    if (!result)
        refuse("Cannot bind the sizes of {}. {}", inQuotes(arguments.model), result.error());
    return *result;
}

api::Model loadBound(const Arguments& arguments)
{
    return bound(load(arguments.model), arguments);
}

api::Format formatFor(const Arguments& arguments)
{
    if (arguments.json)
        return api::Format::Json;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets the environment
    return outputIsTerminal() && !std::getenv("NO_COLOR") ? api::Format::ColouredText
                                                          : api::Format::Text;
}

ExitStatus show(const api::Report& report)
{
    if (!report.remark.empty())
        fmt::println(stderr, "{}", report.remark);
    fmt::print("{}", report.text);
    return report.passed ? ExitStatus::Clean : ExitStatus::HasErrors;
}

/// Where an output is asked for, and there is no error or --force.
void writeOutput(const api::Model& model, const Arguments& arguments, bool withTypes = false)
{
    if (arguments.output.empty())
        return;
    if (model.errorCount() > 0 && !arguments.force) {
        fmt::println(stderr, "{} was not written, as the model has {}; --force writes it anyway.",
                     inQuotes(arguments.output), counted(model.errorCount(), "error"));
        return;
    }
    using enum api::Weights;
    const auto weights = arguments.weights == "inside"   ? Inside
                         : arguments.weights == "beside" ? Beside
                                                         : AsSource;
    for (const std::string& warning : orStop(model.save(arguments.output, withTypes, weights)))
        fmt::println(stderr, "warning: {}", warning);
}

std::map<std::string, std::filesystem::path> parseFiles(std::string_view flag,
                                                        const std::vector<std::string>& pairs)
{
    std::map<std::string, std::filesystem::path> files;
    for (const std::string& pair : pairs) {
        const std::size_t split = pair.find('=');
        if (split == std::string::npos)
            refuse("{} needs NAME=VALUE, not {}", flag, inQuotes(pair));
        files[pair.substr(0, split)] = pair.substr(split + 1);
    }
    return files;
}

api::VerifyRequest requestOf(const Arguments& arguments)
{
    api::VerifyRequest request = arguments.verify;
    request.inputs = parseFiles("--input", arguments.inputs);
    // These flags hold for a single input as for samples.
    const api::SetupChoices& setup = request.setup;
    request.imageMean = setup.mean.value_or(request.imageMean);
    request.imageDeviation = setup.deviation.value_or(request.imageDeviation);
    request.imageIsBlueFirst = setup.isBlueFirst.value_or(false);
    request.imageIsBilinear = setup.filter == api::ImageFilter::Bilinear;
    request.sampleRate = setup.sampleRate;
    request.runtime.providerOptions.insert_range(
        parseFiles("--provider-option", arguments.providerOptions));
    return request;
}

ExitStatus writeAndShowChanges(const api::Model& changed, const Arguments& arguments)
{
    const api::Report report = changed.changesReport(formatFor(arguments));
    if (report.passed || changed.errorCount() > 0 || arguments.force)
        writeOutput(changed, arguments);
    else
        fmt::println(stderr,
                     "{} was not written, as the result is refused; --force writes it anyway.",
                     inQuotes(arguments.output));
    return show(report);
}

ExitStatus finishTransform(const api::Expected<api::Model>& result, const Arguments& arguments)
{
    progressBar().clear();
    if (!result)
        refuse("Cannot apply {} to {}: {}", arguments.transform, inQuotes(arguments.model),
               result.error());
    return writeAndShowChanges(bound(*result, arguments), arguments);
}

/// At the last one, since TensorFlow's names have their own. Without one the name is empty.
std::pair<std::string, std::string> splitAtColon(const std::string& text)
{
    const std::size_t colon = text.rfind(':');
    return {colon == std::string::npos ? "" : text.substr(0, colon), text.substr(colon + 1)};
}

api::OnnxsimRequest::Shapes parseShapes(const std::vector<std::string>& texts)
{
    api::OnnxsimRequest::Shapes shapes;
    for (const std::string& text : texts) {
        const auto [name, sizes] = splitAtColon(text);
        for (const auto digits : std::views::split(sizes, ',')) {
            const std::optional<std::int64_t> size = wholeNumberIn(std::string_view(digits));
            if (!size)
                refuse("A shape is written as NAME:1,3,224,224, not as {}", inQuotes(text));
            shapes[name].push_back(*size);
        }
    }
    return shapes;
}

api::CheckRequest checkOf(const Arguments& arguments)
{
    return {.isOn = arguments.checks, .keepsRefused = true, .run = requestOf(arguments)};
}

/// The check runs at those of the bound sizes that the source has. The result may have others.
api::Model loadForChange(const Arguments& arguments)
{
    const api::Model model = load(arguments.model);
    std::map<std::string, std::int64_t> sizes = parseSizes("--bind", arguments.bindings);
    std::erase_if(sizes, [&](const auto& size) { return !model.withSizes({size}); });
    return model.withSizes(sizes).value_or(model);
}

/// A model, or with the ending .npz a file of arrays, which goes into the request.
std::optional<api::Model> loadOther(const Arguments& arguments, api::VerifyRequest& request)
{
    if (lowerCase(arguments.other).ends_with(".npz"))
        request.expectedFile = arguments.other;
    else if (!arguments.other.empty())
        return load(arguments.other);
    return std::nullopt;
}

} // namespace

std::map<std::string, std::int64_t> parseSizes(std::string_view flag,
                                               const std::vector<std::string>& pairs)
{
    std::map<std::string, std::int64_t> sizes;
    for (const std::string_view pair : pairs) {
        const std::size_t split = pair.rfind('=');
        const std::optional<std::int64_t> size = wholeNumberIn(pair.substr(split + 1));
        if (split == std::string_view::npos || !size)
            refuse("{} needs NAME=SIZE with a whole number, not {}", flag, inQuotes(pair));
        sizes[std::string(pair.substr(0, split))] = *size;
    }
    return sizes;
}

ExitStatus inferCommand(const Arguments& arguments)
{
    const api::Model model = loadBound(arguments);
    writeOutput(model, arguments, true);
    return show(model.inferReport(formatFor(arguments)));
}

ExitStatus traceCommand(const Arguments& arguments)
{
    return show(orStop(loadBound(arguments).traceReport(arguments.value, formatFor(arguments))));
}

ExitStatus explainCommand(const Arguments& arguments)
{
    if (arguments.asksForFusion)
        return show(
            orStop(loadBound(arguments).fusionReport(arguments.value, formatFor(arguments))));
    return show(orStop(
        loadBound(arguments).explainReport(arguments.value, arguments.axis, formatFor(arguments))));
}

ExitStatus editCommand(const Arguments& arguments)
{
    const auto edited = loadForChange(arguments).edited(
        orRefuse(readFile(arguments.script, largestScriptFile)), checkOf(arguments));
    progressBar().clear();
    if (!edited)
        refuse("In {}: {}", inQuotes(arguments.script), edited.error());
    return writeAndShowChanges(bound(*edited, arguments), arguments);
}

ExitStatus transformCommand(const Arguments& arguments)
{
    return finishTransform(loadForChange(arguments).transformed(
                               arguments.transform, arguments.parameters, checkOf(arguments)),
                           arguments);
}

ExitStatus simplifyCommand(const Arguments& arguments)
{
    if (arguments.output.empty())
        refuse("simplify needs OUT, or --output; see --help");
    api::OnnxsimRequest request = arguments.onnxsim.request;
    request.inputShapes = parseShapes(arguments.onnxsim.inputShapes);
    request.testShapes = parseShapes(arguments.onnxsim.testShapes);
    if (const auto skip = arguments.parameters.find("skip"); skip != arguments.parameters.end())
        request.skip = std::get<std::vector<std::string>>(skip->second);
    api::CheckRequest check = checkOf(arguments);
    for (const std::string& text : arguments.onnxsim.inputFiles)
        check.run.inputs.insert(splitAtColon(text));
    return finishTransform(loadForChange(arguments)
                               .protecting(api::filesOf(check.run))
                               .simplifiedAsAsked(request, check),
                           arguments);
}

ExitStatus fixCommand(const Arguments& arguments)
{
    const api::Model model = loadBound(arguments);
    api::RepairRequest request{
        .onlySure = !arguments.guesses, .run = requestOf(arguments), .keepsRefused = true};
    std::optional<api::Model> against;
    for (const std::string& reference : arguments.references) {
        if (reference.contains('=') && !std::filesystem::exists(reference))
            request.outputs.merge(parseFiles("--against", {reference}));
        else if (std::exchange(against, load(reference)))
            refuse("--against takes one model, not several");
    }
    if (arguments.output.empty())
        return show(orStop(model.fixesReport(request, against, formatFor(arguments))));
    return writeAndShowChanges(orStop(model.repaired(request, against)), arguments);
}

ExitStatus verifyCommand(const Arguments& arguments)
{
    api::VerifyRequest request = requestOf(arguments);
    const api::Model model = loadBound(arguments);
    const std::optional<api::Model> against = loadOther(arguments, request);
    return show(orStop(model.verifyReport(request, against, formatFor(arguments))));
}

ExitStatus answerCommand(const Arguments& arguments)
{
    const api::Model model = loadBound(arguments);
    std::optional<api::Model> against;
    if (!arguments.other.empty())
        against = load(arguments.other);
    return show(orStop(model.answerReport(requestOf(arguments), against, formatFor(arguments))));
}

ExitStatus setupCommand(const Arguments& arguments)
{
    return show(orStop(loadBound(arguments).setUp(arguments.verify.setup, formatFor(arguments))));
}

ExitStatus narrowCommand(const Arguments& arguments)
{
    return writeAndShowChanges(orStop(loadBound(arguments).narrowed(requestOf(arguments), true)),
                               arguments);
}

ExitStatus harmCommand(const Arguments& arguments)
{
    const api::Model model = loadBound(arguments);
    const api::Model source = load(arguments.other);
    if (arguments.output.empty())
        return show(orStop(model.harmReport(requestOf(arguments), source, formatFor(arguments))));
    return writeAndShowChanges(
        orStop(model.dequantised(requestOf(arguments), source, arguments.layers)), arguments);
}

ExitStatus reduceCommand(const Arguments& arguments)
{
    api::VerifyRequest request = requestOf(arguments);
    const std::optional<api::Model> against = loadOther(arguments, request);
    return show(orStop(loadBound(arguments).reduce(request, arguments.command, arguments.output,
                                                   formatFor(arguments), against)));
}

ExitStatus costCommand(const Arguments& arguments)
{
    const api::Model model = loadBound(arguments);
    if (!arguments.output.empty())
        orStop(model.writeCostAsCsv(arguments.output));
    return show(model.costReport(formatFor(arguments)));
}

ExitStatus profileCommand(const Arguments& arguments)
{
    return show(orStop(loadBound(arguments).profileReport(requestOf(arguments), arguments.other,
                                                          formatFor(arguments))));
}

ExitStatus checkCommand(const Arguments& arguments)
{
    return show(orStop(loadBound(arguments).targetReport(arguments.other, formatFor(arguments))));
}

ExitStatus diffCommand(const Arguments& arguments)
{
    const api::Model first = loadBound(arguments);
    return show(first.diffReport(load(arguments.other), formatFor(arguments)));
}

ExitStatus renderCommand(const Arguments& arguments)
{
    const api::Model model = loadBound(arguments);
    orStop(model.render(arguments.output, arguments.collapse));
    return show(model.problemsReport(formatFor(arguments)));
}

} // namespace fixpoint::cli
