#include "core/samples/input_ports.h"

#include "core/ir/type_text.h"
#include "core/run/given_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

using Port = InputPorts::Port;

bool holdsTokenTypes(const Port& port)
{
    return port.name.contains("type") || port.name.contains("segment");
}

bool couldHoldTokens(const Port& port)
{
    const bool isIndex = port.type.dtype == DType::Int64 || port.type.dtype == DType::Int32;
    return port.role == PortRole::Data && isIndex && port.type.rank() == 2 &&
           !holdsTokenTypes(port);
}

/// The row, for each sample of a fixed batch.
Tensor rowsFor(const Port& port, Tokens row, std::int64_t padding)
{
    const Shape shape = port.type.shape.value_or(Shape(2));
    if (shape.empty() || shape.size() > 2)
        refuse("The input {} is {}, and so takes no row of tokens", inQuotes(port.name), port.type);
    const std::int64_t length = shape.back().number().value_or(std::ssize(row));
    if (length < std::ssize(row))
        refuse("The input {} has room for {} tokens, not {}", inQuotes(port.name), length,
               row.size());
    row.resize(static_cast<std::size_t>(length), padding);
    if (shape.size() == 1)
        return tensorOfIntegers(port.type.dtype, {length}, row);
    const std::int64_t batch = shape.front().number().value_or(1);
    Tokens rows;
    for (std::int64_t sample = 0; sample < batch; ++sample)
        rows.append_range(row);
    return tensorOfIntegers(port.type.dtype, {batch, length}, rows);
}

Tensor filledWith(const Port& port, std::vector<std::int64_t> dims, std::int64_t number)
{
    constexpr std::uint64_t mostElements = 1U << 27U;
    const std::uint64_t count = elementCount({.dims = dims}).value_or(UINT64_MAX);
    if (count > mostElements)
        refuse("The input {} would have more than {} elements", inQuotes(port.name), mostElements);
    return tensorOfIntegers(port.type.dtype, std::move(dims), Tokens(count, number));
}

using KnownSizes = std::map<const Symbol*, std::int64_t>;

KnownSizes sizesIn(const NamedTensors& inputs, std::span<const Port> ports)
{
    KnownSizes sizes;
    for (const Port& port : ports) {
        const auto input = inputs.find(port.name);
        if (input == inputs.end() || !port.type.shape)
            continue;
        for (const auto [dim, size] : std::views::zip(*port.type.shape, input->second.dims)) {
            if (dim.symbol())
                sizes.emplace(dim.symbol(), size);
        }
    }
    return sizes;
}

std::vector<std::int64_t> dimsFor(const Port& port, const KnownSizes& sizes,
                                  std::int64_t cacheWidth)
{
    const Shape& shape = *port.type.shape;
    std::vector<std::int64_t> dims;
    for (const Dim dim : shape) {
        const std::size_t axesLeft = shape.size() - dims.size();
        const auto known = sizes.find(dim.symbol());
        const bool isCache = port.role == PortRole::Cache;
        if (dim.isNumber())
            dims.push_back(*dim.number());
        else if (roleOfDim(dim) == SizeRole::Past && !(isCache && axesLeft == 1))
            dims.push_back(0);
        else if (isCache && axesLeft <= 2)
            dims.push_back(axesLeft == 1 ? cacheWidth : 0);
        else
            dims.push_back(known == sizes.end() ? 1 : known->second);
    }
    return dims;
}

} // namespace

InputPorts::InputPorts(const TypedGraph& types, TextSetup text) : text_(std::move(text))
{
    for (const Declaration& input : *types.model().main().inputs) {
        const std::string& name = types.model().values[input.value].name;
        if (!types.index().initializerOf(input.value))
            ports_.push_back(
                {name, withPinnedSizes(types.type(input.value), types), roleOfPort(name)});
    }
    const auto unnamedTokens = std::ranges::find_if(ports_, couldHoldTokens);
    if (!find(PortRole::Tokens) && unnamedTokens != ports_.end())
        unnamedTokens->role = PortRole::Tokens;
}

const Port* InputPorts::find(PortRole role) const
{
    const auto found = std::ranges::find_if(ports_, [&](const Port& port) {
        return port.role == role && !comesFromEncoder(port.name);
    });
    return found == ports_.end() ? nullptr : &*found;
}

