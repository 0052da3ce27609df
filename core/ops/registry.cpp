#include "core/ops/registry.h"

#include "core/ops/families/families.h"
#include "core/ops/onnx_schemas.h"
#include "core/support/sorted.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <utility>

namespace fixpoint {
namespace {

struct Entry {
    const Family* family;
    const Processor* processor;
};

const std::multimap<OperatorName, Entry>& entries()
{
    static const auto byName = [] {
        std::multimap<OperatorName, Entry> result;
        for (const Family& family : families()) {
            for (const Processor& processor : family.processors)
                result.emplace(OperatorName{family.domain, processor.name},
                               Entry{&family, &processor});
        }
        return result;
    }();
    return byName;
}

const SchemaVersion* schemaInForce(OperatorName name, int opset)
{
    for (const SchemaVersion& version : versionsOf(name.domain, name.name) | std::views::reverse) {
        if (version.since <= opset)
            return &version;
    }
    return nullptr;
}

Processor withChoicesOf(Processor processor, int opset)
{
    for (const Choice& choice : std::exchange(processor.choices, {})) {
        if (choice.since > opset)
            continue;
        std::erase_if(processor.choices,
                      [&](const Choice& older) { return older.attribute == choice.attribute; });
        processor.choices.push_back(choice);
    }
    return processor;
}

struct Assembled {
    Operator op;
    Processor processor;
    Signature ownSignature;
};

void assemble(Assembled& assembled, OperatorName name, int opset)
{
    Operator& op = assembled.op;
    op.opset = opset;
    if (name.domain.empty())
        op.kinds = kindRulesOf(name.name);
    const SchemaVersion* schema = schemaInForce(name, opset);
    if (schema)
        op.signature = &signatureOf(*schema);
    const auto [first, last] = entries().equal_range(name);
    for (const auto& [key, entry] : std::ranges::subrange(first, last)) {
        // The standard's form wins over a vendor's, in the opsets that have one.
        if ((entry.processor->signature == nullptr) != (schema != nullptr))
            continue;
        assembled.processor = withChoicesOf(*entry.processor, opset);
        op.processor = &assembled.processor;
        op.purpose = entry.family->purpose;
        if (!schema) {
            assembled.ownSignature = entry.processor->signature();
            assembled.ownSignature.domain = name.domain;
            assembled.ownSignature.name = name.name;
            op.signature = &assembled.ownSignature;
        }
    }
}

} // namespace

std::span<const Family> families()
{
    static const std::vector<Family> all = [] {
        std::vector<Family> result;
        for (const auto group :
             {tensorFamilies, networkFamilies, containerFamilies, vendorFamilies})
            result.append_range(group());
        result.push_back(controlFlowFamily());
        return result;
    }();
    return all;
}

const Operator* findOperator(std::string_view domain, std::string_view name, int opset)
{
    const auto known = std::ranges::lower_bound(operatorNames(), OperatorName{domain, name});
    if (known == operatorNames().end() || *known != OperatorName{domain, name})
        return nullptr;
    static std::mutex mutex;
    static std::map<std::pair<OperatorName, int>, Assembled> operators;
    const std::scoped_lock lock(mutex);
    const auto [position, isNew] = operators.try_emplace({*known, opset});
    if (isNew)
        assemble(position->second, *known, opset);
    return position->second.op.signature ? &position->second.op : nullptr;
}

Purpose purposeOf(std::string_view domain, std::string_view name)
{
    const auto found = entries().find({domain, name});
    return found == entries().end() ? Purpose::Other : found->second.family->purpose;
}

std::span<const OperatorName> operatorNames()
{
    static const auto names = [] {
        std::vector<OperatorName> result;
        for (const SchemaVersion& version : standardSchemas())
            result.push_back({version.domain, version.name});
        result.append_range(entries() | std::views::keys);
        sortUnique(result);
        return result;
    }();
    return names;
}

} // namespace fixpoint
