"""The programs that come with the package, and the commands that start them."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

FOLDER = Path(__file__).parent / "bin"
RUNNER = str(FOLDER / "fixpoint-runner")
WINDOW = FOLDER / "fixpoint"

# Text is tokenised in a child process, which is to find the packages that this one has.
os.environ.setdefault("FIXPOINT_PYTHON", sys.executable)


def _become(program: Path) -> NoReturn:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


def window() -> NoReturn:
    _become(WINDOW)


def command_line() -> NoReturn:
    _become(FOLDER / "fixpoint-cli")
