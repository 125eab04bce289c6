"""ac-restore with no settings on real noise: microscopes, cameras, a cafe, and gaps in speech."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from measure import Row, Stage, tool
from numpy.typing import NDArray
from PIL import Image
from scipy.linalg import solve_toeplitz, toeplitz
from scipy.signal import istft, resample_poly, stft

Array = NDArray[np.float64]
GAP = 128  # 8 ms at 16 kHz


def psnr(picture: Path, clean: Path) -> float:
    error = np.asarray(Image.open(picture), float) - np.asarray(Image.open(clean), float)
    return float(10 * np.log10(255**2 / np.mean(error**2)))


def real_pictures(folder: Path) -> Row:
    """Scores the files that a user would get, in the input's format and depth."""
    before, after = [], []
    for noisy in sorted((folder / "noisy").iterdir()):
        restored = Path(f"{folder.name}-{noisy.name}")
        tool("ac-restore", noisy, "-o", restored)
        before.append(psnr(noisy, folder / "clean" / noisy.name))
        after.append(psnr(restored, folder / "clean" / noisy.name))
    gains = " ".join(f"{new - old:+.1f}" for old, new in zip(before, after, strict=True))
    noisy_score = f"noisy: {statistics.mean(before):.2f} dB"
    return Row(folder.name, f"{statistics.mean(after):.2f} dB", noisy_score, check=gains)


def confocal(data: Path) -> Iterator[Row]:
    yield real_pictures(data / "restoration/confocal")


def camera(data: Path) -> Iterator[Row]:
    yield real_pictures(data / "restoration/camera")


def utterances(data: Path) -> list[Array]:
    return [soundfile.read(path)[0] for path in sorted((data / "arctic").rglob("*.flac"))[5::20]]


def restored(sound: Array) -> Array:
    np.save("sound.npy", sound.astype(np.float32))
    tool("ac-restore", "sound.npy", "-o", "restored.npy")
    return np.asarray(np.load("restored.npy"), float).ravel()


def si_sdr(sound: Array, clean: Array) -> float:
    """The signal-to-distortion ratio in dB, after the best rescaling of the clean sound."""
    target = clean * (sound @ clean) / (clean @ clean)
    return float(10 * np.log10(target @ target / np.sum((sound - target) ** 2)))


def wiener(sound: Array, memory: float, excess: float) -> Array:
    """A Wiener filter. Its noise is `excess` times the spectrum of the quietest fifth of frames.

    With a `memory` of 0 it is the plain one, and otherwise the decision-directed one.
    """
    frames = stft(sound, nperseg=512, noverlap=384)[2]
    powers = np.abs(frames) ** 2
    quietest = np.argsort(powers.sum(axis=0))[: powers.shape[1] // 5]
    noise = excess * powers[:, quietest].mean(axis=1)
    last = np.zeros(len(noise))
    for frame, observed in zip(frames.T, powers.T / noise, strict=True):
        ratio = memory * last + (1 - memory) * np.maximum(observed - 1, 0)
        frame *= ratio / (1 + ratio)  # noqa: PLW2901
        last = observed * (ratio / (1 + ratio)) ** 2
    return np.asarray(istft(frames, nperseg=512, noverlap=384)[1][: len(sound)])


def cafe(data: Path) -> Iterator[Row]:
    background, rate = soundfile.read(data / "restoration/cafe.wav")
    background = resample_poly(background, 16000, rate)
    gains = []
    for number, clean in enumerate(utterances(data)):
        noise = np.resize(np.roll(background, -7919 * number), len(clean))
        noisy = clean + noise * np.sqrt(np.mean(clean**2) / np.mean(noise**2) / 10**0.5)
        results = restored(noisy), wiener(noisy, 0, 1), wiener(noisy, 0.9, 2)
        gains.append([si_sdr(result, clean) - si_sdr(noisy, clean) for result in results])
    ours, plain, directed = np.mean(gains, axis=0)
    rivals = f"plain Wiener: {plain:.2f} dB; decision-directed: {directed:.2f} dB"
    yield Row("Speech in a cafe at 5 dB, gain", f"{ours:.2f} dB", rivals)


def predicted(sound: Array, start: int, order: int) -> Array:
    """The gap that best fits an autoregressive model of the 1024 samples on each side of it."""
    sides = sound[start - 1024 : start], sound[start + GAP : start + GAP + 1024]
    lags = sum(np.correlate(x, x, "full")[1023 : 1024 + order] for x in sides)
    model = np.r_[1, -solve_toeplitz(np.asarray(lags)[:-1], np.asarray(lags)[1:])]
    around = np.nan_to_num(sound[start - order : start + GAP + order])
    column = np.r_[np.correlate(model, model, "full")[order:], np.zeros(GAP + order - 1)]
    rows = toeplitz(column)[order : order + GAP]
    return np.asarray(np.linalg.solve(rows[:, order : order + GAP], -rows @ around))


def gap_scores(clean: Array) -> list[float]:
    """The signal-to-error ratio over a gap in every quarter of a second: ours, then by order."""
    starts = np.arange(4000, len(clean) - 4000, 4000)
    places = (starts[:, None] + np.arange(GAP)).ravel()
    damaged = clean.copy()
    damaged[places] = np.nan
    fills = [restored(damaged)[places]]
    for order in 32, 128, 256, 512:
        fills.append(np.concatenate([predicted(damaged, int(at), order) for at in starts]))
    errors = np.sum((np.array(fills) - clean[places]) ** 2, axis=1)
    return list(10 * np.log10(np.sum(clean[places] ** 2) / errors))


def speech_gaps(data: Path) -> Iterator[Row]:
    ours, *rivals = np.mean([gap_scores(clean) for clean in utterances(data)], axis=0)
    against = f"linear prediction of the best order: {max(rivals):.2f} dB"
    yield Row("Gaps of 8 ms in speech", f"{ours:.2f} dB", against)


# docs/restoration.md gives the figures of these.
STAGES = [
    Stage("confocal", confocal, None, is_optional=True),
    Stage("camera", camera, None, is_optional=True),
    Stage("cafe", cafe, None, is_optional=True),
    Stage("speech-gaps", speech_gaps, None, is_optional=True),
]
