"""The search for atoms, on the planted problems of the experiments."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import (
    HERE,
    RELEASE,
    Result,
    Row,
    Stage,
    Topic,
    in_turns,
    is_installed,
    released,
    run,
    script,
    tool,
    versus,
)


def planted(name: str, *settings: str) -> Path:
    folder = Path(name)
    if not (folder / "noise").exists():
        folder.mkdir(exist_ok=True)
        maker = HERE.parent / "experiments" / "synthetic" / "problems.py"
        run(sys.executable, maker, folder, 1, *settings)
    return folder


def found(problem: Path, dictionary: str) -> str:
    report = tool("ac-inspect", problem / "atoms.npy", "--match", dictionary)
    return f"{report['match']['matched'] / report['rows']:.1%}"


def discover(problem: Path, *settings: str) -> Result:
    return tool("ac-discover", problem / "train.npy", *settings, "-o", "discovered")


def one_search(_: Path) -> Iterator[Row]:
    """The rivals are told the number of atoms, and take 400 steps of 1,024 samples."""
    problem = planted("planted-standard")
    search = partial(discover, problem, "-s", "discover.restarts=1")
    samples, name = problem / "train.npy", "One search for 128 planted atoms"
    if is_installed("spams"):
        peer = partial(script, "sparse_peers.py", "learn", samples, "theirs.npy", 128, 0.1, 1024)
        ours, theirs = in_turns(3, search, peer)
        theirs["seconds"] = theirs["learning_seconds"]
        check = f"found {found(problem, 'discovered')} / {found(problem, 'theirs.npy')}"
        yield versus(name, "SPAMS", ours, theirs, check)
    lasso = released("ac-sc-train"), samples, "-s", "dictionary.atoms=128", "-o", "theirs"
    ours, theirs = in_turns(3, search, partial(tool, *lasso))
    check = f"found {found(problem, 'discovered')} / {found(problem, 'theirs')}"
    yield versus(f"{name}, beside lasso learning", RELEASE, ours, theirs, check)


def large_problem(_: Path) -> Iterator[Row]:
    for samples in 20_000, 200_000:
        shape = "atoms=2048", "dimensions=256", "skew=1", f"samples={samples}"
        problem = planted(f"planted-{samples}", *shape)
        ours = discover(problem)
        check = f"found {found(problem, 'discovered')}, with {ours['atoms']:,} atoms"
        name = f"2,048 unevenly used atoms in {samples:,} x 256, {ours['restarts']} restarts"
        yield Row(
            name,
            f"{ours['cpu_seconds']:.3g} CPU-s",
            check=check,
            megabytes=f"{ours['megabytes']:.0f}",
        )


STAGES = [
    Stage("discovery", one_search, Topic.DISCOVERY),
    Stage("discovery-large", large_problem, Topic.DISCOVERY, is_optional=True),
]
