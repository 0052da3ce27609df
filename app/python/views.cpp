#include "app/python/calls.h"

#include <nanobind/ndarray.h>

namespace fixpoint::python {
namespace {

template <class Shown>
nb::class_<Shown> bindView(nb::module_& module, const char* name)
{
    return nb::class_<Shown>(module, name)
        .def("name", &Shown::name)
        .def("key", [](const Shown& view) {
            return nb::make_tuple(reinterpret_cast<std::uintptr_t>(view.state.get()), view.id);
        });
}

using ByteArray = nb::ndarray<nb::numpy, const std::uint8_t, nb::ndim<1>>;

ByteArray bytesIn(const TensorView& tensor)
{
    const TensorView loaded = [&] {
        const Unlocked unlocked;
        return valueOf(tensor.loaded());
    }();
    const std::string_view bytes = loaded.bytes().value_or("");
    return {bytes.data(), {bytes.size()}, nb::cast(loaded)};
}

} // namespace

void bindViews(nb::module_& module)
{
    nb::class_<TensorView>(module, "TensorView")
        .def(nb::init<Array>())
        .def("dtype", &TensorView::dtype)
        .def("shape", &TensorView::shape)
        .def("is_sparse", &TensorView::isSparse)
        .def("array", [](const TensorView& tensor) { return valueOf(tensor.array()); })
        .def("bytes", bytesIn);
    bindView<ValueView>(module, "ValueView")
        .def("type", &ValueView::type, nb::call_guard<Unlocked>())
        .def("graph", &ValueView::graph)
        .def("producer", &ValueView::producer)
        .def("readers", &ValueView::readers)
        .def("tensor", &ValueView::tensor)
        .def("is_input", &ValueView::isInput)
        .def("is_output", &ValueView::isOutput);
    bindView<GraphView>(module, "GraphView")
        .def("nodes", &GraphView::nodes)
        .def("values", &GraphView::values)
        .def("inputs", &GraphView::inputs)
        .def("outputs", &GraphView::outputs)
        .def("weights", &GraphView::weights)
        .def("owner", &GraphView::owner);
    bindView<NodeView>(module, "NodeView")
        .def("op_type", &NodeView::opType)
        .def("domain", &NodeView::domain)
        .def("graph", &NodeView::graph)
        .def("inputs", &NodeView::inputs)
        .def("outputs", &NodeView::outputs)
        .def("attributes", &NodeView::attributes)
        .def("bodies", &NodeView::bodies);
    nb::class_<NodeAttribute>(module, "NodeAttribute")
        .def(nb::init<std::string, NodeAttribute::Value>())
        .def_ro("name", &NodeAttribute::name)
        .def_ro("value", &NodeAttribute::value, nb::rv_policy::copy);
}

} // namespace fixpoint::python
