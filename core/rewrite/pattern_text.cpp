#include "core/rewrite/pattern_text.h"

#include "core/io/onnx_text.h"
#include "core/ir/model_changes.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

namespace fixpoint {
namespace {

/// Both sides of a rule call a value of the model by the same short name.
using ShortNames = std::map<ValueId, std::string>;

bool isSmallConstant(const ModelIndex& index, ValueId value)
{
    const std::optional<Tensor> tensor =
        index.isStoredConstant(value) ? storedTensor(index, value) : std::nullopt;
    return tensor && elementCount(*tensor) <= (isFloat(tensor->dtype) ? 1 : 16);
}

/// `isSpelled` says which constants are written out.
std::string textOf(const ModelIndex& index, std::vector<NodeId> nodes, ShortNames& names,
                   const std::function<bool(ValueId)>& isSpelled, bool freesAttributes)
{
    std::ranges::sort(nodes, {}, [&](NodeId node) { return index.position(node); });
    Model text;
    text.graphs.add({.name = "pattern"});
    std::map<ValueId, ValueId> copies{{{}, {}}};
    const auto add = [&](Node node) {
        node.graph = Model::mainGraph;
        text.graphs.edit(Model::mainGraph).nodes.edit().push_back(text.nodes.add(std::move(node)));
    };
    const auto copyOf = [&](ValueId value) {
        if (copies.contains(value))
            return copies[value];
        const bool isWritten = isSpelled(value);
        const std::string name =
            isWritten
                ? fmt::format("k{}_{}", names.size(), copies.size())
                : names.try_emplace(value, fmt::format("v{}", names.size() + 1)).first->second;
        const ValueId copy = copies[value] = text.values.add({name, Model::mainGraph});
        if (isWritten) {
            Tensor tensor = storedTensor(index, value).value();
            tensor.name.clear();
            add({.opType = "Constant",
                 .outputs = {copy},
                 .attributes = {constantAttribute(tensor)}});
        }
        return copy;
    };
    for (const NodeId id : nodes) {
        const Node& node = index.model().nodes[id];
        if (hasBodies(node.attributes))
            refuse("A pattern cannot have a node with a body");
        Node copy{.opType = node.opType, .domain = node.domain, .attributes = node.attributes};
        std::ranges::transform(node.inputs, std::back_inserter(copy.inputs), copyOf);
        std::ranges::transform(node.outputs, std::back_inserter(copy.outputs), copyOf);
        for (Attribute& attribute : copy.attributes) {
            if (freesAttributes)
                attribute = {attribute.name,
                             attribute.type,
                             {},
                             fmt::format("{}{}", attribute.name, text.nodes.size())};
        }
        add(std::move(copy));
    }
    const std::string whole = orRefuse(modelText(text));
    const std::size_t start = whole.find("{\n") + 1;
    std::vector<std::string_view> lines =
        absl::StrSplit(std::string_view(whole).substr(start, whole.rfind('}') - start), '\n',
                       absl::SkipWhitespace());
    std::ranges::transform(lines, lines.begin(), trimmed);
    return absl::StrJoin(lines, "\n");
}

class RuleFinder {
public:
    RuleFinder(const ModelIndex& before, const ModelIndex& after) : before_(before), after_(after)
    {
    }

    bool isOld(NodeId node) const { return before_.contains(node); }

    /// Its own, or one that the edit has given another value.
    bool isNewConstant(ValueId value) const
    {
        if (!value || !after_.isStoredConstant(value))
            return false;
        const bool existed = value.index < before_.model().values.size() && before_.contains(value);
        const std::optional<Tensor> was = existed ? storedTensor(before_, value) : std::nullopt;
        const std::optional<Tensor> is = storedTensor(after_, value);
        return is && (!was || (isSmallConstant(after_, value) && !sameTensor(*was, *is)));
    }

    /// `was` and `is` give the same value.
    ExampleRule ruleAt(NodeId was, NodeId is) const
    {
        std::vector<NodeId> with{is};
        std::vector<NodeId> find{was};
        for (std::size_t next = 0; next < with.size(); ++next) {
            for (const ValueId input : after_.ports().inputs(with[next])) {
                const NodeId producer = input ? after_.definition(input).producer : NodeId{};
                if (!input || isNewConstant(input) || std::ranges::contains(with, producer))
                    continue;
                if (producer && !isOld(producer))
                    with.push_back(producer);
                else
                    addPath(was, input, find);
            }
        }
        ShortNames names;
        return {
            textOf(
                before_, find, names, [](ValueId /*any*/) { return false; }, false),
            textOf(
                after_, with, names, [&](ValueId value) { return isNewConstant(value); }, false),
            before_.model().nameOf(was)};
    }

private:
    /// The pattern must reach up to each value that its replacement reads.
    void addPath(NodeId from, ValueId to, std::vector<NodeId>& find) const
    {
        constexpr std::size_t mostSearched = 200;
        std::vector<std::pair<NodeId, std::size_t>> reached{{from, 0}};
        for (std::size_t next = 0; next < reached.size() && next < mostSearched; ++next) {
            for (const ValueId input : before_.ports().inputs(reached[next].first)) {
                for (std::size_t step = next; input == to && step > 0;
                     step = reached[step].second) {
                    if (!std::ranges::contains(find, reached[step].first))
                        find.push_back(reached[step].first);
                }
                if (input == to)
                    return;
                if (input && before_.definition(input).producer)
                    reached.emplace_back(before_.definition(input).producer, next);
            }
        }
        refuse("The edit connects {} from far away, so it has no meaning elsewhere",
               inQuotes(before_.model().values[to].name));
    }

    const ModelIndex& before_;
    const ModelIndex& after_;
};

} // namespace

std::string patternLike(const ModelIndex& index, std::span<const NodeId> nodes, Freedom freedom)
{
    std::vector<NodeId> computing(std::from_range, nodes);
    std::erase_if(computing, [&](NodeId node) { return index.ports().traits(node).isConstant; });
    ShortNames names;
    return textOf(
        index, computing, names,
        [&](ValueId value) { return !freedom.constants && isSmallConstant(index, value); },
        freedom.attributes);
}

std::vector<ExampleRule> rulesLike(const ModelIndex& before, const ModelIndex& after)
{
    const RuleFinder finder(before, after);
    const std::set<NodeId> edited(std::from_range, editedNodes(before.model(), after.model()));
    std::vector<ExampleRule> rules;
    for (const GraphId graph : after.graphs()) {
        for (const NodeId id : after.graph(graph).order) {
            const Node& node = after.model().nodes[id];
            const ValueId result = node.output(0);
            const bool existed =
                result && result.index < before.model().values.size() && before.contains(result);
            const NodeId was = existed ? before.definition(result).producer : NodeId{};
            if (was && !after.isStoredConstant(result) &&
                (edited.contains(id) || std::ranges::any_of(node.inputs, [&](ValueId input) {
                     return finder.isNewConstant(input);
                 })))
                rules.push_back(finder.ruleAt(was, id));
        }
    }
    return rules;
}

} // namespace fixpoint
