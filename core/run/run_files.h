#pragma once

#include "core/run/runner.h"
#include "core/support/process.h"
#include "core/wire/wire_writer.h"

// How a run passes between Fixpoint and
// `fixpoint-runner PARENT MODEL WEIGHTS INPUTS RESULT OBSERVATIONS ORDER`.

namespace fixpoint {

/// What MODEL calls the file WEIGHTS.
inline constexpr std::string_view runWeightsLocation = "weights";

enum class RunTask { Run, Load, Optimise, Profile };

struct RunOrder {
    RunTask task = RunTask::Run;
    RunSettings settings;
    int runs = 1;
    /// Of the model, where a large one may be run in another way.
    std::size_t nodes = 0;
};

std::string encodeOrder(const RunOrder& order);
RunOrder decodeOrder(std::string_view text);

/// The files of one run. They have no names, so a kill leaves none. Failures throw a Refusal.
class RunFiles {
public:
    RunFiles(const Model& model, const NamedTensors& inputs, const std::stop_token& stop);

    ProcessEnd runWith(const std::filesystem::path& runner, const RunOrder& order,
                       const std::stop_token& stop) const;
    std::string log() const;
    /// The outputs, the optimised model or the profile. What has opened it can go on reading after
    /// this object is gone.
    std::string resultPath() const { return result_.path(); }
    std::string observationsPath() const { return observations_.path(); }

private:
    ScratchFile model_;
    ScratchFile weights_;
    ScratchFile inputs_;
    ScratchFile result_;
    ScratchFile observations_;
    ScratchFile log_;
};

/// Moves the large initializers of bodies out of them, which keeps the results.
Model withWeightsInMainGraph(Model model);

/// Tensors pass as the initializers of a model without nodes, which may be of any size.
WireWriter encodeTensors(const NamedTensors& tensors);
Result<NamedTensors> loadTensors(const std::filesystem::path& path);

} // namespace fixpoint
