"""Gives a wheel the manylinux tag that auditwheel finds for it: WHEEL FOLDER

The wheel has its own C++ runtime. auditwheel takes a need for a version of that as a need for the
system's all the same. So those needs are dropped, and what is left says what the system must have.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import lief
from auditwheel.wheeltools import InWheelCtx

CPP_RUNTIME = "libstdc++.so.6"
# Those of manylinux_2_35, which the system's libgcc_s asks for anyway.
NEWEST_KEPT = {"GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13)}


def is_too_new(version: str) -> bool:
    family, _, number = version.rpartition("_")
    return family in NEWEST_KEPT and tuple(map(int, number.split("."))) > NEWEST_KEPT[family]


def drop_new_versions(file: Path) -> None:
    binary = lief.ELF.parse(str(file)) if lief.is_elf(str(file)) else None
    if binary is None:
        return
    dropped = [
        (library, str(version.name))
        for library in binary.symbols_version_requirement
        for version in library.get_auxiliary_symbols()
        if str(library.name).endswith(CPP_RUNTIME) and is_too_new(str(version.name))
    ]
    if not dropped:
        return
    for library, version in dropped:
        library.remove_aux_requirement(version)
    binary.write(str(file))


def main(wheel: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        changed = Path(scratch) / wheel.name
        with InWheelCtx(wheel, changed) as contents:
            for file in contents.iter_files():
                drop_new_versions(file)
        repair = ["repair", "--zip-compression-level=6", "--wheel-dir", str(folder), str(changed)]
        subprocess.run([sys.executable, "-m", "auditwheel", *repair], check=True)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
