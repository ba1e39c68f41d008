"""Dumps that flatc writes from JSON, so that no input of the reader comes from our own writer."""

import json

from .programs import FLATC, SCHEMA, run

MS = 1_000_000


def span(name, start, end, instruction=None):
    place = (
        {"chain_index": -1, "instruction_id": 0}
        if instruction is None
        else {"instruction_id": instruction}
    )
    return {"profile_event": {"name": name, "start_time": start, "end_time": end, **place}}


def execute(start, end):
    return span("Method::execute", start, end)


def kernel(name, start, end, instruction, margin=0):
    return [
        span(f"native_call_{name}", start, end, instruction),
        span("OPERATOR_CALL", start - margin, end + margin, instruction),
    ]


def delegate(identifier, start, end, instruction=0, metadata=()):
    key = "delegate_debug_id_int" if isinstance(identifier, int) else "delegate_debug_id_str"
    fields = {key: identifier, "start_time": start, "end_time": end, "instruction_id": instruction}
    return {"profile_event": {**fields, "delegate_debug_metadata": list(metadata)}}


def value(instruction, **entry):
    return {"debug_event": {"instruction_id": instruction, "debug_entry": entry}}


def tensor(instruction, dtype, sizes, strides, offset):
    return value(
        instruction,
        val="Tensor",
        tensor={
            "scalar_type": dtype,
            "sizes": list(sizes),
            "strides": list(strides),
            "offset": offset,
        },
    )


def block(*events, name="Execute", **fields):
    flat = [one for event in events for one in (event if isinstance(event, list) else [event])]
    return {"name": name, "events": flat, **fields}


def load_block():
    return block(
        span("Method::init", 100, 900), span("Program::load_method", 50, 1000), name="Default"
    )


def timed_runs(runs, name="Execute"):
    """A block for each run, which is a list of (operator, nanoseconds)."""
    blocks, now = [], MS
    for operators in runs:
        start, events = now, []
        for instruction, (operator, duration) in enumerate(operators):
            events += kernel(operator, now, now + duration, instruction)
            now += duration
        blocks.append(block(events, execute(start, now), name=name))
    return blocks


def write(path, blocks, schema=SCHEMA):
    source = path.with_suffix(".json")
    text = json.dumps({"run_data": blocks}).replace("NaN", "nan").replace("\\udcff", "\\xff")
    source.write_text(text)
    run(
        FLATC,
        "--binary",
        "--size-prefixed",
        "--allow-non-utf8",
        "-I",
        SCHEMA.parent,
        "-o",
        path.parent,
        schema,
        source,
    )
    return path


ODD_NAMES = [
    '{"kernel": "conv", "args": [1, 2]}',
    "back\\slash\nnewline",
    "bad\udcffbyte",
    "=1+1",
    "</script><b>x</b>",
    "\x1b[31mred",
    "畳み込み",
]
ODD_NAMES_IN_JSON = [name.replace("\udcff", "\ufffd") for name in ODD_NAMES]


def odd_names_block():
    events = [delegate(name, 10 * i, 10 * i + 5) for i, name in enumerate(ODD_NAMES)]
    return block(events, span("DELEGATE_CALL", 0, 100, 0), execute(0, 100))
