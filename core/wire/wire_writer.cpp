#include "core/wire/wire_writer.h"

#include "core/wire/wire_reader.h"

#include <algorithm>
#include <array>
#include <bit>

namespace fixpoint {
namespace {

constexpr std::uint64_t blockSize = 4 << 20;

void appendVarint(std::string& bytes, std::uint64_t value)
{
    for (; value >= 0x80; value >>= 7U)
        bytes += static_cast<char>(value | 0x80U);
    bytes += static_cast<char>(value);
}

void appendTag(std::string& bytes, std::uint32_t field, WireType type)
{
    appendVarint(bytes, std::uint64_t{field} << 3U | static_cast<std::uint64_t>(type));
}

} // namespace

void WireWriter::integer(std::uint32_t field, std::int64_t value)
{
    appendTag(buffer_, field, WireType::Varint);
    appendVarint(buffer_, static_cast<std::uint64_t>(value));
}

void WireWriter::real(std::uint32_t field, float value)
{
    appendTag(buffer_, field, WireType::Fixed32);
    buffer_.append_range(std::bit_cast<std::array<char, sizeof value>>(value));
}

void WireWriter::text(std::uint32_t field, std::string_view value)
{
    appendTag(buffer_, field, WireType::Delimited);
    appendVarint(buffer_, value.size());
    buffer_ += value;
}

void WireWriter::textUnlessEmpty(std::uint32_t field, std::string_view value)
{
    if (!value.empty())
        text(field, value);
}

void WireWriter::payload(std::uint32_t field, const Bytes& bytes)
{
    appendTag(buffer_, field, WireType::Delimited);
    appendVarint(buffer_, bytes.size());
    encoded(bytes);
}

void WireWriter::encoded(const Bytes& bytes)
{
    if (const auto view = bytes.inMemory(); view && view->size() < 4096) {
        buffer_ += *view;
        return;
    }
    splices_.push_back({buffer_.size(), bytes});
    splicedSize_ += bytes.size();
}

WireWriter::Mark WireWriter::beginMessage(std::uint32_t field)
{
    appendTag(buffer_, field, WireType::Delimited);
    // Most lengths take one byte, and then nothing has to move.
    buffer_ += '\0';
    return {buffer_.size(), splices_.size(), size()};
}

void WireWriter::endMessage(const Mark& mark)
{
    std::string length;
    appendVarint(length, size() - mark.size);
    buffer_[mark.at - 1] = length[0];
    if (length.size() == 1)
        return;
    buffer_.insert(mark.at, length, 1);
    for (Splice& splice : std::span(splices_).subspan(mark.spliceCount))
        splice.at += length.size() - 1;
}

void WireWriter::writeTo(const Sink& sink) const
{
    std::string block;
    const auto flushWhenFull = [&] {
        if (block.size() >= blockSize) {
            sink(block);
            block.clear();
        }
    };
    std::size_t written = 0;
    for (const auto& [at, bytes] : splices_) {
        block.append(buffer_, written, at - written);
        written = at;
        for (std::uint64_t offset = 0; offset < bytes.size(); offset += blockSize) {
            const std::uint64_t count = std::min(blockSize, bytes.size() - offset);
            block.resize(block.size() + count);
            orRefuse(bytes.read(offset, std::span(block).last(count)));
            flushWhenFull();
        }
    }
    sink(block);
    sink(std::string_view(buffer_).substr(written));
}

std::string WireWriter::toString() const
{
    std::string bytes;
    writeTo([&](std::string_view block) { bytes += block; });
    return bytes;
}

} // namespace fixpoint
