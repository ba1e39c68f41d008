"""Running a model: its files and inputs go to a folder, and `etfast run` does the rest."""

from __future__ import annotations

import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from . import _columns, _command
from ._native import EtfastError, StrPath
from ._trace import Trace


class Program(Protocol):
    """What ExecuTorch's `to_executorch()` returns."""

    def write_to_file(self, open_file: BinaryIO) -> None: ...

    def write_tensor_data_to_file(self, outdir: str) -> None: ...

    def get_etrecord(self) -> Any: ...


def save_program(program: Program, folder: Path) -> tuple[Path, Path | None]:
    if not hasattr(program, "write_to_file"):
        raise EtfastError(
            f"cannot run a {type(program).__name__}: pass a .pte file, or what "
            "to_edge_transform_and_lower(..., generate_etrecord=True).to_executorch() returns"
        )
    pte, etrecord = folder / "model.pte", folder / "model.etrecord"
    with pte.open("wb") as file:
        program.write_to_file(file)
    program.write_tensor_data_to_file(str(folder))
    try:
        record = program.get_etrecord()
    except RuntimeError:  # It was exported without one.
        return pte, None
    record.save(str(etrecord))
    return pte, etrecord


def _copy_model(path: StrPath, folder: Path) -> Path:
    """Reports read the model again, and by then it may have been exported anew."""
    (folder / "model").mkdir()
    try:
        return Path(shutil.copyfile(path, folder / "model" / Path(path).name))
    except OSError as error:
        raise EtfastError(f"{os.fspath(path)}: {error.strerror or error}") from None


def _save_tensor(tensor: Any, path: Path) -> None:
    numpy = _columns.require("numpy", "arrow")
    if hasattr(tensor, "detach"):
        tensor = tensor.detach().cpu()
        try:
            # Either side of a diff can then take it.
            tensor = (tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor).numpy()
        except TypeError:  # NumPy has no such type, as with float8.
            raw = tensor.contiguous().flatten().view(_columns.require("torch", "executorch").uint8)
            tensor = raw.numpy().view(f"V{tensor.element_size()}").reshape(tensor.shape)
    with path.open("wb") as file:
        numpy.save(file, tensor, allow_pickle=False)


def _is_file(value: Any, is_alone: bool) -> bool:
    """A method may have a constant string among its arguments."""
    if isinstance(value, str):
        return is_alone or value.endswith((".npy", ".npz", ".bin", ".raw")) or os.path.isfile(value)
    return isinstance(value, os.PathLike)


def input_flags(inputs: Any, folder: Path) -> list[str]:
    flags = []
    for number, value in enumerate(inputs if isinstance(inputs, list | tuple) else [inputs]):
        if _is_file(value, is_alone=value is inputs):
            flags += _command.flags(input=os.fspath(value))
            continue
        # The export has made these constants.
        if value is None or (isinstance(value, int | float | str) and not hasattr(value, "shape")):
            continue
        if not hasattr(value, "shape"):
            raise EtfastError(
                f"input {number} is a {type(value).__name__}, not an array or a tensor"
            )
        path = folder / f"input {number}"  # Errors call it by this name.
        _save_tensor(value, path)
        flags += _command.flags(input=path)
    return flags


def _open(dump: StrPath, etrecord: StrPath | None, pte: Path) -> Trace:
    """The runs are worth keeping, also if the ETRecord is of no use."""
    try:
        trace = Trace([dump], etrecord, None, None, pte)
        if etrecord:
            trace.notes()
    except EtfastError as error:
        trace = Trace([dump], None, None, None, pte)
        warnings.warn(f"{error}. The trace has no layers.", stacklevel=3)
    return trace


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child leaves it to its parent.
        shutil.rmtree(folder, ignore_errors=True)


def profile(
    model: StrPath | Program,
    inputs: Any = None,
    *,
    etrecord: StrPath | None = None,
    method: str | None = None,
    runs: int | None = None,
    threads: int | None = None,
    device: str | None = None,
    peaks: bool = False,
    output: StrPath | None = None,
    flags: Sequence[str] = (),
) -> Trace:
    """Runs a model here or on a `device`, as `etfast run` does, and returns its trace.

    `model` is a .pte file, or an exported program, which brings its ETRecord if it has one.
    `inputs` is an array, a tensor or a file, or a tuple of them in the method's order. `output`
    also saves the dump. `flags` are any others of `etfast run`, such as ["--new-tokens", "32"].
    """
    folder = Path(tempfile.mkdtemp(prefix="etfast-"))
    try:
        if isinstance(model, str | os.PathLike):
            pte = _copy_model(model, folder)
        else:
            pte, own_etrecord = save_program(model, folder)
            etrecord = etrecord or own_etrecord
        dump = folder / "profile.etdp" if output is None else output
        _command.run(
            "run",
            pte,
            *_command.flags(method=method, runs=runs, threads=threads, peaks=peaks, output=dump),
            *_command.flags(etrecord=etrecord, device=device),
            *(f"--data={path}" for path in folder.glob("*.ptd")),
            *input_flags(inputs, folder),
            *flags,
        )
        trace = _open(dump, etrecord, pte)
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(trace, _remove, folder, os.getpid())
    return trace
