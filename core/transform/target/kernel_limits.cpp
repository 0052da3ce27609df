#include "core/transform/target/kernel_limits.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

namespace fixpoint {
namespace {

/// What a limit's words are held against.
struct Limited {
    bool isAbsent = true;
    /// Those that apply to it as a whole.
    std::vector<std::string> words;
    /// Nothing where they are not known.
    std::optional<std::vector<double>> numbers;
};

bool coversNumber(std::string_view word, double number)
{
    const std::pair<std::string_view, std::string_view> ends = absl::StrSplit(word, "..");
    double low = 0;
    double high = 0;
    if (!absl::SimpleAtod(ends.first, &low) ||
        !absl::SimpleAtod(word.contains("..") ? ends.second : ends.first, &high))
        return false;
    // An attribute holds 0.1 as a float32.
    return (number >= low && number <= high) || static_cast<float>(low) == number;
}

Limited limitedAttribute(const Node& node, const Signature& signature, std::string_view name)
{
    const Attribute* attribute = signature.attributeOrDefault(node.attributes, name);
    if (!attribute)
        return {};
    Limited limited{.isAbsent = false};
    if (!node.attribute(name))
        limited.words.emplace_back("absent");
    if (const auto* text = attribute->get<std::string>())
        limited.words.push_back(*text);
    else if (const auto* texts = attribute->get<std::vector<std::string>>())
        limited.words.append_range(*texts);
    else if (const std::optional<Tensor> tensor = attributeAsTensor(*attribute))
        limited.numbers = realsOf(*tensor).value_or(std::vector<double>());
    return limited;
}

Limited limitedPort(const TypedGraph& types, SlotId slot, bool needsNumbers)
{
    if (!slot)
        return {};
    const Type& type = types.type(slot);
    Limited limited{.isAbsent = false};
    if (type.rank())
        limited.words.push_back(fmt::format("rank{}", *type.rank()));
    if (type.elementCount() == 0)
        limited.words.emplace_back("empty");
    if (type.isContainer())
        limited.words.emplace_back("container");
    const ValueId value = types.valueAt(slot);
    const std::optional<Tensor> tensor = types.index().isStoredConstant(value)
                                             ? storedTensor(types.index(), value)
                                             : tensorOfContents(type);
    // A quantised weight is a constant too.
    const SiteId producer = types.producer(slot);
    const bool isDequantised = producer && traitsOf(types.at(producer).op).requantizes &&
                               types.nodeAt(producer).input(0) &&
                               types.index().isStoredConstant(types.nodeAt(producer).input(0));
    if (tensor || isDequantised)
        limited.words.emplace_back("constant");
    if (const auto reals = tensor && needsNumbers ? realsOf(*tensor) : failure(""))
        limited.numbers = *reals;
    return limited;
}

Limited limitedBy(const Limit& limit, const TypedGraph& types, SiteId site)
{
    const Signature& signature = *types.at(site).op->signature;
    const Node& node = types.nodeAt(site);
    if (limit.name == nodeItself) {
        const bool isAlone = types.model().graphs[node.graph].nodes->size() == 1;
        return {.isAbsent = false, .words = std::vector<std::string>(isAlone ? 1 : 0, "alone")};
    }
    const bool needsNumbers = std::ranges::any_of(limit.words, [](const std::string& word) {
        return word.find_first_of("-0123456789") == 0;
    });
    for (std::size_t place = 0; place < signature.inputs.size(); ++place) {
        if (signature.inputs[place].name == limit.name)
            return limitedPort(types, node.input(place) ? types.input(site, place) : SlotId{},
                               needsNumbers);
    }
    for (std::size_t place = 0; place < signature.outputs.size(); ++place) {
        if (signature.outputs[place].name == limit.name)
            return limitedPort(types, node.output(place) ? types.output(site, place) : SlotId{},
                               false);
    }
    return limitedAttribute(node, signature, limit.name);
}

} // namespace

std::string breachOf(const Limit& limit, const TypedGraph& types, SiteId site)
{
    const Limited limited = limitedBy(limit, types, site);
    const auto isListed = [&](double number) {
        return std::ranges::any_of(
            limit.words, [&](const std::string& word) { return coversNumber(word, number); });
    };
    const bool hasWord =
        std::ranges::find_first_of(limited.words, limit.words) != limited.words.end();
    bool isKept = false;
    if (limited.isAbsent)
        isKept = !limit.excludes || !std::ranges::contains(limit.words, "absent");
    else if (limit.excludes)
        isKept = !hasWord && !(limited.numbers && std::ranges::any_of(*limited.numbers, isListed));
    else
        isKept = hasWord || (limited.numbers && std::ranges::all_of(*limited.numbers, isListed));
    if (isKept)
        return {};
    return printable(fmt::format("{} {} {} {}", limit.excludes ? "does not take" : "takes",
                                 limit.name, limit.excludes ? "as" : "only as",
                                 fmt::join(limit.words, " or ")));
}

} // namespace fixpoint
