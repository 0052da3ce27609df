#include "core/transform/catalogue.h"

#include <fmt/format.h>

#include <algorithm>

namespace fixpoint {

#define FIXPOINT_LISTED(Name) Transform blank##Name();
#include <transform_list.inc>
#undef FIXPOINT_LISTED

namespace {

constexpr std::string_view referenceHead = R"(# Transforms

<!-- Made by core/transform/catalogue.cpp. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1. -->

A transform is an edit that can rework a whole model. Its name is an `op` in a
[script](scripts.md), with the keys below, and a [command](command-line.md), with each key as a
flag. The window's Tools menu has it under its title.
)";

std::string_view nameOfTransform(const Transform& transform)
{
    return transform.info().name;
}

} // namespace

std::span<const Transform> transforms()
{
    static const std::vector<Transform> all = [] {
        std::vector<Transform> listed;
#define FIXPOINT_LISTED(Name) listed.push_back(blank##Name());
#include <transform_list.inc> // NOLINT(readability-duplicate-include)
#undef FIXPOINT_LISTED
        std::ranges::sort(listed, {}, nameOfTransform);
        return listed;
    }();
    return all;
}

std::optional<Transform> findTransform(std::string_view name)
{
    const auto found = std::ranges::find(transforms(), name, nameOfTransform);
    return found == transforms().end() ? std::nullopt : std::optional(*found);
}

std::string transformReference()
{
    std::string text(referenceHead);
    for (Transform transform : transforms()) {
        const TransformInfo& info = transform.info();
        text += fmt::format("\n## `{}`{}{}\n\n{}\n", info.name, info.title.empty() ? "" : ": ",
                            info.title, info.purpose);
        const std::vector<Parameter> parameters = transform.parameters();
        if (!parameters.empty())
            text += '\n';
        for (const Parameter& parameter : parameters)
            text += fmt::format("- `{}`{}: {}\n", parameter.key,
                                parameter.need == Parameter::Need::Optional ? " (optional)" : "",
                                parameter.label);
    }
    return text;
}

} // namespace fixpoint
