"""What every benchmark shares: declaring a stage, running one side, taking turns, and a row."""

import importlib.util
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any
from unittest import mock

HERE = Path(__file__).resolve().parent
CONFIGS = HERE.parents[1] / "configs"
FASHION = Path("/usr/share/datasets/fashion-mnist")
IMAGES, LABELS = FASHION / "train-images-idx3-ubyte.gz", FASHION / "train-labels-idx1-ubyte.gz"
CIFAR, CIFAR_TEST = "cifar10/data_batch_1.bin.gz", "cifar10/test_batch_first2000.bin.gz"

RELEASE, RELEASE_COMMIT = "0.2.0", "601ce1f"

# Turns go on until the ratio's standard error is this share of it, within the other two limits.
STEADY, MOST_TURNS, PATIENCE_SECONDS = 0.02, 15, 15

Result = dict[str, Any]


class Topic(Enum):
    """The page's sections, in their order."""

    CODING = "Sparse coding"
    LEARNING = "Dictionary learning"
    DISCOVERY = "Discovering atoms"
    RESTORATION = "Restoration"
    IMAGES = "Image classification"
    TABLES = "Tables and sparse data"
    NETWORKS = "Networks"
    CAP = "The cost of the cap"
    PYTHON = "From Python"
    MEMORY = "Large inputs"
    THREADS = "Two threads"
    PRODUCT = "The matrix product"


@dataclass
class Row:
    """One comparison. Ours is `ratio` times as fast, or with `is_cost` that many times as long."""

    name: str
    ours: str
    against: str = ""
    ratio: float | None = None
    check: str = ""
    megabytes: str = ""
    is_cost: bool = False
    has_peer: bool = False  # the chart shows these
    turns: str = ""  # their number, and the ratio's standard error; the runner sets it


@dataclass
class Trace:
    """What in_turns() did during a stage, for the runner."""

    is_timing: bool = False
    turns: str = ""
    commands: list[tuple[list[str], int]] = field(default_factory=list)  # with their threads


TRACE = Trace()


@dataclass
class Stage:
    """Each file here whose name ends in _stages.py lists its stages in STAGES.

    `measure` gets the data folder. It runs in the measurements' folder, whose files stay between
    runs, so slow preparation is done only if its file is missing.
    """

    name: str
    measure: Callable[[Path], Iterator[Row]]
    topic: Topic | None  # without one, its rows are only printed
    with_avx2: bool = False  # on a CPU with AVX-512, it runs again with every side held to AVX2
    is_optional: bool = False  # it is too slow to run unless it is named


def run(*command: object, threads: int = 1) -> Result:
    """Runs a program and returns the JSON that it prints, with `seconds` and `megabytes` added."""
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    timed = list(map(str, command)), threads
    if TRACE.is_timing and timed not in TRACE.commands:
        TRACE.commands.append(timed)
    started = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%U %S %M", *map(str, command)], capture_output=True, env=os.environ | limits
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{command}: {done.stderr.decode()}")
    report: Result = json.loads(done.stdout or "{}")
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    measured = {"seconds": seconds, "megabytes": kilobytes / 1000}
    return {"cpu_seconds": user + system} | report | measured


def released(name: str = "") -> Path:
    """A tool of the last release, or their folder. The first call builds them from the history."""
    folder = Path(f"release-{RELEASE}").resolve()
    if not folder.exists():
        command = (
            "git",
            "-C",
            HERE.parents[1],
            "archive",
            f"--prefix={folder.name}/",
            RELEASE_COMMIT,
        )
        archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "x"], input=archive, check=True)
    if not (folder / "built").exists():
        subprocess.run([folder / "scripts" / "bootstrap", "build"], check=True)
        subprocess.run(["make", "-sC", folder, "-j2", "benchmarks", "python"], check=True)
        (folder / "built").touch()
    return folder / "build" / "bin" / name


def tool(name: str | Path, *arguments: object, threads: int = 1) -> Result:
    return run(name, "-q", "--json", *arguments, threads=threads)


def script(name: str, *arguments: object, threads: int = 1) -> Result:
    return run(sys.executable, HERE / name, *arguments, threads=threads)


def shell(line: str, threads: int = 1) -> Result:
    """A pipeline. On one thread, all of its tools share one CPU."""
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
    return run("taskset", "-c", cpus, "bash", "-eo", "pipefail", "-c", line, threads=threads)


def spread_of(turns: list[list[Result]]) -> float:
    """The standard error of the first side's speed over each other's, as a share; the largest."""

    def speed(result: Result) -> float:
        return float(result.get("rate") or 1 / result["seconds"])

    others = range(1, len(turns[0]))
    logs = [[math.log(speed(turn[0]) / speed(turn[i])) for turn in turns] for i in others]
    return max(map(statistics.stdev, logs), default=0) / math.sqrt(len(turns))


def in_turns(rounds: int, *sides: Callable[[], Result]) -> list[Result]:
    """Each side's median of every number, with the sides run alternately.

    It takes two turns. While time allows, it goes on to `rounds`, and until the ratio is steady.
    """
    started = time.monotonic()
    turns: list[list[Result]] = []

    def needs_more() -> bool:
        has_time = time.monotonic() - started < PATIENCE_SECONDS and len(turns) < MOST_TURNS
        return len(turns) < 2 or (has_time and (len(turns) < rounds or spread_of(turns) > STEADY))

    with mock.patch.object(TRACE, "is_timing", True):
        while needs_more():
            turns.append([side() for side in sides])
    TRACE.turns = f"{len(turns)}, ±{math.ceil(100 * spread_of(turns))}%" if len(sides) > 1 else ""
    return [
        {
            key: statistics.median(r[key] for r in runs) if isinstance(value, float) else value
            for key, value in runs[0].items()
        }
        for runs in zip(*turns, strict=True)
    ]


def versus(name: str, peer: str, ours: Result, theirs: Result, check: str = "") -> Row:
    """Compares two rates, where the sides give them, or else their times."""
    if "rate" in ours:
        ratio = ours["rate"] / theirs["rate"]
        values = [rate(side["rate"]) for side in (ours, theirs)]
    else:
        ratio = theirs["seconds"] / ours["seconds"]
        values = [f"{side['seconds']:.3g} s" for side in (ours, theirs)]
    memory = f"{ours['megabytes']:.0f} / {theirs['megabytes']:.0f}"
    has_peer = peer != RELEASE
    return Row(name, values[0], f"{peer}: {values[1]}", ratio, check, memory, has_peer=has_peer)


def rate(per_second: float) -> str:
    return (
        f"{float(f'{per_second:.3g}'):,g}/s" if per_second < 1e6 else f"{per_second / 1e6:.3g}M/s"
    )


def agree(what: str, ours: float, theirs: float, tolerance: float, digits: int = 6) -> str:
    """Stops the benchmark if the two sides did not do the same job."""
    if not abs(ours - theirs) <= tolerance:
        raise RuntimeError(f"the answers differ: {what} {ours} against {theirs}")
    return f"{what} {ours:.{digits}f} / {theirs:.{digits}f}"


def typical_questions(data: Path) -> list[Path]:
    """Three batches of middling length, as bucketing would make them, so padding costs little."""
    files = sorted((data / "cloze/cnn/training").iterdir())
    files.sort(key=lambda path: len(path.read_text().split("\n\n")[1].split()))
    return files[len(files) // 2 - 72 :][:144]


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module) is not None
