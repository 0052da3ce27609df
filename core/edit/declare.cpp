#include "core/edit/declare.h"

#include "core/infer/analysis.h"
#include "core/infer/types/declarations.h"
#include "core/io/type_codec.h"
#include "core/ops/runtime_loading.h"

#include <algorithm>
#include <unordered_map>

namespace fixpoint {
namespace {

/// Chooses the type to write for each value.
class Declarer {
public:
    explicit Declarer(const TypedGraph& types) : types_(types)
    {
        for (const NamedSize& size : types.sizes().all()) {
            if (size.placeholder)
                ++placeholderCounts_[*size.placeholder];
        }
        if (std::ranges::any_of(types.order(), [&](SiteId site) {
                return types.at(site).result && types.at(site).result->outcome.disputed;
            }))
            byOnnx_ = Inferencer().types(types.model(), {.imitateOnnx = true});
    }

    /// The scopes to write: a function's types differ from call to call, so it gets none.
    std::vector<ScopeId> scopes() const
    {
        std::vector<ScopeId> result;
        for (std::size_t position = 0; position < types_.scopes().size(); ++position) {
            if (!types_.model().functionAround(types_.scopes()[position].graph))
                result.emplace_back(position);
        }
        return result;
    }

    Type typeFor(ScopeId scope, ValueId value) const
    {
        const Type& inferred = types_.type(types_.slot(scope, value));
        Type type{.category = inferred.category,
                  .dtype = inferred.dtype,
                  .shape = inferred.shape,
                  .held = inferred.held};
        // Sizes in a branch that cannot run may contradict each other.
        if (types_.scope(scope).reach == Reach::Never || hidesShapeOf(scope, value))
            type.shape.reset();
        const ScopeId other =
            byOnnx_ ? byOnnx_->firstScopeOf(types_.scope(scope).graph) : ScopeId{};
        if (other && type.shape)
            type.shape = join(type, byOnnx_->type(byOnnx_->slot(other, value))).shape;
        return type;
    }

    /// An output of a graph must have a shape, and has memory of its own anyway.
    bool hidesShapeOf(ScopeId scope, ValueId value) const
    {
        const Definition& source = types_.index().definition(value);
        const Operator* op =
            source.producer ? types_.at(types_.producer(types_.slot(scope, value))).op : nullptr;
        return op && !source.isOutput && isMisledByDeclaredShape(*op);
    }

    /// What the model declared stays, where inference neither knows nor doubts it.
    void rewrite(ScopeId scope, Declaration& declaration) const
    {
        Type type = typeFor(scope, declaration.value);
        const Type& declared = declaration.type;
        if (!types_.staleDeclarations().contains(declaration.value) && !byOnnx_) {
            type = completedBy(type, declared);
            for (std::size_t axis = 0;
                 type.shape && type.rank() == declared.rank() && axis < type.shape->size();
                 ++axis) {
                if (isBetterDeclared(declaration, axis, (*type.shape)[axis]))
                    (*type.shape)[axis] = (*declared.shape)[axis];
            }
        }
        if (declared.category == Type::Category::Optional && type.category != declared.category)
            type = Type::optional(std::move(type));
        if (isDeclarable(type))
            declaration.setType(mapDims(type, [&](Dim dim) { return dimParamFor(dim); }));
    }

    /// For a value that has none yet.
    Declaration declarationOf(ScopeId scope, ValueId value) const
    {
        Declaration declaration{value};
        rewrite(scope, declaration);
        WireWriter encoded;
        writeType(encoded, declaration.type);
        declaration.storedType = encoded.toString();
        return declaration;
    }

    /// Whether onnx's checker would infer other shapes somewhere.
    bool isDisputed() const { return byOnnx_.has_value(); }

    static bool isDeclarable(const Type& type)
    {
        return type.isContainer() ? isDeclarable(type.heldType()) : type.dtype != DType::Unknown;
    }

private:
    /// A placeholder such as "None" serves as the name of its axis, if no other axis has it.
    Dim dimParamFor(Dim dim) const
    {
        if (placeholderCounts_.empty())
            return asDimParam(dim);
        return asDimParam(substitute(dim, [&](const Symbol& symbol) -> std::optional<Dim> {
            const NamedSize* size = types_.sizes().find(symbol.name);
            const std::string text = size ? size->placeholder.value_or("") : "";
            if (text.empty() || text == "?" || placeholderCounts_.at(text) > 1)
                return std::nullopt;
            return Dim::named(text);
        }));
    }

    /// The author's name for an output's axis says more than "x:0" does.
    bool isBetterDeclared(const Declaration& declaration, std::size_t axis, Dim inferred) const
    {
        if (!inferred.isKnown())
            return true;
        const Symbol* name = (*declaration.type.shape)[axis].symbol();
        const auto isUnnamed = [&](const Symbol* symbol) {
            const NamedSize* size = types_.sizes().find(symbol->name);
            return size && size->placeholder;
        };
        return name && !isPlaceholder(name->name) &&
               types_.index().definition(declaration.value).isOutput &&
               std::ranges::any_of(symbolsOf(inferred), isUnnamed);
    }

