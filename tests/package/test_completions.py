"""Completion with Tab, in real shells on a terminal."""

import os
import re

import pexpect
import pytest

from tests.support.programs import BUILD, etfast, require_program

STARTS = {
    "bash": ("bash --norc", ""),
    "zsh": ("zsh -f", "autoload -U compinit; compinit -u -D; "),
}


@pytest.fixture(scope="module", params=STARTS)
def completed(request, tmp_path_factory):
    """What the shell makes of a line after one Tab."""
    require_program(request.param, request.param)
    folder, (command, set_up) = tmp_path_factory.mktemp("shell"), STARTS[request.param]
    (folder / "some.etdp").touch()
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "TERM": "dumb", "HOME": str(folder)}
    shell = pexpect.spawn(command, cwd=folder, env=env, encoding="utf-8", dimensions=(50, 200))
    script = f'eval "$(etfast --completions {request.param})"'
    shell.sendline(f'{set_up}{script}; etfast() {{ echo "got<$*>"; }}')

    def complete(line):
        shell.sendline(f"etfast {line}\t")
        shell.expect(r"got<([^$>]*)>")
        return shell.match[1]

    yield complete
    shell.close(force=True)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("repo", "report"),
        ("report so", "report some.etdp"),
        ("report --etr", "report --etrecord"),
        ("report --by mod", "report --by module"),
        ("report --by=mod", "report --by=module"),
        ("report --pte so", "report --pte some.etdp"),
        ("report --top xy", "report --top xy"),
        ("run --detail k", "run --detail kernels"),
        ("record --detail k", "record --detail kernels"),
        ("diff --save-b", "diff --save-before"),
    ],
)
def test_tab_completes_commands_flags_values_and_files(typed, expected, completed):
    assert completed(typed).removesuffix("=") == expected


@pytest.mark.parametrize("shell", STARTS)
def test_a_script_has_every_flag_of_the_help(shell):
    script = etfast("--completions", shell).stdout
    for command in ("run", "diff", "tensors"):
        own = script.partition(f"  {command})\n")[2].partition(";;")[0]
        flags = re.findall(r"(?m)^  (?:-o, )?(--\S+)", etfast(command, "--help").stdout)
        assert len(flags) > 10
        assert [flag for flag in flags if not re.search(rf"{flag}[ =\[]", own)] == []
    assert "bash or zsh" in etfast("--completions", "fish", status=2).stderr
