#include "core/api/model_state.h"
#include "core/io/arrays/tensor_file.h"
#include "core/report/reports.h"
#include "core/support/refuse.h"

namespace fixpoint::api {
namespace {

RunPlan referenceFor(const Snapshot& own, const RepairRequest& request, const Snapshot* against)
{
    VerifyRequest run = request.run;
    run.inputs.insert_range(request.inputs);
    auto [reference, notes] = optionsFor(own, run, against);
    for (const auto& [name, file] : request.outputs)
        reference.arrays[name] = orRefuse(loadTensor(file));
    orRefuse(checkReference(own.model, reference));
    return {std::move(reference), std::move(notes)};
}

} // namespace

Expected<Model> Model::repaired(const RepairRequest& request,
                                const std::optional<Model>& against) const
{
    return tryTo([&] {
        Snapshot snapshot = *state_;
        const auto [reference, notes] =
            referenceFor(snapshot, request, against ? against->state_.get() : nullptr);
        Repair result = repair(snapshot.model, snapshot.options,
                               {request.onlySure, reference, snapshot.context});
        if (result.hasVerdict(Verdict::Differs) && !request.keepsRefused)
            refuse("The result is refused. {}", result.judgement->reason);
        snapshot.model = result.model;
        snapshot.inputNotes = notes;
        snapshot.change = std::move(result);
        return Model(std::make_shared<ModelState>(std::move(snapshot)));
    });
}

Expected<Report> Model::fixesReport(const RepairRequest& request,
                                    const std::optional<Model>& against, Format format) const
{
    return tryTo([&] {
        const auto [reference, notes] =
            referenceFor(*state_, request, against ? against->state_.get() : nullptr);
        return withNotes(
            fixpoint::fixesReport(state_->analysis(), reference, state_->context, format), notes);
    });
}

} // namespace fixpoint::api
