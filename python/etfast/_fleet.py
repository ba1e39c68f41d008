"""Many devices' dumps as one Parquet data set."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ._columns import require
from ._native import EtfastError, StrPath
from ._trace import read


@dataclass
class FleetResult:
    written: int = 0
    events: int = 0
    failed: dict[str, str] = field(default_factory=dict)  # The cause, by path.


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done} of {total} dumps", end="\n" if done == total else "", file=sys.stderr)


def _write_part(path: str, part: Path, tick_hz: float | None) -> int:
    import numpy
    import pyarrow.parquet

    with read(path, tick_hz=tick_hz) as trace:
        table = trace.to_arrow()
    name = os.fsencode(path).decode(errors="backslashreplace")
    files = pyarrow.DictionaryArray.from_arrays(numpy.zeros(len(table), "int32"), [name])
    # Readers of a data set pass over names that start with a dot.
    partial = part.with_name(f".{part.stem}.part")
    try:
        pyarrow.parquet.write_table(table.add_column(0, "file", files), partial)
        partial.replace(part)
    finally:
        partial.unlink(missing_ok=True)
    return len(table)


def to_parquet(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    tick_hz: float | None = None,
    progress: Callable[[int, int], None] | None = _show_progress,
) -> FleetResult:
    """Writes each dump as one file in the folder `out`, with its path in the column `file`.

    Only one dump is in memory at a time. A bad one is named on standard error and in the result,
    and the rest go on. `progress` gets the number done and the total; a terminal shows them
    by default.
    """
    require("pyarrow.parquet", "arrow")
    require("numpy", "arrow")
    names = [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    folder = Path(out)
    if folder.is_file() or any(folder.glob("*.parquet")):
        raise EtfastError(
            f"{folder} already holds data, which would be mixed with this; name a new folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    result = FleetResult()
    for index, name in enumerate(names):
        try:
            result.events += _write_part(name, folder / f"part-{index:06}.parquet", tick_hz)
            result.written += 1
        except EtfastError as error:
            result.failed[name] = str(error)
            print(f"etfast: {_printable(str(error))}", file=sys.stderr)
        if progress:
            progress(index + 1, len(names))
    return result
