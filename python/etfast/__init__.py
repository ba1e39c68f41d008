"""Read ExecuTorch profiles (ETDumps) quickly, with neither torch nor executorch."""

from ._fleet import FleetResult, to_parquet
from ._native import EtfastError, install_prefix
from ._trace import Trace, read

__all__ = ["EtfastError", "FleetResult", "Trace", "install_prefix", "read", "to_parquet"]
