#include "app/python/bindings.h"
#include "app/python/calls.h"

// fixpoint._core: the installed C++ interface as it is. The Python beside it makes that convenient.

namespace fixpoint::python {
namespace {

nb::bytes bytesOf(const std::string& text)
{
    return nb::bytes(text.data(), text.size());
}

void bindResults(nb::module_& module)
{
    nb::enum_<Format>(module, "Format").value("BOTH", Format::Both);
    nb::class_<ValueType>(module, "ValueType")
        .def_ro("dtype", &ValueType::dtype)
        .def_ro("shape", &ValueType::shape)
        .def_ro("text", &ValueType::text)
        .def_ro("kind", &ValueType::kind);
    nb::class_<Report>(module, "Report")
        .def_ro("text", &Report::text)
        .def_ro("json", &Report::json)
        .def_ro("passed", &Report::passed);
    nb::enum_<Outcome::Verdict>(module, "Verdict")
        .value("SAME", Outcome::Verdict::Same)
        .value("UNDECIDED", Outcome::Verdict::Undecided)
        .value("DIFFERS", Outcome::Verdict::Differs);
    nb::class_<Outcome>(module, "Outcome")
        .def_ro("verdict", &Outcome::verdict)
        .def_ro("doubts", &Outcome::doubts);
    nb::class_<Array>(module, "Array")
        .def(nb::init<>())
        .def_rw("dtype", &Array::dtype)
        .def_rw("shape", &Array::shape)
        .def_rw("strings", &Array::strings)
        .def_prop_rw(
            "data", [](const Array& array) { return bytesOf(array.data); },
            [](Array& array, const nb::bytes& data) {
                array.data.assign(data.c_str(), data.size());
            });
    nb::class_<TransformSpec::Parameter>(module, "Parameter")
        .def_ro("key", &TransformSpec::Parameter::key)
        .def_ro("purpose", &TransformSpec::Parameter::purpose)
        .def_ro("fallback", &TransformSpec::Parameter::fallback)
        .def_ro("is_required", &TransformSpec::Parameter::isRequired)
        .def_ro("type", &TransformSpec::Parameter::type);
    nb::class_<TransformSpec>(module, "TransformSpec")
        .def_ro("name", &TransformSpec::name)
        .def_ro("purpose", &TransformSpec::purpose)
        .def_ro("parameters", &TransformSpec::parameters)
        .def_ro("is_checked", &TransformSpec::isChecked);
}

/// Python names an enumeration's value by its text.
template <class T>
void bindChoice(nb::class_<SetupChoices>& choices, const char* key,
                std::optional<T> SetupChoices::* member)
{
    if constexpr (Named<T>) {
        choices.def_prop_rw(
            key,
            [member](const SetupChoices& all) {
                return (all.*member).transform([](T value) { return std::string(nameOf(value)); });
            },
            [member, key](SetupChoices& all, const std::string& name) {
                all.*member = valueNamed<T>(name);
                if (!(all.*member))
                    throw Failure("'" + name + "' is no choice for '" + key + "'");
            });
    } else {
        choices.def_rw(key, member);
    }
}

void bindRequests(nb::module_& module)
{
    nb::enum_<Weights>(module, "Weights")
        .value("AS_SOURCE", Weights::AsSource)
        .value("INSIDE", Weights::Inside)
        .value("BESIDE", Weights::Beside);
    nb::class_<Runtime>(module, "Runtime")
        .def(nb::init<std::string, Path, std::vector<Path>, std::int64_t>())
        .def_rw("provider_options", &Runtime::providerOptions)
        .def_rw("provider_library", &Runtime::providerLibrary);
    nb::class_<SetupChoices> choices(module, "SetupChoices");
    choices.def(nb::init<>());
    forEachChoice([&](const char* key, const char* /*purpose*/, auto member) {
        bindChoice(choices, key, member);
    });
    nb::class_<VerifyRequest>(module, "VerifyRequest")
        .def(nb::init<>())
        .def_rw("arrays", &VerifyRequest::arrays)
        .def_rw("expected", &VerifyRequest::expected)
        .def_rw("expected_file", &VerifyRequest::expectedFile)
        .def_rw("samples", &VerifyRequest::samples)
        .def_rw("setup", &VerifyRequest::setup)
        .def_rw("least_agreement", &VerifyRequest::leastAgreement)
        .def_rw("saved_answers", &VerifyRequest::savedAnswers)
        .def_rw("previews", &VerifyRequest::previews)
        .def_rw("seed", &VerifyRequest::seed)
        .def_rw("tolerance", &VerifyRequest::tolerance)
        .def_rw("steps", &VerifyRequest::steps)
        .def_rw("runtime", &VerifyRequest::runtime);
    nb::class_<CheckRequest>(module, "CheckRequest").def(nb::init<bool, bool, VerifyRequest>());
    nb::class_<EditRequest>(module, "EditRequest")
        .def(nb::init<std::string, std::map<std::string, Argument>>());
    nb::class_<OnnxsimRequest>(module, "OnnxsimRequest")
        .def(nb::init<>())
        .def_rw("input_shapes", &OnnxsimRequest::inputShapes)
        .def_rw("test_shapes", &OnnxsimRequest::testShapes)
        .def_rw("unused_outputs", &OnnxsimRequest::unusedOutputs)
        .def_rw("skipped_optimisers", &OnnxsimRequest::skippedOptimisers)
        .def_rw("optimises", &OnnxsimRequest::optimises)
        .def_rw("folds_constants", &OnnxsimRequest::foldsConstants)
        .def_rw("freezes_weights", &OnnxsimRequest::freezesWeights)
        .def_rw("inlines_functions", &OnnxsimRequest::inlinesFunctions)
        .def_rw("opset", &OnnxsimRequest::opset);
    nb::class_<RepairRequest>(module, "RepairRequest")
        .def(nb::init<bool>())
        .def_rw("run", &RepairRequest::run)
        .def_rw("keeps_refused", &RepairRequest::keepsRefused);
}

void bindModel(nb::module_& module)
{
    constexpr nb::call_guard<Unlocked> withoutLock;
    nb::class_<Model>(module, "Model")
        .def_static("open",
                    [](const Path& path, const Path& runner) {
                        return interruptibly([&](const std::stop_token& /*stop*/) {
                            return Model::open(path, {.runner = runner});
                        });
                    })
        .def_static("from_bytes",
                    [](const nb::bytes& bytes, const Path& runner) {
                        std::string copy(bytes.c_str(), bytes.size());
                        const Unlocked unlocked;
                        return valueOf(Model::fromBytes(std::move(copy), {.runner = runner}));
                    })
        .def_static(
            "from_parts",
            [](const ModelParts& parts, Holding holding, const Path& runner) {
                return valueOf(Model::fromParts(parts, holding, {.runner = runner}));
            },
            withoutLock)
        .def("parts", slow(&Model::parts))
        .def("graph", &Model::graph)
        .def("functions", &Model::functions)
        .def("node", &Model::node)
        .def("value", &Model::value)
        .def("outcome", &Model::outcome)
        .def("contradictions", slow(&Model::contradictions))
        .def("bytes", [](const Model& model,
                         bool withTypes) { return bytesOf(slow(&Model::bytes)(model, withTypes)); })
        .def("inputs", &Model::inputs, withoutLock)
        .def("outputs", &Model::outputs, withoutLock)
        .def("type_of", &Model::typeOf, withoutLock)
        .def("error_count", &Model::errorCount, withoutLock)
        .def("requirements", slow(&Model::requirements))
        .def("with_sizes", slow(&Model::withSizes))
        .def("with_operators", slow(&Model::withOperators))
        .def("edited", slow(&Model::edited))
        .def("applied", slow(&Model::applied))
        .def("simplified_as_asked", slow(&Model::simplifiedAsAsked))
        .def("matches", slow(&Model::matches))
        .def("repaired", slow(&Model::repaired), nb::arg("request"), nb::arg("against").none())
        .def("narrowed", slow(&Model::narrowed))
        .def("dequantised", slow(&Model::dequantised))
        .def("save", slow(&Model::save))
        .def("render", slow(&Model::render))
        .def("svg", slow(&Model::svg))
        .def("run", slow(&Model::run))
        .def("problems_report", slow(&Model::problemsReport))
        .def("infer_report", slow(&Model::inferReport))
        .def("trace_report", slow(&Model::traceReport))
        .def("explain_report", slow(&Model::explainReport), nb::arg("value"),
             nb::arg("axis").none(), nb::arg("format"))
        .def("fusion_report", slow(&Model::fusionReport))
        .def("fixes_report", slow(&Model::fixesReport), nb::arg("request"),
             nb::arg("against").none(), nb::arg("format"))
        .def("changes_report", slow(&Model::changesReport))
        .def("diff_report", slow(&Model::diffReport))
        .def("verify_report", slow(&Model::verifyReport), nb::arg("request"),
             nb::arg("against").none(), nb::arg("format"))
        .def("answer_report", slow(&Model::answerReport), nb::arg("request"),
             nb::arg("against").none(), nb::arg("format"))
        .def("set_up", slow(&Model::setUp))
        .def("harm_report", slow(&Model::harmReport))
        .def("reduce", slow(&Model::reduce), nb::arg("request"), nb::arg("command"),
             nb::arg("output"), nb::arg("format"), nb::arg("against").none())
        .def("completed_inputs", slow(&Model::completedInputs))
        .def("cost_report", slow(&Model::costReport))
        .def("profile_report", slow(&Model::profileReport))
        .def("target_report", slow(&Model::targetReport));
}

} // namespace
} // namespace fixpoint::python

NB_MODULE(_core, module) // NOLINT: nanobind's macro
{
    using namespace fixpoint::python;
    const nb::exception<Failure> error(module, "Error");
    module.attr("version") = FIXPOINT_VERSION;
    bindExit(module);
    bindResults(module);
    bindViews(module);
    bindParts(module);
    bindRequests(module);
    bindModel(module);
    module.def("transforms", &transforms);
}
