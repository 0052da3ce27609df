#include "app/python/calls.h"

#include <nanobind/stl/function.h>

namespace fixpoint::python {
namespace {

using Fetch = std::function<nb::bytes()>;

WeightApart lentWeight(std::size_t position, std::optional<std::uint64_t> size, Fetch fetch)
{
    auto read = [fetch = std::move(fetch)](std::uint64_t offset,
                                           std::span<char> into) -> Expected<> {
        const nb::gil_scoped_acquire locked;
        try {
            const nb::bytes data = fetch();
            if (offset + into.size() > data.size())
                return std::unexpected("The tensor has less data than its type needs");
            std::copy_n(data.c_str() + offset, into.size(), into.data());
            return {};
        } catch (const nb::python_error& error) {
            return std::unexpected(error.what());
        }
    };
    return {position, size, std::move(read)};
}

nb::bytes dataOf(const WeightApart& weight)
{
    const std::size_t size = weight.size.value_or(0);
    auto data =
        nb::steal<nb::bytes>(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size)));
    if (!data.is_valid())
        throw nb::python_error();
    const std::span buffer(PyBytes_AsString(data.ptr()), size);
    const Unlocked unlocked;
    valueOf(weight.read(0, buffer));
    return data;
}

} // namespace

void bindParts(nb::module_& module)
{
    nb::enum_<Holding>(module, "Holding")
        .value("COPY", Holding::Copy)
        .value("BORROW", Holding::Borrow);
    nb::class_<WeightApart>(module, "WeightApart")
        .def_static("lent", lentWeight, nb::arg("position"), nb::arg("size").none(),
                    nb::arg("fetch"))
        .def_ro("position", &WeightApart::position)
        .def_ro("loan", &WeightApart::loan)
        .def("data", dataOf);
    nb::class_<ModelParts>(module, "ModelParts")
        .def(nb::init<>())
        .def_prop_rw(
            "proto",
            [](const ModelParts& parts) {
                return nb::bytes(parts.proto.data(), parts.proto.size());
            },
            [](ModelParts& parts, const nb::bytes& proto) {
                parts.proto.assign(proto.c_str(), proto.size());
            })
        .def_rw("weights", &ModelParts::weights)
        .def_rw("file", &ModelParts::file)
        .def_rw("sizes", &ModelParts::sizes)
        .def_rw("operator_files", &ModelParts::operatorFiles);
}

} // namespace fixpoint::python
