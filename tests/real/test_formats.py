"""Public samples of each format, under DATA/formats, against the libraries that users have."""

import os
from pathlib import Path

import kaldi_io
import numpy as np
import pytest
from PIL import Image, ImageOps
from sklearn.datasets import load_svmlight_file

FORMATS = Path(os.environ["DATA"]) / "formats"
PICTURES = sorted([*FORMATS.glob("*/*.png"), *FORMATS.glob("*/*.jpg")])


def name_of(path):
    return path.name


@pytest.mark.parametrize("path", PICTURES, ids=name_of)
def test_pictures(tool, path):
    pixels = {"patches": {"size": 1, "step": 1, "center": False, "color": True}}
    if path.name.startswith("x"):  # PngSuite's damaged files
        assert path.name in tool("ac-patches", path, "-o", "out.npy", status=1, **pixels)
        return
    tool("ac-patches", path, "-o", "out.npy", **pixels)
    picture = ImageOps.exif_transpose(Image.open(path))
    if picture.mode.startswith("I"):
        expected = np.asarray(picture).reshape(-1, 1).repeat(3, 1) / 65535
    else:
        expected = np.asarray(picture.convert("RGBA"))[..., :3].reshape(-1, 3) / 255
    # Pillow cuts 16-bit colour to 8 bits.
    np.testing.assert_allclose(np.load("out.npy"), expected, atol=1.01 / 255)


@pytest.mark.parametrize("path", sorted(FORMATS.glob("npy/*.npy")), ids=name_of)
def test_arrays(tool, path):
    if np.iscomplexobj(np.load(path)):
        assert "complex numbers" in tool("ac-convert", path, "-o", "out.npy", status=1)
        return
    tool("ac-convert", path, "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), np.load(path).astype(np.float32))


@pytest.mark.parametrize("path", sorted(FORMATS.glob("kaldi/feats*.ark")), ids=name_of)
def test_features(tool, path, monkeypatch):
    # kaldi_io still names an argument that NumPy has dropped.
    monkeypatch.setattr(np, "reshape", lambda array, newshape: array.reshape(newshape))
    tool("ac-convert", path, "-o", "out.ark")
    ours, theirs = dict(kaldi_io.read_mat_ark("out.ark")), dict(kaldi_io.read_mat_ark(str(path)))
    assert list(ours) == list(theirs)
    for key, matrix in theirs.items():
        np.testing.assert_allclose(ours[key], matrix, atol=1e-6 * np.abs(matrix).max())


@pytest.mark.parametrize("path", sorted(FORMATS.glob("kaldi/ali*.ark")), ids=name_of)
def test_alignments(tool, path):
    alignments = dict(kaldi_io.read_vec_int_ark(str(path)))
    with open("frames.ark", "wb") as file:
        for key, labels in alignments.items():
            kaldi_io.write_mat(file, np.zeros((len(labels), 1), np.float32), key)
    tool("ac-convert", "frames.ark", "--labels", path, "-o", "x.npy", "--labels-out", "y.npy")
    assert np.array_equal(np.load("y.npy"), np.concatenate(list(alignments.values())))


def test_heart_scale(tool):
    path = FORMATS / "libsvm" / "heart_scale"
    tool("ac-convert", path, "-o", "x.npy", "--labels-out", "y.npy")
    rows, labels = load_svmlight_file(path, dtype=np.float32)
    assert np.array_equal(np.load("x.npy"), rows.toarray())
    assert np.array_equal(np.load("y.npy"), labels)
