#include "fixpoint/fixpoint.h"

#include "core/edit/declare.h"
#include "core/infer/analysis.h"
#include "core/infer/sizes/requirements.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/repair/diagnosis.h"
#include "core/script/script.h"

#include <ranges>

namespace fixpoint::api {
namespace {

std::string messageOf(const Error& error)
{
    return error.message;
}

} // namespace

struct Model::State : Analysis {
    explicit State(const fixpoint::Model& model, const InferenceOptions& options = {})
        : Analysis(analyse(model, options))
    {
        for (const ValueId value : index().graph(fixpoint::Model::mainGraph).values) {
            if (index().definition(value).exists())
                byName.emplace(model.values[value].name, value);
        }
    }

    std::vector<std::string> namesOf(std::span<const Declaration> ports, bool withConstants) const
    {
        std::vector<std::string> names;
        for (const Declaration& port : ports) {
            if (withConstants || !index().isStoredConstant(port.value))
                names.push_back(model().values[port.value].name);
        }
        return names;
    }

    TextMap<ValueId> byName;
};

Model::Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Expected<Model> Model::open(const std::filesystem::path& path)
{
    return loadModel(path)
        .transform(
            [](const fixpoint::Model& model) { return Model(std::make_shared<State>(model)); })
        .transform_error(messageOf);
}

std::vector<std::string> Model::inputs() const
{
    return state_->namesOf(*state_->model().main().inputs, false);
}

std::vector<std::string> Model::outputs() const
{
    return state_->namesOf(*state_->model().main().outputs, true);
}

std::optional<ValueType> Model::typeOf(const std::string& value) const
{
    const auto found = state_->byName.find(value);
    if (found == state_->byName.end())
        return std::nullopt;
    const SlotId slot = state_->slot(mainScope, found->second);
    const Type& type = state_->type(slot);
    ValueType result{.text = toString(type)};
    if (!type.isContainer() && type.dtype != DType::Unknown)
        result.dtype = toString(type.dtype);
    if (type.shape)
        result.shape = *type.shape | std::views::transform([](Dim dim) { return toString(dim); }) |
                       std::ranges::to<std::vector>();
    if (state_->kind(slot) != Kind::None)
        result.kind = toString(state_->kind(slot));
    return result;
}

std::vector<Problem> Model::problems() const
{
    std::vector<Problem> all;
    for (const fixpoint::Problem& problem : state_->problems())
        all.push_back({static_cast<Problem::Severity>(problem.severity),
                       problem.node ? state_->model().nameOf(problem.node) : "", problem.message});
    return all;
}

std::vector<std::string> Model::requirements() const
{
    return requirementsOf(*state_) | std::views::transform(&Requirement::text) |
           std::ranges::to<std::vector>();
}

Expected<Model> Model::withSizes(const std::map<std::string, std::int64_t>& sizes) const
{
    const InferenceOptions options{Bindings(sizes.begin(), sizes.end())};
    return checkBindings(state_->index(), options.bindings)
        .transform([&] { return Model(std::make_shared<State>(state_->model(), options)); })
        .transform_error(messageOf);
}

Expected<Model> Model::edited(const std::string& script) const
{
    return splitScript(script)
        .and_then([&](const auto& lines) { return replay(state_->model(), lines); })
        .transform([&](const Revision& revision) {
            return Model(std::make_shared<State>(readyToSave(state_->model(), revision.model),
                                                 state_->options()));
        })
        .transform_error(
            [](const Error& error) { return "The script cannot be applied: " + error.message; });
}

Model Model::repaired() const
{
    return Model(std::make_shared<State>(repair(state_->model(), state_->options()).model,
                                         state_->options()));
}

Expected<> Model::save(const std::filesystem::path& path, bool withTypes) const
{
    const fixpoint::Model& model = state_->model();
    return saveModel(withTypes ? withInferredTypes(Inferencer().types(model)) : model, path)
        .transform_error(messageOf);
}

} // namespace fixpoint::api
