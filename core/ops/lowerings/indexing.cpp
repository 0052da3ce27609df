#include "core/ops/lowerings/term.h"

namespace fixpoint::lowerings {
namespace {

std::int64_t countOf(std::span<const std::int64_t> sizes)
{
    const std::optional<std::int64_t> count = product(Shape(sizes.begin(), sizes.end())).number();
    if (!count)
        refuse("it has too many elements");
    return *count;
}

/// 0, 1 and so on in that shape. They are computed when constants are folded.
Term numbered(OpsetStep& node, const Integers& sizes)
{
    const Term count(node, node.scalar(static_cast<double>(countOf(sizes)), DType::Int64));
    return count.number(0).into("Range", {count, count.number(1)}).reshaped(asShape(sizes));
}

Term countedFromFront(Term indices, Term sizes)
{
    const Term wide = indices.as(DType::Int64);
    return wide + (wide < 0).as(DType::Int64) * sizes;
}

/// For indices along one axis: where each points to in the flattened data.
Term flatPlacesAlong(OpsetStep& node, Term data, Term indices)
{
    const std::int64_t axis = data.axisOf(node.integer("axis"));
    const Integers sizes = data.sizes();
    const auto strideOf = [&](std::int64_t each) {
        return static_cast<double>(
            countOf(std::span(sizes).subspan(static_cast<std::size_t>(each) + 1)));
    };
    Term offsets = data.length(axis).number(0);
    for (const std::int64_t other : integersFrom(0, data.rank())) {
        if (other != axis)
            offsets =
                offsets + indices.places(other).unsqueezed(integersFrom(1, data.rank() - other)) *
                              strideOf(other);
    }
    return countedFromFront(indices, data.length(axis)) * strideOf(axis) + offsets;
}

/// For tuples of indices into axes of these sizes: the place of each among those axes as one.
Term flatPlacesOfTuples(OpsetStep& node, Term tuples, const Integers& sizes)
{
    Integers strides;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
        strides.push_back(countOf(std::span(sizes).subspan(axis + 1)));
    const Term parts =
        countedFromFront(tuples, {node, node.list(sizes)}) * Term(node, node.list(strides));
    return parts.into("ReduceSum", {node.list({-1})}, {{"keepdims", 0}});
}

/// The first axes of a value as one.
Term asRows(Term value, std::int64_t axes)
{
    const std::span<const Dim> shape = value.shape();
    Shape rows{product(shape.first(static_cast<std::size_t>(axes)))};
    rows.append_range(shape.subspan(static_cast<std::size_t>(axes)));
    return value.reshaped(rows);
}

Integers sizesBetween(Term value, std::int64_t first, std::int64_t end)
{
    Integers sizes;
    for (const std::int64_t axis : integersFrom(first, end))
        sizes.push_back(value.size(axis));
    return sizes;
}

void gatherAsSlices(OpsetStep& node)
{
    constexpr std::size_t mostSlices = 256;
    const Term x = input(node, 0);
    const std::int64_t axis = x.axisOf(node.integer("axis"));
    Integers indices = node.constantIntegers(1);
    for (std::int64_t& index : indices)
        index += index < 0 ? x.size(axis) : 0;
    std::vector<Term> runs;
    for (const auto run :
         indices | std::views::chunk_by([](auto a, auto b) { return a + 1 == b; })) {
        if (runs.size() == mostSlices)
            refuse("its indices are too scattered");
        runs.push_back(x.sliced(axis, run.front(), run.back() + 1));
    }
    node.replaceBy({concat(runs, axis).reshaped(resultShape(node))});
}

void gatherElementsAsGather(OpsetStep& node)
{
    const Term data = input(node, 0);
    node.replaceBy(
        {asRows(data, data.rank()).gathered(0, flatPlacesAlong(node, data, input(node, 1)))});
}

void gatherTuplesAsGather(OpsetStep& node)
{
    const Term data = input(node, 0);
    const Term tuples = input(node, 1);
    const std::int64_t shared = node.integer("batch_dims");
    const std::int64_t end = shared + tuples.size(-1);
    const Integers indexed = sizesBetween(data, shared, end);
    Term places = flatPlacesOfTuples(node, tuples, indexed);
    if (shared > 0) {
        Integers samples = sizesBetween(data, 0, shared);
        samples.resize(places.shape().size(), 1);
        places = places + numbered(node, samples) * static_cast<double>(countOf(indexed));
    }
    node.replaceBy({asRows(data, end).gathered(0, places)});
}

/// Which row each place of the result takes: its own number, or that of the last update to it,
/// counted on from the data's rows.
Term rowsAfterUpdates(OpsetStep& node, Term targets, std::int64_t rows, std::int64_t updates)
{
    constexpr std::int64_t mostComparisons = 1 << 22;
    if (rows > mostComparisons / updates)
        refuse("its indices are not constant, and too many to compare with each place");
    const Term own = numbered(node, {rows, 1});
    const Term hits = own.into("Equal", {targets.reshaped({1, updates})}).as(DType::Int64);
    const Term last =
        (hits * (numbered(node, {updates}) + static_cast<double>(rows))).reduced("ReduceMax", {1});
    return where(last > 0, last, own);
}

/// The result picks its rows from the data and the updates, one after the other.
void scatterAsGather(OpsetStep& node)
{
    if (node.has("reduction") && node.text("reduction") != "none")
        refuse("it combines the updates with the data");
    const bool takesTuples = node.signature().name == "ScatterND";
    const Term data = input(node, 0);
    const Term indices = input(node, 1);
    const std::int64_t indexedAxes = takesTuples ? indices.size(-1) : data.rank();
    const Integers places = sizesBetween(data, 0, indexedAxes);
    const Integers updates = sizesBetween(indices, 0, indices.rank() - (takesTuples ? 1 : 0));
    const Term table =
        concat({asRows(data, indexedAxes), asRows(input(node, 2), std::ssize(updates))}, 0);
    if (node.known(indices)) {
        // The same operator on the rows' numbers depends on constants alone.
        const Term updateRows = numbered(node, updates) + static_cast<double>(countOf(places));
        return node.replaceBy(
            {table.gathered(0, node.addCopy({numbered(node, places), indices, updateRows})[0])});
    }
    const Term targets = takesTuples ? flatPlacesOfTuples(node, indices, places)
                                     : flatPlacesAlong(node, data, indices);
    const Term rows = rowsAfterUpdates(node, targets, countOf(places), countOf(updates));
    node.replaceBy({table.gathered(0, rows.reshaped(asShape(places)))});
}

void oneHotByComparison(OpsetStep& node)
{
    const Term result(node, node.output(0));
    const std::int64_t axis = result.axisOf(node.integer("axis"));
    const Term depth(node, node.scalar(static_cast<double>(result.size(axis)), DType::Int64));
    const Term places = result.places(axis).unsqueezed(integersFrom(1, result.rank() - axis));
    const Term isHot =
        countedFromFront(input(node, 0), depth).unsqueezed({axis}).into("Equal", {places});
    const Term values = input(node, 2);
    node.replaceBy({where(isHot, values.sliced(0, 1, 2), values.sliced(0, 0, 1))});
}

} // namespace

std::vector<Lowering> ofIndexing()
{
    return {
        {"Gather", "as Slices", gatherAsSlices},
        {"GatherElements", "as a Gather", gatherElementsAsGather},
        {"GatherND", "as a Gather", gatherTuplesAsGather},
        {"Scatter ScatterElements ScatterND", "as a Gather", scatterAsGather},
        {"OneHot", "as a comparison", oneHotByComparison},
    };
}

} // namespace fixpoint::lowerings
