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
    // A call of the system for each of many small tensors would take longer than a copy of them.
    constexpr std::uint64_t smallestBlock = 1U << 16U;
    std::string gathered;
    std::size_t written = 0;
    for (const auto& [at, bytes] : splices_) {
        gathered.append(buffer_, written, at - written);
        written = at;
        const bool isSmall = bytes.size() < smallestBlock;
        if (isSmall)
            gathered += orRefuse(bytes.readAll());
        if (!isSmall || gathered.size() >= blockSize)
            sink(Bytes(std::exchange(gathered, {})));
        for (std::uint64_t offset = 0; !isSmall && offset < bytes.size(); offset += blockSize)
            sink(bytes.slice(offset, std::min(blockSize, bytes.size() - offset)));
    }
    sink(Bytes(std::move(gathered.append(buffer_, written))));
}

std::string WireWriter::toString() const
{
    if (splices_.empty())
        return buffer_;
    std::string bytes;
    bytes.reserve(size());
    writeTo([&](const Bytes& block) {
        bytes.resize(bytes.size() + block.size());
        orRefuse(block.read(0, std::span(bytes).last(block.size())));
    });
    return bytes;
}

} // namespace fixpoint
