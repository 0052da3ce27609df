#include "core/compare/twins.h"

#include <ranges>

namespace fixpoint {
namespace {

bool areOfOneSort(const Type& a, const Type& b)
{
    const bool isKnown = a.dtype != DType::Unknown && b.dtype != DType::Unknown;
    return couldBeOneShape(a, b) &&
           (!isKnown || a.dtype == b.dtype || (isFloat(a.dtype) && isFloat(b.dtype)));
}

class TwinFinder {
public:
    explicit TwinFinder(const Pairing& pairing)
        : pairing_(pairing), own_(pairing.own.index()), other_(pairing.other.index())
    {
    }

    Twins find() &&
    {
        for (const ValuePair& pair : pairing_.ports.outputs) {
            if (!pairing_.isProven(pair))
                twins_.of.try_emplace(pair.own, pair.other);
        }
        for (const NodeId node : own_.graph(Model::mainGraph).order | std::views::reverse) {
            for (const ValueId output : own_.ports().outputs(node))
                visit(node, output);
        }
        for (const ValueId value : twins_.of | std::views::keys) {
            if (!own_.definition(value).producer)
                twins_.regionEnds.insert(value);
        }
        return std::move(twins_);
    }

private:
    void visit(NodeId node, ValueId output)
    {
        if (!output)
            return;
        if (!pairing_.own.proven.contains(output) && !own_.isStoredConstant(output)) {
            const ValueId namesake = mainValueNamed(other_, pairing_.own.nameOf(output));
            if (namesake &&
                areOfOneSort(pairing_.own.types.type(output), pairing_.other.types.type(namesake)))
                twins_.of.try_emplace(output, namesake);
        }
        const auto twin = twins_.of.find(output);
        if (twin != twins_.of.end() && !pairInputs(node, output, twin->second))
            twins_.regionEnds.insert(output);
    }

    /// False where the two are computed by other nodes, or from values that are no twins.
    bool pairInputs(NodeId node, ValueId output, ValueId twin)
    {
        const Definition& source = other_.definition(twin);
        if (!source.producer || source.output != own_.definition(output).output ||
            forms_.formOf(own_, node) != forms_.formOf(other_, source.producer))
            return false;
        const std::vector<ValueId> ownReads = readsInOrder(own_, node);
        const std::vector<ValueId> otherReads = readsInOrder(other_, source.producer);
        // Values of one shape need not have one another's numbers.
        if (traitsAt(pairing_.own.types, node).data == DataRole::Unread)
            return std::ranges::equal(ownReads, otherReads, [&](ValueId own, ValueId other) {
                return pairing_.isProven({own, other}) ||
                       mainValueNamed(other_, pairing_.own.nameOf(own)) == other;
            });
        const auto couldBeTwins = [&](ValueId own, ValueId other) {
            const ValueId namesake = mainValueNamed(other_, pairing_.own.nameOf(own));
            const bool hasMoved = namesake != other && std::ranges::contains(otherReads, namesake);
            return !hasMoved &&
                   areOfOneSort(pairing_.own.types.type(own), pairing_.other.types.type(other));
        };
        if (!std::ranges::equal(ownReads, otherReads, couldBeTwins))
            return false;
        bool areTwins = true;
        for (const auto [own, other] : std::views::zip(ownReads, otherReads)) {
            if (pairing_.isProven({own, other}))
                continue;
            const bool standsForAnother = pairing_.own.proven.contains(own);
            if (standsForAnother || twins_.of.try_emplace(own, other).first->second != other) {
                twins_.rewired.emplace_back(node, ValuePair{own, other});
                areTwins = false;
            }
        }
        return areTwins;
    }

    const Pairing& pairing_;
    const ModelIndex& own_;
    const ModelIndex& other_;
    Numbering forms_{Numbering::Precision::Counts};
    Twins twins_;
};

} // namespace

Twins twinsOf(const Pairing& pairing)
{
    return TwinFinder(pairing).find();
}

} // namespace fixpoint
