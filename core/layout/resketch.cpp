#include "core/layout/resketch.h"

#include "core/ir/model_changes.h"
#include "core/ir/touched.h"
#include "core/layout/sketch.h"
#include "core/support/sorted.h"

#include <algorithm>

namespace fixpoint {
namespace {

template <class Id>
std::vector<Id> renumbered(std::span<const Id> ids, std::size_t count, std::span<const Id> newIds)
{
    std::vector<Id> result(count);
    std::ranges::transform(ids.first(std::min(ids.size(), count)), result.begin(),
                           [&](Id id) { return id ? newIds[id.index] : id; });
    return result;
}

class Resketcher {
public:
    Resketcher(const Diagram& old, const ModelIndex& before, const ModelIndex& after,
               const std::shared_ptr<const ModuleTree>& modules)
        : old_(old),
          before_(before),
          after_(after),
          touched_(before, after),
          isDropped_(old.boxes.size()),
          newBoxes_(old.boxes.size()),
          newPorts_(old.ports.size())
    {
        diagram_.graph = old.graph;
        diagram_.modules = modules;
        diagram_.expansion = old.expansion;
    }

    std::optional<Resketch> run() &&
    {
        if (!keepsInterface() || !dropTouchedNodes() || !dropChangingValues() || !dropReaders())
            return std::nullopt;
        Resketch result;
        copyKeptBoxes(result.dropped);
        result.keptBoxes = diagram_.boxes.size();
        result.keptEdges = diagram_.edges.size();
        std::ranges::sort(nodes_, {}, [&](NodeId node) { return after_.position(node); });
        nodes_.erase(std::ranges::unique(nodes_).begin(), nodes_.end());
        addToSketch(diagram_, after_, nodes_, changing_);
        joinKeptEdges(result.keptEdges);
        result.diagram = std::move(diagram_);
        return result;
    }

private:
    const Graph& graphIn(const ModelIndex& index) const { return index.model().graphs[old_.graph]; }

    bool keepsInterface() const
    {
        return std::ranges::all_of(editedGraphs(before_.model(), after_.model()),
                                   [&](GraphId graph) { return graph == old_.graph; }) &&
               listSameValues(graphIn(before_).inputs, graphIn(after_).inputs) &&
               listSameValues(graphIn(before_).outputs, graphIn(after_).outputs) &&
               before_.graph(old_.graph).redefinitions.empty() &&
               after_.graph(old_.graph).redefinitions.empty();
    }

    bool isInOpenModule(NodeId node) const
    {
        const ModuleTree& tree = *diagram_.modules;
        ModuleId module = tree.moduleOf(node);
        while (module != ModuleTree::root && old_.expansion->contains(tree[module].path))
            module = tree[module].parent;
        return module == ModuleTree::root;
    }

    /// False for a box that stands for several nodes or values.
    bool drop(BoxId id)
    {
        const Box& box = old_[id];
        if (!isDropped_[id.index] && after_.contains(box.node) && isDrawn(after_, box.node))
            nodes_.push_back(box.node);
        isDropped_[id.index] = true;
        return !box.module && box.count == 1;
    }

    bool dropTouchedNodes()
    {
        for (const NodeId node : touched_.nodes) {
            if (!noteOutputs(before_, node) || !noteOutputs(after_, node) ||
                (old_.boxOf(node) && !drop(old_.boxOf(node))))
                return false;
            if (!after_.contains(node) || !isDrawn(after_, node))
                continue;
            if (!isInOpenModule(node))
                return false;
            nodes_.push_back(node);
        }
        return true;
    }

    /// False for a node of another graph, and one with bodies.
    bool noteOutputs(const ModelIndex& index, NodeId node)
    {
        if (!index.contains(node))
            return true;
        changing_.append_range(index.ports().outputs(node));
        return index.model().nodes[node].graph == old_.graph &&
               !index.ports().traits(node).hasBodies;
    }

    bool dropChangingValues()
    {
        if (!std::ranges::all_of(touched_.values, [&](ValueId v) { return noteDepiction(v); }))
            return false;
        changing_.append_range(editedValues(before_.model(), after_.model()));
        std::erase(changing_, ValueId{});
        sortUnique(changing_);
        return std::ranges::all_of(changing_, [&](ValueId value) {
            return !old_.portOf(value) || drop(old_[old_.portOf(value)].box);
        });
    }

