#include "core/layout/modules.h"

#include "core/io/node_metadata.h"
#include "core/support/hash.h"
#include "core/tensor/tensor_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t largestOpenGraph = 120;
constexpr std::size_t boxesAtAGlance = 10;
/// So few boxes say nothing, and open even into many.
constexpr std::size_t tooFewBoxes = 4;
constexpr std::size_t manyBoxes = 60;
constexpr std::uint32_t shortestLooseRun = 6;
constexpr int deepestModule = 32;

/// "['', 'model', 'model.layers.0', 'linear']" becomes "model/layers.0/linear". A node that the
/// exporter placed in no module gets no slash.
std::string pathFromScopes(std::string_view scopes)
{
    std::string path;
    std::string_view outer;
    for (const auto [position, part] : std::views::split(scopes, '\'') | std::views::enumerate) {
        const std::string_view scope(part);
        if (position % 2 == 0 || scope.empty() || scope.starts_with("_empty_nn_module_stack"))
            continue;
        const bool isInside =
            scope.starts_with(outer) && scope.substr(outer.size()).starts_with('.');
        path += fmt::format("{}{}", path.empty() ? "" : "/",
                            isInside ? scope.substr(outer.size() + 1) : scope);
        outer = scope;
    }
    return path;
}

std::string_view stemOf(std::string_view name)
{
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

std::vector<NodeId> drawnNodes(const ModelIndex& index, GraphId graph)
{
    std::vector<NodeId> nodes = index.graph(graph).order;
    std::erase_if(nodes, [&](NodeId node) { return !isDrawn(index, node); });
    return nodes;
}

/// For each position, and one more. A weight counts at its first reader.
std::vector<std::uint64_t> parametersBefore(const ModelIndex& index, std::span<const NodeId> nodes)
{
    std::vector<bool> isCounted(index.model().values.size());
    std::vector<std::uint64_t> sums(nodes.size() + 1);
    for (std::size_t position = 0; position < nodes.size(); ++position) {
        sums[position + 1] = sums[position];
        for (const ValueId input : index.ports().inputs(nodes[position])) {
            if (!input || !index.definition(input).isInitializer() || isCounted[input.index])
                continue;
            isCounted[input.index] = true;
            sums[position + 1] += parametersIn(*index.initializerOf(input));
        }
    }
    return sums;
}

} // namespace

bool isDrawn(const ModelIndex& index, NodeId node)
{
    if (!index.ports().traits(node).isConstant)
        return true;
    const std::span<const ValueId> outputs = index.ports().outputs(node);
    return outputs.empty() || !outputs[0] || index.uses(outputs[0]).empty() ||
           index.definition(outputs[0]).isOutput;
}

std::uint64_t parametersIn(const Tensor& initializer)
{
    return initializer.dtype == DType::Int64 ? 0 : elementCount(initializer).value_or(0);
}

class ModuleTree::Builder {
public:
    Builder(ModuleTree& tree, const ModelIndex& index)
        : tree_(tree), index_(index), parametersBefore_(parametersBefore(index, tree.nodes_))
    {
        for (const NodeId id : tree.nodes_) {
            const Node& node = index.model().nodes[id];
            const auto scopes = metadataOf(node, "pkg.torch.onnx.name_scopes");
            std::string_view path =
                scopes ? madePaths_.emplace_back(pathFromScopes(*scopes)) : node.name;
            hasPath_.push_back(path.contains('/'));
            path.remove_prefix(path.starts_with('/') ? 1 : 0);
            rest_.push_back(path);
        }
    }

    void build()
    {
        const auto count = static_cast<std::uint32_t>(tree_.nodes_.size());
        tree_.modules_.push_back({.last = count, .parameters = parametersBefore_.back()});
        fill(root, 0);
    }

private:
    struct Run {
        std::string_view name;
        std::uint32_t first = 0;
        std::uint32_t last = 0;
        /// A layer of one node, such as an embedding, which must not vanish among loose nodes.
        bool standsAlone = false;
    };

