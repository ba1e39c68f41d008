"""Profile ExecuTorch models, and read their profiles (ETDumps), without importing torch."""

from ._accuracy import accuracy
from ._fleet import FleetResult, to_parquet
from ._label import set_label
from ._native import EtfastError, install_prefix
from ._profile import profile
from ._questions import diff, memory
from ._trace import Trace, read

__all__ = [
    "EtfastError",
    "FleetResult",
    "Trace",
    "accuracy",
    "diff",
    "install_prefix",
    "memory",
    "profile",
    "read",
    "set_label",
    "to_parquet",
]
