#include "widgets/findings/number_searches.h"

#include "widgets/common/text.h"
#include "widgets/findings/verifier.h"

namespace fixpoint {

void Float16Finder::start(double tolerance)
{
    RunChoices choices = document().finding<Verifier>().choices();
    choices.options.tolerance = tolerance;
    deriveByRunning("Looking for the smallest float32 set",
                    [choices](const Scene& scene, const Context& context) {
                        return attempt([&] {
                            return orRefuse(searchFloat16(
                                scene.model(), choices.optionsFor(scene.model()), context));
                        });
                    });
}

void Float16Finder::arrived(const Result<Float16Search>& search)
{
    if (!search)
        return document().report(std::unexpected(search.error()));
    document().startPreview({search->conversion},
                            "Convert to float16. " + shown(toString(*search)));
}

void LayerRanker::start()
{
    deriveByRunning("Ranking the layers", [choices = document().finding<Verifier>().choices()](
                                              const Scene& scene, const Context& context) {
        return attempt([&] {
            const VerifyOptions options = choices.optionsFor(scene.model());
            return orRefuse(rankQuantisedLayers(orRefuse(verify(scene.model(), options, context)),
                                                options.settings, context));
        });
    });
}

void FailureReducer::start(const std::vector<std::string>& command, const QString& path)
{
    deriveByRunning("Reducing the model", [=, choices = document().finding<Verifier>().choices()](
                                              const Scene& scene, const Context& context) {
        return attempt([&] {
            const FailureTest fails = command.empty()
                                          ? failsInRuntime(choices.options.settings, context)
                                          : failsInCommand(command, context);
            const Reduction reduction =
                orRefuse(reduce(scene.model(), choices.optionsFor(scene.model()), fails, context));
            orRefuse(saveReduction(reduction, toPath(path)));
            return fmt::format("Wrote {}, and its inputs as .npz: {}",
                               toPath(path).filename().string(), toString(reduction));
        });
    });
}

void FailureReducer::arrived(const Result<std::string>& summary)
{
    document().report(summary.transform([](const auto& /*text*/) {}), shown(summary.value_or("")));
}

} // namespace fixpoint
