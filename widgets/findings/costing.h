#pragma once

#include "core/analysis/cost/cost_table.h"
#include "core/analysis/cost/profile.h"
#include "core/transform/target/target.h"
#include "widgets/findings/finding.h"

namespace fixpoint {

struct Costing {
    Cost cost;
    /// What was counted.
    Model model;
    Bindings bindings;
    /// With every size open. It gives the colours for new sizes until those are counted.
    std::shared_ptr<const Cost> formulas;
    std::vector<CostRow> byModule;
    std::vector<CostRow> byOperator;
    /// Of the model before the last edit, where that was asked for.
    std::optional<Figures> before;
};

/// What the model costs at the sizes in the toolbar. It works only while someone looks.
class Coster final : public Derived<Costing> {
public:
    explicit Coster(Document& document);

    void setWanted(bool isWanted);
    void setComparesWithLast(bool compares);
    /// Nothing stands for time.
    std::optional<Measure> measure() const { return measure_; }
    void setMeasure(std::optional<Measure> measure);
    /// Whether `amountOf` knows the model on show.
    bool hasAmounts() const;
    /// Of the chosen measure, for a node of the main graph. Open sizes are the usual ones.
    double amountOf(NodeId node) const;
    QString format(double amount) const;

private:
    void follow() override;

    bool isWanted_ = false;
    bool compares_ = false;
    std::optional<Measure> measure_ = Measure::Macs;
};

class Profiler final : public Derived<Result<Profile>> {
public:
    explicit Profiler(Document& document) : Derived(document) { showOnCanvas(); }

    /// Without a file, it runs the model on Verify's inputs.
    void start(const QString& file = {});
    /// With its bodies. For no node, the time that belongs to none.
    double microsecondsOf(NodeId node) const;

private:
    void follow() override { clear(); }
    void arrived(const Result<Profile>& profile) override;

    std::unordered_map<NodeId, double> times_;
};

/// What the chosen target cannot run.
class TargetChecker final : public Derived<std::vector<TargetViolation>> {
public:
    using Derived::Derived;

    /// An empty name chooses none.
    Result<> choose(const std::string& nameOrFile);
    const std::string& chosen() const { return chosen_; }
    /// Null where none is chosen.
    const Target* target() const { return target_.get(); }

private:
    void follow() override;

    std::string chosen_;
    std::shared_ptr<const Target> target_;
};

} // namespace fixpoint
