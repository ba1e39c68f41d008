"""First lines for the Python programs that tests record.

They load the wheel's runtime without its exporter, whose import takes three times as long as
PyTorch's. test_stand_in and test_added_tracers import the runtime in the usual ways.
"""

from .programs import SITE_PACKAGES

RUNTIME = """
import os, signal, sys, torch
from executorch.extension.pybindings import _C as lib
"""
(_LLM_KERNELS,) = SITE_PACKAGES.glob("executorch/extension/llm/custom_ops/*custom_ops_aot_lib.*")
LLM_RUNTIME = f"{RUNTIME}torch.ops.load_library({str(_LLM_KERNELS)!r})\n"
