"""Names, discovered dictionaries, stepwise codes and small calls, from Python."""

import pickle
import threading

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import aclsm

pytestmark = pytest.mark.filterwarnings("error::aclsm.AclsmWarning")

ATOMS = pd.DataFrame(np.eye(3)[:2], index=["onlyA", "onlyB"], columns=["a", "b", "c"])
SAMPLES = pd.DataFrame({"c": [0, 0], "B": [0, 5], "a": [2, 0], "note": "x"}, index=["s1", "s2"])
CODES = pd.DataFrame([[2, 0], [0, 5]], SAMPLES.index, ATOMS.index, np.float32)


def planted(count=1200, noise=0.02, seed=0):
    random = np.random.default_rng(seed)
    atoms = random.normal(size=(12, 16))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    used = random.random((count, 12)).argsort(axis=1) < 2
    codes = used * random.choice([-1, 1], used.shape) * random.uniform(0.5, 1.5, used.shape)
    return atoms, used, (codes @ atoms + noise * random.normal(size=(count, 16))).astype("f4")


def test_columns_are_matched_by_name_and_codes_are_named():
    pd.testing.assert_frame_equal(aclsm.encode(SAMPLES, ATOMS, lam=0, dense=True), CODES)
    np.testing.assert_array_equal(aclsm.encode(SAMPLES, ATOMS, lam=0).toarray(), CODES)
    weights = pd.DataFrame({"onlyB": [1, 9], "onlyA": [9, 0]}, index=["s2", "s1"])
    assert aclsm.encode(SAMPLES, ATOMS, lam=1, weights=weights).data.tolist() == [2, 4]
    by_atom = pd.Series({"onlyB": 1, "onlyA": 0})
    assert aclsm.encode(SAMPLES, ATOMS, lam=1, weights=by_atom).data.tolist() == [2, 4]


def test_names_that_do_not_match():
    with pytest.raises(ValueError, match="exactly one column named 'c'"):
        aclsm.encode(SAMPLES[["a", "B"]], ATOMS)
    with pytest.raises(ValueError, match="exactly one column named 'a'"):
        aclsm.encode(SAMPLES[["a", "a", "B", "c"]], ATOMS)
    with pytest.warns(aclsm.AclsmWarning, match="going by position"):
        assert aclsm.encode(pd.DataFrame({"x": [1], "y": 0, "z": 0}), ATOMS, lam=0)[0, 0] == 1
    unnamed = aclsm.encode(pd.DataFrame([[1, 0, 0]]), ATOMS.to_numpy(), lam=0, dense=True)
    assert unnamed.to_dict("records") == [{"atom1": 1, "atom2": 0}]
    with pytest.raises(ValueError, match="atom_names must have 2 names"):
        aclsm.Coder(aclsm.Dictionary(ATOMS, atom_names=["one"]))


def test_names_travel_between_python_and_the_tools(tool):
    aclsm.Dictionary(ATOMS, lam=0).save("atoms.safetensors")
    SAMPLES.drop(columns="note").rename_axis("id").to_csv("x.csv")
    tool("ac-encode", "--names", "-m", "atoms.safetensors", "x.csv", "-o", "codes.csv")
    assert pd.read_csv("codes.csv", index_col=0).to_dict() == CODES.to_dict()
    ATOMS.T.rename_axis("feature").to_csv("columns.csv")
    for loaded in (
        aclsm.Dictionary.load("atoms.safetensors"),
        aclsm.Dictionary.load("columns.csv", {"input.samples": "columns"}),
    ):
        assert pickle.loads(pickle.dumps(loaded)).to_frame().to_dict() == ATOMS.to_dict()
        loaded.feature_names = loaded.atom_names = None
        loaded.save("bare")
        assert aclsm.Dictionary.load("bare").feature_names is None


def test_learning_follows_the_names():
    rows = pd.DataFrame(planted()[2]).add_prefix("f")
    backwards = rows.iloc[:, ::-1]
    learner = aclsm.Learner(12).update(rows).update(backwards)
    np.testing.assert_array_equal(learner.atoms, aclsm.Learner(12).update(rows).update(rows).atoms)
    assert learner.dictionary().feature_names == list(rows)
    expected = aclsm.learn(rows, rows[:4], steps=2)
    np.testing.assert_array_equal(aclsm.learn(rows, backwards[:4], steps=2), expected)


def test_discovery_equals_the_tools_and_its_evidence_is_kept(tool):
    atoms, used, rows = planted()
    found = aclsm.discover(pd.DataFrame(rows).add_prefix("f"), restarts=2)
    assert len(found.atoms) == 12 and np.abs(atoms @ found.atoms.T).max(axis=1).min() > 0.99
    assert found.noise == pytest.approx(0.02, rel=0.1) and found.feature_names[0] == "f0"
    assert found.uses.sum() == pytest.approx(used.sum(), rel=0.05) and found.samples == len(rows)
    cosines = np.abs(found.atoms @ found.atoms.T - np.eye(12))
    np.testing.assert_array_equal(found.nearest, cosines.argmax(axis=1))

    np.save("x.npy", rows)
    report = tool("ac-discover", "x.npy", "-o", "theirs", discover__restarts=2)
    assert found.report["atoms"] == report["atoms"]
    found.save("ours")
    for other in pickle.loads(pickle.dumps(found)), *map(aclsm.Dictionary.load, ("ours", "theirs")):
        for name in "atoms", "uses", "stability", "nearest", "nearest_cosine", "samples":
            np.testing.assert_array_equal(getattr(other, name), getattr(found, name))
    for name in "ours", "theirs":
        tool("ac-encode", "-m", name, "x.npy", "-o", "codes.npy")
        np.testing.assert_array_equal(aclsm.encode(rows, found, dense=True), np.load("codes.npy"))
    assert aclsm.Dictionary(atoms).uses is None


