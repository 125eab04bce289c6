"""The package `aclsm`, against the tools and against plain NumPy."""

import copy
import json
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import scipy.sparse
from safetensors import safe_open

import aclsm

FIXTURES = Path(__file__).parents[1] / "fixtures"


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def units(*shape, seed=1):
    rows = normal(*shape, seed=seed)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def tool_codes(tool, dictionary, rows, **settings):
    np.save("rows.npy", rows)
    tool("ac-encode", "-m", dictionary, "rows.npy", "-o", "codes.npy", **settings)
    return np.load("codes.npy")


CODINGS = [
    ({}, {}),
    ({"lam": 1e-1, "nonnegative": True}, {"coding__lambda": 0.1, "coding__nonnegative": True}),
    ({"method": "omp", "k": np.int64(5)}, {"coding__method": "omp", "coding__k": 5}),
    ({"method": "ormp", "error": 0.2}, {"coding__method": "ormp", "coding__error": 0.2}),
    ({"error": 0.3}, {"coding__error": 0.3}),
    ({"ridge": 0.2}, {"coding__ridge": 0.2}),
    ({"method": "omp", "nonnegative": True}, {"coding": {"method": "omp", "nonnegative": True}}),
    ({"settings": {"coding": {"lambda": 0.5}}}, {"coding__lambda": 0.5}),
]


@pytest.mark.parametrize(("options", "settings"), CODINGS)
def test_codes_equal_the_tools(tool, options, settings):
    rows, atoms = normal(1000, 24), units(40, 24)
    np.save("atoms.npy", atoms)
    expected = tool_codes(tool, "atoms.npy", rows, **settings)
    for threads in 1, 3:
        codes = aclsm.encode(rows, atoms, threads=threads, **options)
        assert isinstance(codes, scipy.sparse.csr_array) and codes.has_canonical_format
        assert codes.indices.dtype == np.int32 and codes.nnz == np.count_nonzero(expected)
        np.testing.assert_array_equal(codes.toarray(), expected)


@pytest.mark.parametrize("shape", [(12,), (1, 12), (500, 12)])
def test_weighted_codes_equal_the_tools(tool, shape):
    rows, atoms, weights = normal(500, 8), units(12, 8), 3 * np.abs(normal(*shape, seed=2))
    np.save("atoms.npy", atoms)
    np.save("weights.npy", weights)
    expected = tool_codes(tool, "atoms.npy", rows, coding__weights="weights.npy")
    coder = aclsm.Coder(atoms)
    from_file = aclsm.Coder(atoms, settings={"coding.weights": "weights.npy"})
    for _ in range(2):
        np.testing.assert_array_equal(coder.encode(rows, weights).toarray(), expected)
        np.testing.assert_array_equal(from_file.encode(rows).toarray(), expected)
    assert (coder.encode(rows) != aclsm.encode(rows, atoms)).nnz == 0


def test_weights_shape_learning_and_travel_with_a_dictionary(tool):
    rows, weights = normal(200, 8), [1, 1, 1, 1000]
    start = units(4, 8)
    atoms = aclsm.learn(rows, start, weights=weights, steps=1)
    assert np.abs(atoms - start).max(axis=1).argmin() == 3
    aclsm.Dictionary(atoms, weights=weights).save("atoms")
    expected = aclsm.encode(rows, atoms, weights=weights).toarray()
    assert expected[:, :3].any() and not expected[:, 3].any()
    np.testing.assert_array_equal(tool_codes(tool, "atoms", rows), expected)
    loaded = aclsm.Dictionary.load("atoms")
    np.testing.assert_array_equal(aclsm.encode(rows, loaded).toarray(), expected)
    loaded.weights = None
    assert (aclsm.encode(rows, loaded) != aclsm.encode(rows, atoms)).nnz == 0


def test_masked_values_play_no_part(tool):
    rows = np.abs(normal(300, 10))
    gaps = np.where(normal(300, 10, seed=1) > 0.7, np.nan, rows)
    atoms = aclsm.learn(gaps, 12, tau=0.6, steps=5, missing="mask", nonnegative_atoms=True)
    assert atoms.min() >= 0 and aclsm.coherence(atoms) <= 0.6 + 1e-6
    codes = aclsm.encode(np.ma.array(rows, mask=np.isnan(gaps)), atoms, missing="mask").toarray()
    np.save("atoms.npy", atoms)
    np.testing.assert_array_equal(codes, tool_codes(tool, "atoms.npy", gaps, input__missing="mask"))


