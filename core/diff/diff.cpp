#include "core/diff/diff.h"

#include "core/diff/compared_model.h"
#include "core/diff/header_diff.h"
#include "core/diff/matching.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace fixpoint {
namespace {

using What = Difference::What;

/// What lies inside bodies is compared apart.
bool holdTheSame(const Attribute& a, const Attribute& b)
{
    const auto sameElements = [](const Shared<Tensor>& x, const Shared<Tensor>& y) {
        return sameTensor(*x, *y);
    };
    if (a.tensors().empty() && a.graphs().empty())
        return sameValue(a, b);
    return a.type == b.type && a.graphs().size() == b.graphs().size() &&
           std::ranges::equal(a.tensors(), b.tensors(), sameElements);
}

std::string changeOf(const Attribute* was, const Attribute* is)
{
    std::string old = was ? shortValueText(*was) : "not set";
    std::string now = is ? shortValueText(*is) : "not set";
    if (was && is && was->type != is->type)
        return fmt::format("was the {} {}, and is the {} {}", toString(was->type), old,
                           toString(is->type), now);
    return old == now ? "has other values" : fmt::format("was {}, and is {}", old, now);
}

std::string quotedName(const Model& model, ValueId value)
{
    return value ? inQuotes(model.values[value].name) : "empty";
}

template <class Values>
std::string quotedNames(const Model& model, const Values& values)
{
    std::string names;
    for (const ValueId value : values)
        names += (names.empty() ? "" : ", ") + quotedName(model, value);
    return names.empty() ? "none" : elided(names, 200);
}

/// The matching is only a proposal. All that a run depends on is checked against it, so models
/// with no differences but those of names compute the same.
class Comparison {
public:
    Comparison(const TypedGraph& before, const TypedGraph& after)
        : old_(before), new_(after), matching_(match(before.index(), after.index()))
    {
        for (const auto& [is, was] : matching_.nodes) {
            old_.matched.insert(was);
            new_.matched.insert(is);
        }
    }

    std::vector<Difference> run() &&
    {
        for (const std::string& sentence : headerDifferences(old_.model, new_.model))
            add(What::Model, {}, {}, "{}", sentence);
        for (const auto& [was, is] : matching_.functions) {
            compareAttributes({}, was->defaults, is->defaults, [&] {
                return "The defaults of the function " + inQuotes(qualifiedName(*is));
            });
        }
        for (const auto& [was, is] : matching_.graphs) {
            compareInputs(was, is);
            compareOutputs(was, is);
            compareNodeLists(was, is);
            compareConstantLists(was, is);
        }
        for (const auto& [was, is] : matching_.graphs)
            compareValues(is);
        return std::move(found_);
    }

private:
    template <class... Args>
    void add(What what, NodeId node, ValueId value, fmt::format_string<Args...> format,
             Args&&... args)
    {
        found_.push_back({what,
                          printable(fmt::format(format, std::forward<Args>(args)...)),
                          node,
                          value,
                          {},
                          node ? new_.model.nodes[node].opType : ""});
    }

    NodeId ownerOf(GraphId graph) const { return new_.index.graph(graph).owner; }

    /// " of the then_branch of If 'choose'"; nothing for the main graph.
    std::string ofGraph(GraphId graph) const
    {
        if (graph == Model::mainGraph)
            return "";
        if (const NodeId owner = ownerOf(graph))
            return fmt::format(" of the {} of {}",
                               new_.model.nodes[owner].attributeHolding(graph)->name,
                               describeNode(new_.model, owner));
        return " of " + inQuotes(new_.model.graphs[graph].name);
    }

    bool arePartners(ValueId was, ValueId is) const
    {
        const auto partner = matching_.values.find(is);
        return partner != matching_.values.end() && partner->second == was;
    }

    bool haveSameName(ValueId was, ValueId is) const { return old_.nameOf(was) == new_.nameOf(is); }

    /// A caller names the main graph's inputs, while those of other graphs go by position.
    void compareInputs(GraphId oldGraph, GraphId graph)
    {
        const std::vector<ValueId> oldInputs = old_.inputsOf(oldGraph);
        const std::vector<ValueId> inputs = new_.inputsOf(graph);
        const auto isSame = [&](ValueId was, ValueId is) {
            return graph == Model::mainGraph ? haveSameName(was, is) : arePartners(was, is);
        };
        if (!std::ranges::equal(oldInputs, inputs, isSame))
            add(What::Model, ownerOf(graph), {}, "The inputs{} were {}, and are {}", ofGraph(graph),
                quotedNames(old_.model, oldInputs), quotedNames(new_.model, inputs));
        for (const ValueId input : inputs) {
            const auto partner = matching_.values.find(input);
            const bool hasDefault = new_.index.definition(input).isInitializer();
            if (partner != matching_.values.end() &&
                old_.index.definition(partner->second).isInitializer() != hasDefault)
                add(What::Weight, {}, input, "The input {} has {} its default",
                    quotedName(new_.model, input), hasDefault ? "gained" : "lost");
        }
    }

