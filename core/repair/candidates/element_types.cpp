#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"
#include "core/repair/candidates/candidate.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <ranges>

namespace fixpoint {
namespace {

/// Whether the second type holds the numbers of the first. Floats hold the integers that models
/// mix with them, which are sizes and counts.
bool isWidening(DType from, DType to)
{
    if (from == to || bitWidth(from) == 0 || bitWidth(to) == 0 || to == DType::Bool)
        return false;
    if (from == DType::Bool)
        return true;
    if (isFloat(from) != isFloat(to))
        return isFloat(to) && bitWidth(to) >= std::min(32, 2 * bitWidth(from));
    return bitWidth(to) > bitWidth(from) && (isUnsigned(from) || !isUnsigned(to));
}

/// As after a detour through NumPy, whose floats are float64 unless told otherwise.
bool holdsOnlyFloat32(const Tensor& tensor)
{
    constexpr std::uint64_t chunk = 1 << 16;
    const std::uint64_t count = elementCount(tensor).value_or(0);
    const auto isFloat32 = [](double number) { return static_cast<float>(number) == number; };
    for (std::uint64_t first = 0; first < count; first += chunk) {
        const auto numbers = realsOf(tensor, first, std::min(chunk, count - first));
        if (!numbers || !std::ranges::all_of(*numbers, isFloat32))
            return false;
    }
    return true;
}

bool survivesConversion(const Tensor& tensor, DType dtype)
{
    if (tensor.dtype == DType::Float64 && dtype == DType::Float32)
        return holdsOnlyFloat32(tensor);
    const Result<Tensor> converted =
        elementCount(tensor) <= maxIntegerContents ? castTensor(tensor, dtype) : tensor;
    return converted && converted->dtype == dtype &&
           realsOf(*converted).value_or(std::vector{0.0}) ==
               realsOf(tensor).value_or(std::vector{1.0});
}

class ElementTypeFinder {
public:
    ElementTypeFinder(const Clues& clues, SiteId site)
        : clues_(clues),
          types_(clues.types),
          site_(site),
          id_(types_.nodeIdAt(site)),
          node_(types_.nodeAt(site))
    {
        for (const Type* input : inputTypesAt(types_, clues.failing())) {
            if (input && input->isTensor() && input->dtype != DType::Unknown)
                met_.insert(input->dtype);
        }
    }

    Candidates find() &&
    {
        if (const Attribute* target = node_.attribute("to"); target && target->get<std::int64_t>())
            varyTarget(dtypeFromNumber(*target->get<std::int64_t>()));
        if (clues_.problem.kind == ProblemKind::DeclaredType)
            return std::move(found_);
        for (const std::size_t input : variedInputs(types_, site_))
            convertConstant(input);
        if (site_ == clues_.failing()) {
            widenWeights();
            std::set<DType> targets = met_;
            targets.insert({DType::Int32, DType::Int64, DType::Float32, DType::Bool});
            std::ranges::for_each(targets, [&](DType target) { castInputs(target); });
        }
        return std::move(found_);
    }

private:
    DType dtypeOf(std::size_t input) const { return types_.type(types_.input(site_, input)).dtype; }

    double costOfTarget(DType dtype) const
    {
        if (met_.contains(dtype))
            return 0;
        if (dtype == DType::Int64)
            return costs::forForeignInt64;
        return dtype == DType::Int32 ? costs::forForeignInt32 : costs::forForeignType;
    }

    double costOfCast(DType target) const
    {
        if (met_.contains(target))
            return costs::insertedCast;
        return target == DType::Int64 ? costs::insertedCastToInt64 : costs::insertedForeignCast;
    }

    void varyTarget(DType current)
    {
        std::set<DType> dtypes = met_;
        dtypes.insert({DType::Float32, DType::Int64, DType::Bool, DType::Int32});
        if (clues_.problem.kind == ProblemKind::DeclaredType)
            dtypes.insert_range(allDTypes());
        dtypes.erase(current);
        for (const DType dtype : dtypes) {

            found_.push_back(
                {{SetAttribute{id_, Attribute::of("to", static_cast<std::int64_t>(dtype))}},
                 costs::slip + costOfTarget(dtype),
                 Nature::Slip,
                 site_});
        }
    }