def test_learning_finds_planted_atoms_under_tau(coherence):
    planted = aclsm.project(units(24, 16), 0.45)
    random = np.random.default_rng(2)
    chosen = random.random((3000, 24)).argsort(axis=1) < 2
    rows = (chosen * random.normal(size=chosen.shape)) @ planted
    options = {"tau": 0.5, "lam": 0.1, "steps": 150, "batch": 256}
    atoms = aclsm.learn(rows, 24, **options)
    assert atoms.shape == (24, 16) and coherence(atoms) <= 0.5 + 1e-6
    assert np.abs(atoms @ planted.T).max(axis=0).min() > 0.99
    np.testing.assert_array_equal(atoms, aclsm.learn(rows, 24, threads=1, **options))
    assert not np.array_equal(atoms, aclsm.learn(rows, 24, seed=1, **options))
    np.testing.assert_allclose(aclsm.learn(rows, planted, steps=0), planted, atol=1e-6)


def read_only(rows):
    rows = rows.copy()
    rows.flags.writeable = False
    return rows


def unaligned(rows):
    return np.frombuffer(b" " + rows.tobytes(), rows.dtype, offset=1).reshape(rows.shape)


FORMS = [
    *(lambda rows, t=t: rows.astype(t) for t in ("f2", "f8", ">f4", "i1", "i8", "g", object)),
    lambda rows: rows.astype(ml_dtypes.bfloat16),
    np.asfortranarray,
    lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
    lambda rows: rows[::-1].copy()[::-1],
    lambda rows: rows.reshape(len(rows), 2, -1),
    np.ndarray.tolist,
    np.ma.masked_invalid,
    scipy.sparse.csc_array,
    read_only,
    unaligned,
]


@pytest.mark.parametrize("form", FORMS)
def test_any_type_and_order_gives_the_same_result(form):
    rows, atoms = np.rint(4 * normal(50, 8)), np.rint(4 * normal(6, 8, seed=1))
    assert (
        aclsm.encode(form(rows), form(atoms), lam=9) != aclsm.encode(rows, atoms, lam=9)
    ).nnz == 0
    assert aclsm.coherence(form(rows)) == aclsm.coherence(rows)
    expected = aclsm.learn(rows, 4, steps=2)
    np.testing.assert_array_equal(aclsm.learn(form(rows), 4, steps=2), expected)


def with_value(value, row=700):
    rows = normal(1000, 4).astype(type(value))
    rows[row, 2] = value
    return rows


