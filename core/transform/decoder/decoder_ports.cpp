#include "core/transform/decoder/decoder_ports.h"

#include "core/edit/declare.h"
#include "core/edit/interface_edits.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/sizes/bind.h"

namespace fixpoint {

std::vector<GrowingCache> growingCachesOf(const TypedGraph& types)
{
    std::vector<GrowingCache> caches;
    const Model& model = types.model();
    for (const Declaration& input : *model.main().inputs) {
        const std::string& name = model.values[input.value].name;
        if (roleOfPort(name) != PortRole::Cache)
            continue;
        const ValueId present = types.index().findValue(cacheOutputFor(name));
        const Shape shape = types.type(input.value).shape.value_or(Shape{});
        if (present == input.value || shape.size() < 3 ||
            !std::ranges::contains(*model.main().outputs, present, &Declaration::value))
            continue;
        auto axis = std::ranges::find(shape, SizeRole::Past, roleOfDim);
        // Without a telling name, it is the axis before the features, if the output differs there.
        const Shape grown = types.type(present).shape.value_or(Shape{});
        const Dim usual = shape.end()[-2];
        if (axis == shape.end() && usual.symbol() && grown.size() == shape.size() &&
            grown.end()[-2].formula() && !grown.end()[-2].symbol())
            axis = shape.end() - 2;
        if (axis != shape.end())
            caches.push_back(
                {input.value, present, static_cast<std::size_t>(axis - shape.begin())});
    }
    return caches;
}

bool hasGrowingCache(const TypedGraph& types)
{
    return !growingCachesOf(types).empty();
}

bool hasCacheInputs(const Model& model)
{
    return static_cast<bool>(inputWithRole(model, PortRole::Cache));
}

ValueId inputWithRole(const Model& model, PortRole role)
{
    for (const Declaration& input : *model.main().inputs) {
        const std::string& name = model.values[input.value].name;
        if (roleOfPort(name) == role && !comesFromEncoder(name))
            return input.value;
    }
    return {};
}

Type declaredInputType(const Model& model, ValueId input)
{
    return std::ranges::find(*model.main().inputs, input, &Declaration::value)->type;
}

void bindAxis(Draft& draft, ValueId input, std::size_t axis, std::int64_t size)
{
    const Type type = draft.types().type(input);
    const Dim own = type.rank() > axis ? type.shape->at(axis) : Dim::unknown();
    if (own == size)
        return;
    if (!own.symbol())
        refuse("{} is {}, so its axis {} cannot have the size {}", inQuotes(draft.nameOf(input)),
               printable(toString(type)), axis, size);
    bindSizes(draft, {{own.symbol()->name, size}});
    draft.settle();
}

ValueId newTokensOf(const Model& model)
{
    for (const PortRole role : {PortRole::Tokens, PortRole::Data}) {
        if (const ValueId input = inputWithRole(model, role);
            input && declaredInputType(model, input).rank() >= 2)
            return input;
    }
    refuse("The model has no input for new tokens, such as 'input_ids'");
}

void bindCacheLength(Draft& draft, std::span<const GrowingCache> caches, std::int64_t length,
                     std::int64_t tokens)
{
    for (const GrowingCache& cache : caches)
        bindAxis(draft, cache.past, cache.axis, length);
    if (const ValueId mask = inputWithRole(draft.model(), PortRole::Mask))
        bindAxis(draft, mask, 1, length + tokens);
}

void cutOutput(Draft& draft, ValueId output, std::size_t axis, std::int64_t start, std::int64_t end)
{
    const Definition& source = draft.before().definition(output);
    if (!source.producer)
        refuse("No node computes {}", inQuotes(draft.nameOf(output)));
    Type type = declarableType(draft.types(), output);
    const ValueId whole = draft.addValue(Model::mainGraph, draft.nameOf(output) + "_whole");
    draft.rewire(source.producer).outputs[source.output] = whole;
    for (const Use& use : draft.before().uses(output))
        draft.rewire(use.node).inputs[use.input] = whole;
    const auto list = [&](const char* name, std::int64_t number) {
        return draft.addConstant(Model::mainGraph, name, integerVector(std::array{number}));
    };
    draft.addOperation(Model::mainGraph, "Slice",
                       {whole, list("cache_start", start), list("cache_end", end),
                        list("cache_axis", static_cast<std::int64_t>(axis))},
                       {}, output);
    if (type.rank() > axis)
        type.shape->at(axis) = end - start;
    SetType{output, type}.apply(draft);
}

} // namespace fixpoint
