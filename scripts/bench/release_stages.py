"""Whether anything became slower: the other stages' timed commands, with both builds in turns."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from measure import RELEASE, Result, Row, Stage, in_turns, released, run, versus

OUR_PROGRAMS = "ac-", "coding", "product", "taskset"


def timed(command: list[str], threads: int, environment: dict[str, str]) -> Result:
    with mock.patch.dict(os.environ, environment):
        result = run(*command, threads=threads)
    # A trainer's own rate leaves out reading the data, as its row does.
    speed = result.get("samples_per_second")
    return result | {"rate": speed} if speed else result


def against_release(_: Path) -> Iterator[Row]:
    build = released().parent
    earlier = {
        "PATH": f"{build / 'bin'}:{build / 'bench'}:{os.environ['PATH']}",
        "PYTHONPATH": str(build / "python"),
    }
    for file in sorted(Path("results").glob("*.commands")):
        commands = json.loads(file.read_text())
        if str(build) in str(commands):
            continue  # that stage compares with the release itself
        for command, threads in commands:
            is_ours = command[0].startswith(OUR_PROGRAMS) or "package_coding.py" in command[1]
            is_new = command[0].startswith("ac-") and not released(command[0]).exists()
            if not is_ours or is_new:
                continue
            name = f"{file.stem}: {' '.join(Path(word).name for word in command)[:100]}"
            try:
                sides = (partial(timed, command, threads, own) for own in ({}, earlier))
                ours, theirs = in_turns(2, *sides)
                yield versus(name, RELEASE, ours, theirs)
            except RuntimeError:
                yield Row(name, "", f"{RELEASE} cannot run it")


STAGES = [Stage("against-release", against_release, None, is_optional=True)]
