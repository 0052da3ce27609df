#include "core/support/bytes.h"

namespace fixpoint {

Bytes::Bytes(std::string bytes)
    : memory_(std::make_shared<const std::string>(std::move(bytes))), size_(memory_->size())
{
}

Bytes::Bytes(std::shared_ptr<const InputFile> file) : file_(std::move(file)), size_(file_->size())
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
    if (file_)
        return std::nullopt;
    return memory_ ? std::string_view(*memory_).substr(offset_, size_) : std::string_view();
}

Bytes::Place Bytes::place() const
{
    return {file_ ? static_cast<const void*>(file_.get()) : memory_.get(), offset_, size_};
}

bool Bytes::sharesWith(const Bytes& other) const
{
    return place() == other.place();
}

Result<> Bytes::read(std::uint64_t offset, std::span<char> into) const
{
    if (file_)
        return file_->read(offset_ + offset, into);
    inMemory()->copy(into.data(), into.size(), offset);
    return {};
}

Result<std::string> Bytes::readAll() const
{
    std::string bytes(size_, '\0');
    return read(0, bytes).transform([&] { return std::move(bytes); });
}

} // namespace fixpoint
