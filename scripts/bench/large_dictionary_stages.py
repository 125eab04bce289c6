"""Learning a dictionary whose statistics are too large to hold whole."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import RELEASE, Row, Stage, Topic, agree, in_turns, released, tool, versus

ATOMS, STEPS = 16384, 10


def large_dictionary(data: Path) -> Iterator[Row]:
    inputs = data / "sift" / "train.npy", "--validation", data / "sift" / "heldout.npy"
    settings = "-s", "input.normalize=l2", "-s", f"dictionary={{atoms: {ATOMS}, steps: {STEPS}}}"
    programs: list[str | Path] = ["ac-sc-train", released("ac-sc-train")]
    sides = (partial(tool, program, *inputs, *settings, "-o", os.devnull) for program in programs)
    ours, theirs = in_turns(2, *sides)
    objectives = ours["objective"], theirs["objective"]
    check = agree("held-out objective", *objectives, 0.005 * theirs["objective"])
    yield versus(f"Learning {ATOMS:,} atoms, {STEPS} steps", RELEASE, ours, theirs, check)


STAGES = [Stage("large-dictionary", large_dictionary, Topic.MEMORY)]
