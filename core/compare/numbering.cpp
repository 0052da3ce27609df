#include "core/compare/numbering.h"

#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/support/overloaded.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

using Number = Numbering::Number;

/// Some elements from the start, the middle and the end, as bytes of the given type.
std::string glimpseOf(const Tensor& tensor, DType dtype)
{
    constexpr std::uint64_t length = 32;
    const std::uint64_t count = elementCount(tensor).value_or(0);
    std::string bytes;
    for (const std::uint64_t first : {std::uint64_t{0}, count / 2, count - length}) {
        const std::vector<double> reals = orRefuse(realsOf(tensor, first, length));
        const Tensor part = tensorOfReals(DType::Float64, {std::ssize(reals)}, reals);
        bytes += orRefuse(rawData(orRefuse(castTensor(part, dtype))));
        if (count <= length)
            break;
    }
    return bytes;
}

} // namespace

/// One graph with its bodies: the main graph, or one call of a function.
class Numbering::Walk {
public:
    Walk(Numbering& numbering, const ModelIndex& index, Numbers numbers)
        : numbers(std::move(numbers)), numbering_(numbering), index_(index), model_(index.model())
    {
    }

    void visit(GraphId graph)
    {
        for (const auto& [value, tensor] : *model_.graphs[graph].initializers) {
            if (!numbers.contains(value))
                numbers[value] = numbering_.numberOf(*tensor);
        }
        for (const NodeId node : index_.graph(graph).order)
            visit(model_.nodes[node]);
    }

    /// Its formal inputs go by their place, and by how deep it lies.
    Number bodyNumber(GraphId body)
    {
        ++depth_;
        for (std::size_t place = 0; const Declaration& input : *model_.graphs[body].inputs)
            numbers[input.value] =
                numbering_.numberOf(fmt::format("formal {} {}", depth_, place++));
        visit(body);
        --depth_;
        return numbering_.numberOf(fmt::format(
            "body {} {}", model_.graphs[body].inputs->size(),
            numbersOf(*model_.graphs[body].outputs | std::views::transform(&Declaration::value))));
    }

    /// They go by their place, whatever they are.
    void nameReads(std::span<const ValueId> values)
    {
        for (std::size_t place = 0; const ValueId value : values)
            numbers[value] = numbering_.numberOf(fmt::format("read {}", place++));
    }

    /// Gives the outputs their numbers, and returns them.
    std::vector<Number> visit(const Node& node)
    {
        std::vector<Number> results = resultsOf(node);
        while (results.size() < node.outputs.size())
            results.push_back(numbering_.fresh());
        for (const auto [output, number] : std::views::zip(node.outputs, results)) {
            if (output)
                numbers[output] = number;
        }
        return results;
    }

    Numbers numbers;

private:
    /// Deeper calls are recursive, or too many to follow.
    static constexpr int deepestCall = 32;
    static constexpr std::size_t mostCalledNodes = 4'000'000;

    bool ignoresPrecision() const { return numbering_.precision_ == Precision::Ignored; }

    Number numberOf(ValueId value)
    {
        if (!value)
            return 0;
        const auto [entry, isNew] = numbers.try_emplace(value);
        if (isNew)
            entry->second = numbering_.fresh();
        return entry->second;
    }

    std::vector<Number> numbersOf(auto&& values)
    {
        std::vector<Number> all;
        for (const ValueId value : values)
            all.push_back(numberOf(value));
        while (!all.empty() && all.back() == 0)
            all.pop_back();
        return all;
    }

    std::vector<Attribute> resolvedAttributes(const Node& node) const
    {
        std::vector<Attribute> attributes;
        for (const Attribute& attribute : node.attributes) {
            const Attribute* given = attribute.reference.empty()
                                         ? &attribute
                                         : findAttribute(arguments_, attribute.reference);
            if (given)
                attributes.push_back({attribute.name, given->type, given->value});
        }
        std::ranges::sort(attributes, {}, &Attribute::name);
        return attributes;
    }

    std::vector<Number> resultsOf(const Node& written)
    {
        Node node = written;
        node.attributes = resolvedAttributes(written);
        if (const Function* function = functionOf(model_, node))
            return call(*function, node);
        if (const std::optional<Tensor> constant = constantOf(node))
            return {numbering_.numberOf(*constant)};
        if (NodePorts::Traits::of(node).isIdentity || (ignoresPrecision() && castsHarmlessly(node)))
            return {numberOf(node.input(0))};
        const std::string key =
            fmt::format("{} {} {}", operatorKey(node), numbersOf(node.inputs), node.outputs.size());
        std::vector<Number> results;
        for (std::size_t output = 0; output < node.outputs.size(); ++output)
            results.push_back(numbering_.numberOf(fmt::format("{} {}", key, output)));
        return results;
    }

    static bool namesFloatType(const Attribute& attribute)
    {
        const auto* number = attribute.get<std::int64_t>();
        return number && (attribute.name == "to" || attribute.name == "dtype") &&
               isFloat(dtypeFromNumber(*number));
    }

    /// A conversion also removes Casts that did nothing. Only one to a small integer may wrap.
    static bool castsHarmlessly(const Node& node)
    {
        const Attribute* target = node.is("Cast") ? node.attribute("to") : nullptr;
        const auto* number = target ? target->get<std::int64_t>() : nullptr;
        const DType dtype = number ? dtypeFromNumber(*number) : DType::Unknown;
        return isFloat(dtype) || dtype == DType::Bool || bitWidth(dtype) >= 32;
    }

