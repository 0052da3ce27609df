#include "core/analysis/cost/cost_table.h"
#include "core/api/model_state.h"
#include "core/io/output_guard.h"
#include "core/report/reports.h"
#include "core/transform/own_operators.h"
#include "core/transform/target/target.h"

namespace fixpoint::api {

Expected<Model> Model::withOperators(const std::filesystem::path& file) const
{
    return tryTo([&] {
        Snapshot snapshot = *state_;
        recordReading(snapshot.model, file);
        if (holdsFunctions(file)) {
            snapshot.model =
                orRefuse(apply(ModelIndex(snapshot.model), AddFunctions{.file = file})).model;
        } else {
            snapshot.options.operators =
                orRefuse(loadDeclaredOperators(snapshot.options.operators, file));
            snapshot.operatorFiles.push_back(std::filesystem::absolute(file));
        }
        return Model(std::make_shared<ModelState>(std::move(snapshot)));
    });
}

Report Model::costReport(Format format) const
{
    return fixpoint::costReport(state_->analysis(), format);
}

Expected<> Model::writeCostAsCsv(const std::filesystem::path& path) const
{
    return tryTo([&] {
        orRefuse(writeOutput(path, costAsCsv(costOf(state_->analysis()), state_->model),
                             state_->model.header->source));
    });
}

Expected<Report> Model::profileReport(const VerifyRequest& request,
                                      const std::filesystem::path& written, Format format) const
{
    return tryTo([&] {
        if (!written.empty())
            return fixpoint::profileReport(
                state_->model, orRefuse(loadProfile(state_->model, written)), "", format);
        const auto [options, notes] = optionsFor(*state_, request);
        const Profile profile = orRefuse(profileOf(state_->model, options, state_->context));
        const std::string runtime = runtimeVersion(options.settings, state_->context);
        return withNotes(fixpoint::profileReport(state_->model, profile, runtime, format), notes);
    });
}

Expected<Report> Model::targetReport(const std::string& target, Format format) const
{
    return tryTo([&] {
        return fixpoint::targetReport(state_->analysis(), orRefuse(loadTarget(target)), format);
    });
}

} // namespace fixpoint::api
