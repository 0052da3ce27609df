"""Prints core/include/fixpoint/edits.h: a struct for each edit that the core has registered."""

import json

from fixpoint import _core
from fixpoint._arguments import FORMS

HEAD = """#pragma once

#include "fixpoint/fixpoint.h"

// A struct for each edit, as `Model::applied` takes them. app/python/write_edit_structs.py makes
// this file. To renew it, run the tests with FIXPOINT_UPDATE_DOCS=1.

namespace fixpoint::api::edits {
"""
TAIL = "\n} // namespace fixpoint::api::edits\n"


def in_pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def member_of(parameter: _core.Parameter) -> str:
    name = "OpType" if parameter.key == "operator" else in_pascal_case(parameter.key)
    return name[0].lower() + name[1:]


def declaration_of(parameter: _core.Parameter) -> str:
    sort, member = FORMS[parameter.type].cpp_type, member_of(parameter)
    if parameter.is_required or parameter.fallback in ([], {}):
        is_plain = isinstance(parameter.fallback, int | float) or parameter.type == "side"
        return f"{sort} {member}{{}};" if is_plain else f"{sort} {member};"
    if parameter.fallback == "":
        return f"std::optional<{sort}> {member};"
    return f"{sort} {member} = {json.dumps(parameter.fallback)};"


def struct_for(edit: _core.TransformSpec) -> str:
    parameters = sorted(edit.parameters, key=lambda each: not each.is_required)
    members = "".join(f"/// {each.purpose}\n{declaration_of(each)}\n" for each in parameters)
    arguments = "".join(f'.with("{each.key}", {member_of(each)})' for each in parameters)
    return (
        f"\n/// {edit.purpose}\nstruct {in_pascal_case(edit.name)} {{\n{members}\n"
        f'operator EditRequest() const {{ return EditRequest{{"{edit.name}"}}{arguments}; }}\n}};\n'
    )


if __name__ == "__main__":
    print(HEAD + "".join(map(struct_for, _core.transforms())) + TAIL, end="")
