#include "core/diff/diff.h"

#include "core/diff/matching.h"
#include "core/edit/constants.h"
#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <fmt/ranges.h>

#include <algorithm>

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

class Comparison {
public:
    Comparison(const TypedGraph& before, const TypedGraph& after)
        : before_(before),
          after_(after),
          old_(before.model()),
          new_(after.model()),
          matching_(match(before.index(), after.index()))
    {
    }

    std::vector<Difference> run() &&
    {
        compareHeaders();
        comparePorts("inputs", &Graph::inputs);
        comparePorts("outputs", &Graph::outputs);
        std::unordered_set<NodeId> kept;
        for (const auto& [is, was] : matching_.nodes)
            kept.insert(was);
        for (const auto& [oldGraph, newGraph] : matching_.graphs) {
            for (const NodeId node : before_.index().graph(oldGraph).order) {
                if (!kept.contains(node) && !old_.nodes[node].is("Constant"))
                    add(What::Removed, {}, {}, "{} is removed", describeNode(old_, node));
            }
            for (const NodeId node : after_.index().graph(newGraph).order) {
                if (matching_.nodes.contains(node))
                    compareNodes(matching_.nodes.at(node), node);
                else if (!new_.nodes[node].is("Constant"))
                    add(What::Added, node, {}, "{} is added", describeNode(new_, node));
            }
        }
        for (const auto& [oldGraph, newGraph] : matching_.graphs)
            compareValues(newGraph);
        return std::move(found_);
    }

private:
    template <class... Args>
    void add(What what, NodeId node, ValueId value, fmt::format_string<Args...> format,
             Args&&... args)
    {
        found_.push_back(
            {what, printable(fmt::format(format, std::forward<Args>(args)...)), node, value});
    }

    static std::map<std::string, std::string> factsOf(const Model& model)
    {
        const ModelHeader& header = *model.header;
        std::map<std::string, std::string> facts{
            {"The IR version", std::to_string(header.irVersion.value_or(0))},
            {"The graph's name", inQuotes(model.main().name)},
            {"The producer", inQuotes(header.producerName + " " + header.producerVersion)},
            {"The description", inQuotes(header.docString)}};
        for (const OpsetImport& opset : header.opsets)
            facts["The opset of " + (opset.domain.empty() ? "ai.onnx" : opset.domain)] =
                std::to_string(opset.version.value_or(0));
        for (const MetadataEntry& entry : header.metadata)
            facts["The metadata " + inQuotes(entry.key)] = inQuotes(entry.value);
        for (const Function& function : *model.functions)
            facts["The function " + inQuotes(function.name)] = "defined";
        return facts;
    }

    void compareHeaders()
    {
        auto was = factsOf(old_);
        auto is = factsOf(new_);
        for (const auto& [subject, fact] : was)
            is.try_emplace(subject, "absent");
        for (const auto& [subject, fact] : is) {
            if (const std::string& old = was.try_emplace(subject, "absent").first->second;
                old != fact)
                add(What::Model, {}, {}, "{} was {}, and is {}", subject, old, fact);
        }
    }

    void comparePorts(std::string_view noun, Shared<std::vector<Declaration>> Graph::* list)
    {
        const auto namesIn = [&](const TypedGraph& types) {
            std::vector<std::string> names;
            for (const Declaration& port : *(types.model().main().*list)) {
                if (list == &Graph::outputs || !types.index().isStoredConstant(port.value))
                    names.push_back(inQuotes(types.model().values[port.value].name));
            }
            return fmt::format("{}", fmt::join(names, ", "));
        };
        if (const auto was = namesIn(before_), is = namesIn(after_); was != is)
            add(What::Model, {}, {}, "The {} were {}, and are {}", noun, elided(was, 200),
                elided(is, 200));
    }

    void compareNodes(NodeId wasId, NodeId id)
    {
        const Node& was = old_.nodes[wasId];
        const Node& is = new_.nodes[id];
        const auto subject = [&] { return describeNode(new_, id); };
        if (was.opType != is.opType || canonicalDomain(was.domain) != canonicalDomain(is.domain))
            add(What::Operator, id, {}, "{} was {}", subject(), was.opType);
        if (was.name != is.name)
            add(What::Name, id, {}, "{} was called {}", subject(), inQuotes(was.name));
        for (const Attribute& attribute : is.attributes) {
            const Attribute* old = was.attribute(attribute.name);
            if (!old || !holdTheSame(*old, attribute))
                add(What::Attribute, id, {}, "{}: {} was {}, and is {}", subject(), attribute.name,
                    old ? shortValueText(*old) : "not set", shortValueText(attribute));
        }
        for (const Attribute& old : was.attributes) {
            if (!is.attribute(old.name))
                add(What::Attribute, id, {}, "{}: {} was {}, and is not set", subject(), old.name,
                    shortValueText(old));
        }
        for (std::size_t input = 0; input < std::max(was.inputs.size(), is.inputs.size()); ++input)
            compareInputs(id, input, was.input(input), is.input(input));
    }

    void compareInputs(NodeId node, std::size_t input, ValueId was, ValueId is)
    {
        const auto oldTensor = was ? storedTensor(before_.index(), was) : std::nullopt;
        const auto newTensor = is ? storedTensor(after_.index(), is) : std::nullopt;
        if (oldTensor && newTensor) {
            if (!comparedWeights_.emplace(was, is).second || sameTensor(*oldTensor, *newTensor))
                return;
            const std::string a = label(typeWithContents(*oldTensor));
            const std::string b = label(typeWithContents(*newTensor));
            add(What::Weight, node, is, "The constant {} {}", inQuotes(new_.values[is].name),
                a == b ? "has other values" : fmt::format("was {}, and is {}", a, b));
            return;
        }
        const auto nameIn = [](const Model& model, ValueId value) {
            return value ? inQuotes(model.values[value].name) : "empty";
        };
        const auto partner = matching_.values.find(is);
        if (partner != matching_.values.end() ? partner->second != was
                                              : nameIn(old_, was) != nameIn(new_, is))
            add(What::Input, node, {}, "{}: input {} was {}, and is {}", describeNode(new_, node),
                input, nameIn(old_, was), nameIn(new_, is));
    }

    void compareValues(GraphId graph)
    {
        for (const ValueId value : after_.index().graph(graph).values) {
            const auto partner = matching_.values.find(value);
            if (partner == matching_.values.end())
                continue;
            const NodeId producer = after_.index().definition(value).producer;
            const std::string& name = new_.values[value].name;
            if (const std::string& old = old_.values[partner->second].name; old != name)
                add(What::Name, producer, value, "{} was called {}", inQuotes(name), inQuotes(old));
            const Type was = commonType(before_, partner->second).withoutContents();
            const Type is = commonType(after_, value).withoutContents();
            if (was != is && toString(was) != toString(is))
                add(What::Type, producer, value, "{} was {}, and is {}", inQuotes(name), was, is);
        }
    }

    const TypedGraph& before_;
    const TypedGraph& after_;
    const Model& old_;
    const Model& new_;
    Matching matching_;
    std::set<std::pair<ValueId, ValueId>> comparedWeights_;
    std::vector<Difference> found_;
};

} // namespace

std::string_view toString(Difference::What what)
{
    static constexpr std::array names{"added",  "removed", "operator", "attribute", "input",
                                      "weight", "name",    "type",     "model"};
    return names.at(static_cast<std::size_t>(what));
}

std::vector<Difference> diff(const TypedGraph& before, const TypedGraph& after)
{
    return Comparison(before, after).run();
}

} // namespace fixpoint
