"""Exported models, kept in build/ until the script or the pinned packages change."""

import fcntl
import hashlib

from .programs import BUILD, ROOT


def model(name):
    """The path of the .pte file. Its ETRecord lies beside it."""
    sources = (
        *sorted((ROOT / "tests/models").glob("*.py")),
        ROOT / "requirements/test.txt",
        ROOT / "requirements/executorch.mk",
    )
    version = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:12]
    path = BUILD / "models" / version / f"{name}.pte"
    path.parent.mkdir(parents=True, exist_ok=True)
    # Tests run in two processes.
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            from tests.models.export import export

            export(name, path, etrecord=name not in ("add_chain", "key_frames"))
    return path


def with_layers(name):
    """The flags that give a command the model and its ETRecord."""
    return ("--pte", model(name), "--etrecord", model(name).with_suffix(".etrecord"))
