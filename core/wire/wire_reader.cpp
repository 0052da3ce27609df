#include "core/wire/wire_reader.h"

#include "core/support/refuse.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

namespace fixpoint {
namespace {

constexpr std::uint64_t windowSize = 256 << 10;
constexpr std::uint64_t longestVarint = 10;
constexpr std::uint64_t largestCopiedPayload = 256;
/// As in protobuf.
constexpr int deepestGroup = 100;

} // namespace

WireSource::WireSource(Bytes bytes)
    : bytes_(std::move(bytes)), window_(bytes_.inMemory().value_or(""))
{
}

void WireSource::slideTo(std::uint64_t offset, std::uint64_t size)
{
    buffer_.resize(std::min(std::max(size, windowSize), bytes_.size() - offset));
    orRefuse(bytes_.read(offset, buffer_));
    window_ = buffer_;
    start_ = offset;
}

WireReader::WireReader(WireSource& source) : WireReader(source, 0, source.bytes().size()) {}

WireReader::WireReader(WireSource& source, std::uint64_t start, std::uint64_t end)
    : source_(&source), position_(start), end_(end)
{
}

bool WireReader::next()
{
    while (position_ == end_) {
        if (nextPart_ == laterParts_.size())
            return false;
        std::tie(position_, end_) = laterParts_[nextPart_++];
    }
    fieldStart_ = position_;
    tag_ = readTag();
    payloadStart_ = skipValue(tag_, 0);
    return true;
}

WireTag WireReader::readTag()
{
    const std::uint64_t tag = readVarint();
    if (tag < varintTag(1) || tag > UINT32_MAX)
        damaged();
    return static_cast<WireTag>(tag);
}

std::uint64_t WireReader::skipValue(WireTag tag, int groupDepth)
{
    std::uint64_t length = 0;
    switch (wireTypeOf(tag)) {
    case WireType::Varint:
        varint_ = readVarint();
        break;
    case WireType::Fixed64:
        length = 8;
        break;
    case WireType::Fixed32:
        length = 4;
        break;
    case WireType::Delimited:
        length = readVarint();
        break;
    case WireType::GroupStart: {
        if (groupDepth == deepestGroup)
            damaged();
        const WireTag groupEnd = wireTag(tag >> 3U, WireType::GroupEnd);
        for (WireTag inner = readTag(); inner != groupEnd; inner = readTag())
            skipValue(inner, groupDepth + 1);
        break;
    }
    default:
        damaged();
    }
    if (length > source_->bytes().size() - position_)
        refuse("it is cut short: a part at byte {} needs {} bytes, and only {} follow", fieldStart_,
               length, source_->bytes().size() - position_);
    if (length > end_ - position_)
        damaged();
    return std::exchange(position_, position_ + length);
}

std::uint64_t WireReader::readVarint()
{
    const std::string_view bytes =
        source_->view(position_, std::min(longestVarint, end_ - position_));
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        const auto byte = static_cast<unsigned char>(bytes[index]);
        value |= static_cast<std::uint64_t>(byte & 0x7fU) << (7 * index);
        if (byte < 0x80) {
            position_ += index + 1;
            return value;
        }
    }
    if (bytes.size() < longestVarint && end_ == source_->bytes().size())
        refuse("it is cut short at byte {}", end_);
    damaged();
}

float WireReader::real() const
{
    float value = 0;
    std::memcpy(&value, source_->view(payloadStart_, sizeof value).data(), sizeof value);
    return value;
}

std::string_view WireReader::text() const
{
    return source_->view(payloadStart_, position_ - payloadStart_);
}

WireReader WireReader::message() const
{
    return {*source_, payloadStart_, position_};
}

void WireReader::mergeInto(std::optional<WireReader>& whole) const
{
    if (whole)
        whole->laterParts_.emplace_back(payloadStart_, position_);
    else
        whole = message();
}

Bytes WireReader::payload() const
{
    return range(payloadStart_, position_);
}

Bytes WireReader::range(std::uint64_t start, std::uint64_t end) const
{
    if (end - start <= largestCopiedPayload)
        return Bytes(std::string(source_->view(start, end - start)));
    return source_->bytes().slice(start, end - start);
}

void WireReader::appendIntegers(std::vector<std::int64_t>& integers) const
{
    if (wireTypeOf(tag_) == WireType::Varint) {
        integers.push_back(integer());
        return;
    }
    for (WireReader list = message(); list.position_ != list.end_;)
        integers.push_back(static_cast<std::int64_t>(list.readVarint()));
}

void WireReader::appendFixed(std::string& bytes) const
{
    bytes += source_->view(payloadStart_, position_ - payloadStart_);
}

void WireReader::keep(std::string& fields) const
{
    fields += source_->view(fieldStart_, position_ - fieldStart_);
}

void WireReader::readText(std::string& into, std::string& fields) const
{
    into = text();
    if (into.empty())
        keep(fields);
}

void WireReader::damaged() const
{
    refuse("it is damaged at byte {}", std::max(fieldStart_, payloadStart_));
}

} // namespace fixpoint
