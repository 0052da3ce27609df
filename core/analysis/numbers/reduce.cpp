#include "core/analysis/numbers/reduce.h"

#include "core/compare/kept_run.h"
#include "core/edit/fragment.h"
#include "core/edit/node_edits.h"
#include "core/infer/analysis.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/model_file.h"
#include "core/io/output_guard.h"
#include "core/io/save.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

using Nodes = std::vector<NodeId>;

constexpr const char* inputsEnding = ".npz";
constexpr const char* otherPartEnding = ".other.onnx";
constexpr int mostTries = 200;

class Reducer {
public:
    Reducer(TypedGraph types, NamedTensors inputs, const VerifyOptions& options,
            const FailureTest& fails, const Context& context)
        : known_{std::move(types), std::move(inputs)},
          options_(options),
          fails_(fails),
          context_(context)
    {
    }

    Reduction reduce() &&
    {
        Nodes nodes = index().graph(Model::mainGraph).order;
        best_ = {index().model(), known_.inputs, {}, nodes.size(), 2};
        const std::optional<Failure> failure = fails_(best_.model, best_.inputs);
        if (!failure)
            refuse("The whole model does not fail, so there is nothing to reduce");
        const NamedTensors one{{"x", tensorOfReals(DType::Float32, {1}, std::array{1.0})}};
        const std::optional<Failure> control = fails_(trivialModelLike(index().model()), one);
        if (control && control->signature == failure->signature)
            refuse("A model of one Identity, in the same opsets, fails too, so no node is at "
                   "fault. {}",
                   control->message);
        signature_ = failure->signature;
        best_.failure = failure->message;
        std::erase_if(nodes, [&](NodeId node) { return index().ports().traits(node).isConstant; });

        nodes.resize(fewestThatFail(nodes.size(), [&](std::size_t count) {
            return Nodes(std::from_range, nodes | std::views::take(count));
        }));
        if (nodes.empty())
            return std::move(best_);
        if (Nodes needed = ancestorsOf(nodes); needed.size() < nodes.size() && stillFails(needed))
            nodes = std::move(needed);
        learnValuesOf(std::span(nodes).first(nodes.size() - 1));
        const auto last = [&](std::size_t count) {
            return Nodes(std::from_range, std::span(nodes).last(count));
        };
        dropInnerNodes(last(fewestThatFail(nodes.size(), last)));
        return std::move(best_);
    }

private:
    const ModelIndex& index() const { return known_.types.index(); }

    /// All of them are known to fail.
    std::size_t fewestThatFail(std::size_t all, const std::function<Nodes(std::size_t)>& take)
    {
        std::size_t passing = 0;
        while (passing + 1 < all) {
            const std::size_t middle = std::midpoint(passing, all);
            if (stillFails(take(middle)))
                all = middle;
            else
                passing = middle;
        }
        return all;
    }

    void dropInnerNodes(Nodes nodes)
    {
        for (std::size_t chunk = (nodes.size() - 1) / 2; chunk > 0; chunk /= 2) {
            for (std::size_t first = 1; first + chunk < nodes.size() && best_.runs < mostTries;) {
                Nodes fewer = nodes;
                const auto start = fewer.begin() + static_cast<std::ptrdiff_t>(first);
                fewer.erase(start, start + static_cast<std::ptrdiff_t>(chunk));
                if (stillFails(fewer))
                    nodes = std::move(fewer);
                else
                    first += chunk;
            }
        }
    }

    /// The last node, and those of the others that it depends on.
    Nodes ancestorsOf(const Nodes& nodes) const
    {
        std::unordered_set<NodeId> needed{nodes.back()};
        for (const NodeId node : nodes | std::views::reverse) {
            for (const ValueId input :
                 needed.contains(node) ? index().reads(node) : std::vector<ValueId>{})
                needed.insert(input ? index().definition(input).producer : NodeId{});
        }
        return {std::from_range,
                nodes | std::views::filter([&](NodeId node) { return needed.contains(node); })};
    }

    /// Where ONNX Runtime cannot run them, the cuts get random inputs.
    void learnValuesOf(std::span<const NodeId> nodes)
    {
        const auto [model, inputs] = partWith(nodes);
        const TypedGraph types = Inferencer().types(model);
        const Result<RunResult> result =
            runForReal(types, {{inputs}, computedValues(types), options_.settings},
                       {context_.runner, context_.stop})
                .front();
        ++best_.runs;
        for (const auto& [value, trips] : result.value_or(RunResult{}).observed) {
            if (model.values[value].graph == Model::mainGraph && !faultOf(trips.back()))
                known_.inputs[model.values[value].name] = trips.back();
        }
    }

    /// Small integers become constants, since other values for a shape would make no sense.
    std::pair<Model, NamedTensors> partWith(std::span<const NodeId> nodes) const
    {
        Model part = fragmentOf(known_.types, nodes);
        NamedTensors inputs;
        std::vector<Declaration> open;
        for (Declaration input : *part.main().inputs) {
            const auto real = known_.inputs.find(part.values[input.value].name);
            if (real != known_.inputs.end() && !input.type.isContainer())
                input.setType(real->second.type());
            const bool isConstant = real != known_.inputs.end() && isInteger(real->second.dtype) &&
                                    real->second.dims.size() <= 1 &&
                                    elementCount(real->second) <= maxRank &&
                                    !index().definition(index().findValue(real->first)).isInput();
            if (isConstant)
                part.graphs.edit(Model::mainGraph)
                    .initializers.edit()
                    .push_back({input.value, real->second});
            else if (real != known_.inputs.end())
                inputs.insert(*real);
            if (!isConstant || part.listsConstantsAsInputs())
                open.push_back(input);
        }
        part.graphs.edit(Model::mainGraph).inputs = std::move(open);
        return {part,
                sampleInputs(Inferencer().types(part), inputs, options_.seed).value_or(inputs)};
    }

