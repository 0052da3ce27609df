#pragma once

#include "fixpoint/edit_request.h"
#include "fixpoint/setup.h"

#include <cstdint>
#include <expected>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

// The installed interface of Fixpoint::core. All headers outside this folder are internal.

namespace fixpoint::api {

struct Problem {
    enum class Severity { Error, Warning, Note };

    Severity severity = Severity::Error;
    /// Empty for a problem of no node.
    std::string node;
    std::string message;
};

/// FIXPOINT_RUNNER, or else the runner beside the running program.
std::filesystem::path defaultRunner();

/// What a model, and all that is made from it, gets from the program around it.
struct Settings {
    /// The path of fixpoint-runner. Without one, nothing can be run.
    std::filesystem::path runner;
    /// Cancels edits, runs and saves.
    std::stop_token stop;
    /// Gets the share of a check or a search that is done, from any thread. It may start over.
    std::function<void(double)> progress;
};

enum class Format { Text, ColouredText, Json, Both };

/// What a command of fixpoint-cli prints.
struct Report {
    std::string text;
    /// False where the model has errors, or a comparison differs.
    bool passed = true;
    /// A line for standard error; mostly empty.
    std::string remark;
    /// With Format::Both, the JSON that goes with the text.
    std::string json;
};

struct TransformSpec {
    struct Parameter {
        std::string key;
        std::string purpose;
        /// Has the parameter's type and, where that is optional, its default.
        PlainArgumentOr<> fallback;
        bool isRequired = true;
        /// As docs/scripts.md calls it, such as "node" or "numbers".
        std::string type;
    };

    std::string name;
    std::string purpose;
    /// The flags of an example.
    std::string example;
    std::vector<Parameter> parameters;
    /// False for a small edit.
    bool isChecked = true;
};

/// All that `Model::transformed` can do: the transforms and the small edits.
std::vector<TransformSpec> transforms();

/// Where a save puts the weights.
enum class Weights { AsSource, Inside, Beside };

enum class Optimisation { None, Basic, All };

/// How a model is run.
struct Runtime {
    /// Such as "CUDA". Empty for the CPU.
    std::string provider;
    /// An ONNX Runtime library to take in place of Fixpoint's.
    std::filesystem::path library;
    std::vector<std::filesystem::path> customOperators;
    std::int64_t seconds = 600;
    /// In megabytes. A memory of 0 is nine tenths of the machine's.
    std::uint64_t memory = 0;
    std::uint64_t diskBudget = 8192;
    /// As the provider names them, such as "device_id".
    std::map<std::string, std::string> providerOptions;
    /// The library of a plug-in provider, which is taken where no provider is named.
    std::filesystem::path providerLibrary;
};

using Arrays = std::map<std::string, Array>;

struct VerifyRequest {
    /// For an input: a file (.npy, .pb, an image or a sound), numbers as text, or `zeros`, `ones`
    /// or `count`. Any other input is random.
    std::map<std::string, std::filesystem::path> inputs;
    std::uint64_t seed = 0;
    /// The error that an output may have, as docs/numbers.md defines it. Nothing picks it by the
    /// types.
    std::optional<double> tolerance;
    /// Whether the text lists more than the outputs.
    bool withAllValues = false;
    /// An .npz file with inputs, and one with what some of the values should be.
    std::filesystem::path inputsFile;
    std::filesystem::path expectedFile;
    /// A float image is divided by 255, and then gets these.
    std::vector<double> imageMean{0};
    std::vector<double> imageDeviation{1};
    bool imageIsBlueFirst = false;
    /// Each step but the first takes its cache or state from the outputs of the one before.
    int steps = 1;
    Runtime runtime;
    /// For the other side of a comparison, which without another model is this one.
    std::optional<Optimisation> otherOptimisation;
    std::optional<std::string> otherProvider;
    /// An .npz file to write the inputs to, and one for all values of the main graph.
    std::filesystem::path savedInputs;
    std::filesystem::path savedValues;
    /// Inputs that are not in files.
    Arrays arrays;
    /// In place of `expectedFile`.
    Arrays expected;
    /// An image is resized as Pillow does it, by default with its bicubic filter.
    bool imageIsBilinear = false;
    /// To which a sound is resampled. Without one, the model may tell.
    std::optional<std::int64_t> sampleRate;
    /// A folder of images, sounds or .npz files, or a text file with one sample a line.
    std::filesystem::path samples;
    /// For the samples, on top of what the model's folder and its stored choices say.
    SetupChoices setup;
    /// With it, a comparison passes by the answers' agreement and not by the verdict.
    std::optional<double> leastAgreement;
    /// A folder to write the answers' pictures and sounds to.
    std::filesystem::path savedAnswers;
    /// How many answers get those in the JSON, as data URLs.
    std::size_t previews = 0;
};

/// How the result of a transform is held against its source.
struct CheckRequest {
    bool isOn = true;
    /// Whether a refused result is given all the same. Its `changesReport` has then not passed.
    bool keepsRefused = false;
    /// For its inputs, which are those of the source, its tolerance and its runtime.
    VerifyRequest run;
};

/// Those that a run with this request reads.
std::vector<std::filesystem::path> filesOf(const VerifyRequest& request);

struct RepairRequest {
    /// Whether to apply no guess.
    bool onlySure = true;
    /// The .npy or .pb files of inputs, and of the outputs that they should give.
    std::map<std::string, std::filesystem::path> inputs;
    std::map<std::string, std::filesystem::path> outputs;
    /// For further inputs, the tolerance and the runtime.
    VerifyRequest run;
    /// As in a CheckRequest, for a result that fails in its run or differs from the reference.
    bool keepsRefused = false;
};

/// What an edit, a transform or a fix came to.
struct Outcome {
    enum class Verdict { Same, Undecided, Differs };

