#include "core/api/model_state.h"
#include "core/io/arrays/tensor_file.h"
#include "core/report/reports.h"

namespace fixpoint::api {
namespace {

Reference referenceFor(const Snapshot& own, const RepairRequest& request, const Snapshot* against)
{
    Reference reference;
    if (against)
        reference.model = against->model;
    reference.inputs = optionsFor(own, {.inputs = request.inputs}).options.inputs;
    for (const auto& [name, file] : request.outputs)
        reference.outputs[name] = orRefuse(loadTensor(file));
    orRefuse(checkReference(own.model, reference));
    return reference;
}

} // namespace

Model Model::repaired() const
{
    return repaired({}, std::nullopt).value();
}

Expected<Model> Model::repaired(const RepairRequest& request,
                                const std::optional<Model>& against) const
{
    return tryTo([&] {
        Snapshot snapshot = *state_;
        Repair result =
            repair(snapshot.model, snapshot.options,
                   {request.onlySure,
                    referenceFor(snapshot, request, against ? against->state_.get() : nullptr),
                    snapshot.context});
        snapshot.model = result.model;
        snapshot.change = std::move(result);
        return Model(std::make_shared<State>(std::move(snapshot)));
    });
}

Report Model::fixesReport(Format format) const
{
    return fixesReport({}, std::nullopt, format).value();
}

Expected<Report> Model::fixesReport(const RepairRequest& request,
                                    const std::optional<Model>& against, Format format) const
{
    return tryTo([&] {
        return fixpoint::fixesReport(
            state_->analysis(),
            referenceFor(*state_, request, against ? against->state_.get() : nullptr),
            state_->context, format);
    });
}

} // namespace fixpoint::api
