#include "core/edit/draft.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/repair/candidates.h"
#include "core/support/text.h"

#include <numeric>

namespace fixpoint {
namespace {

using Integers = std::vector<std::int64_t>;

constexpr std::size_t mostPatchedInputs = 8;

class PatchFinder {
public:
    PatchFinder(const TypedGraph& types, const Problem& problem)
        : types_(types),
          problem_(problem),
          node_(types.model().nodes[problem.node]),
          inputs_(inputTypesAt(types, types.site(problem.scope, problem.node)))
    {
    }

    std::vector<Candidate> find() &&
    {
        for (input_ = 0; input_ < std::min(inputs_.size(), mostPatchedInputs); ++input_) {
            if (!inputs_[input_] || !inputs_[input_]->isTensor())
                continue;
            if (problem_.kind == ProblemKind::ElementType)
                offerCasts(*inputs_[input_]);
            else if (inputs_[input_]->shape)
                offerReshaping(*inputs_[input_]->shape);
        }
        return std::move(found_);
    }

private:
    /// Each parameter becomes an attribute or an input, as the opset wants.
    void offer(const std::string& opType, std::string_view purpose,
               std::vector<Attribute> parameters, double cost, bool canChangeNumbers)
    {
        const Operator* op =
            builtInOperators().find("", opType, defaultOpset(types_.model(), node_.graph));
        if (!op)
            return;
        InsertNode edit{.value = node_.inputs[input_],
                        .opType = opType,
                        .consumer = problem_.node,
                        .input = input_};
        for (Attribute& parameter : parameters) {
            if (op->signature->attribute(parameter.name))
                edit.attributes.push_back(std::move(parameter));
            else if (const auto* integers = parameter.get<Integers>())
                edit.constants.push_back(integerVector(*integers));
        }
        found_.push_back({{fmt::format("Insert {} before input {} of {}, to {}", opType, input_,
                                       describeNode(types_.model(), problem_.node), purpose),
                           {std::move(edit)},
                           {},
                           false,
                           canChangeNumbers,
                           problem_.node},
                          cost});
    }

    void offerCasts(const Type& type)
    {
        std::set<DType> dtypes{DType::Int64, DType::Float32, DType::Bool};
        for (const Type* other : inputs_)
            dtypes.insert(other ? other->dtype : type.dtype);
        for (const DType dtype : dtypes) {
            if (dtype == type.dtype || dtype == DType::Unknown)
                continue;
            const bool widens =
                bitWidth(dtype) > bitWidth(type.dtype) && isFloat(dtype) == isFloat(type.dtype);
            offer("Cast", fmt::format("make it {}", dtype),
                  {Attribute::of("to", static_cast<std::int64_t>(dtype))}, widens ? 4 : 4.2,
                  !widens);
        }
    }

    void offerReshaping(const Shape& shape)
    {
        const auto rank = std::ssize(shape);
        for (std::int64_t axis = 0; axis <= rank; ++axis) {
            const std::vector parameters{Attribute::of("axes", Integers{axis})};
            offer("Unsqueeze", fmt::format("add axis {}", axis), parameters, 4, false);
            if (axis < rank && shape[static_cast<std::size_t>(axis)] == 1)
                offer("Squeeze", fmt::format("remove axis {}", axis), parameters, 4, false);
        }
        if (rank >= 2) {
            Integers perm(shape.size());
            std::ranges::iota(perm, 0);
            std::swap(perm.back(), perm[perm.size() - 2]);
            offer("Transpose", "swap its last two axes", {Attribute::of("perm", perm)}, 4.3, true);
        }
        if (const auto& condition = problem_.condition) {
            for (std::int64_t axis = 0; axis < rank; ++axis) {
                const Dim dim = shape[static_cast<std::size_t>(axis)];
                if (dim == condition->left || dim == condition->right)
                    offerResizing(rank, axis, dim, condition->left + condition->right - dim);
            }
        }
    }

    void offerResizing(std::int64_t rank, std::int64_t axis, Dim from, Dim to)
    {
        const std::optional<std::int64_t> growth = (to - from).number();
        const std::string sizes = printable(fmt::format("axis {} from {} to {}", axis, from, to));
        if (growth && growth < 0) {
            offer("Slice", "crop " + sizes,
                  {Attribute::of("starts", Integers{0}), Attribute::of("ends", Integers{*growth}),
                   Attribute::of("axes", Integers{axis})},
                  4.5, true);
        } else if (growth) {
            Integers pads(static_cast<std::size_t>(2 * rank));
            pads[static_cast<std::size_t>(rank + axis)] = *growth;
            offer("Pad", "pad " + sizes, {Attribute::of("pads", pads)}, 4.6, true);
        }
    }

    const TypedGraph& types_;
    const Problem& problem_;
    const Node& node_;
    std::vector<const Type*> inputs_;
    std::size_t input_ = 0;
    std::vector<Candidate> found_;
};

} // namespace

std::vector<Candidate> patchCandidates(const TypedGraph& types, const Problem& problem)
{
    return PatchFinder(types, problem).find();
}

} // namespace fixpoint