    bool stillFails(const Nodes& nodes)
    {
        // The count of runs is not known, so each takes a share of what is left.
        constexpr double leftAfterRun = 0.9;
        context_.progress(1 - std::pow(leftAfterRun, best_.runs++));
        auto [model, inputs] = partWith(nodes);
        // A part that the cut itself has broken would fail for another reason.
        if (model.main().inputs->size() > inputs.size() + model.main().initializers->size())
            return false;
        const std::optional<Failure> failure = fails_(model, inputs);
        if (context_.stop.stop_requested())
            refuse("The search was cancelled");
        if (!failure || failure->signature != signature_)
            return false;
        best_ = {std::move(model), std::move(inputs), failure->message, best_.nodesBefore,
                 best_.runs};
        return true;
    }

    /// Its inputs grow by the values that were computed.
    KeptRun known_;
    const VerifyOptions& options_;
    const FailureTest& fails_;
    const Context& context_;
    Reduction best_;
    std::string signature_;
};

/// A name in an .npz file cannot start with a slash, and the files must agree.
Model withNamesOfArrays(const Model& part)
{
    Model model = part;
    for (const Declaration& input : *part.main().inputs) {
        const std::string& name = part.values[input.value].name;
        if (!name.starts_with('/'))
            continue;
        if (const auto renamed = apply(ModelIndex(model), RenameValue{input.value, name.substr(1)}))
            model = renamed->model;
    }
    return model;
}

bool holdsOnlyInputsOf(const std::filesystem::path& archive, const std::filesystem::path& model)
{
    const Result<NpzContents> contents = loadNpz(archive);
    const Result<Model> part = loadModel(model);
    if (!contents || !part || !contents->unreadable.empty())
        return false;
    const ModelIndex index(*part);
    return std::ranges::all_of(contents->arrays | std::views::keys, [&](const std::string& name) {
        return index.findValue(name) && index.definition(index.findValue(name)).isInput();
    });
}

} // namespace

Result<Reduction> reduce(const Model& model, const VerifyOptions& options, const FailureTest& fails,
                         const Context& context)
{
    return attempt([&] {
        TypedGraph types = Inferencer().types(
            model, {.bindings = orRefuse(sampleSizes(model, options.bindings, options.inputs))});
        NamedTensors inputs = orRefuse(sampleInputs(types, options.inputs, options.seed));
        return Reducer(std::move(types), std::move(inputs), options, fails, context).reduce();
    });
}

Result<Reduction> reduceAsAsked(const Model& model, const VerifyOptions& options,
                                const std::vector<std::string>& command, const Context& context)
{
    if (!command.empty() && options.hasReference())
        return failure("Give a command or something to compare with, but not both");
    if (!command.empty())
        return reduce(model, options, failsInCommand(command, options.settings, context), context);
    if (options.against)
        return reduceDifference(model, options, context);
    if (options.otherSettings)
        return reduce(model, options, differsBetweenSettings(options, context), context);
    if (!options.arrays.empty())
        return failure("A difference from arrays cannot be reduced; compare with a model");
    return reduce(model, options, failsInRuntime(options.settings, context), context);
}

Result<> checkReductionOutput(const std::filesystem::path& path, const Model& model,
                              const VerifyOptions& options)
{
    return attempt([&] {
        std::vector read{model.header->source.file};
        if (options.against)
            read.push_back(options.against->header->source.file);
        // With no file of its own, it may replace none that was read.
        ModelSource source = havingRead(model, read).header->source;
        source.file.clear();
        const auto inputs = std::filesystem::path(path).replace_extension(inputsEnding);
        const auto other = std::filesystem::path(path).replace_extension(otherPartEnding);
        if (isSameFile(path, inputs))
            refuse("Cannot write {}: the part's inputs get that name", inQuotes(path.string()));
        orRefuse(checkModelOutput(path, source));
        orRefuse(checkOutput(inputs, source));
        std::vector unnamed{inputs};
        if (options.against) {
            orRefuse(checkModelOutput(other, source));
            unnamed.push_back(other);
        }
        for (const std::filesystem::path& file : unnamed) {
            if (std::error_code absent;
                std::filesystem::exists(file, absent) && !holdsOnlyInputsOf(inputs, path))
                refuse("The result would replace {}; choose another name for it",
                       inQuotes(file.string()));
        }
    });
}

Result<> saveReduction(const Reduction& reduction, const std::filesystem::path& path)
{
    const auto beside = [&](const char* ending) {
        return std::filesystem::path(path).replace_extension(ending);
    };
    return attempt([&] {
        orRefuse(saveModel(withNamesOfArrays(reduction.model), path));
        if (const Result<> saved =
                saveNpz(reduction.inputs, beside(inputsEnding), reduction.model.header->source);
            !saved)
            refuse("The model is written, but not its inputs. {}", saved.error().message);
        if (reduction.other)
            orRefuse(saveModel(withNamesOfArrays(*reduction.other), beside(otherPartEnding)));
    });
}

std::string toString(const Reduction& reduction)
{
    return fmt::format("{} of {} left, after {}. {}", reduction.model.main().nodes->size(),
                       counted(reduction.nodesBefore, "node"),
                       counted(static_cast<std::size_t>(reduction.runs), "run"), reduction.failure);
}

} // namespace fixpoint