def test_counts_are_discovered_and_coded_in_their_own_units():
    random = np.random.default_rng(0)
    parts = random.dirichlet(np.full(30, 0.2), 3)
    counts = random.poisson(
        (random.random((150, 3)) < 0.6) * random.uniform(200, 900, (150, 3)) @ parts
    )
    found = aclsm.discover(counts, noise_model="counts", restarts=2)
    assert len(found.atoms) == 3 and found.dispersion > 10
    amounts = aclsm.encode(counts, found, dense=True)
    np.testing.assert_allclose(amounts.sum(axis=1), counts.sum(axis=1), rtol=0.05)
    counts[3, 1] = -1
    with pytest.raises(ValueError, match="4, (column|feature) 2"):
        aclsm.discover(counts, noise_model="counts")


def test_each_stepwise_call_estimates_its_own_noise_on_any_number_of_threads():
    atoms, used, rows = planted(1500)
    coder = aclsm.Coder(atoms, method="stepwise", threads=1)
    assert coder.noise is None
    codes = coder.encode(rows, dense=True)
    assert coder.noise == pytest.approx(0.02, rel=0.1) and ((codes != 0) == used).mean() > 0.97
    again = aclsm.encode(rows, atoms, method="stepwise", threads=3, dense=True)
    np.testing.assert_array_equal(again, codes)
    coder.encode(10 * rows)
    assert coder.noise == pytest.approx(0.2, rel=0.1)


@pytest.mark.parametrize("count", [5, 700])
def test_candidates_hold_for_one_call(count):
    atoms, used, rows = planted(count)
    coder = aclsm.Coder(atoms, method="stepwise", noise=0.02)
    free = coder.encode(rows, dense=True)
    np.testing.assert_array_equal(coder.encode(rows, candidates=used, dense=True) != 0, used)
    assert not coder.encode(rows, candidates=np.arange(12) < 6, dense=True)[:, 6:].any()
    np.testing.assert_array_equal(coder.encode(rows, dense=True), free)
    with pytest.raises(ValueError, match="coding.candidates"):
        aclsm.encode(rows, atoms, candidates=used)


def test_a_pickled_coder_has_the_atoms_that_it_was_made_with():
    atoms, _, rows = planted(200)
    atoms = atoms.astype(np.float32)
    coder = aclsm.Coder(aclsm.Dictionary(atoms, normalize="l2"), method="omp", k=2)
    atoms[:] = 0
    codes = pickle.loads(pickle.dumps(coder)).encode(rows)
    assert codes.nnz == 400 and (codes != coder.encode(rows)).nnz == 0


def test_single_rows_give_independent_sparse_arrays_like_those_of_a_long_call():
    atoms, _, rows = planted(200)
    rows[1] = 0
    coder = aclsm.Coder(atoms)
    expected = coder.encode(rows)
    codes = [coder.encode(row[None]) for row in rows]
    for code in codes:
        code.check_format()
        assert type(code) is type(expected) and code.has_canonical_format
        assert (code.dtype, code.indices.dtype) == (expected.dtype, expected.indices.dtype)
    codes[0].resize((2, 1))
    stacked = scipy.sparse.vstack([coder.encode(rows[:1]), *codes[1:]])
    assert stacked.nnz == expected.nnz
    np.testing.assert_allclose(stacked @ atoms, expected @ atoms, atol=1e-5)


def test_short_calls_start_no_thread_and_behave_like_long_ones(monkeypatch):
    atoms, _, rows = planted(200)
    coder, timid = aclsm.Coder(atoms), aclsm.Coder(atoms, lam=99)
    expected = coder.encode(rows).toarray()
    monkeypatch.delattr(threading.Thread, "start")
    frozen = rows[:3].copy()
    frozen.flags.writeable = False
    for few in rows[:3], frozen, rows[:3].astype(float), np.asfortranarray(rows[:3]), rows[:0]:
        np.testing.assert_allclose(coder.encode(few, dense=True), expected[: len(few)], atol=1e-5)
        np.testing.assert_allclose(coder.encode(few).toarray(), expected[: len(few)], atol=1e-5)
    for dense in False, True:
        with pytest.raises(ValueError, match="row 1, column 1: NaN"):
            coder.encode(rows[:1] * np.nan, dense=dense)
        with pytest.warns(aclsm.AclsmWarning, match="every code is zero") as caught:
            timid.encode(rows[:1], dense=dense)
        assert [warning.filename for warning in caught] == [__file__]