    void convertConstant(std::size_t input)
    {
        const ValueId value = node_.inputs[input];
        const std::optional<Tensor> tensor = storedTensor(types_.index(), value);
        std::set<DType> targets = met_;
        targets.insert(DType::Int64);
        for (const DType dtype : targets) {
            if (!tensor || dtype == tensor->dtype)
                continue;
            const bool isExact =
                isWidening(tensor->dtype, dtype) || survivesConversion(*tensor, dtype);
            if (isExact || (tensor->dtype == DType::Float64 && dtype == DType::Float32))
                found_.push_back({{ConvertConstant{value, dtype}},
                                  costs::convertedConstant,
                                  isExact ? Nature::Form : Nature::Lossy,
                                  site_,
                                  value});
        }
    }

    /// A converter that stopped half-way leaves many weights in the narrower type.
    void widenWeights()
    {
        for (const DType narrow : met_) {
            const DType wide =
                met_.contains(DType::Float32) || met_.size() == 1 ? DType::Float32 : *met_.rbegin();
            if (!isFloat(narrow) || !isWidening(narrow, wide))
                continue;
            Candidate all{.cost = costs::allWeightsWidened, .nature = Nature::Form, .site = site_};
            for (const GraphId graph : types_.index().graphs()) {
                for (const ValueId value : types_.index().graph(graph).values) {
                    const auto tensor = storedTensor(types_.index(), value);
                    if (tensor && tensor->dtype == narrow && !isCastByAllReaders(value))
                        all.edits.emplace_back(ConvertConstant{value, wide});
                }
            }
            all.title = fmt::format("Convert {} from {} to {}",
                                    counted(all.edits.size(), "constant"), narrow, wide);
            if (all.edits.size() > 1)
                found_.push_back(std::move(all));
        }
    }

    bool isCastByAllReaders(ValueId value) const
    {
        return std::ranges::all_of(types_.index().uses(value), [&](const Use& use) {
            return types_.model().nodes[use.node].attribute("to") != nullptr;
        });
    }

    /// Casts all inputs that must share a type at once.
    void castInputs(DType target)
    {
        const Operator* op = types_.at(site_).op;
        std::map<std::string_view, std::vector<std::size_t>> groups;
        for (std::size_t input = 0; op && input < node_.inputs.size(); ++input) {
            const Formal* formal = formalAt(op->signature->inputs, input);
            if (formal && node_.inputs[input] && dtypeOf(input) != DType::Unknown)
                groups[formal->typeVariable.empty() ? formal->name : formal->typeVariable]
                    .push_back(input);
        }
        for (const std::vector<std::size_t>& inputs : groups | std::views::values) {
            Candidate casts{.cost = costOfCast(target), .site = site_};
            const bool widens = std::ranges::all_of(inputs, [&](std::size_t input) {
                return dtypeOf(input) == target || isWidening(dtypeOf(input), target);
            });
            if (!widens && allowsWidest(inputs))
                continue;
            for (const std::size_t input : inputs) {
                if (dtypeOf(input) != target)
                    casts.edits.emplace_back(
                        InsertNode{node_.inputs[input],
                                   "Cast",
                                   "",
                                   {Attribute::of("to", static_cast<std::int64_t>(target))},
                                   {},
                                   id_,
                                   input});
            }
            casts.nature = widens ? Nature::Slip : Nature::Lossy;
            if (casts.edits.size() > 1)
                casts.title =
                    fmt::format("Cast {} of {} to {}", counted(casts.edits.size(), "input"),
                                describeNode(types_.model(), id_), target);
            if (!casts.edits.empty())
                found_.push_back(std::move(casts));
        }
    }

    /// Only an operator that takes no wider type, as for indices, justifies a narrowing.
    bool allowsWidest(std::span<const std::size_t> inputs) const
    {
        const Formal& formal = *formalAt(types_.at(site_).op->signature->inputs, inputs[0]);
        return formal.allowed.empty() ||
               std::ranges::any_of(formal.allowed, [&](const Type& allowed) {
                   return std::ranges::all_of(inputs, [&](std::size_t input) {
                       return dtypeOf(input) == allowed.dtype ||
                              isWidening(dtypeOf(input), allowed.dtype);
                   });
               });
    }

    const Clues& clues_;
    const TypedGraph& types_;
    SiteId site_;
    NodeId id_;
    const Node& node_;
    /// At the inputs of the failing node.
    std::set<DType> met_;
    Candidates found_;
};

} // namespace

Candidates otherElementTypes(const Clues& clues, SiteId site)
{
    return clues.isAboutElementTypes() ? ElementTypeFinder(clues, site).find() : Candidates();
}

} // namespace fixpoint
