#pragma once

#include "core/ops/kind_rules.h"
#include "core/ops/processor.h"
#include "core/support/error.h"

namespace fixpoint {

/// An operator in the form that one opset gives it. Instances live as long as the program.
struct Operator {
    const Signature* signature = nullptr;
    /// Null where only the signature is known, which then gives the element types. It lists only
    /// the choices of this opset.
    const Processor* processor = nullptr;
    KindRules kinds;
    Purpose purpose = Purpose::Other;
    int opset = 0;
};

std::span<const Family> families();

/// Null where the operator is unknown, or not yet part of that opset.
const Operator* findOperator(std::string_view domain, std::string_view name, int opset);

/// Needs no schema, so it is cheap enough for drawing.
Purpose purposeOf(std::string_view domain, std::string_view name);

struct OperatorName {
    std::string_view domain;
    std::string_view name;

    auto operator<=>(const OperatorName&) const = default;
};

/// Every operator with a schema or a processor, sorted.
std::span<const OperatorName> operatorNames();

} // namespace fixpoint
