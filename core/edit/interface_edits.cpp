#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

// Edits of what a model shows to its callers: inputs, outputs, declared types and metadata.

namespace fixpoint {
namespace {

/// A graph's inputs or outputs, and the place of one value among them.
struct Port {
    std::vector<Declaration>& list;
    std::vector<Declaration>::iterator entry;
};

Port portOf(Draft& draft, Side side, ValueId value)
{
    Graph& graph = draft.graph(draft.model().values[value].graph);
    std::vector<Declaration>& list = (side == Side::Input ? graph.inputs : graph.outputs).edit();
    const auto entry = std::ranges::find(list, value, &Declaration::value);
    if (entry == list.end())
        refuse("{} is not an {}", inQuotes(draft.nameOf(value)),
               side == Side::Input ? "input" : "output");
    return {list, entry};
}

void dropValueInfo(Draft& draft, ValueId value)
{
    const GraphId graph = draft.model().values[value].graph;
    if (std::ranges::contains(*draft.model().graphs[graph].valueInfo, value, &Declaration::value))
        std::erase_if(draft.graph(graph).valueInfo.edit(),
                      [&](const Declaration& entry) { return entry.value == value; });
}

Shape permuted(const Type& type, std::span<const std::int64_t> perm)
{
    std::vector<std::int64_t> axes(type.rank().value_or(0));
    std::ranges::iota(axes, 0);
    if (!std::ranges::is_permutation(perm, axes))
        refuse("{} is no order of the axes of {}", perm, type);
    Shape shape;
    for (const std::int64_t axis : perm)
        shape.push_back((*type.shape)[static_cast<std::size_t>(axis)]);
    return shape;
}

std::vector<std::int64_t> inverse(std::span<const std::int64_t> perm)
{
    std::vector<std::int64_t> result(perm.size());
    for (std::int64_t position = 0; const std::int64_t axis : perm)
        result[static_cast<std::size_t>(axis)] = position++;
    return result;
}

struct Conversion {
    std::string_view opType;
    Attribute attribute;
};

/// Leads from `value` through the conversions to `last`, or to a new value, which it returns.
ValueId addConversions(Draft& draft, ValueId value, std::span<const Conversion> steps, ValueId last)
{
    const GraphId graph = draft.model().values[value].graph;
    for (const Conversion& step : steps)
        value = draft.addOperation(graph, step.opType, {value}, {step.attribute},
                                   &step == &steps.back() ? last : ValueId{});
    return value;
}

} // namespace

void change(Draft& draft, const SetType& edit)
{
    const Definition& definition = draft.before().definition(edit.value);
    Graph& graph = draft.graph(draft.model().values[edit.value].graph);
    const bool isOutput = std::ranges::contains(*graph.outputs, edit.value, &Declaration::value);
    dropValueInfo(draft, edit.value);
    if (definition.isInput())
        portOf(draft, Side::Input, edit.value).entry->setType(edit.type);
    if (isOutput)
        portOf(draft, Side::Output, edit.value).entry->setType(edit.type);
    if (!definition.isInput() && !isOutput && edit.type.category != Type::Category::Unknown)
        graph.valueInfo.edit().push_back({edit.value, edit.type});
}

void change(Draft& draft, const AddInput& edit)
{
    if (edit.name.empty())
        refuse("An input needs a name");
    ValueId value = draft.before().findValue(edit.name);
    if (value && (draft.before().definition(value).exists() ||
                  draft.model().values[value].graph != edit.graph))
        refuse("Another value is called {}", inQuotes(edit.name));
    if (!value)
        value = draft.addValue(edit.graph, edit.name);
    draft.graph(edit.graph).inputs.edit().push_back({value, edit.type});
}

void change(Draft& draft, const AddOutput& edit)
{
    const GraphId graph = draft.model().values[edit.value].graph;
    const bool isRenamed = !edit.name.empty() && edit.name != draft.nameOf(edit.value);
    const bool isOutput = draft.isOutput(edit.value);
    if (isOutput && !isRenamed)
        refuse("{} is an output already", inQuotes(draft.nameOf(edit.value)));
    ValueId output = edit.value;
    if (isRenamed) {
        change(draft, RenameValue{edit.value, edit.name});
        // Callers know inputs and outputs by name, so those keep theirs and get a copy.
        if (isOutput || draft.before().definition(edit.value).isInput()) {
            draft.model().values.edit(edit.value) = draft.before().model().values[edit.value];
            output = draft.addOperation(graph, "Identity", {edit.value}, {},
                                        draft.addValue(graph, edit.name));
        }
    }
    draft.addOutput({output, declarableType(draft.types(), edit.value)});
}

void change(Draft& draft, const RemovePort& edit)
{
    const Port port = portOf(draft, edit.side, edit.value);
    port.list.erase(port.entry);
}

void change(Draft& draft, const MovePort& edit)
{
    const Port port = portOf(draft, edit.side, edit.value);
    if (edit.position >= port.list.size())
        refuse("The last position is {}, not {}", port.list.size() - 1, edit.position);
    Declaration moved = std::move(*port.entry);
    port.list.erase(port.entry);
    port.list.insert(port.list.begin() + static_cast<std::ptrdiff_t>(edit.position),
                     std::move(moved));
}

void change(Draft& draft, const ConvertPort& edit)
{
    const bool isInput = edit.side == Side::Input;
    const Definition& source = draft.before().definition(edit.value);
    const Type declared = portOf(draft, edit.side, edit.value).entry->type;
    const Type inside = isInput ? declared : declarableType(draft.types(), edit.value);
    if (!inside.isTensor() || inside.dtype == DType::Unknown)
        refuse("{} is not a tensor of a known type", inQuotes(draft.nameOf(edit.value)));
    if (isInput ? source.isOutput || source.isInitializer() : !source.producer)
        refuse("{} is passed through or stored, so it cannot be converted",
               inQuotes(draft.nameOf(edit.value)));

    Type outside = inside;
    std::vector<Conversion> steps;
    // Casting first lets TensorRT, which transposes no uint8, take the model.
    if (edit.dtype != DType::Unknown && edit.dtype != inside.dtype) {
        outside.dtype = edit.dtype;
        const DType target = isInput ? inside.dtype : outside.dtype;
        steps.push_back({"Cast", Attribute::of("to", static_cast<std::int64_t>(target))});
    }
    if (!edit.perm.empty())
        outside.shape = permuted(inside, edit.perm);
    if (!std::ranges::is_sorted(edit.perm))
        steps.insert(
            isInput ? steps.end() : steps.begin(),
            {"Transpose", Attribute::of("perm", isInput ? inverse(edit.perm) : edit.perm)});
    if (steps.empty())
        refuse("{} is {} already", inQuotes(draft.nameOf(edit.value)), inside);

    ValueId inner;
    if (isInput) {
        inner = addConversions(draft, edit.value, steps, {});
    } else {
        inner = draft.addValue(draft.model().values[edit.value].graph,
                               draft.nameOf(edit.value) + "_unconverted");
        draft.rewire(source.producer).outputs[source.output] = inner;
        addConversions(draft, inner, steps, edit.value);
    }
    for (const Use& use : draft.before().uses(edit.value))
        draft.rewire(use.node).inputs[use.input] = inner;
    change(draft, SetType{edit.value, outside});
}

void change(Draft& draft, const RefreshDeclarations& /*edit*/)
{
    draft.model() = withCurrentDeclarations(draft.types());
}

void change(Draft& draft, const SetMetadata& edit)
{
    if (edit.key.empty())
        refuse("A metadata entry needs a key");
    std::vector<MetadataEntry>& entries = draft.model().header.edit().metadata;
    const auto found = std::ranges::find(entries, edit.key, &MetadataEntry::key);
    if (edit.value)
        (found == entries.end() ? entries.emplace_back(edit.key) : *found).value = *edit.value;
    else if (found != entries.end())
        entries.erase(found);
}

void change(Draft& draft, const ImportOpset& edit)
{
    if (edit.version < 1 || edit.version > INT32_MAX)
        refuse("An opset is a number from 1 to {}, not {}", INT32_MAX, edit.version);
    const std::string_view domain = canonicalDomain(edit.domain);
    for (const GraphId graph : draft.before().graphs()) {
        const Model& model = draft.before().model();
        const auto isOfDomain = [&](NodeId node) {
            return canonicalDomain(model.nodes[node].domain) == domain;
        };
        if (graph == Model::mainGraph ||
            std::ranges::any_of(*model.graphs[graph].nodes, isOfDomain))
            draft.importDomain(graph, domain);
    }
    const auto renumber = [&](std::vector<OpsetImport>& opsets) {
        for (OpsetImport& opset : opsets) {
            if (canonicalDomain(opset.domain) == domain)
                opset.version = edit.version;
        }
    };
    renumber(draft.model().header.edit().opsets);
    for (Function& function : draft.model().functions.edit())
        renumber(function.opsets);
}

void change(Draft& draft, const SetModelInfo& edit)
{
    if (edit.graphName == "")
        refuse("The graph needs a name");
    if (edit.graphName)
        draft.graph(Model::mainGraph).name = *edit.graphName;
    ModelHeader& header = draft.model().header.edit();
    header.producerName = edit.producer.value_or(header.producerName);
    header.producerVersion = edit.producerVersion.value_or(header.producerVersion);
    header.docString = edit.description.value_or(header.docString);
}

} // namespace fixpoint
