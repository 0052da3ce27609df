#include "app/progress_bar.h"
#include "app/python/any_text.h"
#include "fixpoint/fixpoint.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <future>

// fixpoint._core: the installed C++ interface as it is. The Python beside it makes that convenient.

namespace {

namespace nb = nanobind;
using namespace fixpoint::api;
using Path = std::filesystem::path;

struct Failure : std::runtime_error {
    using runtime_error::runtime_error;
};

template <class T>
T valueOf(T value)
{
    return value;
}

template <class T>
T valueOf(Expected<T> result)
{
    if (!result)
        throw Failure(result.error());
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

/// Only Python's main thread hears Ctrl+C, so the work goes to another while this one listens.
template <class Work>
auto interruptibly(const Work& work)
{
    constexpr std::chrono::milliseconds patience(50);
    const std::stop_source stop;
    auto result = std::async(std::launch::async, work, stop.get_token());
    bool isInterrupted = false;
    for (bool isDone = false; !isDone;) {
        {
            const nb::gil_scoped_release released;
            isDone = result.wait_for(patience) == std::future_status::ready;
        }
        if (!isInterrupted && PyErr_CheckSignals() != 0) {
            isInterrupted = true;
            std::stop_source(stop).request_stop();
        }
    }
    if (isInterrupted)
        throw nb::python_error();
    return valueOf(result.get());
}

/// A method of Model that may take long.
template <class Result, class... Arguments>
auto slow(Result (Model::*method)(Arguments...) const)
{
    return [method](const Model& model, Arguments... arguments) {
        fixpoint::ProgressBar bar;
        return interruptibly([&](const std::stop_token& stop) {
            const auto progress = [&](double share) { bar.show(share); };
            return (model.withStop(stop, progress).*method)(arguments...);
        });
    };
}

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
    nb::class_<RepairRequest>(module, "RepairRequest")
        .def(nb::init<bool>())
        .def_rw("run", &RepairRequest::run)
        .def_rw("keeps_refused", &RepairRequest::keepsRefused);
}

void bindModel(nb::module_& module)
{
    constexpr nb::call_guard<nb::gil_scoped_release> withoutLock;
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
                        const nb::gil_scoped_release released;
                        return valueOf(Model::fromBytes(std::move(copy), {.runner = runner}));
                    })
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
        .def("transformed", slow(&Model::transformed))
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

NB_MODULE(_core, module) // NOLINT: nanobind's macro
{
    const nb::exception<Failure> error(module, "Error");
    module.attr("version") = FIXPOINT_VERSION;
    bindResults(module);
    bindRequests(module);
    bindModel(module);
    module.def("transforms", &transforms);
}
