#include "core/wire/wire_reader.h"

#include "core/support/refuse.h"

#include <algorithm>
#include <cstring>

namespace fixpoint {
namespace {

constexpr std::uint64_t windowSize = 256 << 10;
constexpr std::uint64_t longestVarint = 10;
constexpr std::uint64_t largestCopiedPayload = 256;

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
    if (position_ == end_)
        return false;
    fieldStart_ = position_;
    const std::uint64_t tag = readVarint();
    if (tag < 8 || tag > UINT32_MAX)
        damaged();
    field_ = static_cast<std::uint32_t>(tag >> 3U);
    type_ = static_cast<WireType>(tag & 7U);
    std::uint64_t length = 0;
    switch (type_) {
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
    default:
        damaged();
    }
    if (length > source_->bytes().size() - position_)
        refuse("it is cut short: a part at byte {} needs {} bytes, and only {} follow", fieldStart_,
               length, source_->bytes().size() - position_);
    if (length > end_ - position_)
        damaged();
    payloadStart_ = position_;
    position_ += length;
    return true;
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

std::int64_t WireReader::integer() const
{
    expect(WireType::Varint);
    return static_cast<std::int64_t>(varint_);
}

float WireReader::real() const
{
    expect(WireType::Fixed32);
    float value = 0;
    std::memcpy(&value, source_->view(payloadStart_, sizeof value).data(), sizeof value);
    return value;
}

std::string_view WireReader::text() const
{
    expect(WireType::Delimited);
    return source_->view(payloadStart_, position_ - payloadStart_);
}

WireReader WireReader::message() const
{
    expect(WireType::Delimited);
    return {*source_, payloadStart_, position_};
}

Bytes WireReader::payload() const
{
    expect(WireType::Delimited);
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
    if (type_ != WireType::Delimited) {
        integers.push_back(integer());
        return;
    }
    for (WireReader packed = message(); packed.position_ != packed.end_;)
        integers.push_back(static_cast<std::int64_t>(packed.readVarint()));
}

void WireReader::appendFixed(std::string& bytes) const
{
    if (type_ == WireType::Varint)
        damaged();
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

void WireReader::expect(WireType type) const
{
    if (type_ != type)
        damaged();
}

void WireReader::damaged() const
{
    refuse("it is damaged at byte {}", std::max(fieldStart_, payloadStart_));
}

} // namespace fixpoint
