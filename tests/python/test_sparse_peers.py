"""Our files and answers against NumPy, Pillow, safetensors and scikit-learn."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sklearn.linear_model import Lasso, orthogonal_mp


def copy_rows(tool, source):
    tool("ac-split", source, "--train", "copy.npy", split__train_fraction=1)
    return np.load("copy.npy")


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["<f2", ">f4", ">f8", "i1", ">i2", "<u4", ">i8", "<u8", "?"])
def test_npy_layouts(tool, kind, order):
    array = (np.arange(60).reshape(5, 3, 4) % 7 * 1.5 - 3 * ("u" not in kind)).astype(kind, order)
    for version in (1, 2, 3):
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(version, 0))
        assert np.array_equal(copy_rows(tool, "in.npy"), array.astype(np.float32))


@pytest.mark.parametrize(
    "labels", [[3, -1, 2**40], ["é", "b c", "007"], [[0.5, 1], [2, 3], [4, 5]]]
)
def test_labels_survive(tool, labels):
    np.save("x.npy", np.eye(3))
    np.save("y.npy", labels)
    outputs = ["--train", "copy.npy", "--train-labels-out", "out.npy"]
    tool("ac-split", "x.npy", "--labels", "y.npy", *outputs, split__train_fraction=1)
    assert np.load("out.npy").tolist() == labels


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations(tool, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    pixels = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)
    Image.fromarray(pixels).save("in.jpg", exif=exif, progressive=orientation % 2)
    settings = {"patches__size": 1, "patches__step": 1, "patches__center": False}
    tool("ac-patches", "in.jpg", "-o", "out.npy", patches__color=True, **settings)
    expected = np.asarray(ImageOps.exif_transpose(Image.open("in.jpg"))).reshape(-1, 3)
    assert np.abs(np.load("out.npy") * 255 - expected).max() < 1.01


@pytest.mark.parametrize("method", ["lasso", "nonnegative", "omp"])
def test_codes_match_scikit_learn(tool, method):
    random = np.random.default_rng(1)
    atoms, samples = random.normal(size=(50, 20)), random.normal(size=(30, 20))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    np.save("atoms.npy", atoms)
    np.save("x.npy", samples)
    if method == "omp":
        settings = {"coding__method": "omp", "coding__k": 5}
        expected = orthogonal_mp(atoms.T, samples.T, n_nonzero_coefs=5).T
    else:
        positive = method == "nonnegative"
        settings = {"coding__lambda": 0.4, "coding__nonnegative": positive}
        peer = Lasso(0.4 / 20, fit_intercept=False, positive=positive, tol=1e-12, max_iter=10**6)
        expected = peer.fit(atoms.T, samples.T).coef_
    tool("ac-encode", "-m", "atoms.npy", "x.npy", "-o", "codes.npy", **settings)
    assert np.abs(np.load("codes.npy") - expected).max() < 1e-4


def test_a_dictionary_loads_and_can_be_saved_again(tool, coherence):
    np.save("x.npy", np.random.default_rng(2).normal(1, 1, (500, 10)))
    tool("ac-sc-train", "x.npy", "--tau", 0.35, "-o", "dict", dictionary__atoms=20)
    tensors = load_file("dict")
    assert coherence(tensors["atoms"]) <= 0.35 + 1e-6
    with safe_open("dict", "np") as file:
        metadata = file.metadata()
    assert json.loads(metadata["config"])["diversity"]["tau"] == 0.35
    save_file(tensors, "again", metadata)
    save_file(tensors, "bare")
    objectives = {tool("ac-eval", "-m", m, "x.npy")["objective"] for m in ("dict", "again", "bare")}
    assert len(objectives) == 1


def test_a_stream_follows_its_specification(tool):
    rows = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.save("x.npy", rows)
    tool("ac-split", "x.npy", "--train", "x.acs", split__train_fraction=1)
    data = Path("x.acs").read_bytes()
    assert data[:12] == b"\x89ACS\r\n\x1a\n\x01\0\0\0"
    chunks, at = {}, 12
    while at < len(data):
        kind, size, checksum = struct.unpack_from("<4sII", data, at)
        chunks[kind] = data[at + 12 : at + 12 + size]
        assert checksum == zlib.crc32(data[at : at + 8])
        assert struct.unpack_from("<I", data, at + 12 + size) == (zlib.crc32(chunks[kind]),)
        at += size + 16
    assert json.loads(chunks[b"HEAD"])["cols"] == 3
    assert chunks[b"ROWS"] == struct.pack("<8I", 2, 0, 0, 0, 0, 0, 0, 0) + rows.tobytes()
    assert chunks[b"END "] == struct.pack("<QQ", 1, 2)
