#include "core/support/bytes.h"

namespace fixpoint {

Bytes::Bytes(std::string bytes)
    : memory_(std::make_shared<const std::string>(std::move(bytes))), size_(memory_->size())
{
}

Bytes::Bytes(std::shared_ptr<const ByteSource> source)
    : source_(std::move(source)), size_(source_->size())
{
}

Bytes Bytes::slice(std::uint64_t offset, std::uint64_t size) const
{
    Bytes part = *this;
    part.offset_ += offset;
    part.size_ = size;
    return part;
}

std::optional<std::string_view> Bytes::inMemory() const
{
    if (source_)
        return std::nullopt;
    return memory_ ? std::string_view(*memory_).substr(offset_, size_) : std::string_view();
}

Bytes::Place Bytes::place() const
{
    return {source_ ? static_cast<const void*>(source_.get()) : memory_.get(), offset_, size_};
}

bool Bytes::sharesWith(const Bytes& other) const
{
    return place() == other.place();
}

Result<> Bytes::read(std::uint64_t offset, std::span<char> into) const
{
    if (source_)
        return source_->read(offset_ + offset, into);
    inMemory()->copy(into.data(), into.size(), offset);
    return {};
}

Result<std::string> Bytes::readAll() const
{
    std::string bytes;
    Result<> done;
    bytes.resize_and_overwrite(size_, [&](char* start, std::size_t size) {
        done = read(0, {start, size});
        return size;
    });
    return done.transform([&] { return std::move(bytes); });
}

} // namespace fixpoint
