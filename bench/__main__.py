"""`make bench` runs every benchmark; `make bench BENCH="chain spans"` runs some."""

import importlib
import shutil
import sys

from tests.support.programs import BUILD

from .results import WORK, Results

SECTIONS = {
    "recording": ("chain", "unmodified", "tracers", "spans", "events", "endless"),
    "reading": ("commands", "scaling", "nan_search", "fleet"),
    "real_models": ("models",),
    "states": ("states",),
    "growth": ("growth",),
    "emulated": ("aarch64",),
    "clock": ("ordered_clock",),
    "layers": ("placement", "by_module"),
    "explaining": ("flops", "peaks", "advice", "large_model"),
    "defaults": ("budget", "true_latency", "tax", "host_memory"),
    "gate": ("gate",),
    "accuracy": ("culprits", "ranking"),
    "tuning": ("tune", "tune_others"),
    "devices": ("device",),
    "llm": ("tokens",),
}


def main() -> None:
    modules = {name: module for module, names in SECTIONS.items() for name in names}
    chosen = sys.argv[1:] or list(modules)
    if unknown := set(chosen) - set(modules):
        sys.exit(f"no benchmark is named {unknown.pop()}; there are: {' '.join(modules)}")
    results = Results()
    for name in chosen:
        shutil.rmtree(WORK, ignore_errors=True)
        WORK.mkdir()
        getattr(importlib.import_module(f"bench.{modules[name]}"), name)(results)
    shutil.rmtree(WORK)
    if results.targets:
        results.print_targets()
    (BUILD / "bench.json").write_text(results.to_json())
    print("\nThe same figures are in build/bench.json.")


if __name__ == "__main__":
    main()
