#pragma once

#include "core/edit/edit.h"

#include <random>

namespace fixpoint::test {

/// Edits of every sort, most of which break the model, and some of which are refused.
class RandomEdits {
public:
    explicit RandomEdits(unsigned seed) : random_(seed) {}

    Edit next(const ModelIndex& index);

private:
    template <class T>
    T pick(const std::vector<T>& options)
    {
        return options[random_() % options.size()];
    }

    std::int64_t number() { return static_cast<std::int64_t>(random_() % 5) - 1; }

    std::mt19937 random_;
};

} // namespace fixpoint::test
