#include "core/run/observing.h"

#include <fmt/format.h>

#include <ranges>
#include <unordered_set>

namespace fixpoint {
namespace {

/// A custom operator takes the element types of IR version 4.
bool canObserve(const Type& type)
{
    return type.isTensor() && type.dtype != DType::Unknown && type.dtype <= DType::BFloat16;
}

class Observers {
public:
    explicit Observers(Model& model) : model_(model) {}

    void observe(ValueId value, ValueId as)
    {
        const GraphId graph = model_.values[value].graph;
        // Each waits for the one before, since ONNX Runtime is slow to load many nodes without
        // readers.
        ValueId& last = lastOfGraph_[graph];
        last = add(graph, observerName, last ? std::vector{value, last} : std::vector{value},
                   {Attribute::of(observerAttribute, std::int64_t{as.index})});
        model_.nodes.edit(model_.graphs[graph].nodes->back()).domain = observerDomain;
    }

    void observeItems(ValueId sequence)
    {
        const GraphId graph = model_.values[sequence].graph;
        const GraphId body = model_.graphs.add({.name = "items", .parent = graph});
        const Declaration position{newValue(body), Type::tensor(DType::Int64, Shape{})};
        const Declaration goesOn{newValue(body), Type::tensor(DType::Bool, Shape{})};
        observe(add(body, "SequenceAt", {sequence, position.value}), sequence);
        std::vector<Declaration> results{{add(body, "Identity", {goesOn.value}), goesOn.type},
                                         {add(body, "Identity", {position.value}), position.type}};
        model_.graphs.edit(body).inputs = std::vector{position, goesOn};
        model_.graphs.edit(body).outputs = std::move(results);
        add(graph, "Loop", {add(graph, "SequenceLength", {sequence}), {}},
            {Attribute::of("body", body)});
    }

private:
    ValueId newValue(GraphId graph)
    {
        return model_.values.add(
            {fmt::format("{} {}", observerDomain, model_.values.size()), graph});
    }

    ValueId add(GraphId graph, const char* opType, std::vector<ValueId> inputs,
                std::vector<Attribute> attributes = {})
    {
        const ValueId output = newValue(graph);
        model_.graphs.edit(graph).nodes.edit().push_back(
            model_.nodes.add({.opType = opType,
                              .inputs = std::move(inputs),
                              .outputs = {output},
                              .attributes = std::move(attributes),
                              .graph = graph}));
        return output;
    }

    Model& model_;
    std::map<GraphId, ValueId> lastOfGraph_;
};

} // namespace

Model withObservers(Model model, std::span<const std::pair<ValueId, Type>> values)
{
    if (values.empty())
        return model;
    std::unordered_set<ValueId> outputs(
        std::from_range, *model.main().outputs | std::views::transform(&Declaration::value));
    Observers observers(model);
    for (const auto& [value, type] : values) {
        if (type.category == Type::Category::Sequence && canObserve(type.heldType()))
            observers.observeItems(value);
        else if (canObserve(type) && !outputs.contains(value))
            observers.observe(value, value);
        else if (model.values[value].graph == Model::mainGraph && !type.isContainer() &&
                 outputs.insert(value).second)
            model.graphs.edit(Model::mainGraph).outputs.edit().push_back({value});
    }
    model.header.edit().opsets.push_back({observerDomain, 1});
    for (Function& function : model.functions.edit())
        function.opsets.push_back({observerDomain, 1});
    return model;
}

} // namespace fixpoint