AXES = np.eye(4)
MISTAKES = [
    (lambda: aclsm.encode(with_value(np.nan), AXES), "row 701, column 3: NaN"),
    (lambda: aclsm.encode(AXES, with_value(np.inf, 0)), "atoms: row 1, column 3"),
    (lambda: aclsm.encode(np.ma.masked_equal(AXES, 1), AXES), "row 1, column 1: NaN"),
    (lambda: aclsm.encode(with_value(1e300), AXES), "too large for float32"),
    (lambda: aclsm.encode(with_value(1j), AXES), "real numbers, not complex"),
    (lambda: aclsm.encode([["a"]], AXES), "real numbers"),
    (lambda: aclsm.encode([[1, 2], [3]], AXES), "not an array of numbers"),
    (lambda: aclsm.encode(np.ones(4), AXES), r"reshape\(1, -1\)"),
    (lambda: aclsm.encode(np.ones((2, 5)), AXES), "5 values, but each atom has 4"),
    (lambda: aclsm.encode(AXES, np.ones((0, 4))), "empty"),
    (lambda: aclsm.encode(AXES, AXES, lam=-1), "coding.lambda"),
    (lambda: aclsm.encode(AXES, AXES, lam=np.nan), "coding.lambda"),
    (lambda: aclsm.encode(AXES, AXES, method="lars"), "coding.method"),
    (lambda: aclsm.encode(AXES, AXES, method="omp", k=5), "above the number of atoms"),
    (lambda: aclsm.encode(with_value(np.inf), AXES, missing="mask"), "701, column 3: infinity"),
    (lambda: aclsm.encode(AXES, AXES, weights=AXES[:2]), "a row for each of 4 samples"),
    (lambda: aclsm.encode(AXES, AXES, weights=-AXES), "a weight must be"),
    (lambda: aclsm.learn(AXES, 2, weights=[1, -1]), "a weight must be"),
    (lambda: aclsm.learn(AXES, 2, weights=[1]), "each of 2 atoms"),
    (lambda: aclsm.encode(AXES, AXES, settings={"coding.lamda": 1}), "coding.lambda"),
    (lambda: aclsm.encode(AXES, AXES, threads=0), "threads must be at least 1"),
    (lambda: aclsm.learn(np.ones((0, 4)), 2), "empty"),
    (lambda: aclsm.learn(AXES, 0), "at least 1 atom"),
    (lambda: aclsm.learn(AXES, 10**7), "dictionary.atoms"),
    (lambda: aclsm.learn(AXES, 2.5), "whole number"),
    (lambda: aclsm.learn(AXES, 2, tau=2), "diversity.tau"),
    (lambda: aclsm.learn(AXES, 40, tau=0.1), "Welch bound"),
    (lambda: aclsm.project(np.full((2, 2), 1e-50), 0.5), "too short for float32"),
    (lambda: aclsm.project(AXES, np.nan), "tau must be from 0 to 1"),
    (lambda: aclsm.project(AXES * 1e6, 0.5, precision="float16"), "in 16 bits"),
    (lambda: aclsm.load("no such file"), "no such file"),
    (lambda: aclsm.Dictionary.load(FIXTURES / "v1" / "svm.safetensors"), "needs a dictionary"),
    (lambda: aclsm.encode(AXES, aclsm.Dictionary(AXES, mean=[0], scale=[1])), "4 columns"),
    (lambda: aclsm.encode(AXES, aclsm.Dictionary(AXES, mean=AXES[0], scale=AXES[0])), "above 0"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES, ids=[text for _, text in MISTAKES])
def test_bad_input_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(TypeError, match="'alpha'.* lam,"):
        aclsm.encode(AXES, AXES, alpha=1)


def test_no_samples_have_no_codes():
    assert aclsm.encode(np.ones((0, 4)), AXES[:3]).shape == (0, 3)


def test_the_tools_warnings_point_at_the_caller():
    with pytest.warns(aclsm.AclsmWarning, match="every code is zero") as caught:
        assert aclsm.encode(AXES, AXES, lam=2).nnz == 0
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        aclsm.encode(AXES, AXES)


@pytest.mark.parametrize(
    ("call", "key"),
    [
        (lambda: aclsm.encode(AXES, AXES, k=2), "coding.k"),
        (lambda: aclsm.encode(AXES, AXES, method="omp", k=2, lam=0.3), "coding.lambda"),
        (lambda: aclsm.encode(AXES, aclsm.Dictionary(AXES, error=0.1), lam=0.3), "coding.lambda"),
        (lambda: aclsm.Dictionary(AXES, k=2), "coding.k"),
        (lambda: aclsm.learn(AXES, 2, steps=1, k=2), "coding.k"),
        (lambda: aclsm.Learner(2, noise=0.1).update(AXES), "coding.noise"),
        (lambda: aclsm.learn(AXES, 2, settings={"input.normalize": "l2"}), "input.normalize"),
    ],
)
def test_an_option_without_effect_gets_a_warning(call, key):
    with pytest.warns(aclsm.AclsmWarning, match=f"{key} has no effect"):
        call()


def test_threads_share_a_coder():
    atoms = units(64, 16)
    coder, parts = aclsm.Coder(atoms), [normal(500, 16, seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        codes = scipy.sparse.vstack(list(pool.map(coder.encode, parts)))
    assert (codes != aclsm.encode(np.vstack(parts), atoms)).nnz == 0


@pytest.mark.parametrize("normalize", ["none", "l2", "standardize"])
def test_a_dictionary_of_the_tools_codes_alike_and_survives_a_round_trip(tool, normalize):
    rows = 3 + 2 * normal(300, 12)
    np.save("x.npy", rows)
    coding = {"method": "omp", "k": 3}
    settings = {"dictionary": {"atoms": 16, "steps": 5}, "input__normalize": normalize}
    tool("ac-sc-train", "x.npy", "--tau", 0.6, "-o", "first", coding=coding, **settings)
    expected = tool_codes(tool, "first", rows)
    dictionary = pickle.loads(pickle.dumps(aclsm.Dictionary.load("first")))
    assert dictionary.settings["diversity.tau"] == 0.6
    np.testing.assert_array_equal(aclsm.encode(rows, dictionary).toarray(), expected)
    overridden = tool_codes(tool, "first", rows, coding__k=2)
    np.testing.assert_array_equal(aclsm.encode(rows, dictionary, k=2).toarray(), overridden)

    dictionary.save(Path("second"))
    np.testing.assert_array_equal(tool_codes(tool, "second", rows), expected)
    first, second = (safe_open(name, "np").metadata() for name in ("first", "second"))
    assert first["checksum"] == second["checksum"]
    for fact in "config", "input", "constraints":
        assert json.loads(first[fact]) == json.loads(second[fact])


def test_the_tools_use_a_dictionary_from_python(tool):
    rows, atoms = normal(100, 8), aclsm.project(units(12, 8), 0.4)
    with pytest.raises(aclsm.TauError, match="tau 0.3 was not met"):
        aclsm.Dictionary(atoms, tau=0.3).save("atoms")
    assert not Path("atoms").exists()
    aclsm.Dictionary(atoms, tau=0.4, lam=0.3, normalize="l2").save("atoms")
    (reported,) = tool("ac-inspect", "atoms")["matrices"]
    figures = aclsm.measure(atoms, 0.4)
    assert figures == pytest.approx({key: reported[key] for key in figures}, rel=1e-5)
    expected = aclsm.encode(rows / np.linalg.norm(rows, axis=1, keepdims=True), atoms, lam=0.3)
    np.testing.assert_allclose(tool_codes(tool, "atoms", rows), expected.toarray(), atol=1e-5)


def test_plain_matrices_load(tool):
    Path("rows.csv").write_text("a,b\n1.5,2\n3,4\n")
    assert aclsm.load("rows.csv").tolist() == [[1.5, 2], [3, 4]]
    assert aclsm.Dictionary.load("rows.csv").atoms.tolist() == [[1.5, 2], [3, 4]]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.float64])
def test_projection_keeps_shape_type_and_unmoved_rows(coherence, dtype):
    weights = np.random.default_rng(3).normal(size=(30, 4, 3, 3)).astype(dtype)
    before = weights.copy()
    result = aclsm.project(weights, 0.35)
    assert (result.shape, result.dtype) == (weights.shape, weights.dtype)
    assert coherence(result) <= 0.35 + 1e-6 < coherence(weights)
    assert aclsm.coherence(result) == pytest.approx(coherence(result), abs=1e-7)
    assert (weights == before).all()
    assert 0 < (result == weights).all(axis=(1, 2, 3)).sum() < 30


LAYOUTS = {
    "columns": lambda w: np.asfortranarray(w.reshape(len(w), -1)),
    "transposed_conv": lambda w: w.swapaxes(0, 1).copy().swapaxes(0, 1),
    "channels_last": lambda w: w.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2),
    "some_columns": lambda w: np.tile(w.reshape(len(w), -1).T, 3).copy()[:, len(w) : 2 * len(w)].T,
    "reversed": lambda w: w[::-1].copy()[::-1],
    "rows": np.copy,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_constraint_holds_after_every_step_in_place(coherence, layout):
    weights = LAYOUTS[layout](aclsm.project(normal(70, 8, 2, 2), 0.35))
    constraint = aclsm.Constraint(70, 32, 0.35)
    for step in range(30):
        weights += (0.5 if step == 20 else 0.02) * normal(*weights.shape, seed=step + 1)
        before, resumed = weights.copy(), weights.copy()
        turned = constraint.step(weights)
        assert turned == (weights != before).reshape(70, -1).any(axis=1).sum() > 0
        assert coherence(weights) <= 0.351 + 1e-5
        copy.deepcopy(constraint).step(resumed)
        np.testing.assert_allclose(weights, resumed, atol=1e-4)
    constraint.finish(weights)
    assert coherence(weights) <= 0.35 + 1e-6


def test_the_constraint_refuses_what_it_cannot_step_and_goes_on(coherence):
    with pytest.raises(aclsm.TauError, match="Welch bound"):
        aclsm.Constraint(40, 4, 0.1)
    constraint, weights = aclsm.Constraint(10, 8, 0.3), normal(10, 8)
    for wrong in weights.astype(float), read_only(weights), weights.T, weights.tolist():
        with pytest.raises(ValueError, match="weights"):
            constraint.step(wrong)
    constraint.step(weights.copy())
    with pytest.raises(ValueError, match="row 1: NaN"):
        constraint.step(np.full_like(weights, np.nan))
    weights[3] = 0
    assert constraint.step(weights) > 0
    assert coherence(np.delete(weights, 3, axis=0)) <= 0.301 + 1e-5
