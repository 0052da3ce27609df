#pragma once

#include <nanobind/nanobind.h>

#include <string>

/// In place of nanobind's own, which throws for text that is not UTF-8. Names in a model need not
/// be, so their other bytes pass both ways as Python's surrogate escapes.
template <>
struct nanobind::detail::type_caster<std::string> {
    NB_TYPE_CASTER(std::string, const_name("str")) // NOLINT: nanobind's macro

    // NOLINTBEGIN(readability-identifier-naming): nanobind calls these
    bool from_python(handle text, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept
    {
        const auto encoded =
            steal<bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
        if (!encoded.is_valid()) {
            PyErr_Clear();
            return false;
        }
        value.assign(encoded.c_str(), encoded.size());
        return true;
    }

    static handle from_cpp(const std::string& text, rv_policy /*policy*/,
                           cleanup_list* /*cleanup*/) noexcept
    {
        return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
    }
    // NOLINTEND(readability-identifier-naming)
};
