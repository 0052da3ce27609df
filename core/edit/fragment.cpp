#include "core/edit/fragment.h"

#include "core/edit/declare.h"
#include "core/edit/graph_copy.h"
#include "core/infer/types/callee.h"
#include "core/io/onnx_text.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::int64_t newModelIrVersion = 10;
constexpr std::int64_t newModelOpset = 21;

} // namespace

void copyCalledFunctions(const Model& source, Draft& draft, std::size_t first)
{
    for (std::size_t position = first; position < draft.model().nodes.size(); ++position) {
        const Node node = draft.model().nodes[NodeId{position}];
        const Function* original = functionOf(source, node);
        if (!original || functionOf(draft.model(), node))
            continue;
        Function function = *original;
        function.body = draft.model().graphs.add({.name = function.name});
        draft.model().functions.edit().push_back(function);
        GraphCopy copy(source, draft);
        copy.contents(original->body, function.body);
        for (const auto list : {&Graph::inputs, &Graph::outputs}) {
            for (const Declaration& port : *(source.graphs[original->body].*list)) {
                const ValueId value = copy.value(port.value, function.body);
                (draft.graph(function.body).*list).edit().push_back({value});
            }
        }
    }
}

Model emptyModel()
{
    Model model;
    model.header = ModelHeader{.irVersion = newModelIrVersion,
                               .opsets = {{.version = newModelOpset}},
                               .producerName = "Fixpoint"};
    model.graphs.add({.name = "main"});
    return model;
}

Model fragmentOf(const TypedGraph& types, std::span<const NodeId> nodes)
{
    const ModelIndex& index = types.index();
    const Model& source = index.model();
    std::vector<NodeId> sorted(nodes.begin(), nodes.end());
    std::ranges::sort(sorted, {}, [&](NodeId node) { return index.position(node); });
    const std::set<NodeId> chosen(nodes.begin(), nodes.end());

    Model blank = emptyModel();
    if (!nodes.empty())
        blank.header.edit().opsets.assign_range(source.opsetsOf(source.nodes[nodes[0]].graph));
    const ModelIndex blankIndex(blank);
    Draft draft(blankIndex);
    GraphCopy copy(source, draft);
    const auto declared = [&](ValueId value) {
        const Type type = commonType(types, value);
        return Declaration{copy.value(value, Model::mainGraph),
                           mapDims(type.withoutContents(), asDimParam)};
    };
    for (const NodeId node : sorted) {
        for (const ValueId input : index.reads(node)) {
            const NodeId producer = index.definition(input).producer;
            if (copy.isMapped(input) || chosen.contains(producer))
                continue;
            const Declaration port = declared(input);
            if (const Tensor* tensor = index.initializerOf(input))
                draft.defineConstant(port.value, *tensor);
            else if (index.isStoredConstant(input))
                copy.node(producer, Model::mainGraph);
            else
                draft.graph(Model::mainGraph).inputs.edit().push_back(port);
        }
        copy.node(node, Model::mainGraph);
        for (const ValueId output : source.nodes[node].outputs) {
            const auto staysInside = [&](const Use& use) { return chosen.contains(use.node); };
            if (output && (index.uses(output).empty() || index.definition(output).isOutput ||
                           !std::ranges::all_of(index.uses(output), staysInside)))
                draft.graph(Model::mainGraph).outputs.edit().push_back(declared(output));
        }
    }
    copyCalledFunctions(source, draft, 0);
    return std::move(draft).finish().model;
}

Result<Model> parseNodes(std::string_view text, const Model& target)
{
    text = withoutByteOrderMark(text);
    std::vector<std::string> opsets;
    for (const OpsetImport& opset : target.header->opsets)
        opsets.push_back(fmt::format("{:?} : {}", opset.domain, opset.version.value_or(1)));
    // All on the first line, so that an error names the user's own line.
    const std::string header = fmt::format("<ir_version: {}, opset_import: [{}]> ",
                                           newModelIrVersion, fmt::join(opsets, ", "));
    const bool isGraph =
        text.substr(0, text.find('{')).contains("=>") && text.find('=') == text.find("=>");
    if (trimmed(text).starts_with('<'))
        return parseModelText(text);
    return parseModelText(isGraph ? header + std::string(text)
                                  : fmt::format("{}g () => () {{ {}\n}}", header, text));
}

Result<Model> parseFragment(std::string_view text, const Model& target)
{
    return parseNodes(text, target).transform_error([](const Error& error) {
        return Error{"The text cannot be pasted: " + error.message};
    });
}

void replaceByFragment(Draft& draft, NodeId id, const Model& fragment)
{
    const Node& node = draft.before().model().nodes[id];
    const ModelIndex index(fragment);
    GraphCopy copy(fragment, draft);
    for (const auto* ports : {&node.inputs, &node.outputs}) {
        for (const ValueId port : *ports) {
            const ValueId twin = port ? index.findValue(draft.nameOf(port)) : ValueId{};
            if (twin)
                copy.map(twin, port);
            draft.dropIfUnused(port);
        }
    }
    draft.removeNode(id);
    // The fragment has copies of the node's own constants, which are still there.
    for (const Initializer& initializer : *fragment.main().initializers) {
        if (!copy.isMapped(initializer.value))
            draft.defineConstant(copy.value(initializer.value, node.graph), *initializer.tensor);
    }
    for (const NodeId part : *fragment.main().nodes) {
        const ValueId output = fragment.nodes[part].output(0);
        if (!copy.isMapped(output) ||
            !std::ranges::contains(node.inputs, copy.value(output, node.graph)))
            copy.node(part, node.graph);
    }
}

} // namespace fixpoint
