"""Dense SIFT, the SVM on pooled codes, the whole Scene-15 pipeline, and large image inputs."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import (
    CONFIGS,
    RELEASE,
    Row,
    Stage,
    Topic,
    agree,
    in_turns,
    is_installed,
    released,
    script,
    shell,
    tool,
    versus,
)
from PIL import Image

POOLED = "ac-sift -q {} | ac-encode -q -m {} | ac-pool -q"
LEARNING = "ac-sift -q train.tsv | ac-sc-train -q -s dictionary.atoms=512 -o {}"
PIPELINE = f"""{LEARNING.format("learned")}
{POOLED.format("train.tsv", "learned")} | ac-svm-train -q -s 'svm.c=[1,10,100]' -o svm
{POOLED.format("test.tsv", "learned")} | ac-eval -m svm --json"""
SCENES = "Scene-15, images to accuracy"


def split(data: Path) -> None:
    parts = "--train", "train.tsv", "--test", "test.tsv"
    tool("ac-split", "-c", CONFIGS / "scene15.yaml", "--seed", 1, data / "scene15", *parts)


def some_images(part: str, every: int) -> str:
    name = f"{part}-{every}.tsv"
    Path(name).write_text("".join(Path(f"{part}.tsv").read_text().splitlines(True)[::every]))
    return name


def dictionary(data: Path) -> str:
    split(data)
    if not Path("dictionary").exists():
        shell(LEARNING.format("dictionary"), 2)
    return "dictionary"


def sift(data: Path) -> Iterator[Row]:
    split(data)
    few = some_images("test", 200)
    ours, theirs = in_turns(
        3,
        partial(tool, "ac-sift", *[few] * 20, "-o", os.devnull),
        partial(tool, "vlfeat", few, "-o", os.devnull),
    )
    for name in "ac-sift", "vlfeat":
        tool(name, some_images("test", 1000), "-o", f"{name}.npy")
    distances = np.linalg.norm(np.load("ac-sift.npy") - np.load("vlfeat.npy"), axis=1)
    agree("median distance", float(np.median(distances)), 0, 0.01)
    for side in ours, theirs:
        side["rate"] = side["samples"] / side["seconds"]
    check = f"median distance {np.median(distances):.4f}"
    yield versus("Dense SIFT of JPEG files", "VLFeat", ours, theirs, check)


def svm(data: Path) -> Iterator[Row]:
    atoms = dictionary(data)
    for part, every in ("train", 3), ("test", 5):
        if not Path(f"{part}-pooled.acs").exists():
            shell(f"{POOLED.format(some_images(part, every), atoms)} -o {part}-pooled.acs", 2)
    ours, theirs = in_turns(
        2,
        partial(tool, "ac-svm-train", "-s", "svm.c=[1,10,100]", "train-pooled.acs", "-o", "svm"),
        partial(tool, "liblinear", "train-pooled.acs", "--test", "test-pooled.acs"),
    )
    theirs["seconds"] = theirs["training_seconds"]
    accuracy = tool("ac-eval", "-m", "svm", "test-pooled.acs")["accuracy"]
    check = agree("accuracy", accuracy, theirs["accuracy"], 0.015, 4)
    name = f"SVM on {ours['samples']} images, five folds x three C"
    yield versus(name, "LIBLINEAR", ours, theirs, check)


def pipeline(data: Path) -> Iterator[Row]:
    split(data)
    earlier = f'PATH="{released()}:$PATH"\n{PIPELINE}'
    ours, theirs = in_turns(2, partial(shell, PIPELINE), partial(shell, earlier))
    check = agree("accuracy", ours["accuracy"], theirs["accuracy"], 0.01, 4)
    yield versus(SCENES, RELEASE, ours, theirs, check)


def pipeline_peers(data: Path) -> Iterator[Row]:
    split(data)
    if is_installed("spams"):
        ours, theirs = shell(PIPELINE), script("peer_pipeline.py")
        check = agree("accuracy", ours["accuracy"], theirs["accuracy"], 0.02, 4)
        yield versus(SCENES, "VLFeat, SPAMS and LIBLINEAR", ours, theirs, check)


def pipeline_threads(data: Path) -> Iterator[Row]:
    atoms = dictionary(data)
    line = f"{POOLED.format(some_images('test', 8), atoms)} -o {os.devnull}"
    one, two = in_turns(3, partial(shell, line), partial(shell, line, 2))
    times = f"{two['seconds']:.3g} s", f"one CPU: {one['seconds']:.3g} s"
    yield Row("Images to pooled codes, on two CPUs", *times, one["seconds"] / two["seconds"])


def scaling(data: Path) -> Iterator[Row]:
    atoms, images = dictionary(data), some_images("test", 30)
    lines = [f"{POOLED.format(f'{images} ' * n, atoms)} --json -o {os.devnull}" for n in (1, 10)]
    small, large = in_turns(2, *(partial(shell, line) for line in lines))
    yield Row(
        f"Images to pooled codes, {large['samples']:,} images",
        f"{large['seconds']:.3g} s",
        f"{small['samples']} images: {small['seconds']:.3g} s",
        large["seconds"] / small["seconds"],
        "the memory of the largest tool",
        f"{large['megabytes']:.0f} / {small['megabytes']:.0f}",
        is_cost=True,
    )


def large_image(data: Path) -> Iterator[Row]:
    if not Path("large.jpg").exists():
        tile = np.asarray(Image.open(min((data / "scene15").glob("*/*"))).resize((250, 250)))
        Image.fromarray(np.tile(tile, (25, 32))).convert("RGB").save("large.jpg")
    for name in "ac-sift", "ac-patches":
        programs: list[str | Path] = [name, released(name)]
        ours, theirs = in_turns(
            3, *(partial(tool, program, "large.jpg", "-o", os.devnull) for program in programs)
        )
        agree("rows", ours["rows"], theirs["rows"], 0)
        check = f"{ours['rows']:,} rows; the pixels take 200 MB"
        yield versus(f"`{name}` on 50 megapixels", RELEASE, ours, theirs, check)


STAGES = [
    Stage("sift", sift, Topic.IMAGES, with_avx2=True),
    Stage("svm", svm, Topic.IMAGES),
    Stage("pipeline", pipeline, Topic.IMAGES, with_avx2=True),
    Stage("pipeline-peers", pipeline_peers, Topic.IMAGES, is_optional=True),
    Stage("pipeline-threads", pipeline_threads, Topic.THREADS),
    Stage("scaling", scaling, Topic.MEMORY),
    Stage("large-image", large_image, Topic.MEMORY),
]
