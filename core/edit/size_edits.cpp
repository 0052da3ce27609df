#include "core/edit/size_edits.h"

#include "core/dim/parser.h"
#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

/// An axis without a name stays as it is, unless the rewrite changes its size.
Type rewrittenInput(const ModelIndex& index, const Declaration& input,
                    const std::function<Dim(Dim)>& rewrite)
{
    const Type named = withAxesNamed(index, input);
    Type type = mapDims(named, rewrite);
    for (std::size_t axis = 0; axis < type.rank(); ++axis) {
        if ((*type.shape)[axis] == (*named.shape)[axis])
            (*type.shape)[axis] = (*input.type.shape)[axis];
    }
    return type;
}

} // namespace

void rewriteSizes(Draft& draft, const Substitution& replacement)
{
    const auto rewrite = [&](Dim dim) {
        if (!dim.symbol())
            return dim;
        if (const auto whole = replacement(*dim.symbol()))
            return *whole;
        const auto formula = parseFormula(dim.symbol()->name, [](std::string_view name) {
            return std::optional(Dim::named(std::string(name)));
        });
        const Dim changed = formula ? substitute(*formula, replacement) : Dim::unknown();
        return !formula || changed == *formula ? dim : asDimParam(changed);
    };
    for (const GraphId id : draft.before().graphs()) {
        for (const auto list : {&Graph::inputs, &Graph::outputs, &Graph::valueInfo}) {
            const std::vector<Declaration>& declared = *(draft.before().model().graphs[id].*list);
            for (std::size_t position = 0; position < declared.size(); ++position) {
                const bool isInput = id == Model::mainGraph && list == &Graph::inputs;
                if (Type type = isInput
                                    ? rewrittenInput(draft.before(), declared[position], rewrite)
                                    : mapDims(declared[position].type, rewrite);
                    type != declared[position].type)
                    (draft.graph(id).*list).edit()[position].setType(std::move(type));
            }
        }
    }
}

FIXPOINT_EDIT(RenameSize)

void RenameSize::apply(Draft& draft) const
{
    // A placeholder stands for all axes that have it.
    std::set<std::string> renamed;
    for (const NamedSize& each : InputSizes(draft.before(), {}).all()) {
        if (each.name == size || (isPlaceholder(size) && each.placeholder == size))
            renamed.insert({each.name, size});
    }
    if (renamed.empty())
        refuse("No input has a size called {}", inQuotes(size));
    const std::string bare(trimmed(name));
    if (isPlaceholder(bare) || bare.find_first_not_of("0123456789?") == std::string::npos)
        refuse("A size needs a name; to give it a number, bind it");
    rewriteSizes(draft, [&](const Symbol& symbol) {
        return renamed.contains(symbol.name) ? std::optional(Dim::named(bare)) : std::nullopt;
    });
}

} // namespace fixpoint
