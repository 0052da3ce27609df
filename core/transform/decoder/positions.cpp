#include "core/transform/decoder/positions.h"

#include "core/edit/interface_edits.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/dead_parts.h"
#include "core/transform/decoder/decoder_ports.h"

namespace fixpoint {
namespace {

class PositionRewirer {
public:
    PositionRewirer(Draft& draft, const std::set<std::string>& pastSizes)
        : draft_(draft),
          types_(draft.types()),
          index_(types_.index()),
          pastSizes_(pastSizes),
          lengths_(pastSizes)
    {
        const ValueId mask = inputWithRole(types_.model(), PortRole::Mask);
        if (mask && types_.type(mask).rank() == 2)
            lengths_.insert(toString(types_.type(mask).shape->back()));
    }

    /// Returns whether anything counted by the cache.
    bool run()
    {
        for (const NodeId id : index_.graph(Model::mainGraph).order) {
            const Node& node = types_.model().nodes[id];
            const Traits& traits = traitsOf(types_.at(types_.site(mainScope, id)).op);
            const bool readsOnlySizes = traits.data == DataRole::Unread;
            if (readsOnlySizes || std::ranges::all_of(index_.reads(id), [&](ValueId input) {
                    return isFromSizes(input);
                }))
                noteOutputsOf(node, readsOnlySizes);
            else
                rewireInputsOf(id);
        }
        return static_cast<bool>(position_);
    }

private:
    bool isFromSizes(ValueId value) const
    {
        return index_.isStoredConstant(value) || fromSizes_.contains(value);
    }

    bool mentionsPast(Dim dim) const
    {
        return std::ranges::any_of(symbolsOf(dim), [&](const Symbol* symbol) {
            return pastSizes_.contains(symbol->name);
        });
    }

    bool hasPastInShape(ValueId value) const
    {
        return std::ranges::any_of(types_.type(value).shape.value_or(Shape{}),
                                   [&](Dim dim) { return growsWithCache(dim, lengths_); });
    }

    /// Empty unless each is a known whole number or formula.
    std::vector<Dim> formulasOf(ValueId value) const
    {
        const Type& type = types_.type(value);
        std::vector<Dim> formulas;
        for (const Element& element : type.contents.value_or(Contents{}))
            formulas.push_back(element.value);
        for (std::int64_t place = 0;
             type.progression && place < type.elementCount().number().value_or(0); ++place)
            formulas.push_back(type.progression->at(place));
        return isInteger(type.dtype) && std::ranges::all_of(formulas, &Dim::isKnown)
                   ? formulas
                   : std::vector<Dim>();
    }

    void noteOutputsOf(const Node& node, bool readsOnlySizes)
    {
        const bool readsCount = readsOnlySizes
                                    ? node.input(0) && hasPastInShape(node.input(0))
                                    : std::ranges::any_of(node.inputs, [&](ValueId input) {
                                          return counting_.contains(input);
                                      });
        for (const ValueId output : node.outputs) {
            if (!output)
                continue;
            fromSizes_.insert(output);
            const std::vector<Dim> formulas = formulasOf(output);
            const bool counts =
                formulas.empty()
                    ? readsCount
                    : std::ranges::any_of(formulas, [&](Dim dim) { return mentionsPast(dim); });
            if (counts && !hasPastInShape(output))
                counting_.insert(output);
        }
    }

    /// The position code is where floats that count meet the data.
    void rewireInputsOf(NodeId id)
    {
        for (const auto [place, input] : std::views::enumerate(types_.model().nodes[id].inputs)) {
            if (!counting_.contains(input) || !isFloat(types_.type(input).dtype))
                continue;
            const ValueId twin = twinOf(input);
            draft_.rewire(id).inputs[static_cast<std::size_t>(place)] = twin;
        }
    }

    ValueId add(std::string_view opType, std::vector<ValueId> inputs,
                std::vector<Attribute> attributes = {})
    {
        return draft_.addOperation(Model::mainGraph, opType, std::move(inputs),
                                   std::move(attributes));
    }

    ValueId addIntegers(std::vector<std::int64_t> dims, std::span<const std::int64_t> numbers)
    {
        return draft_.addConstant(Model::mainGraph, "position_offsets",
                                  tensorOfIntegers(DType::Int64, std::move(dims), numbers));
    }

    /// As a scalar.
    ValueId position()
    {
        if (!position_) {
            AddInput{.name = std::string(positionInput),
                     .type = Type::tensor(DType::Int64, Shape{1})}
                .apply(draft_);
            position_ =
                add("Reshape", {draft_.model().main().inputs->back().value, addIntegers({0}, {})});
        }
        return position_;
    }

