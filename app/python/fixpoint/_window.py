"""Opens the window from Python."""

import shutil
import subprocess
import tempfile
import threading
import warnings
from pathlib import Path

from ._model import Source, open
from ._programs import WINDOW
from ._results import ModelWarning


def show(model: Source, *options: str) -> subprocess.Popen[bytes]:
    """Opens the window, with options of the `fixpoint` command, and returns its process at once.

    A model without a file is shown from a temporary one. Python then waits for the window before it
    exits, and removes that file unless it was saved over.
    """
    opened = open(model)
    if opened.path:
        return subprocess.Popen([WINDOW, opened.path, *options])
    folder = Path(tempfile.mkdtemp(prefix="fixpoint-"))
    try:
        opened.save(folder / "model.onnx", force=True)
        written = _times_in(folder)
        window = subprocess.Popen([WINDOW, folder / "model.onnx", *options])
    except BaseException:
        shutil.rmtree(folder)
        raise
    threading.Thread(target=_clear_up, args=(window, folder, written)).start()
    return window


def _times_in(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in folder.iterdir()}


def _clear_up(window: subprocess.Popen[bytes], folder: Path, written: dict[Path, int]) -> None:
    # After a crash, recovery replays the edits onto this file.
    if window.wait() >= 0 and _times_in(folder) == written:
        shutil.rmtree(folder)
    else:
        warnings.warn(f"The window's work is kept in {folder}", ModelWarning, stacklevel=1)
