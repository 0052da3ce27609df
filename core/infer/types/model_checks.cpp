#include "core/infer/types/model_checks.h"

#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace fixpoint {
namespace {

/// Of onnx 1.24.
constexpr std::int64_t newestIrVersion = 14;

bool lacksElementType(const Type& type)
{
    return type.isContainer() ? lacksElementType(type.heldType()) : type.dtype == DType::Unknown;
}

/// The opset that brought the version of a node's operator in force at `opsets`; 0 for none.
int versionAt(const Node& node, std::span<const OpsetImport> opsets)
{
    const std::optional<int> opset = opsetVersion(opsets, node.domain);
    int since = 0;
    for (const SchemaVersion& version : versionsOf(canonicalDomain(node.domain), node.opType)) {
        if (version.since <= opset)
            since = version.since;
    }
    return since;
}

class ModelChecker {
public:
    explicit ModelChecker(const TypedGraph& types)
        : types_(types), index_(types.index()), model_(types.model())
    {
    }

    std::vector<Problem> check() &&
    {
        checkVersions();
        checkWhatOnlyOnnxRefuses();
        checkOpsetsOfFunctions();
        checkInputTypes();
        findUnusedInputs();
        findDeadNodes();
        return std::move(problems_);
    }

private:
    std::string quoted(ValueId value) const { return inQuotes(model_.values[value].name); }

    void addMalformed(Severity severity, std::string message, ValueId value = {})
    {
        problems_.push_back({severity, ProblemKind::Malformed, std::move(message), {}, value});
    }

    void checkVersions()
    {
        const std::int64_t version = model_.header->irVersion.value_or(0);
        if (version <= 0)
            addMalformed(Severity::Error, "The model states no IR version");
        else if (version > newestIrVersion)
            addMalformed(Severity::Warning,
                         fmt::format("The model has IR version {}, but the newest known is {}",
                                     version, newestIrVersion));
        if (const auto opset = opsetVersion(model_.header->opsets, ""); opset > newestOpset(""))
            addMalformed(Severity::Warning,
                         fmt::format("The model imports opset {}, but the newest known is {}",
                                     *opset, newestOpset("")));
    }

    /// ONNX Runtime runs such a model, and its meaning is clear.
    void checkWhatOnlyOnnxRefuses()
    {
        const auto warn = [&](std::string_view fact, ValueId value = {}) {
            addMalformed(Severity::Warning, fmt::format("{}, which onnx's checker refuses", fact),
                         value);
        };
        if (model_.main().name.empty())
            warn("The graph has no name");
        std::set<std::string_view> keys;
        for (const MetadataEntry& entry : model_.header->metadata) {
            if (!keys.insert(entry.key).second)
                warn(fmt::format("The metadata has the key {} twice", inQuotes(entry.key)));
        }
        std::set<std::array<std::string_view, 3>> functions;
        for (const Function& function : *model_.functions) {
            if (!functions.insert({function.name, function.domain, function.overload}).second)
                warn(fmt::format("The function {} is defined twice", inQuotes(function.name)));
        }
        if (!model_.listsConstantsAsInputs())
            return;
        for (const Initializer& initializer : *model_.main().initializers) {
            if (!index_.definition(initializer.value).isInput())
                return warn(fmt::format("In IR version {}, the initializer {} is not listed among "
                                        "the inputs",
                                        *model_.header->irVersion, quoted(initializer.value)),
                            initializer.value);
        }
    }

    void checkOpsetsOfFunctions()
    {
        for (const Function& function : *model_.functions) {
            for (const NodeId id : *model_.graphs[function.body].nodes) {
                const Node& node = model_.nodes[id];
                const int own = versionAt(node, function.opsets);
                const int ofModel = versionAt(node, model_.header->opsets);
                if (own != ofModel && own != 0 && ofModel != 0)
                    return addMalformed(
                        Severity::Warning,
                        fmt::format("The function {} has {} of opset {}, but ONNX Runtime runs the "
                                    "model's, of opset {}",
                                    inQuotes(function.name), node.opType, own, ofModel));
            }
        }
    }

