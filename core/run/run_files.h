#pragma once

#include "core/run/runner.h"
#include "core/support/process.h"
#include "core/wire/wire_writer.h"

// How a run passes between Fixpoint and `fixpoint-runner PARENT MODEL WEIGHTS INPUTS OUTPUTS`.

namespace fixpoint {

/// What MODEL calls the file WEIGHTS.
inline constexpr std::string_view runWeightsLocation = "weights";

/// The files of one run. They have no names, so a kill leaves none. Failures throw a Refusal.
class RunFiles {
public:
    RunFiles(const Model& model, const NamedTensors& inputs, const std::stop_token& stop);

    ProcessEnd runWith(const std::filesystem::path& runner, const std::stop_token& stop) const;
    std::string log() const;
    /// They stay readable after this object is gone.
    NamedTensors outputs() const;

private:
    ScratchFile model_;
    ScratchFile weights_;
    ScratchFile inputs_;
    ScratchFile outputs_;
    ScratchFile log_;
};

/// Moves the large initializers of bodies out of them, which keeps the results.
Model withWeightsInMainGraph(Model model);

/// Tensors pass as the initializers of a model without nodes, which may be of any size.
WireWriter encodeTensors(const NamedTensors& tensors);
Result<NamedTensors> loadTensors(const std::filesystem::path& path);

} // namespace fixpoint
