#pragma once

#include "core/support/bytes.h"
#include "core/wire/wire_tag.h"

#include <vector>

// Reads protobuf's wire format without loading what is skipped. Damage throws a Refusal.

namespace fixpoint {

/// A sliding window over bytes that may be in a file.
class WireSource {
public:
    explicit WireSource(Bytes bytes);

    const Bytes& bytes() const { return bytes_; }

    /// Valid until the next call.
    std::string_view view(std::uint64_t offset, std::uint64_t size)
    {
        if (offset < start_ || offset + size > start_ + window_.size())
            slideTo(offset, size);
        return {window_.data() + (offset - start_), size};
    }

private:
    void slideTo(std::uint64_t offset, std::uint64_t size);

    Bytes bytes_;
    std::string buffer_;
    std::string_view window_;
    std::uint64_t start_ = 0;
};

/// Steps through the fields of one message.
class WireReader {
public:
    explicit WireReader(WireSource& source);

    /// Moves to the next field; false at the end of the message.
    bool next();
    /// It says which of the calls below can read the field.
    WireTag tag() const { return tag_; }

    std::int64_t integer() const { return static_cast<std::int64_t>(varint_); }
    float real() const;
    /// Valid until the next read.
    std::string_view text() const;
    WireReader message() const;
    /// For a message that is no list. Where its field comes again, protobuf merges the parts.
    void mergeInto(std::optional<WireReader>& whole) const;
    /// The payload of a delimited field, left in its file unless it is small.
    Bytes payload() const;

    /// Each element of a repeated field, packed or not.
    void appendIntegers(std::vector<std::int64_t>& integers) const;
    /// The little-endian bytes of fixed-width elements, packed or not.
    void appendFixed(std::string& bytes) const;

    /// Adds the whole field, with its tag, to `fields`.
    void keep(std::string& fields) const;
    /// Reads a string. An empty one is also kept, since a writer leaves empty strings out.
    void readText(std::string& into, std::string& fields) const;

    std::uint64_t fieldStart() const { return fieldStart_; }
    std::uint64_t fieldEnd() const { return position_; }
    Bytes range(std::uint64_t start, std::uint64_t end) const;

private:
    WireReader(WireSource& source, std::uint64_t start, std::uint64_t end);

    WireTag readTag();
    /// Moves past the value of a field, and returns where its payload starts.
    std::uint64_t skipValue(WireTag tag, int groupDepth);
    std::uint64_t readVarint();
    [[noreturn]] void damaged() const;

    WireSource* source_;
    std::uint64_t position_;
    std::uint64_t end_;
    /// The start and end of each further part of a merged message.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> laterParts_;
    std::size_t nextPart_ = 0;
    std::uint64_t fieldStart_ = 0;
    std::uint64_t payloadStart_ = 0;
    std::uint64_t varint_ = 0;
    WireTag tag_ = 0;
};

} // namespace fixpoint
