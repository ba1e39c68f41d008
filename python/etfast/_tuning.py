"""What `etfast.tune` has found."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _native
from ._native import StrPath


@dataclass(frozen=True)
class Step:
    """One remedy that was tried. Its speed-up is against the best export before it."""

    remedy: str
    is_kept: bool
    outcome: str
    speedup: float | None = None
    snr_db: float | None = None
    keep_float: tuple[str, ...] = ()


@dataclass
class Tuning:
    """The fastest export whose outputs held. `speedup` and `snr_db` are against a plain one."""

    program: Any = field(repr=False)
    script: str
    machine: str
    latency_us: float
    speedup: float = 1.0
    snr_db: float = float("inf")
    steps: list[Step] = field(default_factory=list)
    ending: str = "No other remedy applies."

    def save(self, path: StrPath) -> None:
        """Writes the .pte file, and its ETRecord beside it."""
        if Path(path).suffix != ".pte":
            raise _native.EtfastError(f"{path}: a model's name must end in .pte")
        Path(path).write_bytes(self.program.buffer)
        self.program.get_etrecord().save(str(Path(path).with_suffix(".etrecord")))

    def _headline(self) -> str:
        is_exact = self.snr_db == float("inf")
        outputs = "the same outputs" if is_exact else f"an output SNR of {self.snr_db:.1f} dB"
        speed = f"{self.speedup:.2f} times as fast ({self.latency_us / 1000:.3g} ms)"
        return f"{speed}, with {outputs}. Measured on {self.machine}. {self.ending}"

    def _rows(self) -> list[tuple[str, str, str, str]]:
        return [
            (
                step.remedy,
                "" if step.speedup is None else f"{step.speedup:.2f}x",
                "" if step.snr_db is None else f"{step.snr_db:.1f} dB",
                step.outcome,
            )
            for step in self.steps
        ]

    def __str__(self) -> str:
        lines = ("{:21} {:>7} {:>9}  {}".format(*row) for row in self._rows())
        return "\n".join([self._headline(), "", *lines])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: tuple[str, ...]) -> str:
            start = f'<{tag} style="text-align: left; padding-right: 1em">'
            joined = "".join(f"{start}{html.escape(cell)}</{tag}>" for cell in cells)
            return f"<tr>{joined}</tr>"

        table = line("th", ("Remedy", "Speed-up", "SNR", "Outcome"))
        table += "".join(line("td", row) for row in self._rows())
        headline, script = html.escape(self._headline()), html.escape(self.script)
        return f'<p>{headline}</p><table>{table}</table><pre style="overflow: auto">{script}</pre>'
