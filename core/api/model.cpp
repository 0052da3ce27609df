#include "core/api/model_state.h"
#include "core/edit/declare.h"
#include "core/infer/causes.h"
#include "core/infer/sizes/requirements.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/model_folder.h"
#include "core/io/output_guard.h"
#include "core/io/save.h"
#include "core/run/runner.h"
#include "core/support/refuse.h"

#include <ranges>

// Opening a model, asking it and saving it.

namespace fixpoint::api {
namespace {

/// Unlike a number that is declared for an open size.
bool isWrongAtEverySize(const TypedGraph& types, ValueId value)
{
    const std::optional<Shape> inferred = commonType(types, value).shape;
    const auto mayBeEqual = [](Dim a, Dim b) { return !a.isNumber() || !b.isNumber() || a == b; };
    const auto isWrong = [&](const Declaration& declaration) {
        return declaration.value == value && declaration.type.shape && inferred &&
               !std::ranges::equal(*declaration.type.shape, *inferred, mayBeEqual);
    };
    const Graph& graph = types.model().graphs[types.model().values[value].graph];
    return std::ranges::any_of(*graph.outputs, isWrong) ||
           std::ranges::any_of(*graph.valueInfo, isWrong);
}

} // namespace

Context contextOf(Settings settings)
{
    Context context{std::move(settings.runner), std::move(settings.stop)};
    if (settings.progress)
        context.progress = std::move(settings.progress);
    return context;
}

std::filesystem::path defaultRunner()
{
    return findRunner();
}

Model::Model(std::shared_ptr<const ModelState> state) : state_(std::move(state)) {}

Expected<Model> Model::open(const std::filesystem::path& path, Settings settings)
{
    return tryTo([&] {
        const std::filesystem::path file = orRefuse(fixpoint::modelsAt(path)).front();
        return Model(std::make_shared<ModelState>(
            Snapshot{orRefuse(loadModel(file)), file, contextOf(std::move(settings))}));
    });
}

Expected<Model> Model::fromBytes(std::string bytes, Settings settings)
{
    return tryTo([&] {
        return Model(std::make_shared<ModelState>(
            Snapshot{orRefuse(loadModelFromBytes(Bytes(std::move(bytes)))), "model",
                     contextOf(std::move(settings))}));
    });
}

Model Model::withStop(std::stop_token stop, std::function<void(double)> progress) const
{
    auto state = std::make_shared<ModelState>(*state_);
    state->context = contextOf({state_->context.runner, std::move(stop), std::move(progress)});
    return Model(std::move(state));
}

Model Model::protecting(const std::vector<std::filesystem::path>& files) const
{
    auto state = std::make_shared<ModelState>(*state_);
    state->model = havingRead(state->model, files);
    return Model(std::move(state));
}

std::vector<std::string> Model::inputs() const
{
    std::vector<std::string> names;
    for (const Declaration& input : *state_->model.main().inputs) {
        if (!state_->index().isStoredConstant(input.value))
            names.push_back(state_->model.values[input.value].name);
    }
    return names;
}

std::vector<std::string> Model::outputs() const
{
    std::vector<std::string> names;
    for (const Declaration& output : *state_->model.main().outputs)
        names.push_back(state_->model.values[output.value].name);
    return names;
}

std::optional<ValueType> Model::typeOf(const std::string& value) const
{
    const std::optional<ValueView> found = this->value(value);
    if (!found || found->graph() != graph() ||
        !state_->index().definition(ValueId{found->id}).exists())
        return std::nullopt;
    return found->type();
}

std::vector<Problem> Model::problems() const
{
    std::vector<Problem> all;
    for (const auto& [problem, positions] : causesOf(state_->analysis()))
        all.push_back({static_cast<Problem::Severity>(problem.severity),
                       problem.node ? state_->model.nameOf(problem.node) : "", problem.message});
    return all;
}

std::size_t Model::errorCount() const
{
    return fixpoint::errorCount(state_->analysis());
}

std::vector<std::string> Model::contradictions() const
{
    const Analysis& analysis = state_->analysis();
    const auto contradicts = [&](const fixpoint::Problem& problem) {
        if (problem.kind == ProblemKind::StaleShape)
            return isWrongAtEverySize(analysis, problem.value);
        const Tensor* weight =
            problem.value ? analysis.index().initializerOf(problem.value) : nullptr;
        const bool lacksData =
            problem.kind == ProblemKind::BadTensor && (!weight || weight->external);
        return problem.severity == Severity::Error && !lacksData;
    };
    return {std::from_range, analysis.problems() | std::views::filter(contradicts) |
                                 std::views::transform(&fixpoint::Problem::message)};
}

std::vector<std::string> Model::requirements() const
{
    return requirementsOf(state_->analysis()) | std::views::transform(&Requirement::text) |
           std::ranges::to<std::vector>();
}

Expected<Model> Model::withSizes(const std::map<std::string, std::int64_t>& sizes) const
{
    if (sizes.empty() && state_->options.bindings.empty())
        return *this;
    return tryTo([&] {
        Snapshot bound = *state_;
        bound.options.bindings = Bindings(sizes.begin(), sizes.end());
        if (!sizes.empty())
            orRefuse(checkBindings(state_->index(), bound.options.bindings));
        return Model(std::make_shared<ModelState>(std::move(bound)));
    });
}

fixpoint::Model ModelState::withTypes() const
{
    if (options.bindings.empty())
        return withInferredTypes(analysis());
    return withInferredTypes(Inferencer().types(model, {.operators = options.operators}));
}

Expected<std::string> Model::bytes(bool withTypes) const
{
    return tryTo(
        [&] { return orRefuse(modelBytes(withTypes ? state_->withTypes() : state_->model)); });
}

Expected<std::vector<std::string>> Model::save(const std::filesystem::path& path, bool withTypes,
                                               Weights weights) const
{
    return tryTo([&] {
        const fixpoint::Model model = withTypes ? state_->withTypes() : state_->model;
        using enum Weights;
        const WeightPlacement placement = weights == Inside   ? WeightPlacement::Inside
                                          : weights == Beside ? WeightPlacement::Beside
                                                              : WeightPlacement::AsSource;
        std::vector<std::string> warnings;
        if (const std::optional<std::string> loss = lossOnSaving(model, path))
            warnings.push_back(*loss);
        orRefuse(saveModel(model, path, {.weights = placement, .stop = state_->context.stop}));
        return warnings;
    });
}

} // namespace fixpoint::api
