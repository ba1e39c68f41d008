"""The command `accuracy`."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _command
from ._native import EtfastError, StrPath
from ._profile import Program, input_flags, save_program


def accuracy(
    model: StrPath | Program,
    inputs: Any = None,
    *,
    etrecord: StrPath | None = None,
    method: str | None = None,
    device: str | None = None,
    html: StrPath | None = None,
    flags: Sequence[str] = (),
) -> dict[str, Any]:
    """What `etfast accuracy --format json` prints.

    `model` and `inputs` are as for `etfast.profile`, and `inputs` may also be a list of such
    inputs. `html` also saves the page.
    """
    with tempfile.TemporaryDirectory(prefix="etfast-") as name:
        folder = Path(name)
        if not isinstance(model, str | os.PathLike):
            model, own_etrecord = save_program(model, folder)
            etrecord = etrecord or own_etrecord
        if not etrecord:
            raise EtfastError("pass etrecord=, or a program exported with generate_etrecord=True")
        words = _command.flags(
            format="json", etrecord=etrecord, method=method, html=html, device=device
        )
        words += [f"--data={path}" for path in folder.glob("*.ptd")]
        for number, sample in enumerate(inputs if isinstance(inputs, list) else [inputs]):
            (folder / str(number)).mkdir()
            words += input_flags(sample, folder / str(number))
        output = _command.run("accuracy", os.path.abspath(model), *words, *flags)
    result: dict[str, Any] = json.loads(output)
    return result
