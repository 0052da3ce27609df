#pragma once

#include "core/support/file.h"

#include <compare>
#include <optional>

namespace fixpoint {

/// An immutable run of bytes, in memory or still in its source. Copies share it.
class Bytes {
public:
    /// Which part of which source or buffer. It means something only while the bytes live.
    struct Place {
        const void* holder = nullptr;
        std::uint64_t offset = 0;
        std::uint64_t size = 0;

        auto operator<=>(const Place&) const = default;
    };

    Bytes() = default;
    explicit Bytes(std::string bytes);
    explicit Bytes(std::shared_ptr<const ByteSource> source);

    std::uint64_t size() const { return size_; }
    Bytes slice(std::uint64_t offset, std::uint64_t size) const;

    /// The bytes, where they are in memory.
    std::optional<std::string_view> inMemory() const;
    /// What holds them, where they are not.
    const ByteSource* source() const { return source_.get(); }
    Place place() const;
    /// Whether both are the same place, so that they are equal without being read.
    bool sharesWith(const Bytes& other) const;

    Result<> read(std::uint64_t offset, std::span<char> into) const;
    Result<std::string> readAll() const;

private:
    std::shared_ptr<const std::string> memory_;
    std::shared_ptr<const ByteSource> source_;
    std::uint64_t offset_ = 0;
    std::uint64_t size_ = 0;
};

} // namespace fixpoint
