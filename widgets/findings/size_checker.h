#pragma once

#include "core/infer/sizes/requirements.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct SizeReport {
    struct Entry {
        Requirement requirement;
        std::vector<NodeId> nodes;
    };

    std::vector<Entry> requirements;
    /// For each tried size that is refused.
    std::map<std::string, NearestSizes> refused;
};

/// What the model asks of its input sizes, whichever ones are being tried.
class SizeChecker final : public Derived<SizeReport> {
public:
    using Derived::Derived;

private:
    void follow() override;
};

} // namespace fixpoint
