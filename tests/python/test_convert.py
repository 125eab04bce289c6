"""What ac-convert reads and writes, against the programs that own each format."""

import gzip
import struct
from pathlib import Path

import kaldi_io
import numpy as np
import pytest
import scipy.sparse
from safetensors.numpy import save_file
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

RANDOM = np.random.default_rng(0)
ROWS = (RANDOM.normal(size=(1500, 7)) * (RANDOM.random((1500, 7)) < 0.4)).astype(np.float32)
ROWS[0], ROWS[:, -1] = 0, 0
CLASSES = RANDOM.integers(-1, 3, len(ROWS))


@pytest.fixture
def read(tool):
    def run(*arguments, labelled=False, **settings):
        labels = ["--labels-out", "labels.npy"] if labelled else []
        tool("ac-convert", *arguments, *labels, "-o", "out.npy", **settings)
        return (np.load("out.npy"), np.load("labels.npy")) if labelled else np.load("out.npy")

    return run


@pytest.fixture
def write(tool):
    def run(name, labels=CLASSES, *arguments):
        np.save("x.npy", ROWS)
        np.save("y.npy", labels)
        tool("ac-convert", "x.npy", "--labels", "y.npy", "-o", name, *arguments)

    return run


def test_peers_load_what_we_write(write):
    write("a.npz")
    assert np.array_equal(scipy.sparse.load_npz("a.npz").toarray(), ROWS)
    assert np.array_equal(np.load("a.npz")["labels"], CLASSES)
    write("a.svm")
    rows, labels = load_svmlight_file("a.svm", dtype=np.float32)
    assert np.array_equal(rows.toarray(), ROWS) and np.array_equal(labels, CLASSES)
    write("a.csv")
    table = np.loadtxt("a.csv", np.float32, delimiter=",", skiprows=1)
    assert np.array_equal(table, np.column_stack([ROWS, CLASSES]))
    write("a.ark")
    assert np.array_equal(np.vstack([m for _, m in kaldi_io.read_mat_ark("a.ark")]), ROWS)


@pytest.mark.parametrize("extension", ["acs", "npz", "svm", "csv", "tsv"])
@pytest.mark.parametrize("names", [(4, -1, 0, 7), ("dog", "a cat", '=é#,"', "<b>")])
def test_labels_come_along(read, write, extension, names):
    write(f"a.{extension}", np.array(names)[CLASSES])
    Path("packed").write_bytes(gzip.compress(Path(f"a.{extension}").read_bytes()))
    rows, labels = read("packed", labelled=True)
    assert np.array_equal(rows, ROWS) and np.array_equal(labels, np.array(names)[CLASSES])


def test_text_classes_get_numbers_in_libsvm(write):
    write("a.svm", np.array(["b", "c", "d", "a"])[CLASSES])
    assert np.array_equal(load_svmlight_file("a.svm")[1], CLASSES + 2)


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_from_scikit_learn(read, zero_based):
    rows = ROWS[:, :-1].astype(np.float64)
    dump_svmlight_file(rows, CLASSES, "a", zero_based=zero_based, query_id=CLASSES + 1)
    found, labels = read("a", labelled=True)
    assert np.array_equal(found, rows) and np.array_equal(labels, CLASSES)


@pytest.mark.parametrize("compressed", [False, True])
def test_npz_from_scipy_and_numpy(read, tool, compressed):
    unsorted = scipy.sparse.csr_array(([1, 2, 3, 4], [2, 0, 2, 1], [0, 3, 3, 4]), (3, 4))
    for matrix in scipy.sparse.csr_matrix(ROWS.astype(np.float64)), unsorted:
        scipy.sparse.save_npz("a.npz", matrix, compressed)
        assert np.array_equal(read("a.npz"), matrix.toarray())
    scipy.sparse.save_npz("a.npz", unsorted.tocsc(), compressed)
    assert "tocsr()" in tool("ac-convert", "a.npz", "-o", "b.npy", status=1)

    save = np.savez_compressed if compressed else np.savez
    save("b.npz", x=ROWS, y=CLASSES)
    rows, labels = read("b.npz", labelled=True)
    assert np.array_equal(rows, ROWS) and np.array_equal(labels, CLASSES)
    save("c.npz", train=ROWS, test=ROWS[:5])
    assert "train, test" in tool("ac-convert", "c.npz", "-o", "b.npy", status=1)
    assert np.array_equal(read("c.npz", input__tensor="test"), ROWS[:5])


@pytest.mark.parametrize("kind", "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1".split())
def test_every_npy_layout(read, kind):
    values = RANDOM.uniform(0 if kind[0] == "u" else -100, 100, (3, 2, 4, 2, 2))
    for version, order, byte_order in zip((1, 2, 3, 1), "CFCF", "<<>>", strict=True):
        array = values.astype(byte_order + kind, order=order)
        with open("a", "wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
        assert np.array_equal(read("a"), array.reshape(3, -1).astype(np.float32))


def test_idx_cifar_and_safetensors(read):
    pixels = RANDOM.integers(0, 256, (4, 3, 32, 32), np.uint8)
    Path("a").write_bytes(struct.pack(">4I", 0x803, 4, 32, 32) + pixels[:, 0].tobytes())
    assert np.array_equal(read("a"), pixels[:, 0])
    Path("b").write_bytes(b"".join(bytes([i]) + image.tobytes() for i, image in enumerate(pixels)))
    images, labels = read("b", labelled=True)
    assert np.array_equal(images, pixels.transpose(0, 2, 3, 1)) and list(labels) == [0, 1, 2, 3]
    save_file({"one": ROWS, "two": ROWS.astype(np.float16)}, "c")
    assert np.array_equal(read("c", input__tensor="two"), ROWS.astype(np.float16))


def test_mixed_kaldi_compression(read):
    def entry(key, kind, body):
        return key + b" \0B" + kind + struct.pack("<ffii", -1, 2, 1, 2) + body

    columns = struct.pack("<8H2B", *[0, 13107, 39321, 65535] * 2, 64, 128)
    archive = entry(b"a", b"CM ", columns) + entry(b"b", b"CM2 ", struct.pack("<2H", 0, 65535))
    Path("a").write_bytes(archive + entry(b"c", b"CM3 ", bytes([51, 255])) + b"d [ 1 2 ]\n")
    np.testing.assert_allclose(read("a"), [[-0.6, -0.2], [-1, 1], [-0.6, 1], [1, 2]], atol=1e-6)


@pytest.mark.parametrize("start", [b"X\n", b"BM"], ids=["as an R object", "as a BMP image"])
def test_a_safetensors_header_may_have_any_length(tool, start):
    header = b'{"rows":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}}'
    length = start.ljust(8, b"\0")
    with open("x.safetensors", "wb") as file:
        file.write(length + header.ljust(int.from_bytes(length, "little")))
        file.write(np.float32([1, 2]).tobytes())
    tool("ac-convert", "x.safetensors", "-o", "x.npy")
    assert np.load("x.npy").tolist() == [[1, 2]]
