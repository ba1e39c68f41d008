"""A set of remedies, as an export and as the script that repeats it."""

from __future__ import annotations

import importlib
from dataclasses import dataclass, replace
from typing import Any

QUANTIZERS = ("dynamic_int8", "static_int8")
# In the order in which they are applied.
_CHANGES = ("plain_attention", "fold_constants", "channels_last_inputs", *QUANTIZERS)
REMEDIES = (*_CHANGES, "xnnpack_passes")


@dataclass(frozen=True)
class Recipe:
    names: frozenset[str] = frozenset()
    keep_float: tuple[str, ...] = ()

    def adding(self, name: str) -> Recipe:
        if name in QUANTIZERS:
            return Recipe(self.names.difference(QUANTIZERS) | {name})
        return replace(self, names=self.names | {name})

    def _calls(self) -> list[tuple[str, dict[str, Any]]]:
        calls = []
        for name in (name for name in _CHANGES if name in self.names):
            options: dict[str, Any] = {"inputs": None} if name == "static_int8" else {}
            if name in QUANTIZERS and self.keep_float:
                options["keep_float"] = list(self.keep_float)
            calls.append((name, options))
        lowering = "xnnpack_passes" if "xnnpack_passes" in self.names else "lower_to_xnnpack"
        return [*calls, (lowering, {})]

    def export(self, program: Any, calibration: list[Any]) -> Any:
        remedies = importlib.import_module(".remedies", __package__)
        for name, options in self._calls():
            given = {"inputs": calibration} if "inputs" in options else {}
            program = getattr(remedies, name)(program, **options | given)
        return program

    def script(self, calibration_count: int) -> str:
        lines = [
            "import torch",
            "from etfast import remedies",
            "",
            "",
            "def export(module, inputs, dynamic_shapes=None):",
            '    """`inputs` is a list of tuples of arguments."""',
            "    module, example = module.eval(), inputs[0]",
            "    program = torch.export.export(module, example, dynamic_shapes=dynamic_shapes)",
        ]
        for name, options in self._calls():
            given = [f"inputs[:{calibration_count}]"] * ("inputs" in options)
            given += [f"keep_float={value!r}" for key, value in options.items() if key != "inputs"]
            lines.append(f"    program = remedies.{name}({', '.join(['program', *given])})")
        return "\n".join([*lines, "    return program", ""])
