"""Small made-up data in the layouts that the docs and the experiments name."""

import struct
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image


def stripes(kind, number, height, width):
    y, x = np.mgrid[:height, :width]
    wave = np.sin([x, y, x + y][kind % 3] * (0.5 + number % 7 / 20) + number)
    return (128 + 90 * wave + 30 * np.sin(x * y * (number + 1))).astype(np.uint8)


def photos(folder, classes, count, size=(50, 56)):
    for kind, name in enumerate(classes):
        Path(folder, name).mkdir(parents=True)
        for number in range(count):
            picture = Image.fromarray(stripes(kind, number, *size)).convert("RGB")
            picture.save(Path(folder, name, f"{number:04}.jpg"))


def utterance(audio, alignment, number, container="WAV"):
    """Three tones in turn, with an alignment in TIMIT's form."""
    phones, time = [(number + part) % 3 for part in range(4)], np.arange(1600)
    tones = [9000 * np.sin(time * (phone + 1) * 0.4) + 300 * np.sin(time**2) for phone in phones]
    for path in audio, alignment:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(audio, np.concatenate(tones).astype(np.int16), 16000, format=container)
    lines = (f"{1600 * i} {1600 * (i + 1)} {['aa', 'iy', 's'][p]}\n" for i, p in enumerate(phones))
    Path(alignment).write_text("".join(lines))


def cifar_batch(path, count):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    records = (bytes([i % 2]) + stripes(i % 2, i, 32, 32).tobytes() * 3 for i in range(count))
    Path(path).write_bytes(b"".join(records))


def idx(path, array):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    head = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    Path(path).write_bytes(head + array.astype(np.uint8).tobytes())


def cloze_questions(folder, count):
    Path(folder).mkdir(parents=True)
    for number in range(count):
        first, second = f"@entity{number % 5}", f"@entity{5 + number % 3}"
        parts = ["http://example.org/", f"{first} met {second}", "@placeholder met", first]
        Path(folder, f"{number}.question").write_text("\n\n".join([*parts, f"{first}:A\n"]))


def babi_stories(path, count):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    places = (["garden", "office", "kitchen"][number % 3] for number in range(count))
    story = "1 Mary went to the {0}.\n2 Where is Mary?\t{0}\t1\n"
    Path(path).write_text("".join(map(story.format, places)))


def labelled_rows(count, cols, seed=0):
    rows = np.random.default_rng(seed).normal(size=(count, cols)).astype(np.float32)
    return rows, (rows[:, 0] + rows[:, 1] > 0).astype(np.int64)


def mixtures(count, atoms, cols):
    """Each row sums two random atoms, and a little noise."""
    random = np.random.default_rng(0)
    is_used = random.random((count, atoms)).argsort(axis=1) < 2
    rows = (is_used * random.normal(size=is_used.shape)) @ random.normal(size=(atoms, cols))
    return (rows + 0.05 * random.normal(size=rows.shape)).astype(np.float32)
