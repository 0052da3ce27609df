#include "widgets/findings/costing.h"

#include "widgets/common/text.h"
#include "widgets/findings/verifier.h"

namespace fixpoint {
namespace {

std::shared_ptr<const Cost> formulasOf(const Analysis& analysis, const Cost& counted,
                                       const std::stop_token& stop)
{
    InferenceOptions options = analysis.options();
    if (options.bindings.empty())
        return std::make_shared<const Cost>(counted);
    options.bindings.clear();
    return std::make_shared<const Cost>(
        costOf(Inferencer().types(analysis.model(), options, stop)));
}

} // namespace

Coster::Coster(Document& document) : Derived(document)
{
    showOnCanvas();
}

void Coster::setWanted(bool isWanted)
{
    if (std::exchange(isWanted_, isWanted) != isWanted && document().scene())
        follow();
}

void Coster::setComparesWithLast(bool compares)
{
    compares_ = compares;
    follow();
}

void Coster::setMeasure(std::optional<Measure> measure)
{
    measure_ = measure;
    emit changed();
}

bool Coster::hasAmounts() const
{
    return latest() && latest()->model.sharesWith(scene().model());
}

double Coster::amountOf(NodeId node) const
{
    if (!measure_)
        return document().finding<Profiler>().microsecondsOf(node);
    if (!hasAmounts())
        return 0;
    const Bindings& bindings = document().options().bindings;
    const Cost& cost = latest()->bindings == bindings ? latest()->cost : *latest()->formulas;
    const std::size_t position = scene().index().position(node);
    if (position >= cost.nodes.size() || cost.nodes[position].node != node)
        return 0;
    return static_cast<double>(
        cost.nodes[position].figures[*measure_].valueAt([&](const Symbol& size) {
            const auto bound = bindings.find(size.name);
            return bound == bindings.end() ? usualSize(size) : bound->second;
        }));
}

QString Coster::format(double amount) const
{
    return measure_ ? shown(withPrefix(amount)) : QString("%1 ms").arg(amount / 1000, 0, 'g', 3);
}

void Coster::follow()
{
    if (!isWanted_)
        return clear();
    const std::vector<const Revision*> revisions = document().shownRevisions();
    std::optional<Model> last;
    if (compares_)
        last = revisions.size() > 1 ? revisions.end()[-2]->model : document().history().opened();
    const bool hasOnlyNewSizes =
        hasAmounts() && latest()->bindings != document().options().bindings;
    const auto formulas = hasOnlyNewSizes ? latest()->formulas : nullptr;
    derive("Counting the cost", [last, formulas](const Scene& scene, const std::stop_token& stop) {
        Costing costing{costOf(*scene.analysis), scene.model(), scene.analysis->options().bindings};
        costing.formulas = formulas ? formulas : formulasOf(*scene.analysis, costing.cost, stop);
        const auto modules =
            scene.viewpoint.path.empty()
                ? scene.diagram->modules
                : std::make_shared<const ModuleTree>(scene.index(), Model::mainGraph);
        costing.byModule = costByModule(costing.cost, scene.index(), *modules);
        costing.byModule.append_range(costOutsideModules(costing.cost, scene.index(), *modules));
        costing.byOperator = costByOperator(costing.cost, scene.model());
        if (last)
            costing.before =
                costOf(Inferencer().types(*last, scene.analysis->options(), stop)).total;
        return costing;
    });
}

void Profiler::start(const QString& file)
{
    deriveByRunning("Timing the model", [file, choices = document().finding<Verifier>().choices()](
                                            const Scene& scene, const Context& context) {
        return attempt([&] {
            return orRefuse(file.isEmpty() ? profileOf(scene.model(),
                                                       choices.optionsFor(scene.model()), context)
                                           : loadProfile(scene.model(), toPath(file)));
        });
    });
}

void Profiler::arrived(const Result<Profile>& profile)
{
    times_.clear();
    for (const TimedKernel& kernel : profile.value_or(Profile{})) {
        NodeId node = kernel.node;
        times_[node] += kernel.microseconds;
        while (node && scene().model().nodes[node].graph != Model::mainGraph) {
            node = scene().index().graph(scene().model().nodes[node].graph).owner;
            times_[node] += kernel.microseconds;
        }
    }
}

double Profiler::microsecondsOf(NodeId node) const
{
    const auto found = times_.find(node);
    return standing() == Standing::Ready && found != times_.end() ? found->second : 0;
}

Result<> TargetChecker::choose(const std::string& nameOrFile)
{
    return attempt([&] {
        target_ = nameOrFile.empty()
                      ? nullptr
                      : std::make_shared<const Target>(orRefuse(loadTarget(nameOrFile)));
        chosen_ = nameOrFile;
        follow();
    });
}

void TargetChecker::follow()
{
    if (!target_)
        return clear();
    derive("Checking the target",
           [target = target_](const Scene& scene, const std::stop_token& /*stop*/) {
               return violationsOf(*scene.analysis, *target);
           });
}

} // namespace fixpoint
