#pragma once

#include "core/ops/processor.h"

#include <memory>

namespace fixpoint {

/// An operator in the form that one opset gives it. It lives as long as its registry.
struct Operator {
    const Signature* signature = nullptr;
    /// Null where only the signature is known, which then gives the element types. It lists only
    /// the choices of this opset.
    const Processor* processor = nullptr;
    /// The processor's, with the defaults of its family.
    Traits traits;
    KindRules kinds;
    Purpose purpose = Purpose::Other;
    int opset = 0;
};

/// The default ones for null, which stands for a function or an unknown operator.
const Traits& traitsOf(const Operator* op);

struct OperatorName {
    std::string_view domain;
    std::string_view name;

    auto operator<=>(const OperatorName&) const = default;
};

/// The operators that are known: the standard's schemas, and families of processors. It never
/// changes, is cheap to copy, and any thread may use it.
class Registry {
public:
    explicit Registry(std::vector<Family> families);

    /// A registry that also has these operators, in place of any of the same name. The texts that
    /// the family points to must outlive it.
    Registry with(Family family) const;

    std::span<const Family> families() const;
    /// Every operator with a schema or a processor, sorted.
    std::span<const OperatorName> names() const;
    /// Null where the operator is unknown, or not yet part of that opset.
    const Operator* find(std::string_view domain, std::string_view name, int opset) const;
    /// Needs no schema, so it is cheap enough for drawing.
    Purpose purposeOf(std::string_view domain, std::string_view name) const;

    /// The same. They lack the defaults of the family.
    const Traits& ownTraitsOf(std::string_view domain, std::string_view name) const;

    /// Whether both are copies of one registry.
    bool operator==(const Registry&) const = default;

private:
    struct Index;

    std::shared_ptr<Index> index_;
};

/// ONNX's operators and ONNX Runtime's.
const Registry& builtInOperators();

} // namespace fixpoint
