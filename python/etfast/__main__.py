"""The `etfast` command: hands over to the C program."""

import importlib.util
import os
import signal
import sys
from pathlib import Path

from ._native import installed_file


def main() -> None:
    # The runner looks for ExecuTorch next door; it may also be on another entry of sys.path.
    spec = importlib.util.find_spec("executorch") if sys.argv[1:2] in (["run"], ["diff"]) else None
    variable = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"
    for folder in (spec.submodule_search_locations if spec else None) or ():
        paths = [str(Path(folder, "lib")), os.environ.get(variable)]
        os.environ[variable] = os.pathsep.join(filter(None, paths))
    if sys.argv[1:2] != ["record"]:
        os.environ.setdefault("ETFAST_PYTHON", sys.executable)
    # Python ignores these, and a recorded program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = str(installed_file("bin", "etfast"))
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