    /// Splits by the next part of the paths. A node without a path joins the one after it.
    std::vector<Run> runsOf(std::uint32_t first, std::uint32_t last)
    {
        std::vector<Run> runs;
        for (std::uint32_t position = last; position-- > first;) {
            std::string_view& rest = rest_[position];
            const std::size_t slash = rest.find('/');
            std::string_view name = rest.substr(0, slash == std::string_view::npos ? 0 : slash);
            rest.remove_prefix(slash == std::string_view::npos ? 0 : slash + 1);
            if (!hasPath_[position] && !runs.empty())
                name = runs.back().name;
            if (runs.empty() || runs.back().name != name)
                runs.push_back({name, position, position + 1});
            runs.back().first = position;
        }
        std::vector<Run> merged;
        for (Run run : runs | std::views::reverse) {
            if (run.last - run.first == 1)
                run.standsAlone = !std::exchange(run.name, {}).empty() &&
                                  parametersBefore_[run.last] > parametersBefore_[run.first];
            const auto isLoose = [](const Run& each) {
                return each.name.empty() && !each.standsAlone;
            };
            if (!merged.empty() && isLoose(run) && isLoose(merged.back()))
                merged.back().last = run.last;
            else
                merged.push_back(run);
        }
        return merged;
    }

    bool repeats(const Run& a, const Run& b) const
    {
        const auto operators = [&](const Run& run) {
            return std::span(tree_.nodes_).subspan(run.first, run.last - run.first) |
                   std::views::transform(
                       [&](NodeId id) -> const Node& { return index_.model().nodes[id]; }) |
                   std::views::filter([](const Node& node) { return node.opType != "Identity"; }) |
                   std::views::transform(&Node::opType);
        };
        return !a.name.empty() && a.name != b.name && stemOf(a.name) == stemOf(b.name) &&
               std::ranges::equal(operators(a), operators(b));
    }

    ModuleId add(ModuleId parent, Module::Sort sort, std::string name, std::string_view key,
                 const Run& run)
    {
        const ModuleId id{tree_.modules_.size()};
        std::string path = fmt::format("{}/{}", tree_[parent].path, key);
        if (const int earlier = pathCounts_[path]++; earlier > 0)
            path += fmt::format("#{}", earlier);
        tree_.modules_.push_back({sort,
                                  std::move(name),
                                  std::move(path),
                                  parent,
                                  {},
                                  run.first,
                                  run.last,
                                  parametersBefore_[run.last] - parametersBefore_[run.first]});
        tree_.modules_[parent.index].children.push_back(id);
        return id;
    }

    void own(ModuleId id, const Run& run)
    {
        for (std::uint32_t position = run.first; position < run.last; ++position)
            tree_.moduleOf_[tree_.nodes_[position].index] = id;
    }

    void fill(ModuleId id, int depth)
    {
        const Run whole{{}, tree_[id].first, tree_[id].last};
        std::vector<Run> runs =
            depth < deepestModule ? runsOf(whole.first, whole.last) : std::vector{whole};
        // A module that holds just one other adds nothing but its name.
        while (runs.size() == 1 && !runs[0].name.empty()) {
            if (id != root && tree_[id].name.size() < 256)
                tree_.modules_[id.index].name += fmt::format("/{}", runs[0].name);
            runs = runsOf(whole.first, whole.last);
        }
        for (std::size_t next = 0; next < runs.size();) {
            const Run& run = runs[next];
            std::size_t end = next + 1;
            // The first of a kind stands alone, as the sample of those that follow.
            const bool followsItsKind =
                next > 0 && !run.name.empty() && stemOf(runs[next - 1].name) == stemOf(run.name);
            while (followsItsKind && end < runs.size() && repeats(run, runs[end]))
                ++end;
            ModuleId parent = id;
            if (const Run& last = runs[end - 1]; end - next > 1)
                parent = add(
                    id, Module::Sort::Repeats,
                    fmt::format("{} to {}", run.name, last.name.substr(stemOf(last.name).size())),
                    fmt::format("{}..", run.name), {{}, run.first, last.last});
            for (; next < end; ++next) {
                const Run& each = runs[next];
                if (!each.name.empty())
                    fill(add(parent, Module::Sort::Named, std::string(each.name), each.name, each),
                         depth + 1);
                else if (runs.size() > 1 && each.last - each.first >= shortestLooseRun)
                    own(add(id, Module::Sort::Loose, nameOfLoose(each), "*", each), each);
                else
                    own(id, each);
            }
        }
    }