    void checkInputTypes()
    {
        for (const Declaration& input : *model_.main().inputs) {
            if (const Tensor* stored = index_.initializerOf(input.value))
                checkListedInitializer(input, stored->type());
            else if (lacksElementType(input.type))
                addMalformed(Severity::Error,
                             fmt::format("The input {} has no element type", quoted(input.value)),
                             input.value);
        }
    }

    /// Where the difference breaks a node, that error says more, and has the fixes.
    void checkListedInitializer(const Declaration& input, const Type& stored)
    {
        const Type& declared = input.type;
        const auto fits = [](Dim listed, Dim real) {
            return listed.number().value_or(-1) < 0 || listed == real;
        };
        const bool hasOtherType = declared.dtype != stored.dtype &&
                                  declared.dtype != DType::Unknown &&
                                  stored.dtype != DType::Unknown;
        const bool hasOtherShape = declared.shape && stored.shape &&
                                   !std::ranges::equal(*declared.shape, *stored.shape, fits);
        if ((hasOtherType || hasOtherShape) && !types_.hasErrors())
            problems_.push_back(
                {Severity::Error,
                 ProblemKind::DeclaredType,
                 fmt::format("The input {} is declared as {}, but its initializer is {}",
                             quoted(input.value), declared, stored),
                 {},
                 input.value});
    }

    void findUnusedInputs()
    {
        std::vector<ValueId> unused;
        for (const Declaration& input : *model_.main().inputs) {
            const Definition& source = index_.definition(input.value);
            if (index_.uses(input.value).empty() && !source.isOutput && !source.isInitializer())
                unused.push_back(input.value);
        }
        if (!unused.empty())
            problems_.push_back({Severity::Warning,
                                 ProblemKind::Unused,
                                 fmt::format("Nothing reads the input {}{}", quoted(unused[0]),
                                             others(", nor ", unused.size(), "other input")),
                                 {},
                                 unused[0]});
    }

    void findDeadNodes()
    {
        const std::vector<NodeId> dead = deadNodes(index_);
        if (!dead.empty())
            problems_.push_back({Severity::Warning, ProblemKind::Unused,
                                 fmt::format("{}: no output of the graph depends on it{}",
                                             describeNode(model_, dead[0]),
                                             others(", nor on ", dead.size(), "other node")),
                                 dead[0]});
    }

    static std::string others(std::string_view lead, std::size_t all, std::string_view noun)
    {
        return all > 1 ? fmt::format("{}{}", lead, counted(all - 1, noun)) : "";
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    const Model& model_;
    std::vector<Problem> problems_;
};

} // namespace

std::vector<Problem> checkModel(const TypedGraph& types)
{
    return ModelChecker(types).check();
}

std::vector<NodeId> deadNodes(const ModelIndex& index)
{
    std::vector<std::uint8_t> isNeeded(index.model().values.size());
    const auto need = [&](std::span<const ValueId> values) {
        for (const ValueId value : values) {
            if (value)
                isNeeded[value.index] = 1;
        }
    };
    for (const Declaration& output : *index.model().main().outputs)
        isNeeded[output.value.index] = 1;
    std::vector<NodeId> dead;
    const GraphIndex& graph = index.graph(Model::mainGraph);
    // In a cycle no order tells what is needed.
    if (!graph.cycles.empty())
        return dead;
    for (const NodeId node : graph.order | std::views::reverse) {
        if (std::ranges::none_of(index.ports().outputs(node),
                                 [&](ValueId value) { return value && isNeeded[value.index]; }))
            dead.push_back(node);
        else if (index.ports().traits(node).hasBodies)
            need(index.reads(node));
        else
            need(index.ports().inputs(node));
    }
    return dead;
}

} // namespace fixpoint
