"""A greedy search: try the remedy that the findings name, and keep it if `diff` says so."""

from __future__ import annotations

import copy
import json
import math
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _columns, _command
from ._accuracy import accuracy
from ._native import EtfastError
from ._profile import input_flags, save_program
from ._recipe import QUANTIZERS, REMEDIES, Recipe
from ._tuning import Step, Tuning

Metric = Callable[[list[list[Any]], list[list[Any]]], bool]

# Sums in another order stay above these.
_ROUNDING_DB, _ROUNDING_DB_IN_16_BITS = 80, 35
_OF_FLOAT_LAYERS = ("weight_bound", "compute_bound", "all_logits")
_MOST_ROUNDS, _MOST_CHECKS, _DIFF_SECONDS = 5, 8, 8


class _OutOfTimeError(Exception):
    pass


@dataclass
class _Export:
    recipe: Recipe
    program: Any
    pte: Path
    etrecord: Path | None


def _worst_layers(rows: list[dict[str, Any]], missing_db: float) -> list[str]:
    """Enough to remove that much noise, taking first those with the most of it for their time."""
    noisy = [(10 ** (-row["impact_db"] / 10), row) for row in rows if row["impact_db"] is not None]
    noisy.sort(key=lambda pair: -pair[0] / ((pair[1]["module_time_percent"] or 0) + 0.5))
    excess = sum(noise for noise, _ in noisy) * (1 - 10 ** (-missing_db / 10))
    names = []
    for noise, row in noisy:
        if excess <= 0:
            break
        names += row["keep_float"]
        excess -= noise
    return names


