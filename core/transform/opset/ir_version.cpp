#include "core/transform/opset/ir_version.h"

#include <algorithm>

namespace fixpoint {
namespace {

std::int64_t firstIrVersionWith(DType dtype)
{
    // The element types are numbered in the order in which they came.
    constexpr std::array<std::pair<DType, std::int64_t>, 7> firsts{{{DType::Float6E2M3, 14},
                                                                    {DType::UInt2, 13},
                                                                    {DType::Float8E8M0, 12},
                                                                    {DType::Float4E2M1, 11},
                                                                    {DType::UInt4, 10},
                                                                    {DType::Float8E4M3FN, 9},
                                                                    {DType::BFloat16, 4}}};
    for (const auto& [first, version] : firsts) {
        if (dtype >= first)
            return version;
    }
    return oldestIrVersion;
}

class IrNeeds {
public:
    const IrNeed& greatest() const { return greatest_; }

    void add(std::int64_t version, std::string_view reason)
    {
        if (version > greatest_.version)
            greatest_ = {version, std::string(reason)};
    }

    void add(std::span<const OpsetImport> opsets)
    {
        for (const OpsetImport& opset : opsets) {
            const std::int64_t version = opset.version.value_or(1);
            add(irVersionOf(opset.domain, version),
                fmt::format("opset {}{}{}", version, opset.domain.empty() ? "" : " of ",
                            opset.domain));
        }
    }

    void add(const Function& function)
    {
        add(8, "its functions");
        if (!function.defaults.empty())
            add(9, "the defaults of its functions");
        if (!function.overload.empty())
            add(10, "its overloaded functions");
        add(function.opsets);
    }

    void add(const Type& type)
    {
        add(firstIrVersionWith(type.dtype), toString(type.dtype));
        if (type.category == Type::Category::Optional)
            add(8, "its optional values");
        if (type.category == Type::Category::SparseTensor)
            add(8, "its sparse values");
        if (type.held)
            add(*type.held);
    }

    void add(const Tensor& tensor)
    {
        add(firstIrVersionWith(tensor.dtype), toString(tensor.dtype));
        if (tensor.sparse)
            add(6, "its sparse tensors");
    }

private:
    IrNeed greatest_;
};

} // namespace

std::int64_t irVersionOf(std::string_view domain, std::int64_t opset)
{
    constexpr std::array firstOpsetsFromVersion4{9, 10, 11, 12, 15, 19, 21, 23, 24, 25, 28};
    constexpr std::array versionsOfMlOpsets{3, 6, 8, 9, 10};
    if (domain == "ai.onnx.ml")
        return versionsOfMlOpsets[static_cast<std::size_t>(
            std::clamp<std::int64_t>(opset, 1, std::ssize(versionsOfMlOpsets)) - 1)];
    if (!canonicalDomain(domain).empty())
        return oldestIrVersion;
    return oldestIrVersion + (std::ranges::upper_bound(firstOpsetsFromVersion4, opset) -
                              firstOpsetsFromVersion4.begin());
}

IrNeed irNeedOf(const ModelIndex& index)
{
    const Model& model = index.model();
    IrNeeds needs;
    needs.add(model.header->opsets);
    for (const Function& function : *model.functions)
        needs.add(function);
    for (const GraphId id : index.graphs()) {
        const Graph& graph = model.graphs[id];
        for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfo}) {
            for (const Declaration& declaration : *(graph.*list))
                needs.add(declaration.type);
        }
        for (const auto& [value, tensor] : *graph.initializers) {
            needs.add(*tensor);
            if (id != Model::mainGraph && !model.listsConstantsAsInputs())
                needs.add(4, "the initializers of its bodies");
            else if (!index.isStoredConstant(value))
                needs.add(4, "its inputs with defaults");
        }
        for (const NodeId node : *graph.nodes) {
            for (const Attribute& attribute : model.nodes[node].attributes) {
                for (const Shared<Tensor>& tensor : attribute.tensors())
                    needs.add(*tensor);
            }
        }
    }
    return needs.greatest();
}

void setIrVersion(Draft& draft, std::int64_t version)
{
    const bool wereListed = draft.model().listsConstantsAsInputs();
    draft.model().header.edit().irVersion = version;
    if (wereListed == draft.model().listsConstantsAsInputs())
        return;
    Graph& main = draft.graph(Model::mainGraph);
    std::unordered_set<ValueId> constants;
    for (const Initializer& initializer : *main.initializers)
        constants.insert(initializer.value);
    const auto isConstant = [&](const Declaration& each) { return constants.contains(each.value); };
    if (wereListed) {
        std::erase_if(main.inputs.edit(), isConstant);
        return;
    }
    std::erase_if(main.valueInfo.edit(), isConstant);
    for (const auto& [value, tensor] : *main.initializers)
        main.inputs.edit().push_back({value, tensor->type()});
}

} // namespace fixpoint
