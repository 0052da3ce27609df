#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/transform/precision/half_precision.h"
#include "core/transform/precision/half_range.h"
#include "core/transform/precision/width_preferences.h"
#include "core/transform/target/target.h"

#include <deque>
#include <unordered_set>

namespace fixpoint {

/// Why a node computes in float32.
enum class SingleReason {
    Chosen,
    NoHalfForm,
    AuthorsRegion,
    Normalization,
    Accumulation,
    UnfitConstant,
    Integers,
    Position,
    Offset,
    WideInput,
    Overflow,
    Error,
};

/// Which nodes stay float32. All start as float16; some prefer float32 for a reason of their own,
/// and that spreads to neighbours where a Cast would lose what it protects, until nothing changes.
class PrecisionPlan {
public:
    /// The model must have no functions.
    PrecisionPlan(const TypedGraph& types, const ConvertToFloat16& conversion);

    const WidthPreferences& preferences() const { return preferences_; }
    bool isSingle(NodeId node) const { return preferences_.widthOf(node) > 0; }
    /// Whether a constant may be stored in float16, even for a node that computes in float32.
    bool mayBeRounded(ValueId constant) const
    {
        return !exact_.contains(constant) && !wide_.contains(constant);
    }

    const Type& typeOf(ValueId value) const;
    bool isFloat32(ValueId value) const
    {
        return value && typeOf(value).isTensor() && typeOf(value).dtype == DType::Float32;
    }
    const HalfRange& half() const { return half_; }
    bool allowsHalf(const Formal* formal) const;
    /// Null for an unknown operator.
    const Operator* operatorAt(NodeId node) const;

private:
    void seedChosen(std::span<const std::string> names, SingleReason reason);
    void seed(NodeId id);
    void seedPositions(NodeId id);
    void seedOffsets(NodeId id);
    void seedDivisors();
    void seedAuthorsRegions();
    void protectConstants();
    bool takesAsWeights(const Use& use) const;
    bool hasUnfitAttribute(NodeId id) const;
    SiteId siteOf(NodeId id) const;
    FloatRole roleOf(NodeId id) const;
    bool computesFloats(NodeId id) const;
    bool hasHalfForm(NodeId id) const;
    bool carriesRange(NodeId id) const;
    bool carriesExactness(NodeId id) const;
    void prefer(NodeId id, SingleReason reason, NodeId from = {});
    void markWide(ValueId value);
    void markExact(ValueId value, NodeId reader);
    void spread();

    const TypedGraph& types_;
    const ModelIndex& index_;
    const Model& model_;
    HalfRange half_;
    /// `firstScopeOf` for each graph, which would search all scopes for every value.
    std::vector<ScopeId> scopeOfGraph_;
    /// It says which kernels there are.
    Target target_;
    WidthPreferences preferences_;
    /// Values that may lie outside float16's range. This spreads to their readers.
    std::unordered_set<ValueId> wide_;
    /// Values of which every digit counts. This spreads to their producers.
    std::unordered_set<ValueId> exact_;
    /// What ends up as a divisor or in a logarithm, where a tiny number counts like any other.
    std::unordered_set<ValueId> divisors_;
    std::deque<ValueId> newlyWide_;
    /// Each with the node that needs it so.
    std::deque<std::pair<ValueId, NodeId>> newlyExact_;
};

} // namespace fixpoint
