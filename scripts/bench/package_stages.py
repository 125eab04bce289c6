"""What the Python package adds to the library's time."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import Row, Stage, Topic, agree, in_turns, rate, run, script
from sparse_stages import sift


def python_coding(data: Path) -> Iterator[Row]:
    atoms, samples = data / "sift" / "dictionary512.npy", sift(data, "train", 20000)
    for name, method, amount in ("lasso", "lasso", 0.15), ("`ormp`, k = 10", "ormp", 10):
        arguments = (atoms, samples, method, amount, 1)
        ours, plain = in_turns(
            3, partial(script, "package_coding.py", *arguments), partial(run, "coding", *arguments)
        )
        yield Row(
            f"`aclsm.encode`, {name}, 512 atoms",
            rate(ours["rate"]),
            f"the library from C: {rate(plain['rate'])}",
            ours["rate"] / plain["rate"],
            agree("objective", ours["objective"], plain["objective"], 1e-6),
        )


def one_row(data: Path) -> Iterator[Row]:
    arguments = (data / "sift" / "dictionary512.npy", sift(data, "heldout"))
    ours, plain = in_turns(
        5,
        partial(script, "package_one_row.py", *arguments),
        partial(run, "package_one_row", *arguments),
    )
    for form in "dense", "sparse":
        yield Row(
            f"One row through `Coder.encode`, {form}, 512 atoms",
            f"{1e6 * ours[form]:.1f} µs",
            f"`aclsm_encode` from C: {1e6 * plain['dense']:.1f} µs",
            ours[form] / plain["dense"],
            agree("mean nonzeros", ours["nonzeros"], plain["nonzeros"], 1e-6, 2),
            is_cost=True,
        )


STAGES = [
    Stage("python-coding", python_coding, Topic.PYTHON),
    Stage("python-one-row", one_row, Topic.PYTHON),
]