    std::string operatorKey(const Node& node)
    {
        const std::string_view domain = canonicalDomain(node.domain);
        const Operator* op = operatorOf(model_, node);
        const int imported = opsetVersion(model_.opsetsOf(node.graph), domain).value_or(0);
        std::string key =
            fmt::format("{:?} {:?} {}", domain, node.opType, op ? op->signature->since : imported);
        for (const Attribute& attribute : node.attributes) {
            if (!ignoresPrecision() || !namesFloatType(attribute))
                key += fmt::format(" {:?}={}:{}", attribute.name, attribute.value.index(),
                                   attributeKey(attribute));
        }
        return key;
    }

    std::string attributeKey(const Attribute& attribute)
    {
        std::vector<Number> parts;
        for (const Shared<Tensor>& tensor : attribute.tensors())
            parts.push_back(numbering_.numberOf(*tensor));
        for (const GraphId body : attribute.graphs())
            parts.push_back(bodyNumber(body));
        return std::visit(
            Overloaded{[](const std::string& text) { return fmt::format("{:?}", text); },
                       [](const Shared<Type>& type) { return toString(*type); },
                       [&]<class T>(const T& value) {
                           using Graphs = std::vector<GraphId>;
                           if constexpr (std::is_same_v<T, GraphId> || std::is_same_v<T, Graphs> ||
                                         std::is_same_v<T, std::monostate> ||
                                         std::is_same_v<T, Shared<Tensor>> ||
                                         std::is_same_v<T, std::vector<Shared<Tensor>>>)
                               return fmt::format("{}", parts);
                           else
                               return fmt::format("{}", value);
                       }},
            attribute.value);
    }

    std::vector<Number> call(const Function& function, const Node& node)
    {
        const Graph& body = model_.graphs[function.body];
        *calledNodes_ += body.nodes->size();
        if (calls_ >= deepestCall || *calledNodes_ > mostCalledNodes)
            return {};
        Walk inside(*this, node, function);
        inside.visit(function.body);
        std::vector<Number> results;
        for (const Declaration& output : *body.outputs)
            results.push_back(inside.numberOf(output.value));
        return results;
    }

    Walk(Walk& caller, const Node& node, const Function& function)
        : numbering_(caller.numbering_),
          index_(caller.index_),
          model_(caller.model_),
          calledNodes_(caller.calledNodes_),
          arguments_(node.attributes),
          depth_(caller.depth_),
          calls_(caller.calls_ + 1)
    {
        arguments_.append_range(function.defaults);
        for (std::size_t place = 0; const Declaration& input : *model_.graphs[function.body].inputs)
            numbers[input.value] = caller.numberOf(node.input(place++));
    }

    Numbering& numbering_;
    const ModelIndex& index_;
    const Model& model_;
    std::shared_ptr<std::size_t> calledNodes_ = std::make_shared<std::size_t>();
    std::vector<Attribute> arguments_;
    int depth_ = 0;
    int calls_ = 0;
};

Number Numbering::numberOf(std::string key)
{
    const auto [entry, isNew] = keys_.try_emplace(std::move(key), next_);
    return isNew ? fresh() : entry->second;
}

Number Numbering::numberOf(const Tensor& tensor)
{
    // Beyond that many which only begin alike, one more comparison would cost more than a run.
    constexpr std::size_t mostAlike = 16;
    const bool isRounded = precision_ == Precision::Ignored && isFloat(tensor.dtype);
    const DType dtype = isRounded ? DType::Float16 : tensor.dtype;
    const Result<std::string> glimpse = attempt([&] {
        return tensor.dtype == DType::String
                   ? orRefuse(tensor.data.readAll())
                   : glimpseOf(tensor, isRounded ? dtype : DType::Float64);
    });
    std::string key = fmt::format("{} {} {}", dtype, tensor.dims, glimpse.value_or(""));
    if (isRounded)
        return numberOf(std::move(key));
    std::vector<std::pair<Tensor, Number>>& alike = tensors_[key];
    for (const auto& [other, number] : alike) {
        if (tensor.data.sharesWith(other.data) && sameTensor(tensor, other))
            return number;
    }
    for (const auto& [other, number] : alike | std::views::take(mostAlike)) {
        if (sameTensor(tensor, other))
            return number;
    }
    return alike.emplace_back(tensor, fresh()).second;
}

Numbering::Numbers Numbering::numberAll(const ModelIndex& index, Numbers inputs)
{
    Walk walk(*this, index, std::move(inputs));
    walk.visit(Model::mainGraph);
    return std::move(walk.numbers);
}

Number Numbering::formOf(const ModelIndex& index, NodeId node)
{
    Walk walk(*this, index, {});
    walk.nameReads(readsInOrder(index, node));
    return numberOf(fmt::format("form {}", walk.visit(index.model().nodes[node])));
}

std::vector<ValueId> readsInOrder(const ModelIndex& index, NodeId node)
{
    const Node& reader = index.model().nodes[node];
    std::vector<ValueId> reads = reader.inputs;
    std::erase(reads, ValueId{});
    for (const GraphId body : reader.bodies()) {
        std::set waiting(std::from_range, index.graph(body).captures);
        for (const NodeId inner : index.graph(body).order) {
            for (const ValueId value : readsInOrder(index, inner)) {
                if (waiting.erase(value) > 0)
                    reads.push_back(value);
            }
        }
        reads.append_range(waiting);
    }
    return reads;
}

} // namespace fixpoint
