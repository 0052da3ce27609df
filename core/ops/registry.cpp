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

struct RegistryEntry {
    const Family* family;
    const Processor* processor;
};

using RegistryEntries = std::multimap<OperatorName, RegistryEntry>;

struct AssembledOperator {
    Operator op;
    Processor processor;
    Signature ownSignature;
};

namespace {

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

void assemble(AssembledOperator& assembled, const RegistryEntries& entries, OperatorName name,
              int opset)
{
    Operator& op = assembled.op;
    op.opset = opset;
    const SchemaVersion* schema = schemaInForce(name, opset);
    if (schema)
        op.signature = &signatureOf(*schema);
    const auto [first, last] = entries.equal_range(name);
    for (const auto& [key, entry] : std::ranges::subrange(first, last)) {
        // The standard's form wins over a vendor's, in the opsets that have one.
        if ((entry.processor->signature == nullptr) != (schema != nullptr))
            continue;
        assembled.processor = withChoicesOf(*entry.processor, opset);
        op.processor = &assembled.processor;
        op.traits = withDefaults(entry.processor->traits, entry.family->defaults);
        op.kinds = op.traits.kinds.value_or(KindRules{});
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

const Traits& traitsOf(const Operator* op)
{
    static const Traits none;
    return op ? op->traits : none;
}

struct Registry::Index {
    std::vector<Family> families;
    RegistryEntries entries;
    std::vector<OperatorName> names;
    std::mutex mutex;
    /// Schemas are slow to build, so an operator is assembled when it is first asked for.
    std::map<std::pair<OperatorName, int>, AssembledOperator> operators;
};

Registry::Registry(std::vector<Family> families) : index_(std::make_shared<Index>())
{
    index_->families = std::move(families);
    for (const Family& family : index_->families) {
        for (const Processor& processor : family.processors)
            index_->entries.emplace(OperatorName{family.domain, processor.name},
                                    RegistryEntry{&family, &processor});
    }
    for (const SchemaVersion& version : standardSchemas())
        index_->names.push_back({version.domain, version.name});
    index_->names.append_range(index_->entries | std::views::keys);
    sortUnique(index_->names);
}

Registry Registry::with(Family family) const
{
    std::vector<Family> all = index_->families;
    all.push_back(std::move(family));
    return Registry(std::move(all));
}

std::span<const Family> Registry::families() const
{
    return index_->families;
}

std::span<const OperatorName> Registry::names() const
{
    return index_->names;
}

const Operator* Registry::find(std::string_view domain, std::string_view name, int opset) const
{
    const auto known = std::ranges::lower_bound(index_->names, OperatorName{domain, name});
    if (known == index_->names.end() || *known != OperatorName{domain, name})
        return nullptr;
    const std::scoped_lock lock(index_->mutex);
    const auto [position, isNew] = index_->operators.try_emplace({*known, opset});
    if (isNew)
        assemble(position->second, index_->entries, *known, opset);
    return position->second.op.signature ? &position->second.op : nullptr;
}

Purpose Registry::purposeOf(std::string_view domain, std::string_view name) const
{
    const auto found = index_->entries.find({domain, name});
    return found == index_->entries.end() ? Purpose::Other : found->second.family->purpose;
}

const Traits& Registry::ownTraitsOf(std::string_view domain, std::string_view name) const
{
    const auto found = index_->entries.find({domain, name});
    return found == index_->entries.end() ? traitsOf(nullptr) : found->second.processor->traits;
}

const Registry& builtInOperators()
{
    static const Registry registry = [] {
        std::vector<Family> families;
        for (const auto group :
             {tensorFamilies, networkFamilies, containerFamilies, vendorFamilies})
            families.append_range(group() | std::views::as_rvalue);
        families.push_back(controlFlowFamily());
        return Registry(std::move(families));
    }();
    return registry;
}

} // namespace fixpoint
