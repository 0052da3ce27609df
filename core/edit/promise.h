#pragma once

#include "core/ir/model.h"

// What a transform says of its result, and what the judge holds it to.

namespace fixpoint {

class Samples;
struct Context;
struct Judgement;
struct VerifyOptions;

/// The names of two values, one in each model, that stand for the same. Where one is an input, it
/// is fed with the other.
struct Joint {
    std::string own;
    std::string other;
};

/// Inputs that now take several samples along an axis, each of which must give what it gave alone.
struct Stacking {
    std::vector<std::string> inputs;
    /// It may count from the end.
    std::int64_t axis = 0;
};

/// How a model's ports map to those of another, where names and positions do not tell.
struct PortMap {
    /// Whether outputs may come and go. Those that the other model has as any value are compared.
    bool outputsMayChange = false;
    std::vector<Joint> joints;
    std::optional<Stacking> stacking;
};

struct Promise {
    /// A second source, whose results the model must give too.
    struct Part {
        Model source;
        PortMap ports;
    };

    /// If so, the result only has to run. Its error is reported, and refuses nothing.
    bool changesNumbers = false;
    /// In place of the user's: the samples that the transform has not learnt from, and the error
    /// that it aims at.
    std::shared_ptr<const Samples> samples;
    std::optional<double> tolerance;
    PortMap ports;
    std::optional<Part> addedPart;
    /// A sentence on what the source cannot vouch for. With one, the verdict is never same.
    std::string beyondSource;
    /// In place of `judge`, where the result is fed or read in a way that `ports` cannot say.
    Judgement (*ownJudge)(const Model&, const VerifyOptions&, const Context&) = nullptr;
};

} // namespace fixpoint
