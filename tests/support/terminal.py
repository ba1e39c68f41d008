"""A program's output on a terminal, where one read gives only the part that has arrived."""

import contextlib
import os
import pty
import subprocess


@contextlib.contextmanager
def on_terminal(command, stream, **options):
    """The running process, and the screen that its `stream` ("stdout" or "stderr") goes to."""
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, **{stream: terminal}, **options) as process:
        os.close(terminal)
        yield process, screen
    os.close(screen)


def read_screen(screen, until=None):
    """What is shown, once `until` is among it or every writer is gone."""
    shown = b""
    # Linux ends a terminal's output with EIO.
    with contextlib.suppress(OSError):
        while not (until and until in shown) and (more := os.read(screen, 4096)):
            shown += more
    return shown
