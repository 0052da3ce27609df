#include "core/transform/join_opsets.h"

#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/opset/ir_version.h"
#include "core/transform/opset/opset.h"

namespace fixpoint {
namespace {

/// Whether the node can stay as it is in another version of its domain.
bool holdsInVersion(const Model& model, const Node& node, int version)
{
    if (functionOf(model, node) || opsetVersion(model.opsetsOf(node.graph), node.domain) == version)
        return true;
    const Operator* now = operatorOf(model, node);
    const Operator* then = builtInOperators().find(node.domain, node.opType, version);
    return now && then &&
           (now->signature == then->signature ||
            (!then->signature->deprecated &&
             hasFormOf(*then->signature, node.inputs.size(), node.attributes)));
}

bool canImport(const ModelIndex& index, std::string_view domain, int version)
{
    for (const GraphId graph : index.graphs()) {
        for (const NodeId id : index.graph(graph).order) {
            const Node& node = index.model().nodes[id];
            if (node.domain == domain && !holdsInVersion(index.model(), node, version))
                return false;
        }
    }
    return true;
}

void setImport(Model& model, std::string_view domain, int version)
{
    const auto setIn = [&](std::vector<OpsetImport>& opsets) {
        for (OpsetImport& opset : opsets) {
            if (opset.domain == domain)
                opset.version = version;
        }
    };
    setIn(model.header.edit().opsets);
    for (Function& function : model.functions.edit())
        setIn(function.opsets);
}

void shareDomain(Draft& own, Draft& other, const OpsetImport& wanted)
{
    const std::string_view domain = canonicalDomain(wanted.domain);
    const std::optional<int> ours = opsetVersion(own.model().header->opsets, domain);
    if (!ours) {
        own.model().header.edit().opsets.push_back(wanted);
        return;
    }
    const int theirs = opsetVersion(other.model().header->opsets, domain).value_or(*ours);
    if (theirs == *ours)
        return;
    for (const int version : {std::max(*ours, theirs), std::min(*ours, theirs)}) {
        if (canImport(own.before(), domain, version) &&
            canImport(other.before(), domain, version)) {
            setImport(own.model(), domain, version);
            setImport(other.model(), domain, version);
            return;
        }
    }
    refuse("The models import {} in versions {} and {}, and neither is known to serve both",
           inQuotes(domain), *ours, theirs);
}

} // namespace

void shareOpsets(Draft& own, Draft& other)
{
    constexpr std::int64_t firstWithUnlistedWeights = 4;
    const auto opsetOf = [](const Draft& each) {
        return defaultOpset(each.model(), Model::mainGraph);
    };
    const int opset = std::max(opsetOf(own), opsetOf(other));
    for (Draft* each : {&own, &other}) {
        if (opsetOf(*each) < opset)
            SetOpset{.version = opset}.apply(*each);
        each->settle();
    }
    setIrVersion(own,
                 std::max({own.model().header->irVersion.value_or(0),
                           other.model().header->irVersion.value_or(0), firstWithUnlistedWeights}));
    own.settle();
    for (const OpsetImport& wanted : std::vector(other.model().header->opsets))
        shareDomain(own, other, wanted);
    own.settle();
    other.settle();
}

} // namespace fixpoint
