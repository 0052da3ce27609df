#include "widgets/findings/size_checker.h"

namespace fixpoint {
namespace {

SizeReport reportOn(const Scene& scene, const std::stop_token& stop)
{
    const Analysis& analysis = *scene.analysis;
    const InferenceOptions& options = analysis.options();
    std::optional<TypedGraph> unbound;
    if (!options.bindings.empty()) {
        InferenceOptions open = options;
        open.bindings.clear();
        unbound = Inferencer().types(analysis.model(), open, stop);
    }
    const TypedGraph& types = unbound ? *unbound : static_cast<const TypedGraph&>(analysis);
    SizeReport report;
    for (Requirement& requirement : requirementsOf(types)) {
        std::vector<NodeId> nodes;
        for (const SiteId site : requirement.sites)
            nodes.push_back(types.nodeIdAt(site));
        report.requirements.push_back({std::move(requirement), std::move(nodes)});
    }
    if (!analysis.hasErrors())
        return report;
    for (const auto& [name, size] : options.bindings) {
        if (const NearestSizes nearest = nearestSizes(types, options.bindings, name); !nearest.fits)
            report.refused.emplace(name, nearest);
    }
    return report;
}

} // namespace

void SizeChecker::follow()
{
    derive("Merging requirements", &reportOn);
}

} // namespace fixpoint
