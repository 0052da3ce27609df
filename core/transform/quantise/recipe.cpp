#include "core/transform/quantise/recipe.h"

namespace fixpoint {
namespace {

struct SchemeFacts {
    int bits;
    std::string_view outcome;
    double time;
};

/// In the order of Scheme. The times are ONNX Runtime's on x86-64, for some hundred rows.
constexpr auto schemeFacts =
    std::to_array<SchemeFacts>({{4, "takes 4 bits in blocks", 2},
                                {8, "takes 8 bits", 1},
                                {8, "takes 8 bits", 1},
                                {8, "takes 8 bits in blocks", 2},
                                {8, "stores 8 bits and computes in float32", 4},
                                {32, "stays float32", 4}});

const SchemeFacts& factsOf(Scheme scheme)
{
    return schemeFacts.at(static_cast<std::size_t>(scheme));
}

} // namespace

std::vector<Scheme> Recipe::schemesFor(const Layer& layer) const
{
    using enum Scheme;
    const bool isTable = layer.has(LayerRole::Lookup);
    if (form == QuantisedForm::Static)
        return isTable ? std::vector{Stored8, Float} : std::vector{Static8, Stored8, Float};
    // ONNX Runtime's convolutions with dynamic scales are slower than those in float32.
    if (layer.has(LayerRole::Convolution) || (isTable && layer.columns() % smallestBlock != 0))
        return {Stored8, Float};
    std::vector schemes{layer.has(LayerRole::Product) ? Blocks8 : Stored8, Float};
    if (form == QuantisedForm::Dynamic && !isTable)
        schemes.insert(schemes.begin(), Dynamic8);
    if (form == QuantisedForm::Weights || startsAtFourBits)
        schemes.insert(schemes.begin(), Blocks4);
    return schemes;
}

int bitsOf(Scheme scheme)
{
    return factsOf(scheme).bits;
}

std::string_view outcomeOf(Scheme scheme)
{
    return factsOf(scheme).outcome;
}

bool scalesWholeTensor(Scheme scheme)
{
    return scheme == Scheme::Dynamic8 || scheme == Scheme::Static8;
}

double timeOf(Scheme scheme, const Layer& layer)
{
    // Among convolutions in integers, one in floats has each element converted and moved on both
    // sides.
    constexpr double timeOfElement = 600;
    const bool breaksChain = layer.has(LayerRole::Convolution) && scheme != Scheme::Static8;
    return factsOf(scheme).time +
           (breaksChain ? timeOfElement / static_cast<double>(layer.columns()) : 0);
}

} // namespace fixpoint