@dataclass
class _Search:
    exported: Any
    samples: list[Any]
    folder: Path
    threads: int
    device: str | None
    end: float
    least_db: float
    metric: Metric | None
    remedies: set[str]
    say: Callable[[str], None]
    export_seconds = 0.0

    def __post_init__(self) -> None:
        unseen = min(max(len(self.samples) // 4, 1), _MOST_CHECKS)
        self.calibration, self.checks = self.samples[:-unseen], []
        for number, sample in enumerate(self.samples[-unseen:]):
            (self.folder / f"input{number}").mkdir()
            self.checks.append(input_flags(sample, self.folder / f"input{number}"))
        self.plain = self.best = self.export(Recipe())
        report = self.ask("run", self.plain.pte, *self.checks[0], "--runs=10", "--seconds=2")
        cpu, model = report["context"]["cpu"], report["context"]["device"]
        name = f"{model} ({cpu})" if self.device and model != "not known" else cpu
        machine = f"{name}, on {self.threads} thread{'s' * (self.threads > 1)}"
        script, latency_us = Recipe().script(0), report["summary"]["latency_p50_us"]
        self.result = Tuning(self.plain.program, script, machine, latency_us)

    def flags(self) -> list[str]:
        return _command.flags(threads=self.threads, device=self.device)

    def ask(self, *words: Any) -> Any:
        return json.loads(_command.run(*words, *self.flags(), "--format=json"))

    def export(self, recipe: Recipe) -> _Export:
        """An export cannot be stopped, so none starts that would end too late."""
        start = time.monotonic()
        if self.export_seconds and start + self.export_seconds > self.end:
            raise _OutOfTimeError
        program = recipe.export(self.exported, self.calibration)
        files = save_program(program, Path(tempfile.mkdtemp(dir=self.folder)))
        self.export_seconds = time.monotonic() - start
        return _Export(recipe, program, *files)

    def named_remedies(self) -> list[str]:
        """Those that leave the outputs alone come first."""
        flags = (f"--etrecord={self.best.etrecord}", *self.checks[0], "--runs=30", "--seconds=3")
        findings = self.ask("run", self.best.pte, *flags)["findings"]
        names = [one["remedy"] for one in findings]
        # Also where the best cure is a change to the model, which only the user can make.
        if any(one["rule"] in _OF_FLOAT_LAYERS for one in findings):
            names += QUANTIZERS
        return sorted(
            (name for name in names if name in self.remedies), key=QUANTIZERS.__contains__
        )

    def outputs_of(self, export: _Export) -> list[list[Any]]:
        numpy, found = _columns.require("numpy", "arrow"), []
        for check in self.checks:
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            dump, buffer = folder / "dump", folder / "buffer"
            self.ask(
                "run", export.pte, *check, f"--tensors={buffer}", f"-o{dump}", "--capture-ops=none"
            )
            _command.run("tensors", dump, f"--buffer={buffer}", f"--save={folder}")
            found.append([numpy.load(path) for path in sorted(folder.glob("*_output.npy"))])
        return found

    def snr_db(self, export: _Export) -> float:
        """Of the worst output, on inputs that calibration has not seen."""
        worst = math.inf
        for check in self.checks:
            diff = self.ask(
                "diff", self.plain.pte, export.pte, *check, "--runs=1", "--seconds=0.01"
            )
            for one in (one for one in diff["outputs"] if not one["identical"]):
                worst = min(worst, -math.inf if one["snr_db"] is None else one["snr_db"])
        return worst

    def compare(self, before: _Export, after: _Export) -> tuple[float, dict[str, Any]]:
        seconds = max(min(_DIFF_SECONDS, self.end - time.monotonic()), 1)
        diff = self.ask("diff", before.pte, after.pte, *self.checks[0], f"--seconds={seconds}")
        return 1 / (1 + diff["summary"]["latency_change_percent"] / 100), diff["summary"]

    def holds(self, export: _Export, snr_db: float) -> bool:
        if snr_db < self.least_db or snr_db == -math.inf:
            return False
        return not self.metric or bool(self.metric(*map(self.outputs_of, (self.plain, export))))

    def keep(self, export: _Export, snr_db: float, measured: tuple[float, dict[str, Any]]) -> None:
        speedup, summary = measured if self.best is self.plain else self.compare(self.plain, export)
        script, latency_us = (
            export.recipe.script(len(self.calibration)),
            summary["after_latency_p50_us"],
        )
        self.best = export
        self.result = replace(
            self.result,
            program=export.program,
            script=script,
            speedup=speedup,
            snr_db=snr_db,
            latency_us=latency_us,
        )

    def attempt(self, name: str) -> Step:
        recipe, step = self.best.recipe.adding(name), Step(name, False, "")
        for _ in range(_MOST_ROUNDS):
            try:
                export = self.export(recipe)
            except EtfastError:
                if not recipe.keep_float:
                    raise
                break  # Nothing is left to quantize.
            snr_db, measured = self.snr_db(export), self.compare(self.best, export)
            step = Step(name, False, "not faster", measured[0], snr_db, recipe.keep_float)
            if measured[1]["verdict"] != "faster":
                return step
            if self.holds(export, snr_db):
                self.keep(export, snr_db, measured)
                floats = f", with {len(recipe.keep_float)} layers in float" * bool(
                    recipe.keep_float
                )
                return replace(step, is_kept=True, outcome=f"kept{floats}")
            if name not in QUANTIZERS:
                break
            rows = accuracy(
                export.pte,
                (self.calibration or self.samples)[:2],
                etrecord=export.etrecord,
                flags=self.flags(),
            )["rows"]
            missing_db = min(self.least_db - snr_db + 1, 20) if snr_db < self.least_db else 6
            kept = tuple(dict.fromkeys([*recipe.keep_float, *_worst_layers(rows, missing_db)]))
            if kept == recipe.keep_float:
                break
            self.say(f"{name} gives {snr_db:.1f} dB; trying with {len(kept)} layers in float")
            recipe = replace(recipe, keep_float=kept)
        return replace(step, outcome="the outputs changed too much")

    def add(self, step: Step) -> None:
        """One quantizer takes the place of the other, which is then no longer kept."""
        steps = self.result.steps
        for index, earlier in enumerate(steps):
            if earlier.is_kept and earlier.remedy not in self.best.recipe.names:
                steps[index] = replace(earlier, is_kept=False, outcome=f"replaced by {step.remedy}")
        steps.append(step)

    def run(self) -> None:
        # A quantizer is tried once, also after the other has cured the finding.
        waiting, tried = self.named_remedies(), set[str]()
        while name := next((name for name in waiting if name not in tried), None):
            tried.add(name)
            self.say(f"trying {name}")
            try:
                step = self.attempt(name)
            except _OutOfTimeError:
                raise
            except Exception as error:
                cause = (str(error).strip() or repr(error)).splitlines()[0]
                step = Step(name, False, f"failed: {cause[:200]}")
            self.add(step)
            self.say(
                f"{name}: {step.outcome}" + (f" ({step.speedup:.2f}x)" if step.speedup else "")
            )
            if step.is_kept:
                waiting = self.named_remedies() + [one for one in waiting if one in QUANTIZERS]


def tune(
    module: Any,
    inputs: Any,
    *,
    dynamic_shapes: Any = None,
    min_snr_db: float | None = None,
    metric: Metric | None = None,
    channels_last: bool = False,
    threads: int = 1,
    device: str | None = None,
    seconds: float = 600,
    progress: bool = True,
) -> Tuning:
    """Exports a module for XNNPACK, and makes it as fast as it can while the outputs hold.

    `inputs` is a tensor or a tuple of arguments, or a list of those. The last quarter of a list
    checks the outputs, and the rest calibrates. By default the outputs stay as they are, up to
    float rounding. `min_snr_db` or `metric` allows quantization: `metric(expected, found)` gets a
    list of outputs for each checked input, and returns whether they are good enough.
    `channels_last` allows a model that takes its images as NHWC. `device` is where to measure.
    """
    torch, end = _columns.require("torch", "executorch"), time.monotonic() + seconds
    listed = inputs if isinstance(inputs, list) else [inputs]
    samples = [one if isinstance(one, tuple) else (one,) for one in listed]
    if not samples or not isinstance(module, torch.nn.Module):
        raise EtfastError("tune takes a torch.nn.Module, and at least one input")
    remedies = set(REMEDIES) - ({"channels_last_inputs"} if not channels_last else set())
    if min_snr_db is None and metric is None:
        remedies -= set(QUANTIZERS)
        is_short = any(one.element_size() == 2 for one in module.parameters())
        min_snr_db = _ROUNDING_DB_IN_16_BITS if is_short else _ROUNDING_DB

    def say(text: str) -> None:
        if progress:
            print(f"etfast: {text}", file=sys.stderr, flush=True)

    with tempfile.TemporaryDirectory(prefix="etfast-") as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        say("exporting the model as it is")
        own = copy.deepcopy(module).eval().requires_grad_(False)
        exported = torch.export.export(
            own, copy.deepcopy(samples[0]), dynamic_shapes=dynamic_shapes
        )
        least_db = -math.inf if min_snr_db is None else min_snr_db
        search = _Search(
            exported, samples, Path(folder), threads, device, end, least_db, metric, remedies, say
        )
        try:
            search.run()
        except _OutOfTimeError:
            search.result.ending = "The time ran out."
        except KeyboardInterrupt:
            search.result.ending = "It was interrupted."
    return search.result