    /// It is same only where every edit was checked.
    Verdict verdict = Verdict::Undecided;
    std::string reason;
    /// What a user should hear of: warnings, guesses, a refusal, or a check that could not be made.
    std::vector<std::string> doubts;
};

/// What scripts ask of onnxsim. docs/python.md says what each comes to.
struct OnnxsimRequest {
    /// By input. An empty name stands for the only one. A size below 1 leaves its axis as it is.
    using Shapes = std::map<std::string, std::vector<std::int64_t>>;

    Shapes inputShapes;
    /// For the check alone.
    Shapes testShapes;
    std::vector<std::string> unusedOutputs;
    /// By onnxsim's names.
    std::vector<std::string> skippedOptimisers;
    /// Patterns, by the names that `simplify` has for them.
    std::vector<std::string> skip;
    bool optimises = true;
    bool foldsConstants = true;
    bool freezesWeights = false;
    bool inlinesFunctions = false;
    std::optional<std::int64_t> opset;
};

/// An initializer whose raw data is not in its ModelProto.
struct WeightApart {
    /// Among the dense initializers of the main graph.
    std::size_t position = 0;
    /// In bytes. For `fromParts`, nothing stands for what its type needs.
    std::optional<std::uint64_t> size;
    /// Fills a buffer from an offset on. Any thread may call it.
    std::function<Expected<>(std::uint64_t, std::span<char>)> read;
    /// Where its data is still that of a borrowed weight: the position that it was lent at.
    std::optional<std::size_t> loan;
};

/// A model whose large weights are not encoded, so that they need no copy and may pass 2 GB.
struct ModelParts {
    /// A ModelProto. It keeps any reference to external data that cannot be read.
    std::string proto;
    std::vector<WeightApart> weights;
    /// What a ModelProto has no place for: its file, its tried sizes, and its declared operators.
    std::filesystem::path file;
    std::map<std::string, std::int64_t> sizes;
    std::vector<std::filesystem::path> operatorFiles;
};

/// A borrowed weight is read when it is needed, and so must not change while the model lives.
enum class Holding { Copy, Borrow };

/// A file itself, the model in a folder, or its encoder and its decoder.
Expected<std::vector<std::filesystem::path>> modelsAt(const std::filesystem::path& path);

/// An ONNX model with its inferred types. It never changes, is cheap to copy, and any thread may
/// use it.
class Model {
public:
    /// Reads an .onnx or .onnxtxt file, or the first model of a folder. A broken graph opens, and
    /// has problems.
    static Expected<Model> open(const std::filesystem::path& path,
                                Settings settings = {defaultRunner()});
    /// Reads an encoded ModelProto, which must hold its weights.
    static Expected<Model> fromBytes(std::string bytes, Settings settings);
    static Expected<Model> fromParts(ModelParts parts, Holding holding, Settings settings);
    /// The same model, whose work is cancelled by another token, and tells another function how
    /// far it is.
    Model withStop(std::stop_token stop, std::function<void(double)> progress = {}) const;
    /// The same model. Nothing that it writes, or a model made from it, replaces these files. Those
    /// that it reads itself are safe without this.
    Model protecting(const std::vector<std::filesystem::path>& files) const;

