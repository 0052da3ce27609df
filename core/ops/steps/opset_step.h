#pragma once

#include "core/ops/registry.h"

// What an operator's steps between opsets are written against.

namespace fixpoint {

/// The opset in which steps write the nodes that they add. Those then take their own steps.
inline constexpr int opsetOfAdditions = 18;

/// A standard operator's node that is not in any graph yet.
struct LooseNode {
    std::string opType;
    /// The opset in whose form it is written.
    int opset = opsetOfAdditions;
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    std::vector<Attribute> attributes;
};

/// The model around a node that changes its opset.
class StepHost {
public:
    virtual ~StepHost() = default;

    /// The opset in which the node is to end.
    virtual int target() const = 0;
    /// Unknown for no value.
    virtual const Type& type(ValueId value) const = 0;
    /// Nothing where its elements may differ between runs.
    virtual std::optional<Tensor> known(ValueId value) const = 0;
    virtual bool isNeeded(ValueId value) const = 0;
    /// A guess comes with a warning, or is refused.
    virtual DType elementType(ValueId value) = 0;
    /// What is added reaches the model only where the node's results depend on it.
    virtual ValueId constant(Tensor tensor) = 0;
    /// Gives the node that many outputs, and returns them.
    virtual std::vector<ValueId> add(LooseNode node, std::size_t outputs) = 0;
    /// `doubt` follows "it", which stands for the node.
    virtual void warn(std::string doubt) = 0;
};

/// One node on its way from one opset to a neighbouring one. A step finds it in the form of the
/// opset that it comes from, and deals with what the two signatures do not tell. Afterwards,
/// parameters move between attributes and inputs by their names, defaults that change are written
/// out, and attributes that the next opset lacks are dropped where they have their default.
/// A step that finds no way throws a Refusal, with a clause that says why.
class OpsetStep {
public:
    using Integers = std::vector<std::int64_t>;
    using Attributes = std::vector<std::pair<std::string, AttributeValue>>;

    OpsetStep(StepHost& host, LooseNode& node, const Signature& signature, int next);

    /// Whether this step goes up to that opset, or down from it.
    bool reaches(int version) const { return opset_ < version && next_ == version; }
    bool leaves(int version) const { return opset_ == version && next_ < version; }
    int opset() const { return opset_; }
    int target() const { return host_.target(); }
    const Signature& signature() const { return signature_; }

    const std::vector<ValueId>& inputs() const { return node_.inputs; }
    const std::vector<ValueId>& outputs() const { return node_.outputs; }
    /// No id for one that is left out.
    ValueId input(std::size_t index) const;
    ValueId output(std::size_t index) const;
    bool needsOutput(std::size_t index) const { return host_.isNeeded(output(index)); }
    const Type& type(ValueId value) const { return host_.type(value); }
    const Type& inputType(std::size_t index) const { return type(input(index)); }
    DType elementType(std::size_t index) { return host_.elementType(input(index)); }
    /// Refuses where it is unknown.
    const Shape& shape(ValueId value) const;
    std::int64_t rank(std::size_t index) const { return std::ssize(shape(input(index))); }
    /// The size of a value along an axis, which may count from the back. It may be unknown.
    Dim size(ValueId value, std::int64_t axis) const;
    std::optional<Tensor> known(ValueId value) const { return host_.known(value); }
    std::optional<Integers> knownIntegers(std::size_t index) const;
    std::optional<std::vector<double>> knownReals(std::size_t index) const;
    /// Refuses where the input is not constant.
    Integers constantIntegers(std::size_t index) const;

    bool has(std::string_view name) const { return findAttribute(node_.attributes, name); }
    /// An attribute or its default; else zero or empty. Refuses where a function's caller gives it.
    template <class T>
    T get(std::string_view name) const
    {
        const Attribute* found = attribute(name);
        return found && found->get<T>() ? *found->get<T>() : T{};
    }
    std::int64_t integer(std::string_view name) const { return get<std::int64_t>(name); }
    Integers integers(std::string_view name) const { return get<Integers>(name); }
    float real(std::string_view name) const { return get<float>(name); }
    std::string text(std::string_view name) const { return get<std::string>(name); }

    // Changing the node itself.

    void set(std::string name, AttributeValue value);
    void remove(std::string_view name);
    /// No id leaves the input out.
    void setInput(std::size_t index, ValueId value);
    void setInputs(std::vector<ValueId> inputs) { node_.inputs = std::move(inputs); }
    /// Drops the later outputs, and refuses where one is needed.
    void keepOutputs(std::size_t count);
    /// Says that the node now has the form of that operator in that opset, and goes on from there.
    void become(std::string opType, int version);
    void warn(std::string doubt) { host_.warn(std::move(doubt)); }

    // Adding nodes before it, or in its place.

    /// A node of `opsetOfAdditions`, with one output.
    ValueId add(std::string opType, std::vector<ValueId> inputs, const Attributes& attributes = {});
    /// A copy of this node as it is now, with other inputs. Returns its outputs.
    std::vector<ValueId> addCopy(std::vector<ValueId> inputs);
    ValueId constant(Tensor tensor) { return host_.constant(std::move(tensor)); }
    /// An int64 vector.
    ValueId list(const Integers& integers);
    ValueId scalar(double number, DType dtype);
    /// The value itself where it has that type.
    ValueId cast(ValueId value, DType dtype);
    /// The size along one axis as it is in a run, as a vector of one element.
    ValueId measure(ValueId value, std::int64_t axis);
    /// The node goes, and these values take the place of its outputs.
    void replaceBy(std::vector<ValueId> results) { results_ = std::move(results); }

    const std::optional<std::vector<ValueId>>& results() const { return results_; }
    bool hasBecomeAnother() const { return hasBecomeAnother_; }

private:
    const Attribute* attribute(std::string_view name) const;

    StepHost& host_;
    LooseNode& node_;
    const Signature& signature_;
    int opset_;
    int next_;
    std::optional<std::vector<ValueId>> results_;
    bool hasBecomeAnother_ = false;
};

// What the steps of several families share.

/// The axis counted from the front. Refuses one that is out of range.
std::size_t axisFromFront(std::int64_t axis, std::int64_t rank);
/// first, first + 1, and so on up to but not including `end`.
OpsetStep::Integers integersFrom(std::int64_t first, std::int64_t end);
/// Appends axes of size 1 to a value of that rank.
ValueId withTrailingAxes(OpsetStep& node, ValueId value, std::int64_t rank, std::int64_t count);
/// Casts the data to another type, runs the node on that, and casts its results back.
void computeIn(OpsetStep& node, DType dtype);
/// The same for integers and bools, in a float type that holds them; for 64 bits with a warning.
void computeInFloats(OpsetStep& node);
/// The lowest finite number of a float type.
double lowestOf(DType dtype);
/// Whether the element type of input 0 is known to be an integer or bool.
bool takesIntegers(const OpsetStep& node);

} // namespace fixpoint
