#include "core/infer/types/callee.h"

#include "core/ops/onnx_schemas.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace fixpoint {
namespace {

std::string suggestionFor(std::string_view domain, const std::string& name)
{
    constexpr std::size_t longestName = 64;
    std::size_t best = 3;
    std::string suggestion;
    for (const OperatorName& known : builtInOperators().names()) {
        if (known.domain != domain || name.size() > longestName)
            continue;
        if (const std::size_t distance = editDistance(lowerCase(known.name), lowerCase(name));
            distance < best) {
            best = distance;
            suggestion = fmt::format("; the nearest is {}", known.name);
        }
    }
    return suggestion;
}

Callee unresolved(const Node& node, std::string_view domain, int opset)
{
    if (const auto versions = versionsOf(domain, node.opType); !versions.empty())
        return {.complaint =
                    fmt::format("the operator needs opset {}, but the model imports opset {}",
                                versions[0].since, opset)};
    // TensorRT's plugins are exported into the default domain.
    const bool isPlugin = node.opType.ends_with("_TRT") || node.opType.contains("Plugin");
    if (opset <= newestOpset(domain) && !isPlugin)
        return {.complaint = "ONNX has no such operator" + suggestionFor(domain, node.opType)};
    return {.complaint = fmt::format("the operator{} is unknown, so its outputs have the types "
                                     "that the model declares",
                                     domain.empty() ? "" : " of the domain " + inQuotes(domain)),
            .severity = Severity::Warning};
}

} // namespace

FunctionLookup::FunctionLookup(const Model& model)
{
    for (const Function& function : *model.functions)
        functions_.try_emplace({function.name, function.domain, function.overload}, &function);
}

const Function* FunctionLookup::find(const Node& node) const
{
    const auto found = functions_.find({node.opType, node.domain, node.overload});
    return found == functions_.end() ? nullptr : found->second;
}

CalleeLookup::CalleeLookup(const Model& model, std::span<const OpsetImport> opsets,
                           const Registry& operators, const FunctionLookup& functions)
    : model_(model), opsets_(opsets), operators_(operators), functions_(functions)
{
}

const Callee& CalleeLookup::find(const Node& node)
{
    const bool isPlain = node.domain.empty() && node.overload.empty();
    const std::string qualified =
        isPlain ? std::string() : node.opType + '\0' + node.domain + '\0' + node.overload;
    const std::string& key = isPlain ? node.opType : qualified;
    const auto found = known_.find(key);
    return found != known_.end() ? found->second : known_.emplace(key, resolve(node)).first->second;
}

Callee CalleeLookup::resolve(const Node& node) const
{
    const std::string_view domain = canonicalDomain(node.domain);
    const std::optional<int> opset = opsetVersion(opsets_, domain);
    if (!opset && !domain.empty())
        return withoutImport(node, domain);
    if (const Function* function = functions_.find(node))
        return {.function = function};
    const bool predatesImports = model_.header->irVersion.value_or(3) < 3;
    if (!opset && !predatesImports)
        return {.complaint = "the model imports no opset of the default domain"};
    const Operator* op = operators_.find(domain, node.opType, opset.value_or(1));
    if (!op)
        return unresolved(node, domain, opset.value_or(1));
    if (!op->signature->deprecated)
        return {.op = op};
    const bool wasRemoved = versionsOf(domain, node.opType)[0].since < op->signature->since;
    return {.op = op,
            .complaint = fmt::format("the operator is deprecated in opset {}", op->opset),
            .severity = wasRemoved ? Severity::Error : Severity::Warning};
}

/// The outputs still get their types, as in the domain's first opset.
Callee CalleeLookup::withoutImport(const Node& node, std::string_view domain) const
{
    const Function* function = functions_.find(node);
    const bool isMain = opsets_.data() == model_.header->opsets.data();
    return {.op = function ? nullptr : operators_.find(domain, node.opType, 1),
            .function = function,
            .complaint = fmt::format("the {} imports no opset of the domain {}",
                                     isMain ? "model" : "function", inQuotes(domain))};
}

const Operator* operatorOf(const Model& model, const Node& node, const Registry& operators)
{
    if (functionOf(model, node))
        return nullptr;
    const FunctionLookup none;
    return CalleeLookup(model, model.opsetsOf(node.graph), operators, none).find(node).op;
}

const Function* functionOf(const Model& model, const Node& node)
{
    const auto found = std::ranges::find_if(*model.functions, [&](const Function& function) {
        return function.name == node.opType && function.domain == node.domain &&
               function.overload == node.overload;
    });
    return found == model.functions->end() ? nullptr : &*found;
}

bool requantizes(const Node& node)
{
    return builtInOperators().ownTraitsOf(canonicalDomain(node.domain), node.opType).requantizes;
}

std::string describeNode(const Model& model, NodeId id)
{
    const Node& node = model.nodes[id];
    std::string opType = printable(elided(node.opType, 100));
    if (model.nameOf(id).empty())
        return opType;
    return fmt::format("{} {}{}", opType, node.name.empty() ? "with output " : "",
                       inQuotes(model.nameOf(id)));
}

} // namespace fixpoint