    /// The same value, with the position in place of the cache's length.
    ValueId twinOf(ValueId value)
    {
        if (!counting_.contains(value))
            return value;
        if (twins_.contains(value))
            return twins_[value];
        if (const ValueId offset = asOffsetsFromPosition(value))
            return twins_[value] = offset;
        const NodeId producer = index_.definition(value).producer;
        Node copy = types_.model().nodes[producer];
        if (traitsOf(types_.at(types_.site(mainScope, producer)).op).data == DataRole::Unread)
            refuse("{} counts the tokens in a way that an input cannot replace",
                   describeNode(types_.model(), producer));
        if (const ValueId rows = copy.is("Slice") ? asGatheredRows(copy) : ValueId{})
            return twins_[value] = rows;
        for (ValueId& input : copy.inputs)
            input = twinOf(input);
        for (ValueId& output : copy.outputs) {
            if (output)
                output =
                    twins_.emplace(output, draft_.addValue(Model::mainGraph, draft_.nameOf(output)))
                        .first->second;
        }
        draft_.addNode(std::move(copy));
        return twins_[value];
    }

    /// Where each element is the cache's length plus a number; else no id.
    ValueId asOffsetsFromPosition(ValueId value)
    {
        const Type& type = types_.type(value);
        std::vector<std::int64_t> offsets;
        for (const Dim formula : formulasOf(value)) {
            const std::vector<const Symbol*> symbols = symbolsOf(formula);
            const auto offset = symbols.size() == 1 && mentionsPast(formula)
                                    ? (formula - Dim(*symbols[0])).number()
                                    : std::nullopt;
            if (!offset)
                return {};
            offsets.push_back(*offset);
        }
        if (offsets.empty())
            return {};
        const ValueId sum =
            add("Add", {position(), addIntegers(numbersOf(*type.shape).value(), offsets)});
        return type.dtype == DType::Int64
                   ? sum
                   : add("Cast", {sum},
                         {Attribute::of("to", static_cast<std::int64_t>(type.dtype))});
    }

    /// A Slice that starts at an input would have no static size.
    ValueId asGatheredRows(const Node& slice)
    {
        const std::vector<Dim> starts = formulasOf(slice.input(1));
        const std::vector<Dim> ends = formulasOf(slice.input(2));
        const std::vector<Dim> axes =
            slice.input(3) ? formulasOf(slice.input(3)) : std::vector<Dim>{0};
        const bool takesEach = !slice.input(4) || formulasOf(slice.input(4)) == std::vector<Dim>{1};
        if (starts.size() != 1 || ends.size() != 1 || axes.size() != 1 || !axes[0].isNumber() ||
            !takesEach)
            return {};
        const std::int64_t count = (ends[0] - starts[0]).number().value_or(0);
        if (count < 1 || types_.type(slice.input(1)).dtype != DType::Int64)
            return {};
        const std::vector<std::int64_t> steps(std::from_range, std::views::iota(INT64_C(0), count));
        const ValueId rows = add("Add", {twinOf(slice.input(1)), addIntegers({count}, steps)});
        return add("Gather", {twinOf(slice.input(0)), rows},
                   {Attribute::of("axis", *axes[0].number())});
    }

    Draft& draft_;
    const TypedGraph& types_;
    const ModelIndex& index_;
    const std::set<std::string>& pastSizes_;
    /// With the mask's, which may have a name of its own.
    std::set<std::string> lengths_;
    /// The values that depend on constants and shapes alone.
    std::unordered_set<ValueId> fromSizes_;
    /// Those of them whose elements, but not whose shape, depend on the cache's length.
    std::unordered_set<ValueId> counting_;
    std::map<ValueId, ValueId> twins_;
    ValueId position_;
};

} // namespace

bool growsWithCache(Dim size, const std::set<std::string>& pastSizes)
{
    const auto at = [&](std::int64_t length) {
        return substitute(size, [&](const Symbol& symbol) {
            return pastSizes.contains(symbol.name) ? std::optional<Dim>(length) : std::nullopt;
        });
    };
    return at(1) != at(2);
}

void takePositionFromInput(Draft& draft, const std::set<std::string>& pastSizes)
{
    if (!PositionRewirer(draft, pastSizes).run())
        return;
    draft.settle();
    removeDeadParts(draft);
}

} // namespace fixpoint
