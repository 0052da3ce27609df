#include "core/rewrite/pattern_words.h"

#include "core/ir/model_index.h"
#include "core/ops/misspellings.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/ascii.h>

#include <set>

namespace fixpoint {
namespace {

/// Names the first line in which the word stands alone.
[[noreturn]] void refuseWord(RuleSide side, std::string_view word, std::string_view clause)
{
    const std::string_view text = side.text;
    const auto isInName = [&](std::size_t place) {
        return place < text.size() && (absl::ascii_isalnum(text[place]) || text[place] == '_');
    };
    std::size_t start = text.find(word);
    while (start != std::string_view::npos &&
           (isInName(start - 1) || isInName(start + word.size())))
        start = text.find(word, start + 1);
    refuse("In line {} of the {}, {}", 1 + std::ranges::count(text.substr(0, start), '\n'),
           side.title, clause);
}

/// Those of bodies and functions too.
std::vector<const Node*> allNodesOf(const Model& model)
{
    const ModelIndex index(model);
    std::vector<const Node*> nodes;
    for (const GraphId graph : index.graphs()) {
        for (const NodeId id : *model.graphs[graph].nodes)
            nodes.push_back(&model.nodes[id]);
    }
    return nodes;
}

std::string operatorOf(const Node& node)
{
    return fullNameOf(canonicalDomain(node.domain), node.opType);
}

/// An empty name of an attribute asks for the operator alone.
bool occursIn(const Model& model, const Node& like, std::string_view attribute = {})
{
    return std::ranges::any_of(allNodesOf(model), [&](const Node* node) {
        return operatorOf(*node) == operatorOf(like) &&
               (attribute.empty() || node->attribute(attribute));
    });
}

std::set<std::string> referencesIn(const Model& nodes)
{
    std::set<std::string> names;
    for (const Node* node : allNodesOf(nodes)) {
        for (const Attribute& attribute : node->attributes) {
            if (!attribute.reference.empty() && !nodes.functionAround(node->graph))
                names.insert("@" + attribute.reference);
        }
    }
    return names;
}

} // namespace

void checkSpelling(RuleSide side, const Model& nodes, const Model& target)
{
    for (const Node* node : allNodesOf(nodes)) {
        const std::vector<const Signature*> versions =
            signaturesOf(canonicalDomain(node->domain), node->opType);
        const auto meant = versions.empty() ? operatorMeantBy(operatorOf(*node)) : std::nullopt;
        if (meant && !occursIn(target, *node))
            refuseWord(side, node->opType,
                       fmt::format("{} is no operator; the nearest is {}",
                                   inQuotes(operatorOf(*node)), inQuotes(*meant)));
        for (const Attribute& attribute : node->attributes) {
            const Result<> known = attempt([&] { checkAttributeName(versions, attribute.name); });
            if (!known && !occursIn(target, *node, attribute.name))
                refuseWord(side, attribute.name, known.error().message);
        }
    }
}

void checkReferences(RuleSide side, const Model& nodes, const Model& find)
{
    const std::set<std::string> bound = referencesIn(find);
    for (const std::string& name : referencesIn(nodes)) {
        if (!bound.contains(name))
            refuseWord(side, name, fmt::format("the pattern to find has no {}", inQuotes(name)));
    }
}

} // namespace fixpoint