const Port* InputPorts::encoderStates() const
{
    const auto found = std::ranges::find_if(ports_, [](const Port& port) {
        return port.role == PortRole::Data && comesFromEncoder(port.name);
    });
    return found == ports_.end() ? nullptr : &*found;
}

std::optional<std::int64_t> InputPorts::fixedLength() const
{
    const Port* tokens = find(PortRole::Tokens);
    return tokens && tokens->type.rank() > 0 ? tokens->type.shape->back().number() : std::nullopt;
}

std::optional<std::int64_t> InputPorts::fixedCacheLength() const
{
    const Port* mask = find(PortRole::Mask);
    if (fixedLength() != 1 || !find(PortRole::Cache) || !mask || mask->type.rank() != 2)
        return std::nullopt;
    const Dim length = mask->type.shape->back() - 1;
    const Shape cache = find(PortRole::Cache)->type.shape.value_or(Shape{});
    return std::ranges::contains(cache, length) ? length.number() : std::nullopt;
}

NamedTensors InputPorts::forTokens(const Tokens& tokens, std::int64_t past) const
{
    if (!find(PortRole::Tokens))
        refuse("The model has no input for tokens");
    Tokens positions(tokens.size());
    std::iota(positions.begin(), positions.end(), past);
    // A cache of fixed length fills from its end.
    const std::int64_t room = fixedCacheLength().value_or(past);
    Tokens mask(static_cast<std::size_t>(room) + tokens.size(), 1);
    std::fill_n(mask.begin(), std::max<std::int64_t>(room - past, 0), 0);
    NamedTensors inputs;
    for (const Port& port : ports_) {
        if (comesFromEncoder(port.name))
            continue;
        if (port.role == PortRole::Tokens)
            inputs[port.name] = rowsFor(port, tokens, text_.padding);
        else if (port.role == PortRole::Mask)
            inputs[port.name] = rowsFor(port, mask, 0);
        else if (port.role == PortRole::Positions)
            inputs[port.name] = rowsFor(port, positions, 0);
        else if (port.role == PortRole::CacheSwitch)
            inputs[port.name] = filledWith(port, Tokens(port.type.rank().value_or(1), 1), past > 0);
        else if (port.role == PortRole::Data && holdsTokenTypes(port))
            inputs[port.name] = rowsFor(port, Tokens(tokens.size()), 0);
    }
    return inputs;
}

NamedTensors InputPorts::afterEncoder(const NamedTensors& taken, const NamedTensors& given,
                                      const Generation& generation) const
{
    const Port* states = encoderStates();
    const auto hidden = given.size() == 1 ? given.begin() : given.find("last_hidden_state");
    if (!states || hidden == given.end())
        refuse("The decoder does not take what the encoder gives");
    if (generation.opening.empty())
        refuse("The model's folder names no 'decoder_start_token_id'");
    NamedTensors inputs = forTokens(generation.opening.front());
    inputs[states->name] = orRefuse(castTensor(hidden->second, states->type.dtype));
    const auto mask = std::ranges::find(taken, PortRole::Mask,
                                        [](const auto& input) { return roleOfPort(input.first); });
    for (const Port& port : ports_) {
        if (port.role == PortRole::Mask && comesFromEncoder(port.name) && mask != taken.end())
            inputs[port.name] = orRefuse(castTensor(mask->second, port.type.dtype));
    }
    return inputs;
}

NamedTensors InputPorts::completed(NamedTensors inputs, std::vector<std::string>& notes) const
{
    const KnownSizes sizes = sizesIn(inputs, ports_);
    for (const Port& port : ports_) {
        if (inputs.contains(port.name))
            continue;
        if (!port.type.isTensor() || !port.type.shape || port.type.dtype == DType::String ||
            port.role == PortRole::Tokens)
            refuse("It has nothing for the input {}", inQuotes(port.name));
        if (port.role == PortRole::Data || port.role == PortRole::Positions)
            notes.push_back(fmt::format("The input {} is not in the samples, and gets zeros.",
                                        inQuotes(port.name)));
        inputs[port.name] =
            filledWith(port, dimsFor(port, sizes, text_.cacheWidth), port.role == PortRole::Mask);
    }
    return inputs;
}

} // namespace fixpoint
