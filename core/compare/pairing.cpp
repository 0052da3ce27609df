#include "core/compare/pairing.h"

#include "core/compare/seeds.h"
#include "core/infer/analysis.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"

#include <ranges>

namespace fixpoint {
namespace {

using Numbers = Numbering::Numbers;

std::pair<ModelIndex, ModelIndex> seededPair(Model own, Model other)
{
    seedAlike(own, other);
    return {ModelIndex(std::move(own)), ModelIndex(std::move(other))};
}

/// Empty for a value that is no input.
Type declaredInput(const ModelIndex& index, ValueId value)
{
    const Definition& source = index.definition(value);
    return source.isInput() ? withAxesNamed(index, (*index.model().main().inputs)[source.input])
                            : Type{};
}

void bindOpenAxes(const Type& open, const Type& fixed, Bindings& bindings)
{
    if (!open.shape || open.rank() != fixed.rank())
        return;
    for (const auto [name, number] : std::views::zip(*open.shape, *fixed.shape)) {
        if (name.symbol() && number.number() > 0)
            bindings.try_emplace(name.symbol()->name, *number.number());
    }
}

TypedGraph ownTypes(const ModelIndex& own, const ModelIndex& other, const PairedPorts& ports,
                    Bindings bindings)
{
    const InputSizes sizes(own, {});
    std::erase_if(bindings, [&](const auto& binding) { return !sizes.find(binding.first); });
    for (const ValuePair& pair : ports.inputs)
        bindOpenAxes(declaredInput(own, pair.own), declaredInput(other, pair.other), bindings);
    return Inferencer().types(own, {.bindings = std::move(bindings)}, {});
}

TypedGraph otherTypes(const TypedGraph& own, const ModelIndex& other, const PairedPorts& ports)
{
    Bindings bindings;
    for (const ValuePair& pair : ports.inputs)
        bindOpenAxes(declaredInput(other, pair.other), own.type(pair.own), bindings);
    return Inferencer().types(other, {.bindings = std::move(bindings)}, {});
}

bool hasInput(const Party& party, ValueId value)
{
    return value && party.index().definition(value).isInput();
}

ValueSet sharedValues(const Numbers& numbers, const Numbers& others)
{
    const std::unordered_set<Numbering::Number> known(std::from_range, others | std::views::values);
    ValueSet shared;
    for (const auto& [value, number] : numbers) {
        if (known.contains(number))
            shared.insert(value);
    }
    return shared;
}

} // namespace

Pairing::Pairing(const Model& model, const VerifyOptions& options)
    : Pairing(seededPair(model, options.against.value()), options)
{
}

Pairing::Pairing(const std::pair<ModelIndex, ModelIndex>& seeded, const VerifyOptions& options)
    : ports(pairPorts(seeded.first, seeded.second, options.ports)),
      own{ownTypes(seeded.first, seeded.second, ports, options.bindings), options.settings},
      other{otherTypes(own.types, seeded.second, ports),
            options.otherSettings.value_or(options.settings)},
      isProvable_(own.settings == other.settings)
{
    for (const ValuePair& pair : ports.inputs) {
        const Type& ownType = own.types.type(pair.own);
        const Type& otherType = other.types.type(pair.other);
        if (!couldBeOneShape(ownType, otherType))
            refuse("The other model takes {} as {}, and this one as {}",
                   inQuotes(other.nameOf(pair.other)), otherType.withoutContents(),
                   ownType.withoutContents());
        // Integers make good floats, but not the other way round.
        const bool isCoarser = isFloat(otherType.dtype) && !isFloat(ownType.dtype);
        const bool isComputed = !hasInput(own, pair.own) && !own.index().isStoredConstant(pair.own);
        ownLeads = ownLeads || isCoarser || isComputed;
    }
    takeGiven(options.inputs);
    std::tie(own.numbers, other.numbers) = numbersIn(Numbering::Precision::Counts);
    if (isProvable_) {
        own.proven = sharedValues(own.numbers, other.numbers);
        other.proven = sharedValues(other.numbers, own.numbers);
    }
    for (Party* party : {&own, &other}) {
        party->varying = dependantsOf(party->types, requiredInputsOf(party->index()));
        party->tolerances = tolerancesOf(
            party->types, [&](ValueId value) { return party->proven.contains(value); });
    }
}

void Pairing::takeGiven(const NamedTensors& inputs)
{
    for (const auto& [name, tensor] : inputs) {
        // Inputs for a transform's source may not suit its result.
        Party& party = hasInput(own, mainValueNamed(own.index(), name)) ? own : other;
        const ValueId input = mainValueNamed(party.index(), name);
        if (hasInput(party, input) && couldBeOneShape(party.types.type(input), tensor.type()))
            party.given[name] = convertedInput(tensor, party.types.type(input).dtype);
    }
    for (const ValuePair& pair : ports.inputs) {
        std::optional<Tensor> tensor;
        if (const auto given = own.given.find(own.nameOf(pair.own)); given != own.given.end())
            tensor = given->second;
        else if (!hasInput(own, pair.own) || !other.index().initializerOf(pair.other))
            tensor = storedTensor(own.index(), pair.own);
        if (tensor && hasInput(other, pair.other))
            other.given[other.nameOf(pair.other)] =
                convertedInput(*tensor, other.types.type(pair.other).dtype);
    }
}

std::pair<Numbers, Numbers> Pairing::numbersIn(Numbering::Precision precision) const
{
    Numbering numbering(precision);
    const auto numbersOfGiven = [&](const Party& party) {
        Numbers numbers;
        for (const auto& [name, tensor] : party.given)
            numbers[party.index().findValue(name)] = numbering.numberOf(tensor);
        return numbers;
    };
    Numbers inputs = numbersOfGiven(leader());
    for (const ValueId input : requiredInputsOf(leader().index()))
        inputs.try_emplace(input, numbering.fresh());
    Numbers leading = numbering.numberAll(leader().index(), std::move(inputs));

    inputs = numbersOfGiven(follower());
    for (const ValuePair& pair : ports.inputs) {
        const ValueId from = inLeader(pair);
        const ValueId to = inFollower(pair);
        const bool isSameType = leader().types.type(from).dtype == follower().types.type(to).dtype;
        const bool isFed = hasInput(follower(), to) && !follower().index().initializerOf(to);
        if (isFed && (isSameType || precision == Numbering::Precision::Ignored))
            inputs.try_emplace(to, leading.at(from));
    }
    Numbers following = numbering.numberAll(follower().index(), std::move(inputs));
    if (ownLeads)
        return {std::move(leading), std::move(following)};
    return {std::move(following), std::move(leading)};
}

bool Pairing::isProven(const ValuePair& pair) const
{
    const auto ownNumber = own.numbers.find(pair.own);
    const auto otherNumber = other.numbers.find(pair.other);
    return isProvable_ && ownNumber != own.numbers.end() && otherNumber != other.numbers.end() &&
           ownNumber->second == otherNumber->second;
}

bool Pairing::differsOnlyInRounding() const
{
    auto [ownNumbers, otherNumbers] = numbersIn(Numbering::Precision::Ignored);
    return std::ranges::all_of(ports.outputs, [&](const ValuePair& pair) {
        return ownNumbers[pair.own] == otherNumbers[pair.other];
    });
}

} // namespace fixpoint
