#include "core/transform/sizes/bind.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/size_edits.h"
#include "core/infer/sizes/labels.h"
#include "core/transform/decoder/decoder_ports.h"

#include <fmt/ranges.h>

namespace fixpoint {

FIXPOINT_EDIT(Bind)

std::string Bind::suggest(const Situation& now)
{
    for (const NamedSize& size : now.types.sizes().all()) {
        if (const auto tried = size.dim.number(); tried && !size.isFormula)
            dims[size.name] = *tried;
    }
    return hasGrowingCache(now.types)
               ? "An empty field keeps its name. " + std::string(adviceOnCache)
               : "An empty field keeps its name.";
}

std::string Bind::describe(const Model& /*before*/) const
{
    std::vector<std::string> parts;
    for (const auto& [name, size] : dims)
        parts.push_back(fmt::format("{} to {}", name, size));
    return fmt::format("Bind {}", fmt::join(parts, ", "));
}

void Bind::apply(Draft& draft) const
{
    const bool couldGrow = hasCacheInputs(draft.model()) && hasGrowingCache(draft.types());
    bindSizes(draft, dims);
    if (couldGrow && !hasGrowingCache(draft.types()))
        draft.note(std::string(adviceOnCache));
}

void bindSizes(Draft& draft, const Bindings& dims)
{
    orRefuse(checkBindings(draft.before(), dims));
    const InputSizes sizes = checkedSizes(draft.before(), dims);
    rewriteSizes(draft, [&](const Symbol& symbol) -> std::optional<Dim> {
        const NamedSize* size = sizes.find(symbol.name);
        if (!size || (size->isFormula && !size->dim.isNumber()))
            return std::nullopt;
        // A wrong label is kept whole, although it reads like a formula.
        return size->dim.isNumber() ? size->dim : Dim(symbol);
    });
    // An exporter's own names for output sizes would hide that those are numbers now.
    std::set<ValueId> outputs;
    for (const Declaration& output : *draft.model().main().outputs)
        outputs.insert(output.value);
    draft.settle();
    if (!draft.types().hasErrors())
        draft.model() = withRefreshedDeclarations(draft.types(), outputs);
}

} // namespace fixpoint
