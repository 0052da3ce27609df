"""Gives a Python module private copies of its libraries: MODULE

A process has one library of each file name, and one definition of most symbols. So the copies get
other names, and so does every symbol that they define. The module then works beside any other
protobuf or C++ runtime, whichever is loaded first.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = "fixpoint_"
FOLDER = "module_libraries"
# Exceptions need a single unwinder, so libgcc_s is the system's too.
OF_SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|resolv|util|gcc_s)\.so")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(module: Path) -> dict[str, Path]:
    found = re.findall(r"^\t(\S+) => (.+) \(0x", output_of("ldd", module), re.MULTILINE)
    return {name: Path(path) for name, path in found if not OF_SYSTEM.match(name)}


def symbols_of(library: Path) -> set[str]:
    listing = output_of("nm", "--dynamic", "--defined-only", library)
    # An absolute symbol is the name of a version.
    return set(re.findall(r"^\w+ [^A] ([^@\n]+)", listing, re.MULTILINE))


def main(module: Path) -> None:
    libraries = libraries_of(module)
    folder = module.parent / FOLDER
    folder.mkdir(exist_ok=True)
    copies = [shutil.copyfile(path, folder / (PREFIX + name)) for name, path in libraries.items()]
    symbols = {symbol for copy in copies for symbol in symbols_of(copy)}
    replacements = [
        word for name in libraries for word in ("--replace-needed", name, PREFIX + name)
    ]
    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{symbol} {PREFIX}{symbol}\n" for symbol in sorted(symbols))
        renames.flush()
        for file in [module, *copies]:
            output_of("strip", "--strip-unneeded", file)
            output_of("patchelf", "--rename-dynamic-symbols", renames.name, file)
            output_of("patchelf", *replacements, file)
            search_path = f"$ORIGIN/{FOLDER}" if file == module else "$ORIGIN"
            output_of("patchelf", "--set-soname", file.name, "--set-rpath", search_path, file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
