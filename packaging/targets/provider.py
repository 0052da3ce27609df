"""Asks one of ONNX Runtime's providers whether it runs a model without help from the CPU."""

import hashlib
import multiprocessing
import os
import shelve
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from cases import Case

PATIENCE = 60  # seconds
# QNN's emulator says this of most Gathers, after the provider has accepted all nodes.
EMULATOR_FAULT = "QNN_COMMON_ERROR_MEM_ALLOC"


@dataclass(frozen=True)
class Kind:
    provider: str
    package: str
    # With braces for the package's version.
    title: str
    keywords: tuple[str, ...] = ("folds",)


KINDS = {
    "onnxruntime-cpu": Kind(
        "CPUExecutionProvider", "onnxruntime", "ONNX Runtime {} on the CPU", ("expands", "widens")
    ),
    "onnxruntime-webgpu": Kind(
        "WebGpuExecutionProvider", "onnxruntime-webgpu", "ONNX Runtime {} on WebGPU"
    ),
    "openvino": Kind(
        "OpenVINOExecutionProvider", "onnxruntime-openvino", "ONNX Runtime {} on OpenVINO"
    ),
    "qnn": Kind(
        "QNNExecutionProvider", "onnxruntime-qnn", "QNN {} for ONNX Runtime", ("folds", "static")
    ),
}


def open_session(provider: str, model: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    if provider != "CPUExecutionProvider":
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    if provider != "QNNExecutionProvider":
        return onnxruntime.InferenceSession(
            model, options, providers=[provider], enable_fallback=False
        )

    import onnxruntime_qnn

    if all(device.ep_name != provider for device in onnxruntime.get_ep_devices()):
        onnxruntime.register_execution_provider_library(
            provider, onnxruntime_qnn.get_library_path()
        )
    devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == provider]
    options.add_provider_for_devices(devices, {"backend_path": onnxruntime_qnn.get_qnn_htp_path()})
    return onnxruntime.InferenceSession(model, options, enable_fallback=False)


def serve(provider: str, pipe: Connection) -> None:
    # Providers print a great deal about the models that they reject.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    while True:
        model, feeds = pipe.recv()
        try:
            session = open_session(provider, model)
            if feeds:
                session.run(None, feeds)
            pipe.send("")
        except Exception as error:  # ONNX Runtime's errors have no common base.
            pipe.send("" if EMULATOR_FAULT in str(error) else str(error) or "It failed.")


class Provider:
    """It works in a process of its own, which a model may kill."""

    def __init__(self, kind: Kind, memory: Path) -> None:
        self.kind = kind
        self._answers: shelve.Shelf[str] = shelve.open(str(memory))  # noqa: SIM115
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._worker = context.Process(target=serve, args=(self.kind.provider, theirs), daemon=True)
        self._worker.start()

    def _ask(self, model: bytes, feeds: dict[str, Any]) -> str:
        try:
            self._pipe.send((model, feeds))
            if self._pipe.poll(PATIENCE):
                return str(self._pipe.recv())
        except (EOFError, ConnectionError):
            pass
        self._worker.kill()
        self._start()
        return "It crashed or hung."

    def error(self, case: Case) -> str:
        """Empty where it runs."""
        model = case.model.SerializeToString()
        key = hashlib.sha256(model).hexdigest()
        if key not in self._answers:
            self._answers[key] = self._ask(model, case.feeds)
        return self._answers[key]

    def runs(self, case: Case | None) -> bool:
        return case is not None and not self.error(case)

    def close(self) -> None:
        self._answers.close()
        self._worker.kill()
