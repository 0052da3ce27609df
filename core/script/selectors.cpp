#include "core/script/selectors.h"

#include "core/rewrite/text_pattern.h"
#include "core/script/script_values.h"
#include "core/support/glob.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace fixpoint {
namespace {

ScriptJson namesFitting(const ModelIndex& index, const ScriptJson& selector)
{
    if (!std::ranges::all_of(selector, &ScriptJson::is_string))
        refuse("a glob or a pattern must be a text");
    std::vector<NodeId> nodes;
    if (selector.contains("pattern")) {
        for (const auto& match : orRefuse(matchesOf(index, selector.value("pattern", ""))))
            nodes.push_back(match[0]);
    } else {
        for (const GraphId graph : index.graphs())
            nodes.append_range(index.graph(graph).order);
    }
    const std::string glob = selector.value("glob", "*");
    ScriptJson names = ScriptJson::array();
    for (const NodeId node : nodes) {
        if (fitsGlob(glob, index.model().nameOf(node)))
            names.push_back(toScript(index, node));
    }
    if (names.empty())
        refuse("no node fits {}", printable(selector.dump()));
    return names;
}

} // namespace

std::optional<std::vector<std::string>> linesForEachNode(const ModelIndex& index,
                                                         const std::string& line)
{
    if (!line.contains("\"glob\"") && !line.contains("\"pattern\""))
        return std::nullopt;
    ScriptJson edit = ScriptJson::parse(line, nullptr, false);
    const auto selects = [&](const char* key) {
        return edit.contains(key) && (edit[key].contains("glob") || edit[key].contains("pattern"));
    };
    const auto text = [&] {
        return edit.dump(-1, ' ', false, ScriptJson::error_handler_t::replace);
    };
    if (selects("nodes")) {
        edit["nodes"] = namesFitting(index, edit["nodes"]);
        return std::vector{text()};
    }
    if (!selects("node"))
        return std::nullopt;
    std::vector<std::string> lines;
    for (const ScriptJson& name : namesFitting(index, edit["node"])) {
        edit["node"] = name;
        lines.push_back(text());
    }
    return lines;
}

} // namespace fixpoint
