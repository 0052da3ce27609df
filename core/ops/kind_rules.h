#pragma once

#include <cstddef>
#include <initializer_list>

namespace fixpoint {

/// Which inputs go into a node's config where they are constant.
struct Lifting {
    enum class Role { None, Parameter, Weight };

    Role role = Role::None;
    /// One bit for each input that has the role.
    unsigned inputs = 0;
    /// The inputs are lifted together or not at all.
    bool allOrNone = false;

    static constexpr Lifting parametersFrom(unsigned first)
    {
        return {Role::Parameter, ~0U << first};
    }
    static constexpr Lifting weightsFrom(unsigned first) { return {Role::Weight, ~0U << first}; }

    static constexpr Lifting weightsAt(std::initializer_list<unsigned> positions)
    {
        Lifting lifting{Role::Weight};
        for (const unsigned position : positions)
            lifting.inputs |= 1U << position;
        return lifting;
    }

    constexpr Lifting together() const { return {role, inputs, true}; }

    bool covers(std::size_t input) const { return input < 32 && (inputs >> input & 1U) != 0; }
};

/// What a node asks of its inputs.
enum class Asking {
    Nothing,
    Arithmetic,     ///< beside a Shape: native or Shape; beside a native: native
    Comparison,     ///< beside anything but a Shape: native
    IndexIntoShape, ///< where the data is a Shape, the indices: native or Shape
    ShapeWithShape, ///< beside a Shape: Shape
    ShapeAfterFirst,
    NativeAfterFirst,
    AllNative,
    NativeCondition,   ///< input 0
    NativeLoopControl, ///< inputs 0 and 1
};

/// When a node's output is on the host. Each rule is monotone in the inputs' kinds.
enum class Placement {
    Never,
    Always,
    WithFirstInput,
    Cast,
    Reshape,
    Unsqueeze,
    AnyShape,
    Elementwise,
    Where,
    Fill,
    BothBranches,
};

struct KindRules {
    Lifting lifting;
    Asking asking = Asking::Nothing;
    Placement placement = Placement::Never;
};

inline constexpr KindRules deviceOnly;
inline constexpr KindRules liftsParameters{.lifting = Lifting::parametersFrom(1)};
inline constexpr KindRules liftsWeights{.lifting = Lifting::weightsFrom(1)};
inline constexpr KindRules followsFirstInput{.placement = Placement::WithFirstInput};

} // namespace fixpoint
