"""Dense SIFT, the SVM and the whole Scene-15 pipeline."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import CONFIGS, Row, agree, in_turns, is_installed, script, shell, tool, versus

POOLED = "ac-sift -q {} | ac-encode -q -m dictionary | ac-pool -q"
PIPELINE = f"""ac-sift -q train.tsv | ac-sc-train -q -s dictionary.atoms=512 -o dictionary
{POOLED.format("train.tsv")} | ac-svm-train -q -s 'svm.c=[1,10,100]' -o svm
{POOLED.format("test.tsv")} | ac-eval -m svm --json"""


def split(data: Path) -> None:
    parts = "--train", "train.tsv", "--test", "test.tsv"
    tool("ac-split", "-c", CONFIGS / "scene15.yaml", "--seed", 1, data / "scene15", *parts)


def some_images(name: str, every: int) -> str:
    Path(name).write_text("".join(Path("test.tsv").read_text().splitlines(True)[::every]))
    return name


def sift(data: Path) -> Iterator[Row]:
    split(data)
    images = some_images("some.tsv", 30)
    programs = "ac-sift", "vlfeat"
    ours, theirs = in_turns(
        3, *(partial(tool, name, images, "-o", os.devnull) for name in programs)
    )
    for name in programs:
        tool(name, some_images("few.tsv", 200), "-o", f"{name}.npy")
    distances = np.linalg.norm(np.load("ac-sift.npy") - np.load("vlfeat.npy"), axis=1)
    agree("median distance", float(np.median(distances)), 0, 0.01)
    for side in ours, theirs:
        side["rate"] = side["samples"] / side["seconds"]
    check = f"median distance {np.median(distances):.4f}"
    yield versus("Dense SIFT of JPEG files", "VLFeat", ours, theirs, 40, check)


def prepare_dictionary(data: Path) -> None:
    split(data)
    if not Path("dictionary").exists():
        shell(PIPELINE.splitlines()[0], 2)


def svm(data: Path) -> Iterator[Row]:
    prepare_dictionary(data)
    for part in "train", "test":
        shell(f"{POOLED.format(f'{part}.tsv')} -o {part}.acs", 2)
    ours, theirs = in_turns(
        1,
        partial(tool, "ac-svm-train", "-s", "svm.c=[1,10,100]", "train.acs", "-o", "svm"),
        partial(tool, "liblinear", "train.acs", "--test", "test.acs"),
    )
    theirs["seconds"] = theirs["training_seconds"]
    accuracy = tool("ac-eval", "-m", "svm", "test.acs")["accuracy"]
    check = agree("accuracy", accuracy, theirs["accuracy"], 0.015, 4)
    yield versus("SVM, five folds x three C", "LIBLINEAR", ours, theirs, 10, check)


def pipeline(data: Path) -> Iterator[Row]:
    split(data)
    one, two = shell(PIPELINE), shell(PIPELINE, 2)
    if is_installed("spams"):
        theirs = script("peer_pipeline.py")
        check = agree("accuracy", one["accuracy"], theirs["accuracy"], 0.02, 4)
        yield versus("Scene-15, images to accuracy", "all three", one, theirs, 15, check)
    against = f"one CPU: {one['seconds']:.3g} s"
    yield Row(
        "The same on two CPUs, two threads to each tool",
        f"{two['seconds']:.3g} s",
        against,
        one["seconds"] / two["seconds"],
        None,
    )


def scaling(data: Path) -> Iterator[Row]:
    prepare_dictionary(data)
    lists = some_images("small.tsv", 10), "large.tsv"
    Path(lists[1]).write_text(10 * Path(lists[0]).read_text())
    inputs: list[str] = list(lists)
    for name, *options in ["ac-sift"], ["ac-encode", "-m", "dictionary"], ["ac-pool"]:
        small, large = in_turns(
            3, *(partial(tool, name, *options, path, "-o", os.devnull) for path in inputs)
        )
        memory = f"{large['megabytes']:.0f} / {small['megabytes']:.0f}"
        against = f"{small['samples']} images: {small['seconds']:.3g} s"
        yield Row(
            f"`{name}`, ten times the input",
            f"{large['seconds']:.3g} s",
            against,
            large["seconds"] / small["seconds"],
            None,
            "",
            memory,
            is_cost=True,
        )
        for index, path in enumerate(inputs):
            inputs[index] = f"{name}-{index}.acs"
            tool(name, *options, path, "-o", inputs[index], threads=2)
    for stream in Path().glob("ac-*.acs"):
        stream.unlink()
