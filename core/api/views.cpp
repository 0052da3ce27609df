#include "core/api/model_state.h"
#include "core/edit/declare.h"
#include "core/ir/type_text.h"
#include "core/support/overloaded.h"
#include "core/tensor/constants.h"
#include "core/tensor/sparse_tensor.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

// The views of fixpoint/graph.h.

namespace fixpoint::api {
namespace {

using StatePointer = std::shared_ptr<const ModelState>;

NodeView viewInto(const StatePointer& state, NodeId node)
{
    return {{state, node.index}};
}

ValueView viewInto(const StatePointer& state, ValueId value)
{
    return {{state, value.index}};
}

GraphView viewInto(const StatePointer& state, GraphId graph)
{
    return {{state, graph.index}};
}

template <class Id>
auto viewUnlessAbsent(const StatePointer& state, Id id)
{
    return id ? std::optional(viewInto(state, id)) : std::nullopt;
}

auto viewsOf(const StatePointer& state, auto&& ids)
{
    return ids | std::views::transform([&](auto id) { return viewInto(state, id); }) |
           std::ranges::to<std::vector>();
}

std::vector<std::optional<ValueView>> viewsWithGaps(const StatePointer& state,
                                                    std::span<const ValueId> values)
{
    std::vector<std::optional<ValueView>> views;
    for (const ValueId value : values)
        views.push_back(viewUnlessAbsent(state, value));
    return views;
}

const Node& nodeOf(const NodeView& view)
{
    return view.state->model.nodes[NodeId{view.id}];
}

const Graph& graphOf(const GraphView& view)
{
    return view.state->model.graphs[GraphId{view.id}];
}

const Definition& definitionOf(const ValueView& view)
{
    return view.state->index().definition(ValueId{view.id});
}

TensorView tensorView(Tensor tensor)
{
    return TensorView(std::make_shared<const Tensor>(std::move(tensor)));
}

NodeAttribute::Value valueOf(const StatePointer& state, const Attribute& attribute)
{
    using Result = NodeAttribute::Value;
    const Overloaded convert{
        [](float real) -> Result { return double{real}; },
        [](const Shared<Tensor>& tensor) -> Result { return tensorView(*tensor); },
        [](const Shared<Type>& type) -> Result { return toString(*type); },
        [&](GraphId body) -> Result { return viewInto(state, body); },
        [&](const std::vector<GraphId>& bodies) -> Result { return viewsOf(state, bodies); },
        [](const std::vector<float>& reals) -> Result {
            return std::vector<double>(std::from_range, reals);
        },
        [](const std::vector<Shared<Tensor>>& tensors) -> Result {
            std::vector<TensorView> views;
            for (const Shared<Tensor>& tensor : tensors)
                views.push_back(tensorView(*tensor));
            return views;
        },
        [](const std::vector<Type>& types) -> Result {
            std::vector<std::string> texts;
            for (const Type& type : types)
                texts.push_back(toString(type));
            return texts;
        },
        [](const auto& plain) -> Result { return plain; }};
    return std::visit(convert, attribute.value);
}

Tensor denseOf(const Tensor& tensor)
{
    Tensor dense = elementsOf(tensor);
    if (tensor.sparse && dense.dims != tensor.sparse->dims)
        refuse("The sparse tensor is too large to spell out, or not valid");
    return dense;
}

Tensor tensorOf(Array array)
{
    const DType dtype = parseDType(array.dtype).value_or(DType::Unknown);
    return dtype == DType::String
               ? tensorOfStrings(std::move(array.shape), array.strings)
               : tensorOfRaw(dtype, std::move(array.shape), std::move(array.data));
}

} // namespace

TensorView::TensorView(Array array) : TensorView(tensorView(tensorOf(std::move(array)))) {}

std::string TensorView::dtype() const
{
    return std::string(toString(tensor_->dtype));
}

std::vector<std::int64_t> TensorView::shape() const
{
    return tensor_->sparse ? tensor_->sparse->dims : tensor_->dims;
}

bool TensorView::isSparse() const
{
    return tensor_->sparse != nullptr;
}

Expected<Array> TensorView::array() const
{
    return tryTo([&] { return arrayOf(denseOf(*tensor_)); });
}

Expected<TensorView> TensorView::loaded() const
{
    return bytes() ? *this
                   : array().transform([](Array array) { return TensorView(std::move(array)); });
}

std::optional<std::string_view> TensorView::bytes() const
{
    const bool isPlain =
        tensor_->encoding == Tensor::Encoding::Raw && !isSparse() && !faultOf(*tensor_);
    return isPlain ? tensor_->data.inMemory() : std::nullopt;
}

const std::string& ValueView::name() const
{
    return state->model.values[ValueId{id}].name;
}

ValueType ValueView::type() const
{
    const Analysis& analysis = state->analysis();
    const Type type = commonType(analysis, ValueId{id});
    ValueType result{.text = toString(type)};
    if (!type.isContainer() && type.dtype != DType::Unknown)
        result.dtype = toString(type.dtype);
    if (type.shape)
        result.shape = *type.shape | std::views::transform([](Dim dim) { return toString(dim); }) |
                       std::ranges::to<std::vector>();
    const ScopeId scope = analysis.firstScopeOf(GraphId{graph().id});
    const Kind kind = scope ? analysis.kind(analysis.slot(scope, ValueId{id})) : Kind::None;
    if (kind != Kind::None)
        result.kind = toString(kind);
    return result;
}

GraphView ValueView::graph() const
{
    return viewInto(state, state->model.values[ValueId{id}].graph);
}

std::optional<NodeView> ValueView::producer() const
{
    return viewUnlessAbsent(state, definitionOf(*this).producer);
}

std::vector<NodeView> ValueView::readers() const
{
    std::vector<NodeView> views =
        viewsOf(state, state->index().uses(ValueId{id}) | std::views::transform(&Use::node));
    views.erase(std::ranges::unique(views).begin(), views.end());
    return views;
}

std::optional<TensorView> ValueView::tensor() const
{
    return storedTensor(state->index(), ValueId{id}).transform(tensorView);
}

bool ValueView::isInput() const
{
    return definitionOf(*this).isInput() && !state->index().isStoredConstant(ValueId{id});
}

bool ValueView::isOutput() const
{
    return definitionOf(*this).isOutput &&
           std::ranges::contains(*graphOf(graph()).outputs, ValueId{id}, &Declaration::value);
}

const std::string& GraphView::name() const
{
    return graphOf(*this).name;
}

std::vector<NodeView> GraphView::nodes() const
{
    return viewsOf(state, state->index().graph(GraphId{id}).order);
}

std::vector<ValueView> GraphView::values() const
{
    std::vector<ValueView> views = viewsOf(state, state->index().graph(GraphId{id}).values);
    std::erase_if(views, [](const ValueView& view) { return !definitionOf(view).exists(); });
    return views;
}

std::vector<ValueView> GraphView::inputs() const
{
    std::vector<ValueView> views =
        viewsOf(state, *graphOf(*this).inputs | std::views::transform(&Declaration::value));
    std::erase_if(views, std::not_fn(&ValueView::isInput));
    return views;
}

std::vector<ValueView> GraphView::outputs() const
{
    return viewsOf(state, *graphOf(*this).outputs | std::views::transform(&Declaration::value));
}

std::vector<ValueView> GraphView::weights() const
{
    return viewsOf(state,
                   *graphOf(*this).initializers | std::views::transform(&Initializer::value));
}

std::optional<NodeView> GraphView::owner() const
{
    return viewUnlessAbsent(state, state->index().graph(GraphId{id}).owner);
}

const std::string& NodeView::name() const
{
    return state->model.nameOf(NodeId{id});
}

const std::string& NodeView::opType() const
{
    return nodeOf(*this).opType;
}

std::string NodeView::domain() const
{
    return std::string(canonicalDomain(nodeOf(*this).domain));
}

GraphView NodeView::graph() const
{
    return viewInto(state, nodeOf(*this).graph);
}

std::vector<std::optional<ValueView>> NodeView::inputs() const
{
    return viewsWithGaps(state, nodeOf(*this).inputs);
}

std::vector<std::optional<ValueView>> NodeView::outputs() const
{
    return viewsWithGaps(state, nodeOf(*this).outputs);
}

std::vector<NodeAttribute> NodeView::attributes() const
{
    std::vector<NodeAttribute> all;
    for (const Attribute& attribute : nodeOf(*this).attributes)
        all.push_back({attribute.name, valueOf(state, attribute)});
    return all;
}

std::vector<GraphView> NodeView::bodies() const
{
    return viewsOf(state, nodeOf(*this).bodies());
}

GraphView Model::graph() const
{
    return viewInto(state_, fixpoint::Model::mainGraph);
}

std::vector<GraphView> Model::functions() const
{
    return viewsOf(state_, *state_->model.functions | std::views::transform(&Function::body));
}

std::optional<NodeView> Model::node(const std::string& name) const
{
    const std::vector<NodeId> namesakes = state_->index().nodesNamed(name);
    return viewUnlessAbsent(state_, namesakes.empty() ? NodeId{} : namesakes.front());
}

std::optional<ValueView> Model::value(const std::string& name) const
{
    return viewUnlessAbsent(state_, state_->index().findValue(name));
}

} // namespace fixpoint::api
