#pragma once

#include <memory>
#include <utility>

namespace fixpoint {

/// A value whose copies share their storage until one of them is edited.
template <class T>
class Shared {
public:
    Shared() : value_(std::make_shared<T>()) {}
    Shared(T value) : value_(std::make_shared<T>(std::move(value))) {}

    const T& operator*() const { return *value_; }
    const T* operator->() const { return value_.get(); }

    T& edit()
    {
        if (value_.use_count() > 1)
            value_ = std::make_shared<T>(*value_);
        return *value_;
    }

    /// Whether neither copy has been edited since they parted.
    bool sharesWith(const Shared& other) const { return value_ == other.value_; }

private:
    std::shared_ptr<T> value_;
};

} // namespace fixpoint
