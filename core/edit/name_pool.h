#pragma once

#include "core/support/hash.h"

namespace fixpoint {

/// Hands out names that neither a model nor an earlier request has.
class NamePool {
public:
    using Visitor = std::function<void(const std::string&)>;
    /// Calls the visitor with each of the model's names.
    using Listing = std::function<void(const Visitor&)>;

    explicit NamePool(Listing listing) : listing_(std::move(listing)) {}

    /// The wanted name, with a number after it if need be.
    std::string take(std::string_view wanted);
    void release(const std::string& name) { --counts_[name]; }

private:
    Listing listing_;
    /// Counts the model's own names too once `scansLeft_` is negative.
    TextMap<int> counts_;
    TextMap<int> lastSuffix_;
    /// A small edit needs few names, and looking through the model beats hashing all of it.
    int scansLeft_ = 24;
};

} // namespace fixpoint
