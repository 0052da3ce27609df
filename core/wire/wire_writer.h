#pragma once

#include "core/support/bytes.h"
#include "core/wire/wire_tag.h"

#include <functional>
#include <vector>

namespace fixpoint {

/// Encodes protobuf's wire format. Weights are not copied in, but streamed when it is written.
class WireWriter {
public:
    using Sink = std::function<void(const Bytes&)>;

    void integer(WireTag tag, std::int64_t value);
    void real(WireTag tag, float value);
    void text(WireTag tag, std::string_view value);
    void textUnlessEmpty(WireTag tag, std::string_view value);
    void payload(WireTag tag, const Bytes& bytes);

    /// Bytes that are already encoded.
    void encoded(std::string_view fields) { buffer_ += fields; }
    void encoded(const Bytes& bytes);

    template <class WriteFields>
    void message(WireTag tag, const WriteFields& writeFields)
    {
        const Mark mark = beginMessage(tag);
        writeFields();
        endMessage(mark);
    }

    std::uint64_t size() const { return buffer_.size() + splicedSize_; }
    /// In blocks of a few megabytes, so that the sink can stop between them.
    void writeTo(const Sink& sink) const;
    /// Throws a Refusal where a source file cannot be read.
    std::string toString() const;

private:
    struct Splice {
        std::size_t at;
        Bytes bytes;
    };

    struct Mark {
        std::size_t at;
        std::size_t spliceCount;
        std::uint64_t size;
    };

    Mark beginMessage(WireTag tag);
    void endMessage(const Mark& mark);

    std::string buffer_;
    std::vector<Splice> splices_;
    std::uint64_t splicedSize_ = 0;
};

} // namespace fixpoint
