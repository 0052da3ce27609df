#pragma once

#include "core/ir/ids.h"
#include "core/ir/type.h"

namespace fixpoint {

/// When a body runs, given that its node does.
enum class Reach { Always, Repeatedly, Sometimes, Never };

struct BodyTypes {
    std::vector<Type> outputs;
    bool failed = false;
};

/// What a rule needs from the inference around it.
class RuleHost {
public:
    virtual ~RuleHost() = default;

    /// The name for a data-dependent size of an output of the current node.
    virtual std::string sizeName(std::size_t output, std::size_t axis) = 0;
    virtual std::size_t inputCount(GraphId body) const = 0;
    /// The rank that a body declares for one of its inputs.
    virtual std::optional<std::size_t> declaredRank(GraphId /*body*/, std::size_t /*input*/) const
    {
        return std::nullopt;
    }
    /// A later call for the same body replaces what an earlier one found. Sizes that start in a
    /// repeated body differ from round to round, so they leave it as unknown.
    virtual BodyTypes inferBody(GraphId body, std::span<const Type> inputs, Reach reach) = 0;
    /// Whether to give the numbers of onnx's own inference where they are wrong.
    virtual bool imitatesOnnx() const = 0;
};

} // namespace fixpoint
