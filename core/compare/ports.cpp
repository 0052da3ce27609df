#include "core/compare/ports.h"

#include "core/compare/data_flow.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

class PortPairer {
public:
    PortPairer(const ModelIndex& own, const ModelIndex& other, const PortMap& map)
        : own_(own), other_(other), map_(map)
    {
    }

    PairedPorts pair() &&
    {
        const bool namesOutputs = addJoints();
        pairInputs();
        if (!namesOutputs)
            pairOutputs();
        noteStrays();
        ports_.gainsBatch = map_.stacking.has_value();
        return std::move(ports_);
    }

private:
    static const std::string& nameIn(const ModelIndex& index, ValueId value)
    {
        return index.model().values[value].name;
    }

    static std::vector<ValueId> outputsOf(const ModelIndex& index)
    {
        return {std::from_range,
                *index.model().main().outputs | std::views::transform(&Declaration::value)};
    }

    void addInput(ValueId own, ValueId other)
    {
        ports_.inputs.push_back({own, other});
        fedOwn_.insert(own);
        fedOther_.insert(other);
    }

    void addOutput(ValueId own, ValueId other)
    {
        ports_.outputs.push_back({own, other});
        comparedOwn_.insert(own);
        comparedOther_.insert(other);
    }

    /// Whether they name the outputs too.
    bool addJoints()
    {
        for (const Joint& joint : map_.joints) {
            const ValueId own = mainValueNamed(own_, joint.own);
            const ValueId other = mainValueNamed(other_, joint.other);
            if (!own || !other)
                continue;
            if (own_.definition(own).isInput() || other_.definition(other).isInput())
                addInput(own, other);
            else
                addOutput(own, other);
        }
        return !ports_.outputs.empty();
    }

    void pairInputs()
    {
        for (const Declaration& input : *other_.model().main().inputs) {
            const ValueId own = mainValueNamed(own_, nameIn(other_, input.value));
            const bool isRequired = !other_.initializerOf(input.value);
            if (own && !fedOther_.contains(input.value) &&
                (own_.definition(own).isInput() || (isRequired && own_.isStoredConstant(own))))
                addInput(own, input.value);
        }
        const std::vector<ValueId> ownInputs = requiredInputsOf(own_);
        const std::vector<ValueId> otherInputs = requiredInputsOf(other_);
        const bool goByPosition = ownInputs.size() == otherInputs.size() && !map_.outputsMayChange;
        for (const auto [own, other] : std::views::zip(ownInputs, otherInputs)) {
            if (goByPosition && !fedOwn_.contains(own) && !fedOther_.contains(other))
                addInput(own, other);
        }
        ports_.hasOwnInputs = std::ranges::any_of(ownInputs, [&](ValueId input) {
            return !fedOwn_.contains(input) && !own_.uses(input).empty();
        });
    }

    void pairOutputs()
    {
        const std::vector<ValueId> ownOutputs = outputsOf(own_);
        const std::vector<ValueId> otherOutputs = outputsOf(other_);
        for (const ValueId own : ownOutputs) {
            if (const ValueId other = mainValueNamed(other_, nameIn(own_, own)))
                addOutput(own, other);
        }
        if (map_.outputsMayChange) {
            for (const ValueId other : otherOutputs) {
                const ValueId own = mainValueNamed(own_, nameIn(other_, other));
                if (own && !comparedOther_.contains(other))
                    addOutput(own, other);
            }
        } else if (ownOutputs.size() == otherOutputs.size()) {
            for (const auto [own, other] : std::views::zip(ownOutputs, otherOutputs)) {
                if (!comparedOwn_.contains(own) && !comparedOther_.contains(other))
                    addOutput(own, other);
            }
        }
    }

    void noteStrays()
    {
        for (const ValueId own : outputsOf(own_)) {
            if (comparedOwn_.contains(own))
                continue;
            ports_.hasNewParts = true;
            if (!map_.outputsMayChange)
                ports_.strays.push_back({nameIn(own_, own), Ground::NotRun,
                                         fmt::format("The other model has no value called {}.",
                                                     inQuotes(nameIn(own_, own)))});
        }
        for (const ValueId other : outputsOf(other_)) {
            if (!comparedOther_.contains(other) && !map_.outputsMayChange)
                ports_.strays.push_back(
                    {nameIn(other_, other), Ground::Ports,
                     fmt::format("The output {} is missing.", inQuotes(nameIn(other_, other)))});
        }
        ports_.hasNewParts =
            ports_.hasNewParts || std::ranges::any_of(ports_.inputs, [&](const ValuePair& pair) {
                return own_.definition(pair.own).producer && !own_.isStoredConstant(pair.own);
            });
    }

    const ModelIndex& own_;
    const ModelIndex& other_;
    const PortMap& map_;
    PairedPorts ports_;
    ValueSet fedOwn_;
    ValueSet fedOther_;
    ValueSet comparedOwn_;
    ValueSet comparedOther_;
};

} // namespace

PairedPorts pairPorts(const ModelIndex& own, const ModelIndex& other, const PortMap& map)
{
    return PortPairer(own, other, map).pair();
}

ValueId mainValueNamed(const ModelIndex& index, std::string_view name)
{
    const ValueId value = index.findValue(name);
    const bool isMain = value && index.model().values[value].graph == Model::mainGraph;
    return isMain && index.definition(value).exists() ? value : ValueId{};
}

bool couldBeOneShape(const Type& a, const Type& b)
{
    const auto fit = [](Dim x, Dim y) { return !x.isNumber() || !y.isNumber() || x == y; };
    return !a.shape || !b.shape || std::ranges::equal(*a.shape, *b.shape, fit);
}

Tensor convertedInput(const Tensor& tensor, DType dtype)
{
    return dtype == DType::Unknown ? tensor : castTensor(tensor, dtype).value_or(tensor);
}

} // namespace fixpoint
