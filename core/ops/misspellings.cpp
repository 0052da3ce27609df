#include "core/ops/misspellings.h"

#include "core/ops/onnx_schemas.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <set>

namespace fixpoint {
namespace {

void checkIsAmong(std::string_view name, const std::set<std::string_view>& names,
                  std::string_view noun, const Signature& signature)
{
    if (names.empty())
        refuse("{} has no {}, so not {}", signature.name, noun, inQuotes(name));
    if (!names.contains(name))
        refuse("{} has no {} {}, but only {}", signature.name, noun, inQuotes(name),
               fmt::join(names, ", "));
}

} // namespace

std::vector<const Signature*> signaturesOf(std::string_view domain, std::string_view name)
{
    constexpr int aboveAllOpsets = 1000;
    std::vector<const Signature*> versions;
    for (int opset = aboveAllOpsets; opset > 0;
         opset = std::min(opset, versions.back()->since) - 1) {
        const Operator* op = builtInOperators().find(domain, name, opset);
        if (!op)
            break;
        versions.push_back(op->signature);
    }
    return versions;
}

std::string fullNameOf(std::string_view domain, std::string_view name)
{
    return domain.empty() ? std::string(name) : fmt::format("{}.{}", domain, name);
}

std::optional<std::string> operatorMeantBy(std::string_view fullName)
{
    std::optional<std::string> meant;
    for (const auto& [domain, name] : builtInOperators().names()) {
        std::string known = fullNameOf(domain, name);
        if (lowerCase(known) == lowerCase(fullName))
            return known;
        if (!meant && isSlipFor(fullName, known))
            meant = std::move(known);
    }
    return meant;
}

void checkAttributeName(std::span<const Signature* const> versions, std::string_view name)
{
    std::set<std::string_view> names;
    for (const Signature* version : versions) {
        if (!version->listsAllAttributes)
            return;
        for (const AttributeSpec& attribute : version->attributes)
            names.insert(attribute.name);
    }
    if (!versions.empty())
        checkIsAmong(name, names, "attribute", *versions.front());
}

void checkTypeVariable(std::span<const Signature* const> versions, std::string_view name)
{
    // Outside the standard, Fixpoint's signatures do not have the vendor's names for these.
    if (versions.empty() ||
        versions.size() != versionsOf(versions.front()->domain, versions.front()->name).size())
        return;
    std::set<std::string_view> names;
    for (const Signature* version : versions) {
        for (const auto* formals : {&version->inputs, &version->outputs}) {
            for (const Formal& formal : *formals)
                names.insert(formal.typeVariable.empty() ? formal.name : formal.typeVariable);
        }
    }
    checkIsAmong(name, names, "type variable", *versions.front());
}

} // namespace fixpoint
