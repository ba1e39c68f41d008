"""Profile ExecuTorch models, and read their profiles (ETDumps), without importing torch."""

import importlib
from types import ModuleType

from ._accuracy import accuracy
from ._fleet import FleetResult, to_parquet
from ._label import set_label
from ._native import EtfastError, install_prefix
from ._profile import profile
from ._questions import diff, memory
from ._trace import Trace, read
from ._tune import tune
from ._tuning import Step, Tuning

__all__ = [
    "EtfastError",
    "FleetResult",
    "Step",
    "Trace",
    "Tuning",
    "accuracy",
    "diff",
    "install_prefix",
    "memory",
    "profile",
    "read",
    "set_label",
    "to_parquet",
    "tune",
]


def __getattr__(name: str) -> ModuleType:
    # It imports PyTorch, so it is loaded only on request.
    if name == "remedies":
        return importlib.import_module(".remedies", __name__)
    raise AttributeError(f"module 'etfast' has no attribute {name!r}")