    /// False where the value changes a box that would be kept.
    bool noteDepiction(ValueId value)
    {
        const Depiction was = depictionOf(before_, old_.graph, value);
        const Depiction is = depictionOf(after_, old_.graph, value);
        if (was == Depiction::Absent || is == Depiction::Absent) {
            changing_.push_back(value);
            return true;
        }
        if (was == Depiction::Folded || is == Depiction::Folded)
            return was == is;
        // A collapsed module has ports only for what others read, and merges its own inputs.
        const auto isModule = [&](BoxId box) { return box && old_[box].module; };
        const PortId port = old_.portOf(value);
        return port && !isModule(old_[port].box) &&
               (is == Depiction::Computed ||
                std::ranges::none_of(after_.uses(value), isModule,
                                     [&](const Use& use) { return old_.boxOf(use.node); }));
    }

    /// The edges of a changing value are drawn anew, and with them the boxes that they enter.
    bool dropReaders()
    {
        std::vector<bool> isChanging(old_.ports.size());
        for (std::size_t port = 0; port < old_.ports.size(); ++port)
            isChanging[port] = std::ranges::binary_search(changing_, old_.ports[port].value);
        for (const Edge& edge : old_.edges) {
            if (isChanging[edge.from.index] && !drop(edge.to))
                return false;
        }
        for (std::size_t box = 0; box < old_.boxes.size(); ++box) {
            if (!isDropped_[box])
                continue;
            for (const Edge& edge : old_.edgesInto(BoxId{box})) {
                if (const BoxId source = old_[edge.from].box; old_[source].kind == Box::Kind::Stub)
                    isDropped_[source.index] = true;
            }
        }
        return true;
    }

    void copyKeptBoxes(std::vector<BoxId>& dropped)
    {
        // With room for what is new, since growing would copy it all again.
        constexpr std::size_t spare = 256;
        diagram_.boxes.reserve(old_.boxes.size() + spare);
        diagram_.ports.reserve(old_.ports.size() + spare);
        diagram_.edges.reserve(old_.edges.size() + spare);
        diagram_.laterPoints = old_.laterPoints;
        for (std::size_t box = 0; box < old_.boxes.size(); ++box) {
            if (isDropped_[box])
                dropped.emplace_back(box);
            else
                copyBox(BoxId{box});
        }
        const Model& model = after_.model();
        diagram_.boxOfNode = renumbered<BoxId>(old_.boxOfNode, model.nodes.size(), newBoxes_);
        diagram_.portOfValue = renumbered<PortId>(old_.portOfValue, model.values.size(), newPorts_);
    }

    void copyBox(BoxId was)
    {
        const BoxId id = newBoxes_[was.index] = BoxId{diagram_.boxes.size()};
        Box& box = diagram_.boxes.emplace_back(old_[was]);
        const std::uint32_t firstPort =
            std::exchange(box.firstPort, static_cast<std::uint32_t>(diagram_.ports.size()));
        box.firstEdge = static_cast<std::uint32_t>(diagram_.edges.size());
        for (std::uint32_t port = firstPort; port < firstPort + box.portCount; ++port) {
            newPorts_[port] = PortId{diagram_.ports.size()};
            Port& copy = diagram_.ports.emplace_back(old_.ports[port]);
            copy.box = id;
            copy.stubs = 0;
        }
        for (const Edge& edge : old_.edgesInto(was))
            diagram_.edges.emplace_back(edge).to = id;
        if (box.kind == Box::Kind::Stub)
            stubbed_.push_back(box.value);
    }

    void joinKeptEdges(std::size_t count)
    {
        for (Edge& edge : std::span(diagram_.edges).first(count)) {
            const PortId kept = newPorts_[edge.from.index];
            edge.from = kept ? kept : diagram_.portOf(old_[edge.from].value);
        }
        for (const ValueId value : stubbed_)
            ++diagram_.ports[diagram_.portOf(value).index].stubs;
    }

    const Diagram& old_;
    const ModelIndex& before_;
    const ModelIndex& after_;
    const Touched touched_;
    Diagram diagram_;
    /// Whose boxes are to be sketched.
    std::vector<NodeId> nodes_;
    /// That come, go, or start at another place.
    std::vector<ValueId> changing_;
    /// Once for each stub that is kept.
    std::vector<ValueId> stubbed_;
    // By the ids of the old diagram.
    std::vector<bool> isDropped_;
    std::vector<BoxId> newBoxes_;
    std::vector<PortId> newPorts_;
};

} // namespace

std::optional<Resketch> resketch(const Diagram& old, const ModelIndex& before,
                                 const ModelIndex& after,
                                 const std::shared_ptr<const ModuleTree>& modules)
{
    return Resketcher(old, before, after, modules).run();
}

} // namespace fixpoint
