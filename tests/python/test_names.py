"""Names of samples, features and atoms: how they are read, matched and written."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from table_files import FIXTURES, read, refusal, run, write

COLUMNS = "-s input.samples=columns"
EXACT = "-s coding.lambda=0 -s coding.nonnegative=true"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def numbers(path):
    return np.array([row[1:] for row in read(path)[1:]], dtype=float)


def write_published(path, features, headings, values):
    """A table with a sample in each column, and two columns that name a feature."""
    rows = [[*name, *row] for name, row in zip(features, values.T, strict=True)]
    write(path, ["kind", "size", *headings], *rows)


FEATURES = [(kind, size) for kind in ("DEL", "INS") for size in ("1", "2", "3", "5+")]
FEATURE_NAMES = [" ".join(parts) for parts in FEATURES]


@pytest.fixture
def amounts():
    """Writes known.csv and catalog.csv, whose features are in different orders."""
    random = np.random.default_rng(0)
    atoms = random.integers(0, 9, (3, 8))
    mixed = random.integers(0, 20, (5, 3))
    order = random.permutation(8)
    write_published("known.csv", FEATURES, ["A", "B", "=C"], atoms)
    samples = [f"s{i}, <é>" for i in range(5)]
    write_published("catalog.csv", [FEATURES[i] for i in order], samples, (mixed @ atoms)[:, order])
    return mixed


def test_a_dictionary_in_a_table_is_matched_by_name():
    write("atoms.csv", ["", "a", "b"], ["onlyA", 1, 0], ["onlyB", 0, 1])
    write("x.csv", ["", "b", "a"], ["s1", 0, 7], ["s2", 3, 0])
    run(f"ac-encode -m atoms.csv {EXACT} x.csv -o plain.csv")
    assert read("plain.csv") == [["7", "0"], ["0", "3"]]
    run(f"ac-encode --names -m atoms.csv {EXACT} x.csv -o named.csv")
    assert read("named.csv") == [["", "onlyA", "onlyB"], ["s1", "7", "0"], ["s2", "0", "3"]]
    write("x.csv", ["a", "c"], [1, 2])
    assert "a column named 'b'" in refusal("ac-encode -m atoms.csv x.csv -o out.csv")


def test_data_keeps_its_label_beside_a_named_dictionary():
    write("atoms.csv", ["a", "b"], [1, 0], [0, 1])
    write("x.csv", ["b", "a", "species"], [0, 7, "cat"], [3, 0, "dog"])
    run(f"ac-encode -m atoms.csv {EXACT} x.csv -o codes.csv")
    assert read("codes.csv") == [["x0", "x1", "label"], ["7", "0", "cat"], ["0", "3", "dog"]]
    assert "warning" not in run("ac-decode -m atoms.csv codes.csv -o back.csv")["said"]
    assert read("back.csv")[:2] == [["x0", "x1", "label"], ["7", "0", "cat"]]


def test_match_goes_by_name_for_tables_and_models():
    write("one.csv", ["", "a", "b", "c"], ["u", 1, 0, 0], ["v", 1, 1, 0])
    write("two.csv", ["", "c", "b", "a"], ["u", 0, 0, 1], ["v", 0, 1, 1])
    assert run("ac-inspect one.csv --match two.csv")["match"]["cosines"] == pytest.approx([1, 1])
    run("ac-sc-train -s dictionary.atoms=2 -s dictionary.steps=2 one.csv -o model.safetensors")
    run("ac-convert --names model.safetensors -o atoms.csv")
    write("turned.csv", *[[row[0], *row[:0:-1]] for row in read("atoms.csv")])
    for pair in "model.safetensors --match turned.csv", "turned.csv --match model.safetensors":
        assert run(f"ac-inspect {pair}")["match"]["min_cosine"] == pytest.approx(1)


def test_thousands_of_columns_are_matched_by_name():
    names = [f"a long name for the gene with the number {i:05}" for i in range(25000)]
    x = np.random.default_rng(0).integers(0, 9, (4, len(names))).tolist()
    write("x.csv", [*names, "label"], *[[*row, "ab"[i % 2]] for i, row in enumerate(x)])
    write("turned.csv", names[::-1], *[row[::-1] for row in x])
    run("ac-svm-train -s svm.c=1 x.csv -o svm")
    run("ac-convert turned.csv -o turned.acs")
    run("ac-eval -m svm x.csv --predictions expected.csv")
    for data in "turned.csv", "turned.acs":
        run(f"ac-eval -m svm {data} --predictions found.csv")
        assert [row[2:] for row in read("found.csv")] == [row[2:] for row in read("expected.csv")]


def test_names_that_differ_only_in_case_are_kept_apart():
    write("atoms.csv", ["The", "the"], [1, 0], [0, 1])
    write("x.csv", ["the", "The"], [2, 5])
    run(f"ac-encode -m atoms.csv {EXACT} x.csv -o codes.csv")
    assert read("codes.csv") == [["5", "2"]]


def test_a_published_table_gives_named_amounts(amounts):
    run(f"ac-encode --names {COLUMNS} {EXACT} -m known.csv catalog.csv -o amounts.csv")
    assert read("amounts.csv")[0] == ["", "A", "B", "'=C"]
    assert [row[0] for row in read("amounts.csv")[1:]] == [f"s{i}, <é>" for i in range(5)]
    assert numbers("amounts.csv") == pytest.approx(amounts, abs=1e-3)
    run(f"ac-encode {COLUMNS} {EXACT} -m known.csv catalog.csv -o plain.csv")
    assert read("plain.csv") == [row[1:] for row in read("amounts.csv")[1:]]


@pytest.mark.usefixtures("amounts")
def test_names_survive_streams_and_decoding():
    run(f"ac-encode {COLUMNS} {EXACT} -m known.csv catalog.csv -o codes.acs")
    run(f"ac-decode --names {COLUMNS} -m known.csv codes.acs -o back.csv")
    back = read("back.csv")
    assert back[0] == ["", *FEATURE_NAMES]
    run(f"ac-convert --names {COLUMNS} catalog.csv -o rows.csv")
    rows = read("rows.csv")
    order = [rows[0].index(name) - 1 for name in FEATURE_NAMES]
    assert [row[0] for row in back] == [row[0] for row in rows]
    assert numbers("back.csv") == pytest.approx(numbers("rows.csv")[:, order], abs=1e-2)

    # Codes are matched to atoms by name too.
    run(f"ac-convert --names {COLUMNS} known.csv -o atoms.csv")
    run("ac-convert --names codes.acs -o codes.csv")
    write("turned.csv", *[[row[0], *row[:0:-1]] for row in read("codes.csv")])
    run("ac-decode --names -m atoms.csv turned.csv -o again.csv")
    assert numbers("again.csv") == pytest.approx(numbers("back.csv"), abs=1e-3)


@pytest.mark.usefixtures("amounts")
def test_learned_atoms_get_numbers_for_names():
    run(f"ac-sc-train {COLUMNS} -s dictionary.atoms=2 -s dictionary.steps=2 known.csv -o parts")
    run("ac-convert --names parts -o parts.csv")
    assert read("parts.csv")[0] == ["", *FEATURE_NAMES]
    assert [row[0] for row in read("parts.csv")[1:]] == ["atom1", "atom2"]
    run("ac-convert parts -o plain.csv")
    assert read("plain.csv") == [row[1:] for row in read("parts.csv")[1:]]


def test_a_feature_named_class_stays_a_feature_of_named_atoms():
    write("atoms.csv", ["", "class", "room"], ["u", 1, 0], ["v", 0, 1])
    write("x.csv", ["room", "class"], [2, 5])
    run(f"ac-encode -m atoms.csv {EXACT} x.csv -o codes.csv")
    assert read("codes.csv") == [["5", "2"]]


def test_name_columns_counts_the_columns_that_name_a_row():
    write("x.csv", ["nm", "s1", "s2"], *[[400 + i, i % 3, i % 4] for i in range(9)])
    assert "input.name_columns=1" in run(f"ac-convert {COLUMNS} x.csv -o x.npy")["said"]
    run(f"ac-convert --names {COLUMNS} -s input.name_columns=1 x.csv -o rows.csv")
    assert [row[:3] for row in read("rows.csv")] == [
        ["", "400", "401"],
        ["s1", "0", "1"],
        ["s2", "0", "1"],
    ]
    run("ac-convert --names -s input.name_columns=2 x.csv -o joined.csv")
    assert read("joined.csv")[:2] == [["", "s2"], ["400 0", "0"]]
    assert "leaves none" in refusal("ac-convert -s input.name_columns=3 x.csv -o out.csv")
    assert "--labels" in refusal(
        f"ac-convert {COLUMNS} -s input.label_column=nm x.csv -o y.csv", status=2
    )


def test_totals_get_a_warning():
    write("x.csv", ["gene", "s1", "s2", "Total"], ["a", 1, 2, 3], ["b", 4, 5, 9], ["Sum", 5, 7, 12])
    said = run(f"ac-convert {COLUMNS} x.csv -o x.npy")["said"]
    assert "the last column, 'Total'" in said and "the last row, on line 4" in said


@pytest.mark.usefixtures("amounts")
def test_a_dictionary_in_the_other_layout_is_named_as_the_cause():
    run(f"ac-convert --names {COLUMNS} known.csv -o rows.csv")
    assert "transposed" in refusal(f"ac-encode {COLUMNS} -m rows.csv catalog.csv -o out.csv")


def test_leading_text_names_rows_unless_it_repeats():
    write("x.csv", ["who", "a"], ["Ada", 1], ["Bo", 2])
    run("ac-convert x.csv -o plain.csv")
    run("ac-convert --names x.csv -o named.csv")
    assert read("plain.csv") == [["a", "label"], ["1", "Ada"], ["2", "Bo"]]
    assert read("named.csv") == [["", "a"], ["Ada", "1"], ["Bo", "2"]]
    write("x.csv", ["kind", "a"], *[["cat", i] for i in range(3)])
    run("ac-convert --names x.csv -o named.csv")
    assert read("named.csv")[:2] == [["a", "label"], ["0", "cat"]]


def test_streams_and_predictions_are_unchanged_without_the_option():
    write("named.csv", ["", "a", "label"], ["u", 1, "up"], ["v", -1, "down"])
    write("bare.csv", ["a", "label"], [1, "up"], [-1, "down"])
    for name in "named", "bare":
        run(f"ac-convert {name}.csv -o {name}.acs")
    assert Path("named.acs").read_bytes() == Path("bare.acs").read_bytes()
    run("ac-svm-train -s svm.c=1 bare.csv -o svm")
    for option, keys in ("", ["0", "1"]), ("--names", ["u", "v"]):
        run(f"ac-eval {option} -m svm named.csv --predictions out.csv")
        assert [row[0] for row in read("out.csv")[1:]] == keys


@pytest.mark.parametrize("shape", [(1, 7), (7, 1), (1500, 3), (40, 2100)])
def test_arrays_are_transposed_and_sparse_ones_stay_sparse(shape):
    x = scipy.sparse.random(*shape, 0.2, "csr", np.float32, np.random.default_rng(0))
    scipy.sparse.save_npz("x.npz", x)
    np.save("x.npy", x.toarray())
    for name in "x.npz", "x.npy":
        run(f"ac-convert {COLUMNS} {name} -o rows.npy")
        assert np.array_equal(np.load("rows.npy"), x.toarray().T)


def test_a_sparse_matrix_too_large_to_be_dense_is_transposed():
    size = 300_000
    x = scipy.sparse.csr_matrix(([1.0, 2.0], ([5, size - 1], [size - 2, 0])), (size, size))
    scipy.sparse.save_npz("x.npz", x)
    run(f"ac-convert {COLUMNS} x.npz -o rows.npz")
    assert (scipy.sparse.load_npz("rows.npz") != x.T).nnz == 0


def test_a_stored_stream_with_names_opens():
    shutil.copy(FIXTURES / "v3/named-codes.acs", "codes.acs")
    run("ac-convert --names codes.acs -o codes.csv")
    assert read("codes.csv") == [["", "onlyA", "onlyB"], ["s1", "7", "0"], ["s2", "3", "0"]]
