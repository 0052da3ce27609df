#pragma once

#include "core/ops/kind_rules.h"
#include "core/ops/node_view.h"
#include "core/ops/work.h"

// What other layers need to know of an operator. They ask for a trait, never for a name.

namespace fixpoint {

/// Whether a node may be computed ahead of time, or stand in for an equal one.
enum class Purity {
    Pure,
    Kept,      ///< pure, but runtimes match it as part of a pattern, so it is not folded
    KeptApart, ///< the same, and each reader needs its own, so it is not merged either
    Random,
};

/// What becomes of the elements of input 0.
enum class DataRole {
    Computed,
    Moved,  ///< they reach output 0 as the same numbers
    Unread, ///< only the shape counts
};

/// What happens along the axis that the attribute `axis` names.
enum class AxisRole {
    None,
    Joined,       ///< the inputs follow each other
    Mixed,        ///< each element of the output depends on the whole axis
    MixedOnwards, ///< the same, and on all later axes
};

/// How a node's results depend on the range and the digits of its floats.
enum class FloatRole {
    Tolerant,    ///< float16 serves
    Passes,      ///< the results are about as large, and as exact, as the inputs
    Scales,      ///< the results are as exact as the inputs
    Accumulates, ///< the same, and they may be far larger
    Rounds,      ///< it passes, and a small error of an input may become a large one
    Periodic,    ///< the same for the error, but the results are small
    Normalizes,  ///< the role of all whose purpose is that
    Counts,      ///< it makes whole numbers
    NeedsFull,   ///< float16 changes its meaning, or no runtime has the kernel
};

/// One input picks rows of another.
struct Lookup {
    std::size_t indices = 1;
    std::size_t table = 0;
};

class OpsetStep;

/// Takes a node from one opset to the next or the one before, and keeps what it computes.
using OpsetSteps = void (*)(OpsetStep& node);

/// Whether output 0, which has the given type, is input 0 in every run.
using NoOpTest = bool (*)(const NodeView& node, const Type& output);

/// How much arithmetic a node does, given its first output.
using WorkRule = std::function<Work(const NodeView& node, const Type& output)>;

struct Traits {
    /// Nothing takes the family's.
    std::optional<KindRules> kinds;
    Purity purity = Purity::Pure;
    NoOpTest isNoOp = nullptr;
    /// Whether two inputs may change places.
    bool commutes = false;
    DataRole data = DataRole::Computed;
    AxisRole axis = AxisRole::None;
    std::vector<Lookup> lookups;
    /// Its body takes the trip number and a condition first, and returns a condition first.
    bool hasLoopControl = false;
    /// Null where the signatures tell all that ever changed.
    OpsetSteps steps = nullptr;
    /// Replaces a node by simpler ones. Null where the standard's own definition is sound.
    OpsetSteps definition = nullptr;
    /// Left out where `data` is Moved, which passes.
    FloatRole floats = FloatRole::Tolerant;
    /// Output 0 is input 0 in another shape, with the elements in the same order.
    bool reshapes = false;
    /// It only takes input 0 to or from a few bits, by a scale.
    bool requantizes = false;
    /// Without one, the node's purpose decides.
    WorkRule work;
};

/// `own`, with the family's traits for those that it does not state.
Traits withDefaults(Traits own, const Traits& family);

/// Whether inference knows every element of a value to be this number.
bool allElementsAre(const Type& type, std::int64_t number);

// Tests for no-ops that several families use.

bool hasOneInput(const NodeView& node, const Type& output);
bool keepsWholeType(const NodeView& node, const Type& output);

/// The shape stays, and all elements of input 1 are `Neutral`.
template <std::int64_t Neutral>
bool hasNeutralOperand(const NodeView& node, const Type& output)
{
    return keepsWholeType(node, output) && allElementsAre(node.input(1), Neutral);
}

} // namespace fixpoint