    GraphView graph() const;
    std::vector<GraphView> functions() const;
    /// The first with that name, in any graph.
    std::optional<NodeView> node(const std::string& name) const;
    std::optional<ValueView> value(const std::string& name) const;

    std::vector<std::string> inputs() const;
    std::vector<std::string> outputs() const;
    /// Nothing where the main graph has no value of that name.
    std::optional<ValueType> typeOf(const std::string& value) const;
    std::vector<Problem> problems() const;
    std::size_t errorCount() const;
    /// What onnx's strict inference stops at: the errors but for missing data, and each declared
    /// rank or number that is wrong at every size.
    std::vector<std::string> contradictions() const;
    /// Which input sizes the model accepts, in words.
    std::vector<std::string> requirements() const;

    /// The same model, inferred with numbers for named sizes. They are never saved.
    Expected<Model> withSizes(const std::map<std::string, std::int64_t>& sizes) const;
    /// The result of an edit script, given as JSON text. Each transform is checked. One whose
    /// result differs where it should not, or misses its goal, is an error.
    Expected<Model> edited(const std::string& script, const CheckRequest& check = {}) const;
    /// The same for edits as values. All apply, or none. A view of this model follows its node or
    /// value through them, and a view of another model goes by its name.
    Expected<Model> applied(const std::vector<EditRequest>& edits,
                            const CheckRequest& check = {}) const;
    Expected<Model> simplifiedAsAsked(const OnnxsimRequest& request,
                                      const CheckRequest& check = {}) const;
    /// Of the call that made this model. Unlike `changesReport`, it infers nothing.
    Outcome outcome() const;
    Expected<Model> transformed(const std::string& name,
                                const std::map<std::string, Argument>& arguments = {},
                                const CheckRequest& check = {}) const;
    /// The nodes of each match of a pattern in ONNX text, as `replace` takes it.
    Expected<std::vector<std::vector<std::string>>> matches(const std::string& pattern) const;
    /// With every sure fix applied. With `against`, or outputs in the request, those are the fixes
    /// that give such outputs.
    Expected<Model> repaired(const RepairRequest& request = {},
                             const std::optional<Model>& against = std::nullopt) const;

    /// Writes the model whole or not at all, and with `withTypes`, every inferred type too. It
    /// gives warnings for the user, mostly none.
    Expected<std::vector<std::string>> save(const std::filesystem::path& path,
                                            bool withTypes = false,
                                            Weights weights = Weights::AsSource) const;
    /// An encoded ModelProto, with the weights inside.
    Expected<std::string> bytes(bool withTypes = false) const;
    Expected<ModelParts> parts(bool withTypes = false) const;
    /// Draws the graph as .svg or .dot; with `collapsed`, a large model as its modules.
    Expected<> render(const std::filesystem::path& path, bool collapsed = false) const;
    Expected<std::string> svg(bool collapsed = false) const;

