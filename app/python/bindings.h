#pragma once

#include "app/python/any_text.h"
#include "fixpoint/fixpoint.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace fixpoint::python {

namespace nb = nanobind;
using namespace api;
using Path = std::filesystem::path;

void bindExit(nb::module_& module);
void bindViews(nb::module_& module);
void bindParts(nb::module_& module);

} // namespace fixpoint::python
