#include "core/edit/interface_edits.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/node_edits.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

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

FIXPOINT_EDIT(SetType)

void SetType::apply(Draft& draft) const
{
    const Definition& definition = draft.before().definition(value);
    Graph& graph = draft.graph(draft.model().values[value].graph);
    const bool isOutput = std::ranges::contains(*graph.outputs, value, &Declaration::value);
    dropValueInfo(draft, value);
    if (definition.isInput())
        portOf(draft, Side::Input, value).entry->setType(type);
    if (isOutput)
        portOf(draft, Side::Output, value).entry->setType(type);
    if (!definition.isInput() && !isOutput && type.category != Type::Category::Unknown)
        graph.valueInfo.edit().push_back({value, type});
}

FIXPOINT_EDIT(AddInput)

void AddInput::apply(Draft& draft) const
{
    if (name.empty())
        refuse("An input needs a name");
    ValueId value = draft.before().findValue(name);
    if (value &&
        (draft.before().definition(value).exists() || draft.model().values[value].graph != graph))
        refuse("Another value is called {}", inQuotes(name));
    if (!value)
        value = draft.addValue(graph, name);
    draft.graph(graph).inputs.edit().push_back({value, type});
}

FIXPOINT_EDIT(AddOutput)

void AddOutput::apply(Draft& draft) const
{
    const GraphId graph = draft.model().values[value].graph;
    const bool isRenamed = !name.empty() && name != draft.nameOf(value);
    const bool isOutput = draft.isOutput(value);
    if (isOutput && !isRenamed)
        refuse("{} is an output already", inQuotes(draft.nameOf(value)));
    ValueId output = value;
    if (isRenamed) {
        RenameValue{value, name}.apply(draft);
        // Callers know inputs and outputs by name, so those keep theirs and get a copy.
        if (isOutput || draft.before().definition(value).isInput()) {
            draft.model().values.edit(value) = draft.before().model().values[value];
            output =
                draft.addOperation(graph, "Identity", {value}, {}, draft.addValue(graph, name));
        }
    }
    draft.addOutput({output, declarableType(draft.types(), value)});
}

FIXPOINT_EDIT(RemovePort)

void RemovePort::apply(Draft& draft) const
{
    const Port port = portOf(draft, side, value);
    port.list.erase(port.entry);
}

FIXPOINT_EDIT(MovePort)

void MovePort::apply(Draft& draft) const
{
    const Port port = portOf(draft, side, value);
    if (position >= port.list.size())
        refuse("The last position is {}, not {}", port.list.size() - 1, position);
    Declaration moved = std::move(*port.entry);
    port.list.erase(port.entry);
    port.list.insert(port.list.begin() + static_cast<std::ptrdiff_t>(position), std::move(moved));
}

FIXPOINT_EDIT(ConvertPort)

void ConvertPort::apply(Draft& draft) const
{
    const bool isInput = side == Side::Input;
    const Definition& source = draft.before().definition(value);
    const Type declared = portOf(draft, side, value).entry->type;
    const Type inside = isInput ? declared : declarableType(draft.types(), value);
    if (!inside.isTensor() || inside.dtype == DType::Unknown)
        refuse("{} is not a tensor of a known type", inQuotes(draft.nameOf(value)));
    if (isInput ? source.isOutput || source.isInitializer() : !source.producer)
        refuse("{} is passed through or stored, so it cannot be converted",
               inQuotes(draft.nameOf(value)));

    Type outside = inside;
    std::vector<Conversion> steps;
    // Casting first lets TensorRT, which transposes no uint8, take the model.
    if (dtype != DType::Unknown && dtype != inside.dtype) {
        outside.dtype = dtype;
        const DType target = isInput ? inside.dtype : outside.dtype;
        steps.push_back({"Cast", Attribute::of("to", static_cast<std::int64_t>(target))});
    }
    if (!perm.empty())
        outside.shape = permuted(inside, perm);
    if (!std::ranges::is_sorted(perm))
        steps.insert(isInput ? steps.end() : steps.begin(),
                     {"Transpose", Attribute::of("perm", isInput ? inverse(perm) : perm)});
    if (steps.empty())
        refuse("{} is {} already", inQuotes(draft.nameOf(value)), inside);

    ValueId inner;
    if (isInput) {
        inner = addConversions(draft, value, steps, {});
    } else {
        inner =
            draft.addValue(draft.model().values[value].graph, draft.nameOf(value) + "_unconverted");
        draft.rewire(source.producer).outputs[source.output] = inner;
        addConversions(draft, inner, steps, value);
    }
    for (const Use& use : draft.before().uses(value))
        draft.rewire(use.node).inputs[use.input] = inner;
    SetType{value, outside}.apply(draft);
}

FIXPOINT_EDIT(RefreshDeclarations)

void RefreshDeclarations::apply(Draft& draft)
{
    draft.model() = withCurrentDeclarations(draft.types());
}

FIXPOINT_EDIT(SetMetadata)

std::string SetMetadata::describe(const Model& /*before*/) const
{
    return fmt::format("{} the metadata {}", value ? "Set" : "Remove", inQuotes(key));
}

void SetMetadata::apply(Draft& draft) const
{
    if (key.empty())
        refuse("A metadata entry needs a key");
    std::vector<MetadataEntry>& entries = draft.model().header.edit().metadata;
    const auto found = std::ranges::find(entries, key, &MetadataEntry::key);
    if (value)
        (found == entries.end() ? entries.emplace_back(key) : *found).value = *value;
    else if (found != entries.end())
        entries.erase(found);
}

FIXPOINT_EDIT(ImportOpset)

std::string ImportOpset::describe(const Model& /*before*/) const
{
    return fmt::format("Import opset {}{}", version,
                       domain.empty() ? "" : " of " + inQuotes(domain));
}

void ImportOpset::apply(Draft& draft) const
{
    if (version < 1 || version > INT32_MAX)
        refuse("An opset is a number from 1 to {}, not {}", INT32_MAX, version);
    const std::string_view canonical = canonicalDomain(domain);
    for (const GraphId graph : draft.before().graphs()) {
        const Model& model = draft.before().model();
        const auto isOfDomain = [&](NodeId node) {
            return canonicalDomain(model.nodes[node].domain) == canonical;
        };
        if (graph == Model::mainGraph ||
            std::ranges::any_of(*model.graphs[graph].nodes, isOfDomain))
            draft.importDomain(graph, canonical);
    }
    const auto renumber = [&](std::vector<OpsetImport>& opsets) {
        for (OpsetImport& opset : opsets) {
            if (canonicalDomain(opset.domain) == canonical)
                opset.version = version;
        }
    };
    renumber(draft.model().header.edit().opsets);
    for (Function& function : draft.model().functions.edit())
        renumber(function.opsets);
}

FIXPOINT_EDIT(SetModelInfo)

void SetModelInfo::apply(Draft& draft) const
{
    if (graphName == "")
        refuse("The graph needs a name");
    if (graphName)
        draft.graph(Model::mainGraph).name = *graphName;
    ModelHeader& header = draft.model().header.edit();
    header.producerName = producer.value_or(header.producerName);
    header.producerVersion = producerVersion.value_or(header.producerVersion);
    header.docString = description.value_or(header.docString);
}

} // namespace fixpoint
