"""`etfast record` on programs that have no tracer."""

import re
import shlex
import signal
import struct
import sys

import pytest

from tests.support.models import model
from tests.support.programs import BUILD, DEMO_MODEL, etfast, etfast_json, run
from tests.support.scripts import LLM_RUNTIME

UNTRACED = BUILD / "untraced_program"
GENERATE = f"""{LLM_RUNTIME}
from executorch.extension.llm.runner import GenerationConfig, TextLLMRunner
tokens = []
config = GenerationConfig(max_new_tokens=24, temperature=0, echo=False)
TextLLMRunner(*sys.argv[1:]).generate("once upon a time", config, tokens.append)
print("\\ntokens", ascii(tokens))
"""


def groups(dump):
    labels = etfast_json("report", dump)["labels"]
    return [(group["method"], group["input_shapes"], group["runs"]) for group in labels]


def write_tokenizer(path):
    """In llama2.c's format, with as many words as the model has."""
    words = ["<unk>", "<s>", "</s>", *" abcdefghijklmnopqrstuvwxyz"]
    words += [f"word{number}" for number in range(512 - len(words))]
    entries = (struct.pack("<fi", 0, len(word)) + word.encode() for word in words)
    path.write_bytes(struct.pack("<4i", 512, 1, 2, 16) + b"".join(entries))
    return path


def test_the_llm_runner_gives_prefill_and_decode_and_the_same_tokens(tmp_path):
    command = (sys.executable, "-c", GENERATE, model("llm"), write_tokenizer(tmp_path / "t.bin"))
    alone, recorded = (
        re.search("^tokens (.*)", result.stdout, re.M)[1]
        for result in (run(*command), etfast("record", "-o", tmp_path / "llm.etdp", *command))
    )
    assert alone == recorded
    assert len(set(re.findall(r"word\d+", alone))) > 3
    assert groups(tmp_path / "llm.etdp") == [
        ("forward", [[1, 17], [1]], 1),
        ("forward", [[1, 1], [1]], 23),
    ]


@pytest.mark.parametrize("flag", ["-o", "--log", "--drain"])
def test_threads_that_share_a_program_each_get_a_tracer(flag, tmp_path):
    dump = tmp_path / "my recording.etdp"
    last = etfast("record", flag, dump, UNTRACED, DEMO_MODEL, 25, 4, 3).stderr.splitlines()[-1]
    assert shlex.split(last.partition("read it with: ")[2]) == ["etfast", "report", str(dump)]
    assert groups(dump) == [("forward", [[4]], 300)]
    assert etfast_json("check", dump)["unfinished"] == []


def test_a_tracer_ends_with_its_method(tmp_path):
    result = etfast("record", "--log", tmp_path / "a.log", UNTRACED, DEMO_MODEL, 1, 1, 4200)
    assert "no tracer" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.log"]
    assert groups(tmp_path / "a.log") == [("forward", [[4]], 4200)]


def test_nothing_is_added_without_a_file_or_against_the_flag(tmp_path):
    errors = etfast("record", UNTRACED, DEMO_MODEL, env={"ETFAST_ADD_TRACERS": 1}).stderr
    assert "made no ETDumpGen. With -o FILE" in errors
    flags = ("--no-added-tracers", "-o", tmp_path / "out")
    assert "saved" not in etfast("record", *flags, UNTRACED, DEMO_MODEL, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_python_with_sampling_several_methods_a_fork_and_a_kill(tmp_path):
    script = """
import os, signal, sys, torch
from executorch.runtime import Runtime
program = Runtime.get().load_program(sys.argv[1])
embed, decode = program.load_method("embed"), program.load_method("decode")
def serve(count):
    for _ in range(count):
        embed.execute([torch.ones(4)]), decode.execute([torch.ones(1, 16)])
serve(8)
if os.fork() == 0:
    for _ in range(4):
        embed.execute([torch.ones(4)])
    os._exit(0)
os.wait()
serve(8)
os.kill(os.getpid(), signal.SIGKILL)
"""
    command = (sys.executable, "-c", script, model("several_methods"))
    etfast("record", "--profile-every", 4, "-o", tmp_path / "out", *command, status=-signal.SIGKILL)
    labels = etfast_json("report", tmp_path / "out")["labels"]
    assert [(group["method"], group["runs"], group["detailed_runs"]) for group in labels] == [
        ("embed", 20, 5),
        ("decode", 16, 4),
    ]
