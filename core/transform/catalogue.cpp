#include "core/transform/catalogue.h"

#include <algorithm>

namespace fixpoint {

#define FIXPOINT_LISTED(Name) Edit blank##Name();
#include <edit_list.inc>
#undef FIXPOINT_LISTED

namespace {

std::string_view nameOfEdit(const Edit& edit)
{
    return edit.info().name;
}

} // namespace

std::span<const Edit> allEdits()
{
    static const std::vector<Edit> all = [] {
        std::vector<Edit> listed;
#define FIXPOINT_LISTED(Name) listed.push_back(blank##Name());
#include <edit_list.inc> // NOLINT(readability-duplicate-include)
#undef FIXPOINT_LISTED
        std::ranges::sort(listed, {}, nameOfEdit);
        return listed;
    }();
    return all;
}

std::optional<Edit> findEdit(std::string_view name)
{
    const auto found = std::ranges::find(allEdits(), name, nameOfEdit);
    return found == allEdits().end() ? std::nullopt : std::optional(*found);
}

} // namespace fixpoint
