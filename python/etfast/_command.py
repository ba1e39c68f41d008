"""The C program, for what needs a process of its own: running a model."""

import importlib.util
import os
import subprocess
import sys
import warnings
from pathlib import Path

from ._native import EtfastError, StrPath, installed_file


def environment(runs_models: bool) -> dict[str, str]:
    """This process's, with the way to its own Python and, if needed, its ExecuTorch."""
    variables = {"ETFAST_PYTHON": sys.executable, **os.environ}
    # The runner looks for ExecuTorch next door; it may also be on another entry of sys.path.
    spec = importlib.util.find_spec("executorch") if runs_models else None
    variable = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"
    for folder in (spec.submodule_search_locations if spec else None) or ():
        paths = [str(Path(folder, "lib")), variables.get(variable)]
        variables[variable] = os.pathsep.join(filter(None, paths))
    return variables


def flags(**values: object) -> list[str]:
    """`new_tokens=8` gives --new-tokens=8, True a switch, and None or False nothing."""
    return [
        f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"
        for name, value in values.items()
        if value is not None and value is not False
    ]


def run(*words: StrPath) -> bytes:
    """Gives its output. Its complaints become an EtfastError, and its warnings Python's."""
    command = [installed_file("bin", "etfast"), *words]
    result = subprocess.run(
        command, capture_output=True, env=environment(True), stdin=subprocess.DEVNULL
    )
    messages = result.stderr.decode(errors="replace").strip().removeprefix("etfast: ")
    if result.returncode < 0:
        raise EtfastError(
            f"the model's process died of signal {-result.returncode}. {messages}".strip()
        )
    # A gate that failed, or could not decide, says so in its result.
    if result.returncode not in (0, 1, 3):
        raise EtfastError(messages)
    if messages:
        warnings.warn(messages, stacklevel=3)
    return result.stdout
