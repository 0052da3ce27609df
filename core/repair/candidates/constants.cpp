#include "core/tensor/constants.h"

#include "core/edit/interface_edits.h"
#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/repair/candidates/candidate.h"
#include "core/repair/candidates/permutations.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

class ConstantFinder {
public:
    ConstantFinder(const Clues& clues, SiteId site, std::size_t input, Candidates& found)
        : clues_(clues),
          index_(clues.types.index()),
          site_(site),
          input_(input),
          value_(clues.types.nodeAt(site).input(input)),
          found_(found)
    {
    }

    void find()
    {
        constexpr std::size_t longestParameter = 8;
        const std::optional<Tensor> tensor = storedTensor(index_, value_);
        if (!tensor)
            return varyInput();
        if (tensor->sparse)
            return;
        if (tensor->dims.size() == 2 && tensor->dims[0] != tensor->dims[1])
            found_.push_back(
                {{TransposeConstant{value_}}, costs::slip, Nature::Slip, site_, value_});
        alignWithChannels(*tensor);
        changeRankOfNumber(*tensor);
        if (elementCount(*tensor) <= longestParameter && isInteger(tensor->dtype) &&
            index_.isStoredConstant(value_)) {
            varyEntries(*tensor);
            followHabits(*tensor);
        }
    }

private:
    /// For all readers of the constant and, where it has several, for this one alone.
    void offer(const Tensor& tensor, double extraCost, Nature nature = Nature::Slip)
    {
        // Another number of trips drops results, or invents some.
        if (input_ == 0 && traitsOf(clues_.types.at(site_).op).hasLoopControl)
            nature = Nature::Lossy;
        const bool isShared = index_.uses(value_).size() > 1 || index_.definition(value_).isOutput;
        if (index_.uses(value_).size() <= mostVariedInputs || site_ == clues_.failing())
            found_.push_back(
                {{SetConstant{value_, tensor}}, costs::slip + extraCost, nature, site_, value_});
        if (isShared)
            found_.push_back({{ConnectConstant{clues_.types.nodeIdAt(site_), input_, tensor}},
                              costs::unsharedConstant + extraCost,
                              nature,
                              site_});
    }

    void offerEntries(const Tensor& old, const Integers& entries, double extraCost,
                      Nature nature = Nature::Slip)
    {
        const auto count = std::ssize(entries);
        if (offered_.insert(entries).second)
            offer(tensorOfIntegers(old.dtype,
                                   std::cmp_equal(elementCount(old).value_or(0), count)
                                       ? old.dims
                                       : Integers{count},
                                   entries),
                  extraCost, nature);
    }

    /// A vector meets the last axis when it is broadcast, but was mostly meant for the channels.
    void alignWithChannels(Tensor tensor)
    {
        constexpr std::int64_t mostChannels = 16384;
        if (site_ != clues_.failing() || tensor.dims.size() != 1 || tensor.dims[0] > mostChannels ||
            !isFloat(tensor.dtype))
            return;
        constexpr int mostSpatialAxes = 3;
        for (int added = 0; added < mostSpatialAxes; ++added) {
            tensor.dims.push_back(1);
            offer(tensor, costs::forChannelAxes);
        }
    }

    /// As an index, a number drops an axis that a list of one keeps.
    void changeRankOfNumber(Tensor tensor)
    {
        if (elementCount(tensor) != 1 || tensor.dims.size() > 1 || !isInteger(tensor.dtype))
            return;
        tensor.dims = tensor.dims.empty() ? Integers{1} : Integers{};
        offer(tensor, costs::forOtherRank);
    }

    bool isEndOfSlice() const
    {
        const Operator* op = clues_.types.at(site_).op;
        const Formal* formal = op ? formalAt(op->signature->inputs, input_) : nullptr;
        return formal && formal->name == "ends";
    }

    void varyEntries(const Tensor& tensor)
    {
        const Integers entries = integersOf(tensor).value_or(Integers{});
        offered_.insert(entries);
        for (std::size_t entry = 0; entry < entries.size(); ++entry) {
            std::map<std::int64_t, double> numbers = alternativesTo(entries[entry], clues_.problem);
            // These stand for "whatever fits" or "up to the end", and so fit more than they prove.
            numbers.try_emplace(-1, costs::forWhateverFits);
            if (tensor.dtype == DType::Int64 && isEndOfSlice())
                numbers.try_emplace(INT64_MAX, costs::forOpenEnd);
            for (const auto& [number, cost] : numbers) {
                Integers changed = entries;
                changed[entry] = number;
                offerEntries(tensor, changed, cost,
                             cost >= costs::forWhateverFits ? Nature::Free : Nature::Slip);
            }
        }
        if (entries.size() < 2)
            return;
        for (const std::int64_t step : {-1, 1}) {
            Integers shifted = entries;
            for (std::int64_t& entry : shifted)
                entry += entry > INT32_MIN && entry < INT32_MAX ? step : 0;
            offerEntries(tensor, shifted, costs::forSeveralEntries);
        }
        for (std::size_t entry = 1; entry < entries.size(); ++entry) {
            Integers swapped = entries;
            std::swap(swapped[entry - 1], swapped[entry]);
            offerEntries(tensor, swapped, costs::forSeveralEntries);
        }
    }

    void followHabits(const Tensor& tensor)
    {
        for (const Habits::Example& example : clues_.habits.of(clues_.types.nodeAt(site_).opType)) {
            const std::optional<Tensor> theirs = example.smallConstant(input_);
            if (theirs && theirs->dtype == tensor.dtype &&
                theirs->dims.size() == tensor.dims.size())
                offerEntries(tensor, integersOf(*theirs).value_or(Integers{}),
                             costs::forHabitualConstant, Nature::Free);
        }
    }

    void varyInput()
    {

        const Definition& source = index_.definition(value_);
        if (!source.isInput() || index_.model().values[value_].graph != Model::mainGraph)
            return;
        const Type& declared = (*index_.model().main().inputs)[source.input].type;
        for (std::size_t axis = 0; declared.isTensor() && axis < declared.rank(); ++axis) {
            const std::optional<std::int64_t> size = (*declared.shape)[axis].number();
            if (!size)
                continue;
            for (const auto& [number, cost] : alternativesTo(*size, clues_.problem)) {
                Type type = declared;
                (*type.shape)[axis] = number;
                if (number > 0)
                    found_.push_back({{SetType{value_, type}},
                                      costs::otherInputSize + cost,
                                      Nature::Port,
                                      site_,
                                      value_});
            }
        }
    }

    const Clues& clues_;
    const ModelIndex& index_;
    SiteId site_;
    std::size_t input_;
    ValueId value_;
    Candidates& found_;
    std::set<Integers> offered_;
};

} // namespace

Candidates otherConstants(const Clues& clues, SiteId site)
{
    Candidates found;
    if (clues.isAboutElementTypes())
        return found;
    for (const std::size_t input : variedInputs(clues.types, site))
        ConstantFinder(clues, site, input, found).find();
    return found;
}

} // namespace fixpoint
