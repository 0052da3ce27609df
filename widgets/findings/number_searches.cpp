#include "widgets/findings/number_searches.h"

#include "core/script/checks.h"
#include "core/support/refuse.h"
#include "widgets/common/text.h"
#include "widgets/findings/verifier.h"

namespace fixpoint {

void Float16Finder::start(double tolerance)
{
    if (document().preview() || !document().isUpToDate())
        return document().report(failure("Apply or discard the preview first"));
    RunChoices choices = document().finding<Verifier>().choices();
    choices.options.tolerance = tolerance;
    deriveByRunning("Looking for the smallest float32 set", [choices](const Scene& scene,
                                                                      const Context& context) {
        return attempt([&] {
            const Float16Search search =
                orRefuse(searchFloat16(scene.model(), choices.optionsFor(scene.model()), context));
            return revisionOf(scene.model(), search, context);
        });
    });
}

void Float16Finder::arrived(const Result<Revision>& revision)
{
    document().showPreview(revision);
}

void LayerRanker::start()
{
    deriveByRunning("Ranking the layers", [choices = document().finding<Verifier>().choices()](
                                              const Scene& scene, const Context& context) {
        RankedLayers ranked{scene.index()};
        ranked.ranking = attempt([&] {
            const VerifyOptions options = choices.optionsFor(scene.model());
            ranked.hadOwnInputs = !options.inputs.empty();
            return orRefuse(rankQuantisedLayers(orRefuse(verify(scene.model(), options, context)),
                                                options.settings, context));
        });
        return ranked;
    });
}

void FailureReducer::start(const std::vector<std::string>& command, bool followsDifference,
                           const QString& path)
{
    RunChoices choices = document().choicesAtSizes();
    if (!followsDifference) {
        choices.options.against.reset();
        choices.options.otherSettings.reset();
        choices.options.arrays.clear();
    }
    deriveByRunning("Reducing the model", [=](const Scene& scene, const Context& context) {
        return attempt([&] {
            const VerifyOptions options = choices.optionsFor(scene.model());
            orRefuse(checkReductionOutput(toPath(path), scene.model(), options));
            const Reduction reduction =
                orRefuse(reduceAsAsked(scene.model(), options, command, context));
            orRefuse(saveReduction(reduction, toPath(path)));
            return ReducedModel{path,
                                fmt::format("Wrote {}, and its inputs as .npz: {}",
                                            toPath(path).filename().string(), toString(reduction))};
        });
    });
}

void FailureReducer::arrived(const Result<ReducedModel>& reduced)
{
    if (reduced)
        emit document().openingWanted(reduced -> path, shown(reduced->summary));
    else
        document().report(std::unexpected(reduced.error()));
}

} // namespace fixpoint