    /// After the operators that do its real work.
    std::string nameOfLoose(const Run& run) const
    {
        constexpr auto telling = std::to_array<std::string_view>(
            {"Loop", "If", "Conv", "Softmax", "MatMul", "Gemm", "Einsum", "RoiAlign",
             "NonMaxSuppression", "TopK", "Resize", "Where"});
        const auto nodes = std::span(tree_.nodes_).subspan(run.first, run.last - run.first);
        const auto opOf = [&](NodeId id) -> const std::string& {
            return index_.model().nodes[id].opType;
        };
        const auto found = std::ranges::find_if(
            telling, [&](std::string_view op) { return std::ranges::contains(nodes, op, opOf); });
        return fmt::format("{} …", found != telling.end() ? *found : opOf(nodes.back()));
    }

    ModuleTree& tree_;
    const ModelIndex& index_;
    std::deque<std::string> madePaths_;
    /// By position: what is left of the node's path at the current depth.
    std::vector<std::string_view> rest_;
    std::vector<bool> hasPath_;
    std::vector<std::uint64_t> parametersBefore_;
    TextMap<int> pathCounts_;
};

ModuleTree::ModuleTree(const ModelIndex& index, GraphId graph)
    : nodes_(drawnNodes(index, graph)), moduleOf_(index.model().nodes.size())
{
    Builder(*this, index).build();
}

std::optional<ModuleTree> ModuleTree::carriedOverTo(const ModelIndex& index, GraphId graph) const
{
    ModuleTree tree = *this;
    tree.nodes_ = drawnNodes(index, graph);
    tree.moduleOf_.resize(index.model().nodes.size());
    std::vector<std::uint32_t> counts(modules_.size());
    const auto extend = [&](ModuleId id, std::uint32_t first, std::uint32_t last,
                            std::uint32_t count) {
        Module& module = tree.modules_[id.index];
        module.first = counts[id.index] == 0 ? first : std::min(module.first, first);
        module.last = counts[id.index] == 0 ? last : std::max(module.last, last);
        counts[id.index] += count;
    };
    ModuleId following = root;
    for (auto position = static_cast<std::uint32_t>(tree.nodes_.size()); position-- > 0;) {
        ModuleId& own = tree.moduleOf_[tree.nodes_[position].index];
        following = own = own ? own : following;
        extend(own, position, position + 1, 1);
    }
    const std::vector<std::uint64_t> parameters = parametersBefore(index, tree.nodes_);
    for (std::size_t id = modules_.size(); id-- > 0;) {
        Module& module = tree.modules_[id];
        if (counts[id] == 0 || counts[id] != module.nodeCount() ||
            !std::ranges::is_sorted(module.children, {},
                                    [&](ModuleId child) { return tree[child].first; }))
            return std::nullopt;
        module.parameters = parameters[module.last] - parameters[module.first];
        if (module.parent)
            extend(module.parent, module.first, module.last, counts[id]);
    }
    return tree;
}

Expansion ModuleTree::fullExpansion() const
{
    return modules_ | std::views::transform(&Module::path) | std::ranges::to<Expansion>();
}

Expansion ModuleTree::defaultExpansion() const
{
    if (nodes_.size() <= largestOpenGraph)
        return fullExpansion();
    const auto boxesIn = [&](const Module& module) {
        std::size_t boxes = module.nodeCount();
        for (const ModuleId child : module.children)
            boxes -= (*this)[child].nodeCount() - 1;
        return boxes;
    };
    Expansion open;
    std::size_t boxes = boxesIn((*this)[root]);
    // The largest first, and of equal ones the first that was met.
    std::multimap<std::uint32_t, ModuleId, std::greater<>> closed;
    const auto addChildren = [&](const Module& module) {
        for (const ModuleId child : module.children)
            closed.emplace((*this)[child].nodeCount(), child);
    };
    addChildren((*this)[root]);
    while (!closed.empty()) {
        const Module& module = (*this)[closed.extract(closed.begin()).mapped()];
        if (module.sort != Module::Sort::Named || module.children.empty() ||
            boxes + boxesIn(module) > (boxes <= tooFewBoxes ? manyBoxes : boxesAtAGlance))
            continue;
        boxes += boxesIn(module) - 1;
        open.insert(module.path);
        addChildren(module);
    }
    return open;
}

} // namespace fixpoint