    Report problemsReport(Format format) const;
    /// A summary, the inputs, outputs, requirements and problems.
    Report inferReport(Format format) const;
    /// Each iteration's changes and preferences, of one value or, for "", of all.
    Expected<Report> traceReport(const std::string& value, Format format) const;
    /// Why a value, or a node's first output, has its type, sizes and kind; or one of its sizes.
    Expected<Report> explainReport(const std::string& value, std::optional<std::int64_t> axis,
                                   Format format) const;
    /// Which fusions of `simplify` come near a node, and what stops each.
    Expected<Report> fusionReport(const std::string& node, Format format) const;
    /// The fixes for each problem.
    Expected<Report> fixesReport(const RepairRequest& request, const std::optional<Model>& against,
                                 Format format) const;
    /// What `edited`, `transformed` or `repaired` did to make this model, and its problems.
    Report changesReport(Format format) const;
    /// What differs in `other`, at this model's sizes.
    Report diffReport(const Model& other, Format format) const;
    /// Runs it, and compares the real types with the inferred ones, and its results with those of
    /// `against`.
    Expected<Report> verifyReport(const VerifyRequest& request, const std::optional<Model>& against,
                                  Format format) const;

    /// What it says to each of the request's samples, and how far that agrees with `against`. A
    /// model keeps its last answers, so a source is run once for all that are held against it.
    Expected<Report> answerReport(const VerifyRequest& request, const std::optional<Model>& against,
                                  Format format) const;
    /// Adds these choices to those stored beside the model, and says how samples are then prepared.
    Expected<Report> setUp(const SetupChoices& choices, Format format) const;

    /// These tensors of the main graph or, where none is named, the outputs that are tensors. The
    /// request must give every input.
    Expected<Arrays> run(const VerifyRequest& request,
                         const std::vector<std::string>& values) const;
    /// The request's inputs, and made-up ones for the rest: one sample, and an empty cache.
    Expected<Arrays> completedInputs(const VerifyRequest& request) const;
    /// In float16, with the fewest nodes in float32 that keep the outputs within the tolerance.
    /// Where none do, that is an error, unless `keepsRefused`.
    Expected<Model> narrowed(const VerifyRequest& request, bool keepsRefused = false) const;
    /// The layers of a quantised model, by the error that each causes against the float model.
    Expected<Report> harmReport(const VerifyRequest& request, const Model& floatModel,
                                Format format) const;
    /// With that many of the most harmful layers in float again.
    Expected<Model> dequantised(const VerifyRequest& request, const Model& floatModel,
                                std::size_t layers) const;
    /// Writes the smallest part on which the command, with {} for the file, fails. Without a
    /// command: on which it differs from `against` or from the request's other settings, or else on
    /// which ONNX Runtime fails.
    Expected<Report> reduce(const VerifyRequest& request, const std::vector<std::string>& command,
                            const std::filesystem::path& output, Format format,
                            const std::optional<Model>& against = std::nullopt) const;

    /// With the operators that a text file declares, or that the functions of a model define.
    Expected<Model> withOperators(const std::filesystem::path& file) const;
    /// Arithmetic, weights and memory, as formulas over the open sizes.
    Report costReport(Format format) const;
    /// The same for each node.
    Expected<> writeCostAsCsv(const std::filesystem::path& path) const;
    /// The time of each node: in a run, or in a profile that ONNX Runtime has written.
    Expected<Report> profileReport(const VerifyRequest& request,
                                   const std::filesystem::path& written, Format format) const;
    /// What a target, given by its name or its file, cannot run.
    Expected<Report> targetReport(const std::string& target, Format format) const;

private:
    explicit Model(std::shared_ptr<const ModelState> state);

    std::shared_ptr<const ModelState> state_;
};

} // namespace fixpoint::api
