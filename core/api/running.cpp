#include "core/api/model_state.h"
#include "core/infer/types/callee.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/output_guard.h"
#include "core/report/reports.h"
#include "core/run/given_inputs.h"
#include "core/run/sample_inputs.h"
#include "core/samples/samples.h"
#include "core/script/checks.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/precision/float16_search.h"

#include <cmath>
#include <ranges>
#include <set>

namespace fixpoint::api {
namespace {

void saveValues(const Verification& verification, const std::filesystem::path& path,
                const ModelSource& source)
{
    NamedTensors values;
    const KeptRun& run = *verification.run;
    for (const auto& [id, trips] : run.result.observed) {
        const Value& value = run.types.model().values[id];
        if (value.graph == fixpoint::Model::mainGraph && isComparable(trips.back()))
            values[value.name] = trips.back();
    }
    orRefuse(saveNpz(values, path, source));
}

/// Ahead of the run, which may be long.
void checkSavedArrays(const VerifyRequest& request, const ModelSource& source)
{
    for (const std::filesystem::path& path : {request.savedInputs, request.savedValues}) {
        if (!path.empty())
            orRefuse(checkOutput(path, source));
    }
    if (!request.savedInputs.empty() && isSameFile(request.savedInputs, request.savedValues))
        refuse("The inputs and the values cannot both go to {}",
               inQuotes(request.savedInputs.string()));
}

NamedTensors tensorsOf(const Arrays& arrays)
{
    NamedTensors tensors;
    for (const auto& [name, array] : arrays) {
        if (!parseDType(array.dtype))
            refuse("The input {} is {}, which ONNX does not have", inQuotes(name),
                   inQuotes(array.dtype));
        tensors[name] = TensorView(array).internal();
        if (const std::optional<std::string> fault = faultOf(tensors[name]))
            refuse("The input {} cannot be used: {}", inQuotes(name), *fault);
    }
    return tensors;
}

ValueId tensorNamed(const TypedGraph& types, const std::string& name)
{
    const ValueId value = types.index().findValue(name);
    if (!value || types.model().values[value].graph != fixpoint::Model::mainGraph ||
        !types.index().definition(value).exists() || types.type(value).isContainer())
        refuse("The main graph has no tensor called {}", inQuotes(name));
    return value;
}

LayerRanking rankingOf(const Snapshot& own, const VerifyOptions& options)
{
    return orRefuse(rankQuantisedLayers(orRefuse(verify(own.model, options, own.context)),
                                        options.settings, own.context));
}

} // namespace

RunSettings settingsOf(const Runtime& runtime)
{
    return {.provider = runtime.provider,
            .library = runtime.library,
            .customOperators = runtime.customOperators,
            .seconds = runtime.seconds,
            .memory = runtime.memory << 20U,
            .budget = runtime.diskBudget << 20U,
            .providerOptions = runtime.providerOptions,
            .providerLibrary = runtime.providerLibrary};
}

Array arrayOf(const Tensor& tensor)
{
    Array array{std::string(toString(tensor.dtype)), tensor.dims};
    if (tensor.dtype == DType::String)
        array.strings = orRefuse(stringsOf(tensor));
    else
        array.data = orRefuse(rawData(tensor));
    return array;
}

std::vector<std::filesystem::path> filesOf(const VerifyRequest& request)
{
    std::vector files{request.inputsFile, request.expectedFile, request.runtime.library,
                      request.runtime.providerLibrary};
    files.append_range(request.inputs | std::views::values);
    files.append_range(request.runtime.customOperators);
    files.append_range(std::array{request.samples, request.setup.labels.value_or("")});
    std::erase(files, "");
    return files;
}

Report withNotes(Report report, std::span<const std::string> notes)
{
    for (const std::string& note : notes)
        report.remark += (report.remark.empty() ? "note: " : "\nnote: ") + note;
    return report;
}

RunPlan optionsFor(const Snapshot& snapshot, const VerifyRequest& request, const Snapshot* other)
{
    if (request.tolerance && !(std::isfinite(*request.tolerance) && *request.tolerance >= 0))
        refuse("The tolerance must be a number from 0 up, not {}", *request.tolerance);
    GivenInputs given = orRefuse(
        readInputs(snapshot.model, snapshot.options.bindings,
                   {{request.inputs.begin(), request.inputs.end()},
                    request.inputsFile,
                    {request.imageMean, request.imageDeviation, request.imageIsBlueFirst,
                     request.imageIsBilinear ? ResizeFilter::Bilinear : ResizeFilter::Bicubic},
                    tensorsOf(request.arrays),
                    request.sampleRate}));
    VerifyOptions options{.bindings = snapshot.options.bindings,
                          .inputs = std::move(given.tensors),
                          .seed = request.seed,
                          .tolerance = request.tolerance,
                          .settings = settingsOf(request.runtime),
                          .steps = request.steps};
    if (other)
        options.against = other->model;
    if (!request.samples.empty()) {
        const fixpoint::Model& source = other ? other->model : snapshot.model;
        options.samples = std::make_shared<const Samples>(orRefuse(Samples::open(
            request.samples, orRefuse(setupOf(snapshot.model, source, request.setup)))));
    }
    if (!request.expectedFile.empty()) {
        NpzContents expected = orRefuse(loadNpz(request.expectedFile));
        options.arrays = std::move(expected.arrays);
        for (const auto& [name, cause] : expected.unreadable)
            given.notes.push_back(
                fmt::format("The array {} is not compared, since {}.", inQuotes(name), cause));
    }
    if (!request.expectedFile.empty() && options.arrays.empty())
        refuse("{} holds no array to compare with", inQuotes(request.expectedFile.string()));
    options.arrays.merge(tensorsOf(request.expected));
    if (request.otherOptimisation || request.otherProvider) {
        RunSettings& settings = options.otherSettings.emplace(options.settings);
        if (request.otherProvider)
            settings = settings.onProvider(*request.otherProvider);
        settings.optimisation = static_cast<fixpoint::Optimisation>(
            request.otherOptimisation.value_or(Optimisation::None));
    }
    return {std::move(options), std::move(given.notes)};
}

Expected<Report> Model::verifyReport(const VerifyRequest& request,
                                     const std::optional<Model>& against, Format format) const
{
    return tryTo([&] {
        const ModelSource source = havingRead(state_->model, filesOf(request)).header->source;
        checkSavedArrays(request, source);
        const Snapshot* other = against ? against->state_.get() : nullptr;
        const auto [options, notes] = optionsFor(*state_, request, other);
        std::optional<AnswerSection> answers;
        if (options.samples || request.leastAgreement)
            answers = answersFor(*state_, other, request, options);
        Result<Verification> run = verify(state_->model, options, state_->context);
        // Where inference knows why it cannot run, that says more than the runtime does.
        if (!run && errorCount() > 0)
            return failedRunReport(state_->analysis(), run.error(), format);
        if (!run)
            refuse("Cannot verify {}. {}", inQuotes(state_->path), run.error().message);
        run->notes.append_range(notes);
        if (!request.savedInputs.empty())
            orRefuse(saveNpz(run->run->inputs, request.savedInputs, source));
        if (!request.savedValues.empty())
            saveValues(*run, request.savedValues, source);
        return fixpoint::verifyReport(state_->model, *run, request.withAllValues,
                                      answers ? &*answers : nullptr, format);
    });
}

Expected<Arrays> Model::run(const VerifyRequest& request,
                            const std::vector<std::string>& values) const
{
    return tryTo([&] {
        const TypedGraph& types = state_->analysis();
        const VerifyOptions options = optionsFor(*state_, request).options;
        for (const std::string& input : inputs()) {
            const bool hasDefault = types.index().initializerOf(types.index().findValue(input));
            if (!options.inputs.contains(input) && !hasDefault)
                refuse("The input {} is not given", inQuotes(input));
        }
        RunRequest asked{options.inputs, {}, options.settings};
        for (const std::string& name : std::set(std::from_range, values)) {
            const ValueId value = tensorNamed(types, name);
            asked.observed.emplace_back(value, types.type(value));
        }
        const KeptRun run{types, options.inputs,
                          orRefuse(fixpoint::run(state_->model, asked, state_->context))};
        Arrays arrays;
        for (const ValueId value : asked.observed | std::views::keys) {
            const std::string& name = state_->model.values[value].name;
            const std::optional<Tensor> tensor = run.tensorOf(value);
            if (!tensor)
                refuse("The run has not computed {}", inQuotes(name));
            arrays[name] = arrayOf(*tensor);
        }
        if (values.empty()) {
            for (const auto& [name, tensor] : run.result.outputs)
                arrays[name] = arrayOf(tensor);
        }
        return arrays;
    });
}

Expected<Arrays> Model::completedInputs(const VerifyRequest& request) const
{
    return tryTo([&] {
        const VerifyOptions options = optionsFor(*state_, request).options;
        constexpr SampleStyle style{SampleStyle::Sizes::Prompt, SampleStyle::Fill::Plain};
        const Bindings sizes =
            orRefuse(sampleSizes(state_->model, options.bindings, options.inputs, style));
        const TypedGraph types = Inferencer().types(state_->model, {.bindings = sizes});
        Arrays arrays;
        for (const auto& [name, tensor] :
             orRefuse(sampleInputs(types, options.inputs, options.seed, style)))
            arrays[name] = arrayOf(tensor);
        return arrays;
    });
}

Expected<Model> Model::narrowed(const VerifyRequest& request, bool keepsRefused) const
{
    return tryTo([&] {
        const auto [options, notes] = optionsFor(*state_, request);
        const Float16Search search =
            orRefuse(searchFloat16(state_->model, options, state_->context));
        Revision revision = revisionOf(state_->model, search, state_->context);
        return Model(std::make_shared<ModelState>(
            revised(*state_, std::move(revision), notes, keepsRefused)));
    });
}

Expected<Report> Model::harmReport(const VerifyRequest& request, const Model& floatModel,
                                   Format format) const
{
    return tryTo([&] {
        const auto [options, notes] = optionsFor(*state_, request, floatModel.state_.get());
        return withNotes(fixpoint::harmReport(state_->model, rankingOf(*state_, options), format),
                         notes);
    });
}

Expected<Model> Model::dequantised(const VerifyRequest& request, const Model& floatModel,
                                   std::size_t layers) const
{
    return tryTo([&] {
        const auto [options, inputNotes] = optionsFor(*state_, request, floatModel.state_.get());
        const LayerRanking ranking = rankingOf(*state_, options);
        std::vector<Edit> edits;
        std::vector<std::string> notes;
        for (const LayerHarm& layer : ranking.layers | std::views::take(layers)) {
            edits.append_range(layer.edits);
            notes.push_back(describeNode(state_->model, layer.node) + " is float again.");
        }
        Revision revision = orRefuse(revise(ModelIndex(state_->model), edits, state_->context));
        revision.notes = std::move(notes);
        const Judgement judgement =
            judge(readyToSave(state_->model, revision.model), options, state_->context);
        if (judgement.ground == Ground::Fails)
            revision.refusal = judgement.reason;
        revision.notes.push_back("Against the float model: " + judgement.reason);
        return Model(
            std::make_shared<ModelState>(revised(*state_, std::move(revision), inputNotes)));
    });
}

Expected<Report> Model::reduce(const VerifyRequest& request,
                               const std::vector<std::string>& command,
                               const std::filesystem::path& output, Format format,
                               const std::optional<Model>& against) const
{
    return tryTo([&] {
        auto [options, notes] =
            optionsFor(*state_, request, against ? against->state_.get() : nullptr);
        options = withFirstSample(state_->model, std::move(options), state_->context);
        const fixpoint::Model model = havingRead(state_->model, filesOf(request));
        orRefuse(checkReductionOutput(output, model, options));
        const Reduction reduction =
            orRefuse(reduceAsAsked(model, options, command, state_->context));
        orRefuse(saveReduction(reduction, output));
        const std::string runtime =
            command.empty() ? runtimeVersion(options.settings, state_->context) : "";
        return withNotes(reduceReport(reduction, runtime, format), notes);
    });
}

} // namespace fixpoint::api