    void compareOutputs(GraphId oldGraph, GraphId graph)
    {
        const std::vector<ValueId> oldOutputs = old_.outputsOf(oldGraph);
        const std::vector<ValueId> outputs = new_.outputsOf(graph);
        const bool keepsNames = std::ranges::equal(
            oldOutputs, outputs, [&](ValueId was, ValueId is) { return haveSameName(was, is); });
        if (oldOutputs.size() != outputs.size() || (graph == Model::mainGraph && !keepsNames)) {
            add(What::Model, ownerOf(graph), {}, "The outputs{} were {}, and are {}",
                ofGraph(graph), quotedNames(old_.model, oldOutputs),
                quotedNames(new_.model, outputs));
            return;
        }
        for (std::size_t output = 0; output < outputs.size(); ++output) {
            const ValueId was = oldOutputs[output];
            const ValueId is = outputs[output];
            const NodeId producer = new_.index.definition(is).producer;
            if (!compareSources(producer, was, is))
                add(What::Input, producer, is, "Output {}{} {}", output, ofGraph(graph),
                    changeOfSource(was, is));
        }
    }

    void compareNodeLists(GraphId oldGraph, GraphId graph)
    {
        std::unordered_map<NodeId, NodeId> successors;
        for (const NodeId node : new_.index.graph(graph).order) {
            if (new_.matched.contains(node))
                successors[matching_.nodes.at(node)] = node;
        }
        NodeId neighbour;
        for (const NodeId node : old_.index.graph(oldGraph).order) {
            if (old_.matched.contains(node)) {
                neighbour = successors[node];
            } else if (!isStoringNode(old_.index, node)) {
                add(What::Removed, {}, {}, "{} is removed", describeNode(old_.model, node));
                found_.back().neighbour = neighbour;
                found_.back().opType = old_.model.nodes[node].opType;
            }
        }
        std::size_t quantisers = 0;
        for (const NodeId node : new_.index.graph(graph).order) {
            if (new_.matched.contains(node))
                compareNodes(matching_.nodes.at(node), node);
            else if (requantizes(new_.model.nodes[node]))
                ++quantisers;
            else if (!isStoringNode(new_.index, node))
                add(What::Added, node, {}, "{} is added", describeNode(new_.model, node));
        }
        if (quantisers > 0)
            add(What::Added, ownerOf(graph), {}, "The Quantize and Dequantize nodes{} are {} more",
                ofGraph(graph), quantisers);
    }

    /// What a value of the second model is, before the added nodes that quantise it.
    ValueId beforeQuantisation(ValueId value) const
    {
        constexpr int longestChain = 4;
        for (int step = 0; step < longestChain && value; ++step) {
            const NodeId producer = new_.index.definition(value).producer;
            if (!producer || new_.matched.contains(producer) ||
                !requantizes(new_.model.nodes[producer]))
                break;
            value = new_.model.nodes[producer].input(0);
        }
        return value;
    }

    bool isQuantisedFormOf(ValueId was, ValueId is) const
    {
        const ValueId source = beforeQuantisation(is);
        if (!was || !source || source == is)
            return false;
        // A quantiser also drops a Relu that its range makes idle.
        return arePartners(was, source) || old_.comesFromUnmatched(was) ||
               (old_.index.initializerOf(was) && new_.index.isStoredConstant(source));
    }

    /// How constants are stored changes no result, but much of a model's size.
    void compareConstantLists(GraphId oldGraph, GraphId graph)
    {
        const ComparedModel::Constants was = old_.constantsOf(oldGraph);
        const ComparedModel::Constants is = new_.constantsOf(graph);
        if (was.nodes != is.nodes)
            add(What::Model, {}, {}, "The number of Constant nodes{} was {}, and is {}",
                ofGraph(graph), was.nodes, is.nodes);
        if (was.initializers != is.initializers)
            add(What::Model, {}, {}, "The number of initializers{} was {}, and is {}",
                ofGraph(graph), was.initializers, is.initializers);
        for (const ValueId value : new_.index.graph(graph).values) {
            const auto old = was.unread.find(new_.nameOf(value));
            if (old != was.unread.end() && is.unread.contains(old->first))
                compareStored({}, old->second, value);
        }
    }

    void compareNodes(NodeId wasId, NodeId id)
    {
        const Node& was = old_.model.nodes[wasId];
        const Node& is = new_.model.nodes[id];
        const auto subject = [&] { return describeNode(new_.model, id); };
        const std::size_t earlier = found_.size();
        bool isQuantised = false;
        if (canonicalDomain(was.domain) != canonicalDomain(is.domain) ||
            was.overload != is.overload)
            add(What::Operator, id, {}, "{} was {}, and is {}", subject(),
                qualifiedName({was.opType, was.domain, was.overload}),
                qualifiedName({is.opType, is.domain, is.overload}));
        else if (was.opType != is.opType)
            add(What::Operator, id, {}, "{} was {}", subject(), was.opType);
        if (was.name != is.name)
            add(What::Name, id, {}, "{} was called {}", subject(), inQuotes(was.name));
        compareAttributes(id, was.attributes, is.attributes, subject);
        for (std::size_t input = 0; input < std::max(was.inputs.size(), is.inputs.size());
             ++input) {
            if (isQuantisedFormOf(was.input(input), is.input(input)))
                isQuantised = true;
            else if (!compareSources(id, was.input(input), is.input(input)))
                add(What::Input, id, {}, "{}: input {} {}", subject(), input,
                    changeOfSource(was.input(input), is.input(input)));
        }
        // Split and others do something else with other outputs.
        const auto bothOrNeither = [](ValueId a, ValueId b) { return !a == !b; };
        if (!std::ranges::equal(was.outputs, is.outputs, bothOrNeither))
            add(What::Operator, id, {}, "{}: its outputs were {}, and are {}", subject(),
                quotedNames(old_.model, was.outputs), quotedNames(new_.model, is.outputs));
        if (isQuantised)
            add(What::Quantised, id, {}, "{} {} gained Quantize nodes", subject(),
                found_.size() == earlier ? "only" : "also");
    }

