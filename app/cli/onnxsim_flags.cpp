#include "app/cli/onnxsim_flags.h"

namespace fixpoint::cli {

void addOnnxsimFlags(CLI::App& command, Arguments& arguments)
{
    OnnxsimArguments& onnxsim = arguments.onnxsim;
    api::OnnxsimRequest& request = onnxsim.request;
    CLI::Option* output = command.get_option("--output")->required(false);
    command.option_defaults()->group("AS IN ONNXSIM");
    command.add_option("OUT", arguments.output, "In place of --output")->excludes(output);
    command.add_option_function<unsigned>(
        "CHECK_N", [&arguments](unsigned count) { arguments.checks = count > 0; },
        "0 skips the check");
    command
        .add_option("--overwrite-input-shape,--input-shape", onnxsim.inputShapes,
                    "Give inputs these sizes; 0 or -1 leaves an axis as it is")
        ->type_name("NAME:1,3,224,224");
    command.add_option("--test-input-shape", onnxsim.testShapes, "Check at these sizes")
        ->type_name("NAME:1,3,224,224");
    command.add_option("--input-data-path", onnxsim.inputFiles, "Check on these inputs")
        ->type_name("NAME:FILE");
    command.add_option("--unused-output", request.unusedOutputs, "Remove these outputs")
        ->type_name("NAME");
    command
        .add_option_function<std::vector<std::string>>(
            "--skip-optimization,--skip-optimizer",
            [&request](const std::vector<std::string>& names) {
                request.optimises = !std::ranges::all_of(names, &std::string::empty);
                request.skippedOptimisers.append_range(names);
            },
            "Leave out what these optimisers do or, without a name, all but folding")
        ->type_name("NAME")
        ->expected(0, -1);
    command.add_flag_callback(
        "--skip-fuse-bn",
        [&request] { request.skippedOptimisers.emplace_back("fuse_bn_into_conv"); },
        "Keep each BatchNormalization");
    command.add_flag_callback(
        "--skip-constant-folding", [&request] { request.foldsConstants = false; },
        "Fold no constants");
    command.add_flag("--inline-functions", request.inlinesFunctions, "Inline the functions first");
    command.add_option("--target-opset", request.opset, "Convert to this opset first");
    command.add_flag_callback(
        "--save-as-external-data", [&arguments] { arguments.weights = "beside"; },
        "As --weights beside");
    command.add_option("--custom-lib", arguments.verify.runtime.customOperators, "As --custom-ops")
        ->type_name("FILE")
        ->allow_extra_args(false);
    command
        .add_option("--no-large-tensor", "Always so: no constant is folded into a much larger one")
        ->expected(0, 1);
    command.add_flag(
        "--dynamic-input-shape,--include-subgraph,--enable-fuse-bn,--mutable-initializer,"
        "--skip-shape-inference",
        "Taken, and of no effect");
}

} // namespace fixpoint::cli