    const TypedGraph& types_;
    std::map<std::string, int> placeholderCounts_;
    std::optional<TypedGraph> byOnnx_;
};

void declareScope(const TypedGraph& types, const Declarer& declarer, ScopeId scope, Graph& graph)
{
    const ModelIndex& index = types.index();
    std::vector<bool> isDeclared(types.model().values.size());
    std::erase_if(graph.valueInfo.edit(), [&](const Declaration& entry) {
        return !index.definition(entry.value).exists();
    });
    for (auto* list : {&graph.outputs.edit(), &graph.valueInfo.edit()}) {
        for (Declaration& declaration : *list) {
            declarer.rewrite(scope, declaration);
            isDeclared[declaration.value.index] = true;
        }
    }
    std::vector<Declaration>& valueInfo = graph.valueInfo.edit();
    const std::vector<NodeId>& order = index.graph(types.scope(scope).graph).order;
    valueInfo.reserve(valueInfo.size() + order.size());
    // Layers repeat, so few types have to be spelled out.
    std::unordered_map<const Type*, Declaration> byType;
    for (const NodeId node : order) {
        for (const ValueId output : index.ports().outputs(node)) {
            if (!output || isDeclared[output.index])
                continue;
            isDeclared[output.index] = true;
            const bool isSpecial = declarer.isDisputed() || declarer.hidesShapeOf(scope, output);
            const auto [known, isNew] =
                byType.try_emplace(isSpecial ? nullptr : &types.type(types.slot(scope, output)));
            if (isNew || isSpecial)
                known->second = declarer.declarationOf(scope, output);
            if (Declarer::isDeclarable(known->second.type))
                valueInfo.emplace_back(known->second).value = output;
        }
    }
}

} // namespace

Dim asDimParam(Dim dim)
{
    if (!dim.formula())
        return dim;
    thread_local std::unordered_map<const Formula*, Dim> names;
    const auto [entry, isNew] = names.try_emplace(dim.formula());
    if (isNew)
        entry->second = Dim::named(toString(dim));
    return entry->second;
}

Type commonType(const TypedGraph& types, ValueId value)
{
    if (!value)
        return {};
    const GraphId graph = types.model().values[value].graph;
    if (graph == Model::mainGraph)
        return types.type(value);
    std::optional<Type> common;
    for (std::size_t scope = 0; scope < types.scopes().size(); ++scope) {
        if (types.scopes()[scope].graph != graph)
            continue;
        const Type& type = types.type(types.slot(ScopeId{scope}, value));
        common = common ? join(*common, type) : type;
    }
    return common.value_or(Type{});
}

Type declarableType(const TypedGraph& types, ValueId value)
{
    const GraphId graph = types.model().values[value].graph;
    const ScopeId scope = types.firstScopeOf(graph);
    Declaration declaration{value};
    if (scope && !types.model().functionAround(graph))
        Declarer(types).rewrite(scope, declaration);
    return declaration.type;
}

Model withCurrentDeclarations(const TypedGraph& types, const std::set<ValueId>& kept)
{
    std::set<ValueId> values;
    std::ranges::set_difference(types.staleDeclarations(), kept,
                                std::inserter(values, values.end()));
    for (const Declaration& output : *types.model().main().outputs) {
        if (!output.type.isContainer() && !output.type.shape)
            values.insert(output.value);
    }
    return withRefreshedDeclarations(types, values);
}

Model withSortedNodes(const ModelIndex& index)
{
    Model model = index.model();
    for (const GraphId graph : index.graphs()) {
        if (index.graph(graph).firstUnsorted)
            model.graphs.edit(graph).nodes = index.graph(graph).order;
    }
    return model;
}

Model withInferredTypes(const TypedGraph& types)
{
    Model model = withSortedNodes(types.index());
    const Declarer declarer(types);
    for (const ScopeId scope : declarer.scopes())
        declareScope(types, declarer, scope, model.graphs.edit(types.scope(scope).graph));
    return model;
}

Model withRefreshedDeclarations(const TypedGraph& types, const std::set<ValueId>& values)
{
    Model model = types.model();
    const Declarer declarer(types);
    for (const ScopeId scope : declarer.scopes()) {
        const GraphId id = types.scope(scope).graph;
        for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfo}) {
            if (scope == mainScope && list == &Graph::inputs)
                continue;
            const std::vector<Declaration>& declarations = *(types.model().graphs[id].*list);
            for (std::size_t position = 0; position < declarations.size(); ++position) {
                const Declaration& declaration = declarations[position];
                if (values.contains(declaration.value))
                    declarer.rewrite(scope, (model.graphs.edit(id).*list).edit()[position]);
            }
        }
    }
    // A function's declarations must hold for every call, so a stale one can only go.
    for (const Function& function : *types.model().functions) {
        const auto isStale = [&](const Declaration& entry) { return values.contains(entry.value); };
        if (std::ranges::any_of(*model.graphs[function.body].valueInfo, isStale))
            std::erase_if(model.graphs.edit(function.body).valueInfo.edit(), isStale);
    }
    return model;
}

} // namespace fixpoint
