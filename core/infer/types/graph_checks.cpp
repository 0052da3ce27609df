#include "core/infer/types/graph_checks.h"

#include "core/infer/types/callee.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/format.h>

#include <set>

namespace fixpoint {
namespace {

class GraphChecker {
public:
    GraphChecker(const ModelIndex& index, GraphId id)
        : index_(index), model_(index.model()), id_(id), graph_(model_.graphs[id])
    {
    }

    std::vector<Problem> check() &&
    {
        if (id_ == Model::mainGraph && importsNoOpset(model_))
            add(Severity::Error, ProblemKind::Signature, {}, {},
                "The model imports no opset, so its file may be cut short");
        checkInputs();
        checkInitializers();
        checkWiring();
        checkOutputs();
        return std::move(problems_);
    }

private:
    std::string quoted(ValueId value) const { return inQuotes(model_.values[value].name); }

    void add(Severity severity, ProblemKind kind, NodeId node, ValueId value, std::string message)
    {
        if (node)
            message = describeNode(model_, node) + ": " + message;
        problems_.push_back({severity, kind, std::move(message), node, value});
    }

    void checkInputs()
    {
        for (std::uint32_t position = 0; const Declaration& input : *graph_.inputs) {
            if (index_.definition(input.value).input != position++)
                add(Severity::Error, ProblemKind::Redefinition, {}, input.value,
                    fmt::format("The input {} is listed twice", quoted(input.value)));
        }
    }

    /// A data file that is missing is one cause, however many tensors lie in it.
    void checkInitializers()
    {
        std::set<std::string> reported;
        for (std::uint32_t position = 0; const auto& [value, tensor] : *graph_.initializers) {
            if (index_.definition(value).initializer != position++)
                add(Severity::Error, ProblemKind::Redefinition, {}, value,
                    fmt::format("The initializer {} is stored twice", quoted(value)));
            const std::optional<std::string> fault = faultOf(*tensor);
            if (fault && (!tensor->external || reported.insert(*fault).second))
                add(Severity::Error, ProblemKind::BadTensor, {}, value,
                    fmt::format("The initializer {} cannot be read. {}", quoted(value), *fault));
        }
    }

    void checkWiring()
    {
        const GraphIndex& wiring = index_.graph(id_);
        for (const ValueId value : wiring.values) {
            if (!index_.definition(value).exists())
                checkUndefined(value);
        }
        for (const ValueId value : wiring.captures) {
            if (!index_.definition(value).exists())
                checkUndefined(value);
        }
        for (const auto& [node, value] : wiring.cycles)
            add(Severity::Error, ProblemKind::Cycle, node, value,
                fmt::format("it is part of a cycle: its input {} depends on its own output",
                            quoted(value)));
        for (const auto& [node, value] : wiring.redefinitions) {
            const NodeId first = index_.definition(value).producer;
            add(Severity::Error, ProblemKind::Redefinition, node, value,
                fmt::format("its output {} is already {}", quoted(value),
                            first ? "produced by " + describeNode(model_, first)
                                  : "an input or initializer"));
        }
        if (wiring.firstUnsorted && wiring.cycles.empty())
            add(Severity::Warning, ProblemKind::Unsorted, wiring.firstUnsorted, {},
                "it stands before a node that it depends on, but ONNX wants the nodes sorted");
    }

    /// Reported once, at the first node that reads the value.
    void checkUndefined(ValueId value)
    {
        const std::span<const Use> uses = index_.uses(value);
        if (!uses.empty() && model_.nodes[uses[0].node].graph == id_)
            add(Severity::Error, ProblemKind::DanglingInput, uses[0].node, value,
                fmt::format("input {} is {}, which nothing produces", uses[0].input,
                            quoted(value)));
    }

    void checkOutputs()
    {
        for (const Declaration& output : *graph_.outputs) {
            const Definition& definition = index_.definition(output.value);
            if (!definition.exists() && index_.uses(output.value).empty())
                add(Severity::Error, ProblemKind::DanglingInput, {}, output.value,
                    fmt::format("Nothing produces the output {}", quoted(output.value)));
            else if (id_ == Model::mainGraph && output.type.category == Type::Category::Unknown)
                add(Severity::Warning, ProblemKind::UndeclaredOutput, definition.producer,
                    output.value,
                    fmt::format("the graph's output {} has no declared type",
                                quoted(output.value)));
        }
    }

    const ModelIndex& index_;
    const Model& model_;
    GraphId id_;
    const Graph& graph_;
    std::vector<Problem> problems_;
};

} // namespace

std::vector<Problem> checkGraph(const ModelIndex& index, GraphId graph)
{
    return GraphChecker(index, graph).check();
}

std::optional<std::string> faultOfInnerGraph(const ModelIndex& index, GraphId id)
{
    const Model& model = index.model();
    const Graph& graph = model.graphs[id];
    const auto quoted = [&](ValueId value) { return inQuotes(model.values[value].name); };
    std::set<ValueId> returned;
    for (const Declaration& output : *graph.outputs) {
        const Definition& source = index.definition(output.value);
        const bool isOuter = model.values[output.value].graph != id && source.exists();
        if (isOuter || (!graph.parent && source.isInput()))
            return fmt::format("returns {} {} as it is, but needs an Identity node between",
                               isOuter ? "the outer value" : "its input", quoted(output.value));
        if (!graph.parent && !returned.insert(output.value).second)
            return fmt::format("returns {} twice", quoted(output.value));
    }
    if (graph.parent && graph.name.empty())
        return "is a graph without a name";
    for (const Initializer& initializer : *graph.initializers) {
        if (model.listsConstantsAsInputs() && !index.definition(initializer.value).isInput())
            return fmt::format("must list its initializer {} as an input before IR version 4",
                               quoted(initializer.value));
    }
    return std::nullopt;
}

bool importsNoOpset(const Model& model)
{
    // Imports came with IR version 3.
    return model.header->opsets.empty() && model.header->irVersion.value_or(3) >= 3;
}

} // namespace fixpoint
