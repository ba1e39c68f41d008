"""Naming the runs of a script that `etfast record` started."""

import ctypes

from ._native import EtfastError, encoded


def set_label(label: str | None) -> bool:
    """Names this process's later runs, in all its threads; None goes back to `--label`, if any.

    Reports keep labels apart. Outside `etfast record` it does nothing, and returns False.
    """
    text = encoded(label)
    if text is not None and not 0 < len(text) <= 255:
        raise EtfastError("a label has 1 to 255 bytes")
    function = getattr(ctypes.CDLL(None), "etf_preload_set_label", None)
    if function is not None and function(text):
        raise MemoryError
    return function is not None
