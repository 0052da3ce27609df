#include "core/wire/wire_writer.h"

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

} // namespace

void WireWriter::integer(WireTag tag, std::int64_t value)
{
    appendVarint(buffer_, tag);
    appendVarint(buffer_, static_cast<std::uint64_t>(value));
}

void WireWriter::real(WireTag tag, float value)
{
    appendVarint(buffer_, tag);
    buffer_.append_range(std::bit_cast<std::array<char, sizeof value>>(value));
}

void WireWriter::text(WireTag tag, std::string_view value)
{
    appendVarint(buffer_, tag);
    appendVarint(buffer_, value.size());
    buffer_ += value;
}

void WireWriter::textUnlessEmpty(WireTag tag, std::string_view value)
{
    if (!value.empty())
        text(tag, value);
}

void WireWriter::payload(WireTag tag, const Bytes& bytes)
{
    appendVarint(buffer_, tag);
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

WireWriter::Mark WireWriter::beginMessage(WireTag tag)
{
    appendVarint(buffer_, tag);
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
