"""ac-restore on BSD68, on images with missing pixels, and on speech."""

import resource
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
from measure import Row, Stage, Topic, is_installed, script, tool
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[np.float32]


def pixels(path: Path) -> Array:
    return np.asarray(Image.open(path), dtype=np.float32)


def with_noise(clean: Array, deviation: float, seed: int) -> Array:
    noise = deviation * np.random.default_rng(seed).normal(size=clean.shape)
    return (clean + noise).astype(np.float32)


def psnr(path: str, clean: Array) -> float:
    return float(10 * np.log10(255**2 / np.mean((np.load(path).clip(0, 255) - clean) ** 2)))


def mean_psnr(pairs: list[tuple[Array, Array]], *options: str) -> float:
    """Restores the first of each pair, and scores it against the second."""

    def score(number: int) -> float:
        damaged, restored = Path(f"damaged-{number}.npy"), Path(f"restored-{number}.npy")
        np.save(damaged, pairs[number][0])
        tool("ac-restore", *options, damaged, "-o", restored)
        result = psnr(str(restored), pairs[number][1])
        damaged.unlink()
        restored.unlink()
        return result

    with ThreadPoolExecutor(2) as pool:
        return statistics.mean(pool.map(score, range(len(pairs))))


def quality(name: str, decibels: float, published: float, source: str) -> Row:
    against = f"{source}: {published:.2f} dB"
    return Row(name, f"{decibels:.2f} dB", against)


def noisy_bsd68(data: Path, deviation: float) -> list[tuple[Array, Array]]:
    images = map(pixels, sorted((data / "restoration/bsd68").glob("*.png")))
    return [(with_noise(clean, deviation, seed), clean) for seed, clean in enumerate(images)]


def denoising(data: Path) -> Iterator[Row]:
    ours = mean_psnr(noisy_bsd68(data, 25))
    yield quality("BSD68, sigma 25, estimated", ours, 28.57, "BM3D as published, given")


def denoising_clipped(data: Path) -> Iterator[Row]:
    pairs = [(noisy.round().clip(0, 255), clean) for noisy, clean in noisy_bsd68(data, 50)]
    given = mean_psnr(pairs, "-s", "restore.noise=50")
    yield quality("BSD68, sigma 50, clipped, estimated", mean_psnr(pairs), given, "given")


def denoising_capped(data: Path) -> Iterator[Row]:
    pairs = noisy_bsd68(data, 25)[::4]
    free = mean_psnr(pairs)
    for tau in "0.8", "0.6":
        capped = mean_psnr(pairs, "--tau", tau)
        yield quality(f"Every fourth of BSD68, sigma 25, tau {tau}", capped, free, "tau 1")


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def denoising_time(data: Path) -> Iterator[Row]:
    if not is_installed("bm3d"):
        return
    seconds: list[list[float]] = [[], []]
    scores: list[list[float]] = [[], []]
    for noisy, clean in noisy_bsd68(data, 25)[::34]:
        np.save("noisy.npy", noisy)
        started = cpu_seconds_of_children()
        tool("ac-restore", "noisy.npy", "-o", "restored.npy")
        seconds[0].append(cpu_seconds_of_children() - started)
        scores[0].append(psnr("restored.npy", clean))
        seconds[1].append(script("restoration_stages.py", "noisy.npy")["cpu_seconds"])
        scores[1].append(psnr("restored.npy", clean))
    ours, theirs = map(statistics.mean, seconds)
    check = "PSNR {:.2f} / {:.2f} on two images".format(*map(statistics.mean, scores))
    name = "Denoising a 481 x 321 image, noise estimated, in CPU time"
    yield Row(name, f"{ours:.2f} s", f"bm3d: {theirs:.2f} s", theirs / ours, check, has_peer=True)


def inpainting(data: Path) -> Iterator[Row]:
    pairs = []
    for seed, path in enumerate(sorted((data / "restoration/tuning").glob("*.png"))[:7]):
        clean = pixels(path)
        is_missing = np.random.default_rng(seed).random(clean.shape) < 0.5
        pairs.append((np.where(is_missing, np.float32("nan"), clean), clean))
    yield Row("Half of the pixels missing", f"{mean_psnr(pairs):.2f} dB")


def speech_denoising(data: Path) -> Iterator[Row]:
    gains = []
    for seed, path in enumerate(sorted((data / "arctic").rglob("*.flac"))[5::20]):
        clean, rate = soundfile.read(path, dtype="float32")
        noisy = with_noise(clean, np.sqrt(np.mean(clean**2) / 10), seed)
        soundfile.write("noisy.wav", noisy, rate, "FLOAT")
        tool("ac-restore", "noisy.wav", "-o", "restored.wav")
        errors = [np.sum((x - clean) ** 2) for x in (noisy, soundfile.read("restored.wav")[0])]
        gains.append(float(10 * np.log10(errors[0] / errors[1])))
    check = f"{min(gains):.1f} to {max(gains):.1f} dB over {len(gains)} utterances"
    yield Row("Speech at 10 dB, gain", f"{statistics.mean(gains):.1f} dB", check=check)


def colour_mosaic(data: Path, width: int, height: int) -> NDArray[np.uint8]:
    """Tiles of BSD68, each tinted by two other images, with noise of deviation 25."""
    tiles = [
        pixels(path)[:320, :320] for path in sorted((data / "restoration/bsd68").glob("*.png"))
    ]
    random = np.random.default_rng(0)
    mosaic = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, 320):
        for left in range(0, width, 320):
            grey, red, blue = (tiles[number] for number in random.integers(len(tiles), size=3))
            tile = np.dstack([0.8 * grey + 0.2 * red, grey, 0.8 * grey + 0.2 * blue])
            noisy = with_noise(tile, 25, top * width + left).clip(0, 255).round()
            mosaic[top : top + 320, left : left + 320] = noisy[: height - top, : width - left]
    return mosaic


def large_photo(data: Path) -> Iterator[Row]:
    for width, height in (2100, 1400), (4200, 2800):
        Image.fromarray(colour_mosaic(data, width, height)).save("photo.png", compress_level=1)
        started = cpu_seconds_of_children()
        report = tool("ac-restore", "photo.png", "-o", "restored.png")
        megapixels = width * height / 1e6
        cost = f"{(cpu_seconds_of_children() - started) / megapixels:.1f} s a megapixel"
        name = f"A colour photo of {megapixels:.0f} megapixels, in CPU time"
        yield Row(name, cost, megabytes=f"{report['megabytes']:.0f}")


# docs/restoration.md gives the figures of the stages without a topic.
STAGES = [
    Stage("denoising-time", denoising_time, Topic.RESTORATION),
    Stage("denoising", denoising, None, is_optional=True),
    Stage("denoising-clipped", denoising_clipped, None, is_optional=True),
    Stage("denoising-capped", denoising_capped, None, is_optional=True),
    Stage("inpainting", inpainting, None, is_optional=True),
    Stage("speech-denoising", speech_denoising, None, is_optional=True),
    Stage("large-photo", large_photo, None, is_optional=True),
]


def run_bm3d(path: str) -> None:
    """Prints the CPU time of the peer's call alone, without Python's start."""
    import bm3d

    noisy = np.load(path)
    started = time.process_time()
    restored = bm3d.bm3d(noisy, 25)
    print(f'{{"cpu_seconds": {time.process_time() - started}}}')
    np.save("restored.npy", restored)


if __name__ == "__main__":
    run_bm3d(sys.argv[1])
