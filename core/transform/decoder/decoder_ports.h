#pragma once

#include "core/edit/draft.h"
#include "core/ir/port_roles.h"

// The inputs and outputs by which a decoder takes one step.

namespace fixpoint {

/// Keys or values that come back longer than they went in.
struct GrowingCache {
    ValueId past;
    ValueId present;
    std::size_t axis = 0;
};

/// Only those whose length is an open size.
std::vector<GrowingCache> growingCachesOf(const TypedGraph& types);
bool hasGrowingCache(const TypedGraph& types);
/// A quick test, by the inputs' names alone.
bool hasCacheInputs(const Model& model);

inline constexpr std::string_view adviceOnCache =
    "With the length of its cache bound, a decoder is right at that one position only. Fix the "
    "Cache's Length (fix_cache), done first, makes it right at each.";

/// The first input of the decoder's own with that role; or no id.
ValueId inputWithRole(const Model& model, PortRole role);
/// The type that the main graph declares for an input.
Type declaredInputType(const Model& model, ValueId input);

/// Binds the size of one axis of an input, if it is open. Refuses where it is another number.
void bindAxis(Draft& draft, ValueId input, std::size_t axis, std::int64_t size);

/// The ids or the embeddings of a step's tokens. Refuses where there are none.
ValueId newTokensOf(const Model& model);
/// Binds the caches to that length, and the mask, if there is one, to that and a step's tokens.
void bindCacheLength(Draft& draft, std::span<const GrowingCache> caches, std::int64_t length,
                     std::int64_t tokens);

/// Gives a Slice of the value its name, also as an output. Other readers keep the whole.
void cutOutput(Draft& draft, ValueId output, std::size_t axis, std::int64_t start,
               std::int64_t end);

} // namespace fixpoint
