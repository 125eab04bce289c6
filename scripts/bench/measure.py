"""What every benchmark shares: running one side, taking turns, and a row of results."""

import importlib.util
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CONFIGS = HERE.parents[1] / "configs"
FASHION = Path("/usr/share/datasets/fashion-mnist")
IMAGES, LABELS = FASHION / "train-images-idx3-ubyte.gz", FASHION / "train-labels-idx1-ubyte.gz"
CIFAR, CIFAR_TEST = "cifar10/data_batch_1.bin.gz", "cifar10/test_batch_first2000.bin.gz"

Result = dict[str, Any]


@dataclass
class Row:
    """One comparison. The ratio should be at least `target`, or with `is_cost` at most that."""

    name: str
    ours: str
    against: str
    ratio: float
    target: float | None
    check: str = ""
    megabytes: str = ""
    is_cost: bool = False
    has_peer: bool = False


def run(*command: object, threads: int = 1) -> Result:
    """Runs a program and returns the JSON that it prints, with `seconds` and `megabytes` added."""
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    started = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", *map(str, command)], capture_output=True, env=os.environ | limits
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{command}: {done.stderr.decode()}")
    report: Result = json.loads(done.stdout or "{}")
    return report | {"seconds": seconds, "megabytes": int(done.stderr.split()[-1]) / 1000}


def tool(name: str, *arguments: object, threads: int = 1) -> Result:
    return run(name, "-q", "--json", *arguments, threads=threads)


def script(name: str, *arguments: object, threads: int = 1) -> Result:
    return run(sys.executable, HERE / name, *arguments, threads=threads)


def shell(line: str, threads: int = 1) -> Result:
    """A pipeline. On one thread, all of its tools share one CPU."""
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
    return run("taskset", "-c", cpus, "bash", "-eo", "pipefail", "-c", line, threads=threads)


def in_turns(rounds: int, *sides: Callable[[], Result]) -> list[Result]:
    """Each side's median of every number, with the sides run alternately."""
    turns = [[side() for side in sides] for _ in range(rounds)]
    return [
        {
            key: statistics.median(r[key] for r in runs) if isinstance(value, float) else value
            for key, value in runs[0].items()
        }
        for runs in zip(*turns, strict=True)
    ]


def versus(
    name: str, peer: str, ours: Result, theirs: Result, target: float | None, check: str
) -> Row:
    """Compares two rates, where the sides give them, or else their times."""
    if "rate" in ours:
        ratio = ours["rate"] / theirs["rate"]
        values = [rate(side["rate"]) for side in (ours, theirs)]
    else:
        ratio = theirs["seconds"] / ours["seconds"]
        values = [f"{side['seconds']:.3g} s" for side in (ours, theirs)]
    memory = f"{ours['megabytes']:.0f} / {theirs['megabytes']:.0f}"
    return Row(name, values[0], f"{peer}: {values[1]}", ratio, target, check, memory, has_peer=True)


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
