"""Builds for other systems."""

from .programs import BUILD, ROOT, run


def cross_build(name, targets, **variables):
    """Builds the targets in a folder of that name, and returns it."""
    options = {"ETFAST_DEVELOPER": "ON", "ETFAST_WERROR": "ON", **variables}
    definitions = (f"-D{key}={value}" for key, value in options.items())
    env = {"ETFAST_EXECUTORCH_DIR": ""}
    run("cmake", "-S", ROOT, "-B", BUILD / name, "-G", "Ninja", *definitions, env=env)
    run("cmake", "--build", BUILD / name, "--target", *targets)
    return BUILD / name
