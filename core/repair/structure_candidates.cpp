#include "core/edit/draft.h"
#include "core/edit/moved_attributes.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/model_checks.h"
#include "core/ir/attribute_text.h"
#include "core/ops/onnx_schemas.h"
#include "core/repair/candidates.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/opset/opset.h"

#include <algorithm>
#include <array>
#include <climits>

namespace fixpoint {
namespace {

constexpr std::size_t mostReconnections = 6;
constexpr std::size_t longestComparedName = 200;

Candidate harmless(const Problem& problem, std::vector<Edit> edits, double cost = 1)
{
    return {{.edits = std::move(edits), .canChangeNumbers = false, .node = problem.node}, cost};
}

double differenceOf(std::string_view a, std::string_view b)
{
    const auto tail = [](std::string_view name) {
        return name.substr(name.size() - std::min(name.size(), longestComparedName));
    };
    // A name that only gained or lost an ending is nearer than one with another number in it.
    if (a.starts_with(b) || b.starts_with(a))
        return 0.5 + 0.1 * std::abs(static_cast<double>(a.size()) - static_cast<double>(b.size()));
    return static_cast<double>(editDistance(tail(a), tail(b)));
}

/// A value that nothing reads is the likeliest to have lost its reader.
std::vector<Candidate> reconnections(const TypedGraph& types, const Problem& problem)
{
    const ModelIndex& index = types.index();
    const Model& model = types.model();
    const std::string& missing = model.values[problem.value].name;
    std::vector<Candidate> found;
    for (GraphId graph = types.scope(problem.scope).graph; graph;
         graph = model.graphs[graph].parent) {
        for (const ValueId value : index.graph(graph).values) {
            const Definition& definition = index.definition(value);
            if (!definition.exists() || (problem.node && definition.producer == problem.node))
                continue;
            const bool isOrphan = index.uses(value).empty() && !definition.isOutput;
            const double difference = differenceOf(missing, model.values[value].name);
            if (isOrphan || difference <= 3 + static_cast<double>(missing.size()) / 4)
                found.push_back({{.edits = {Redirect{problem.value, value}}, .node = problem.node},
                                 1 + std::min(difference, 8.0) / 4 + (isOrphan ? 0 : 1)});
        }
    }
    std::ranges::stable_sort(found, {}, &Candidate::cost);
    found.resize(std::min(found.size(), mostReconnections));
    return found;
}

std::vector<std::string_view> optionsFor(const Operator& op, std::string_view attribute)
{
    if (!op.processor)
        return {};
    std::vector<std::string_view> options;
    for (const Choice& choice : op.processor->choices) {
        if (choice.attribute == attribute)
            options.append_range(choice.options);
    }
    return options;
}

void offerForAttribute(const Problem& problem, const Operator& op, const Attribute& attribute,
                       std::vector<Candidate>& found)
{
    const NodeId node = problem.node;
    const auto offer = [&](std::vector<Edit> edits, double cost) {
        found.push_back({{.edits = std::move(edits), .node = node}, cost});
    };
    if (const AttributeSpec* spec = op.signature->attribute(attribute.name)) {
        if (auto retyped = parseAttribute(attribute.name, spec->type, valueText(attribute));
            retyped && spec->type != attribute.type)
            found.push_back(harmless(problem, {SetAttribute{node, *retyped}}));
    } else if (inputForAttribute(*op.signature, attribute.name)) {
        found.push_back(harmless(problem, {AttributeToInput{node, attribute.name}}));
    } else {
        for (const AttributeSpec& near : op.signature->attributes) {
            if (differenceOf(near.name, attribute.name) <= 2)
                offer({SetAttribute{node, Attribute::of(near.name, attribute.value)},
                       RemoveAttribute{node, attribute.name}},
                      1.5);
        }
    }
    for (const std::string_view option : optionsFor(op, attribute.name))
        offer({SetAttribute{node, Attribute::of(attribute.name, std::string(option))}},
              1.5 + differenceOf(lowerCase(option), lowerCase(valueText(attribute))) / 10);
    if (attribute.graphs().empty())
        offer({RemoveAttribute{node, attribute.name}}, 3);
}

/// Any opset is a guess. The newest one of the model's IR version is the likeliest.
std::vector<Candidate> importCandidates(const Model& model)
{
    constexpr int oldest = 7;
    constexpr std::array newestFromIrVersion3{8, 9, 10, 11, 14, 18, 20, 22, 23, 24, 25};
    const std::int64_t row = std::clamp<std::int64_t>(model.header->irVersion.value_or(INT_MAX) - 3,
                                                      0, std::ssize(newestFromIrVersion3) - 1);
    const int likeliest = newestFromIrVersion3[static_cast<std::size_t>(row)];
    std::vector<Candidate> found;
    for (int opset = oldest; opset <= newestOpset(""); ++opset) {
        const int distance = opset <= likeliest ? likeliest - opset : opset;
        found.push_back({{.title = fmt::format("Import opset {}", opset),
                          .edits = {SetOpset{.version = opset}}},
                         1 + distance / 10.0});
    }
    return found;
}

std::vector<Candidate> signatureCandidates(const TypedGraph& types, const Problem& problem)
{
    const Node& node = types.model().nodes[problem.node];
    const SiteId site = types.site(problem.scope, problem.node);
    const Operator* op = types.at(site).op;
    std::vector<Candidate> found;
    if (!op) {
        if (!opsetVersion(types.model().header->opsets, ""))
            found = importCandidates(types.model());
        for (const auto& [domain, name] : builtInOperators().names()) {
            const double difference = differenceOf(lowerCase(name), lowerCase(node.opType));
            if (difference <= 2)
                found.push_back(
                    {{.edits = {SetOperator{problem.node, std::string(name), std::string(domain)}},
                      .node = problem.node},
                     1 + difference + (domain == node.domain ? 0 : 1)});
        }
        if (const auto versions = versionsOf("", node.opType); !versions.empty())
            found.push_back(harmless(problem, {SetOpset{.version = versions[0].since}}));
        return found;
    }
    for (const Attribute& attribute : node.attributes)
        offerForAttribute(problem, *op, attribute, found);
    // A constant input that this opset still has as an attribute.
    const std::size_t last = node.inputs.size() - 1;
    const auto constant =
        node.input(last) ? tensorOfContents(types.type(types.input(site, last))) : std::nullopt;
    if (!constant)
        return found;
    for (const AttributeSpec& spec : op->signature->attributes) {
        if (const auto attribute = inputAsAttribute(*constant, spec);
            attribute && !node.attribute(spec.name))
            found.push_back(harmless(
                problem,
                {SetAttribute{problem.node, *attribute}, RemoveNodeInput{problem.node, last}},
                spec.fallback ? 2 : 1));
    }
    return found;
}

Edit renaming(const ModelIndex& index, const Problem& problem)
{
    const Model& model = index.model();
    const std::string& taken =
        problem.value ? model.values[problem.value].name : model.nodes[problem.node].name;
    // Its id keeps the name apart from those that other fixes choose.
    std::string name = fmt::format("{}_{}", taken, problem.node.index);
    while (!index.nodesNamed(name).empty() || index.findValue(name))
        name += '_';
    return problem.value ? Edit(RenameValue{problem.value, name})
                         : Edit(RenameNode{problem.node, name});
}

} // namespace

std::vector<Candidate> structureCandidates(const TypedGraph& types, const Problem& problem)
{
    switch (problem.kind) {
    case ProblemKind::DanglingInput:
        return reconnections(types, problem);
    case ProblemKind::Signature:
        return problem.node ? signatureCandidates(types, problem) : importCandidates(types.model());
    case ProblemKind::RepeatedName:
        return {harmless(problem, {renaming(types.index(), problem)})};
    case ProblemKind::Unused:
        if (problem.node)
            return {harmless(problem, {DeleteNodes{deadNodes(types.index())}})};
        return {};
    case ProblemKind::Unsorted:
        return {harmless(problem, {SortNodes{}})};
    case ProblemKind::DeclaredType:
        if (const Tensor* stored =
                problem.node ? nullptr : types.index().initializerOf(problem.value))
            return {harmless(problem, {SetType{problem.value, stored->type()}})};
        return {harmless(problem, {RefreshDeclarations{}}, 2)};
    case ProblemKind::StaleShape:
    case ProblemKind::UndeclaredOutput:
        return {harmless(problem, {RefreshDeclarations{}})};
    case ProblemKind::WrongLabel: {
        const auto [relation, label, needed] = problem.condition.value();
        return {harmless(problem, {RenameSize{toString(label), toString(needed)}})};
    }
    case ProblemKind::Redefinition:
        if (problem.node)
            return {{{.edits = {DeleteNodes{{problem.node}}}, .node = problem.node}}};
        return {};
    default:
        return {};
    }
}

} // namespace fixpoint
