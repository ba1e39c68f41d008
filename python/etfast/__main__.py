"""The `etfast` command: hands over to the C program."""

import os
import signal
import sys

from ._command import environment
from ._native import installed_file


def main() -> None:
    command = sys.argv[1] if sys.argv[1:] else ""
    runs_models = command in ("run", "diff", "accuracy")
    # A recorded program gets the environment as it is.
    variables = os.environ if command == "record" else environment(runs_models)
    # Python ignores these, and a recorded program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = str(installed_file("bin", "etfast"))
    os.execve(program, [program, *sys.argv[1:]], variables)


if __name__ == "__main__":
    main()
