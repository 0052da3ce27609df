#include "core/api/arguments.h"

#include "core/api/model_state.h"
#include "core/script/script_values.h"
#include "core/support/overloaded.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/number_range.h"
#include "core/transform/catalogue.h"

namespace fixpoint::api {
namespace {

/// With the object that a text spells, such as {"glob": "*/Mul"}, in place of that text.
ScriptJson withObjectsRead(ScriptJson json)
{
    if (json.is_array()) {
        for (ScriptJson& entry : json)
            entry = withObjectsRead(std::move(entry));
    }
    const auto* text = json.get_ptr<const std::string*>();
    return text && text->starts_with("{\"") ? parseJson(*text) : json;
}

/// The keys of an edit whose arguments are plain text, whatever they look like.
std::set<std::string_view> textKeysOf(std::string_view name)
{
    std::set<std::string_view> keys;
    std::optional<Edit> edit = findEdit(name);
    for (const Parameter& parameter : edit ? edit->parameters() : Parameters{}) {
        if (parameter.typeName().starts_with("text"))
            keys.insert(parameter.key);
    }
    return keys;
}

float singleOf(double real)
{
    checkRealFits(real, DType::Float32);
    return static_cast<float>(real);
}

Attribute attributeOf(const NodeAttribute& attribute)
{
    const Overloaded convert{
        [](double real) -> AttributeValue { return singleOf(real); },
        [](const std::vector<double>& reals) -> AttributeValue {
            return std::vector(std::from_range, reals | std::views::transform(singleOf));
        },
        [](const TensorView& tensor) -> AttributeValue { return Shared(tensor.internal()); },
        [](const std::vector<TensorView>& tensors) -> AttributeValue {
            return std::vector<Shared<Tensor>>(
                std::from_range, tensors | std::views::transform(&TensorView::internal));
        },
        [&]<class T>(const T& other) -> AttributeValue {
            if constexpr (std::constructible_from<AttributeValue, T> &&
                          !std::same_as<T, std::monostate>)
                return other;
            refuse("The attribute {} needs numbers, texts or tensors", inQuotes(attribute.name));
        }};
    return Attribute::of(attribute.name, std::visit(convert, attribute.value));
}

/// Spells arguments as a script does.
class ArgumentWriter {
public:
    ArgumentWriter(const fixpoint::Model& source, const ModelIndex& now)
        : source_(source), now_(now)
    {
    }

    ScriptJson operator()(const NodeView& node) const
    {
        return referenceTo<NodeId>(node, "node", &ModelIndex::nodesNamed);
    }
    ScriptJson operator()(const ValueView& value) const
    {
        return referenceTo<ValueId>(value, "value", &ModelIndex::valuesNamed);
    }
    ScriptJson operator()(const GraphView& graph) const
    {
        const GraphId id{graph.id};
        if (!graph.state->model.sharesWith(source_))
            return toScript(graph.state->index(), id);
        if (!std::ranges::contains(now_.graphs(), id))
            refuse("An earlier edit has removed the graph {}", inQuotes(graph.name()));
        return toScript(now_, id);
    }
    ScriptJson operator()(const TensorView& tensor) const
    {
        return toScript(now_, tensor.internal());
    }
    ScriptJson operator()(const NodeAttribute& attribute) const
    {
        return toScript(now_, attributeOf(attribute));
    }
    ScriptJson operator()(const std::map<std::string, std::int64_t>& sizes) const { return sizes; }

    template <class Shown>
    ScriptJson operator()(const std::variant<std::string, Shown>& reference) const
    {
        const auto* name = std::get_if<std::string>(&reference);
        return name && name->empty() ? ScriptJson() : std::visit(*this, reference);
    }

    template <class T>
    ScriptJson operator()(const std::vector<T>& list) const
    {
        ScriptJson json = ScriptJson::array();
        for (const T& entry : list)
            json.push_back((*this)(entry));
        return json;
    }

    ScriptJson operator()(const auto& plain) const { return toScript(now_, plain); }

private:
    template <class Id>
    ScriptJson referenceTo(const auto& view, std::string_view noun,
                           std::vector<Id> (ModelIndex::*named)(std::string_view) const) const
    {
        if (view.state->model.sharesWith(source_)) {
            if (!now_.contains(Id{view.id}))
                refuse("An earlier edit has removed the {} {}", noun, inQuotes(view.name()));
            return toScript(now_, Id{view.id});
        }
        if ((view.state->index().*named)(view.name()).size() > 1 ||
            (now_.*named)(view.name()).size() > 1)
            refuse("Several {}s are called {}, so the view must be one of the model that is edited",
                   noun, inQuotes(view.name()));
        return toScript(now_, view.name());
    }

    const fixpoint::Model& source_;
    const ModelIndex& now_;
};

} // namespace

std::string scriptLineOf(const EditRequest& edit, const fixpoint::Model& source,
                         const ModelIndex& now)
{
    const std::set<std::string_view> textKeys = textKeysOf(edit.name);
    ScriptJson line{{"op", edit.name}};
    for (const auto& [key, argument] : edit.arguments) {
        ScriptJson json = std::visit(ArgumentWriter(source, now), argument);
        line[key] = textKeys.contains(key) ? std::move(json) : withObjectsRead(std::move(json));
    }
    return line.dump(-1, ' ', false, ScriptJson::error_handler_t::replace);
}

} // namespace fixpoint::api