    template <class Subject>
    void compareAttributes(NodeId node, std::span<const Attribute> was,
                           std::span<const Attribute> is, const Subject& subject)
    {
        if (std::ranges::equal(was, is, [](const Attribute& a, const Attribute& b) {
                return a.name == b.name && holdTheSame(a, b);
            }))
            return;
        for (const Attribute& attribute : is) {
            const Attribute* old = findAttribute(was, attribute.name);
            if (!old || !holdTheSame(*old, attribute))
                add(What::Attribute, node, {}, "{}: {} {}", subject(), attribute.name,
                    changeOf(old, &attribute));
        }
        for (const Attribute& old : was) {
            if (!findAttribute(is, old.name))
                add(What::Attribute, node, {}, "{}: {} {}", subject(), old.name,
                    changeOf(&old, nullptr));
        }
    }

    /// For what a node reads or a graph returns. False where it has another source, and no other
    /// difference says so.
    bool compareSources(NodeId node, ValueId was, ValueId is)
    {
        if (!was || !is)
            return !was && !is;
        const bool areConstants =
            old_.index.isStoredConstant(was) && new_.index.isStoredConstant(is);
        if (areConstants && compareStored(node, was, is))
            return true;
        if (arePartners(was, is)) {
            // These may be inputs with a default.
            compareStored(node, was, is);
            return true;
        }
        if (matching_.values.contains(is) || !haveSameName(was, is))
            return false;
        const bool areUndefined =
            !old_.index.definition(was).exists() && !new_.index.definition(is).exists();
        return areUndefined || old_.comesFromUnmatched(was) || new_.comesFromUnmatched(is);
    }

    /// False where one of both stores no tensor.
    bool compareStored(NodeId node, ValueId was, ValueId is)
    {
        if (comparedWeights_.contains({was, is}))
            return true;
        const auto oldTensor = storedTensor(old_.index, was);
        const auto newTensor = storedTensor(new_.index, is);
        if (!oldTensor || !newTensor)
            return false;
        comparedWeights_.emplace(was, is);
        if (!sameTensor(*oldTensor, *newTensor)) {
            const std::string a = label(typeWithContents(*oldTensor));
            const std::string b = label(typeWithContents(*newTensor));
            const char* const unseen = isDataMissing(*oldTensor) || isDataMissing(*newTensor)
                                           ? "cannot be compared, since its data is missing"
                                           : "has other values";
            add(What::Weight, node, is, "The constant {} {}", quotedName(new_.model, is),
                a == b ? unseen : fmt::format("was {}, and is {}", a, b));
        }
        return true;
    }

    std::string changeOfSource(ValueId was, ValueId is) const
    {
        if (was && is && haveSameName(was, is))
            return fmt::format("is another value called {}", quotedName(new_.model, is));
        return fmt::format("was {}, and is {}", quotedName(old_.model, was),
                           quotedName(new_.model, is));
    }

    void compareValues(GraphId graph)
    {
        for (const ValueId value : new_.index.graph(graph).values) {
            const auto partner = matching_.values.find(value);
            if (partner == matching_.values.end())
                continue;
            const NodeId producer = new_.index.definition(value).producer;
            if (!haveSameName(partner->second, value))
                add(What::Name, producer, value, "{} was called {}", quotedName(new_.model, value),
                    quotedName(old_.model, partner->second));
            const Type was = old_.typeOf(partner->second);
            const Type is = new_.typeOf(value);
            if (was != is && toString(was) != toString(is))
                add(What::Type, producer, value, "{} was {}, and is {}",
                    quotedName(new_.model, value), was, is);
        }
    }

    ComparedModel old_;
    ComparedModel new_;
    Matching matching_;
    std::set<std::pair<ValueId, ValueId>> comparedWeights_;
    std::vector<Difference> found_;
};

} // namespace

std::string_view toString(Difference::What what)
{
    static constexpr std::array names{"added",  "removed", "operator", "attribute", "input",
                                      "weight", "name",    "type",     "model",     "quantised"};
    return names.at(static_cast<std::size_t>(what));
}

std::vector<Difference> diff(const TypedGraph& before, const TypedGraph& after)
{
    return Comparison(before, after).run();
}

} // namespace fixpoint
