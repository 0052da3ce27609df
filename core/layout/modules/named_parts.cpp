#include "core/infer/types/callee.h"
#include "core/layout/modules/part.h"
#include "core/layout/node_roles.h"

#include <fmt/format.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t shortestLooseRun = 6;
constexpr int deepestModule = 32;
constexpr std::size_t longestName = 256;

std::string_view stemOf(std::string_view name)
{
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

std::string_view lastPartOf(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

class NameSplitter {
public:
    NameSplitter(const ModelIndex& index, std::span<const NodeId> nodes,
                 std::vector<std::string_view> paths, const Structure& structure)
        : index_(index), nodes_(nodes), structure_(structure), rest_(std::move(paths))
    {
        for (std::string_view& path : rest_) {
            hasPath_.push_back(!path.empty());
            path.remove_prefix(path.starts_with('/') ? 1 : 0);
            // TensorFlow Lite joins the names of all that it has fused.
            path = path.substr(0, path.find(';'));
        }
    }

    void fill(Part& module, int depth)
    {
        std::vector<Run> runs = depth < deepestModule
                                    ? runsOf(module)
                                    : std::vector<Run>{{{}, module.first, module.last}};
        // A module that holds just one other adds nothing but its name.
        while (runs.size() == 1 && !runs[0].name.empty()) {
            if (!module.name.empty() && runs[0].name.starts_with(module.name))
                module.name = runs[0].name;
            else if (module.name.size() < longestName)
                module.name += fmt::format("/{}", runs[0].name);
            runs = runsOf(module);
        }
        Parts parts;
        for (const auto& [name, first, last] : runs) {
            if (!name.empty() && last - first > 1) {
                const bool isNumber = stemOf(name).empty() && !module.name.empty();
                fill(parts.emplace_back(first, last, Module::Sort::Named,
                                        isNumber
                                            ? fmt::format("{}.{}", lastPartOf(module.name), name)
                                            : std::string(name)),
                     depth + 1);
                continue;
            }
            for (std::uint32_t position = first; position < last; ++position)
                parts.push_back({.first = position,
                                 .last = position + 1,
                                 .standsAlone = !name.empty() && hasWeights(position)});
        }
        const bool hasModules = std::ranges::any_of(
            parts, [](const Part& part) { return part.sort || part.standsAlone; });
        parts = structure_.withCards(std::move(parts));
        // The module's name says more than a card would.
        if (depth > 0 && parts.size() == 1 && parts[0].head && !isQuantised(parts[0]))
            parts = Parts(std::move(parts[0].children));
        if (hasModules)
            parts = withLooseRuns(withStacks(std::move(parts)));
        module.children = structure_.inOneColumn(std::move(parts));
    }

private:
    struct Run {
        std::string_view name;
        std::uint32_t first = 0;
        std::uint32_t last = 0;
    };

    const Node& nodeAt(std::uint32_t position) const
    {
        return index_.model().nodes[nodes_[position]];
    }

    bool hasWeights(std::uint32_t position) const
    {
        return std::ranges::any_of(nodeAt(position).inputs, [&](ValueId input) {
            return input && parametersOf(index_, input) > 0;
        });
    }

    bool isQuantised(const Part& card) const
    {
        return std::ranges::any_of(
            card.children, [&](const Part& part) { return requantizes(nodeAt(part.first)); });
    }

    /// Splits by the next part of the paths. A node without a path joins the one after it.
    std::vector<Run> runsOf(const Part& module)
    {
        std::vector<Run> runs;
        for (std::uint32_t position = module.last; position-- > module.first;) {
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
        std::ranges::reverse(runs);
        return runs;
    }

    static bool areOfOneKind(const Part& a, const Part& b)
    {
        return a.sort == Module::Sort::Named && b.sort == Module::Sort::Named &&
               stemOf(a.name) == stemOf(b.name);
    }

    bool repeats(const Part& a, const Part& b) const
    {
        const auto operators = [&](const Part& part) {
            return nodes_.subspan(part.first, part.last - part.first) |
                   std::views::filter(
                       [&](NodeId id) { return !index_.ports().traits(id).isIdentity; }) |
                   std::views::transform([&](NodeId id) -> std::string_view {
                       return index_.model().nodes[id].opType;
                   });
        };
        return areOfOneKind(a, b) && a.name != b.name &&
               std::ranges::equal(operators(a), operators(b));
    }

    /// The first of a kind stands alone, as the sample of those that follow.
    Parts withStacks(Parts parts) const
    {
        Parts result;
        for (std::size_t next = 0, end = 1; next < parts.size(); next = end++) {
            const bool followsItsKind =
                !result.empty() && areOfOneKind(result.back().sort == Module::Sort::Repeats
                                                    ? result.back().children.back()
                                                    : result.back(),
                                                parts[next]);
            while (followsItsKind && end < parts.size() && repeats(parts[next], parts[end]))
                ++end;
            if (end - next == 1) {
                result.push_back(std::move(parts[next]));
                continue;
            }
            const Part& last = parts[end - 1];
            std::string name = fmt::format("{} to {}  ×{}", parts[next].name,
                                           last.name.substr(stemOf(last.name).size()), end - next);
            result
                .emplace_back(Structure::moduleOf(Module::Sort::Repeats,
                                                  std::span(parts).subspan(next, end - next)))
                .name = std::move(name);
        }
        return result;
    }

    Parts withLooseRuns(Parts parts) const
    {
        const auto isLoose = [](const Part& part) { return !part.sort && !part.standsAlone; };
        Parts result;
        for (auto next = parts.begin(); next != parts.end();) {
            const std::span<Part> run(
                next, isLoose(*next) ? std::find_if_not(next, parts.end(), isLoose) : next + 1);
            next += std::ssize(run);
            if (run.size() < shortestLooseRun) {
                result.append_range(run | std::views::as_rvalue);
                continue;
            }
            Part& loose = result.emplace_back(Structure::moduleOf(Module::Sort::Loose, run));
            loose.name = structure_.contentsOf(loose);
            loose.children = structure_.inOneColumn(std::move(loose.children));
        }
        return result;
    }

    const ModelIndex& index_;
    std::span<const NodeId> nodes_;
    const Structure& structure_;
    /// By position: what is left of the node's path at the current depth.
    std::vector<std::string_view> rest_;
    std::vector<bool> hasPath_;
};

} // namespace

Parts namedParts(const ModelIndex& index, std::span<const NodeId> nodes,
                 std::vector<std::string_view> paths, const Structure& structure)
{
    Part whole{.last = static_cast<std::uint32_t>(nodes.size())};
    NameSplitter(index, nodes, std::move(paths), structure).fill(whole, 0);
    return std::move(whole.children);
}

} // namespace fixpoint
