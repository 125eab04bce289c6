"""How ac-sc-train avoids poor atoms: dictionary.repair, the start from the SVD, and a warning."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import NMF

import aclsm

NNLS = {"lam": 0, "nonnegative": True}


def unevenly_used(seed=0, atoms=48, cols=32, count=3000):
    random = np.random.default_rng(seed)
    planted = random.normal(size=(atoms, cols))
    planted /= np.linalg.norm(planted, axis=1, keepdims=True)
    keys = random.gumbel(size=(count, atoms)) - np.log(np.arange(1, atoms + 1))
    values = random.choice([-1, 1], (count, 3, 1)) * random.uniform(0.3, 0.9, (count, 3, 1))
    rows = (values * planted[np.argsort(-keys)[:, :3]]).sum(axis=1)
    return planted, (rows + 0.01 * random.normal(size=rows.shape)).astype(np.float32)


@pytest.mark.parametrize("coding", [{"lambda": 0.1}, {"method": "omp", "k": 3}])
def test_repair_lowers_the_objective_finds_more_atoms_and_counts_its_moves(tool, coding):
    planted, rows = unevenly_used()
    np.save("x.npy", rows)
    settings = {"coding": coding, "dictionary__atoms": 48, "dictionary__steps": 150}
    plain = tool("ac-sc-train", "x.npy", "-o", "plain.npy", dictionary__repair=False, **settings)
    repaired = tool("ac-sc-train", "x.npy", "-o", "repaired.npy", "--log", "log.jsonl", **settings)

    def found(path):
        return (np.abs(planted @ np.load(path).T).max(axis=1) >= 0.95).sum()

    assert found("repaired.npy") >= found("plain.npy") + 5
    assert repaired["objective"] < plain["objective"]
    moves = [json.loads(line)["moved_atoms"] for line in Path("log.jsonl").read_text().splitlines()]
    assert moves == sorted(moves) and moves[0] < moves[-1] == repaired["moved_atoms"]
    assert "moved_atoms" not in plain


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_repair_does_not_depend_on_the_scale(scale):
    planted, rows = unevenly_used()
    atoms = aclsm.learn(rows * scale, 48, method="omp", k=3, steps=150)
    assert (np.abs(planted @ atoms.T).max(axis=1) >= 0.95).mean() > 0.8


def test_repair_says_when_it_cannot_act():
    with pytest.warns(aclsm.AclsmWarning, match="dictionary.repair has no effect"):
        aclsm.learn(np.eye(4), 2, method="omp", error=0.1, settings={"dictionary.repair": True})


def test_learning_with_stepwise_codes_points_to_discovery_and_scores_as_ac_eval(tool):
    rows = unevenly_used(count=500)[1]
    with pytest.warns(aclsm.AclsmWarning, match="ac-discover"):
        aclsm.learn(rows, 8, method="stepwise", steps=1)
    np.save("x.npy", rows)
    settings = {"coding__method": "stepwise", "dictionary": {"atoms": 48, "steps": 30}}
    report = tool("ac-sc-train", "x.npy", "-o", "atoms", train__validation=0, **settings)
    scores = tool("ac-eval", "-m", "atoms", "x.npy")
    assert report["mean_nonzeros"] == pytest.approx(scores["mean_nonzeros"], rel=0.1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_non_negative_learning_fits_as_well_as_scikit_learns_nmf():
    # Every sample mixes all of the peaks, so no sample is near an atom.
    random = np.random.default_rng(0)
    peaks = np.exp(-0.5 * ((np.arange(100) - random.uniform(0, 100, (8, 1))) / 6) ** 2)
    rows = random.random((600, 8)) @ peaks + 0.01 * random.random((600, 100))

    def error(atoms):
        return np.linalg.norm(rows - aclsm.encode(rows, atoms, **NNLS) @ atoms)

    def learned(start):
        options = {"steps": 100, "batch": 200, "settings": {"dictionary.start": start}}
        return aclsm.learn(rows, 8, nonnegative_atoms=True, **options, **NNLS)

    theirs = error(NMF(8, init="nndsvda", max_iter=400).fit(rows).components_)
    assert error(learned("auto")) < 1.05 * theirs < error(learned("samples")) / 1.5


@pytest.mark.parametrize("rows", [np.zeros((9, 6)), np.ones((9, 6)), -np.ones((9, 6)), np.eye(6)])
@pytest.mark.filterwarnings("ignore::aclsm.AclsmWarning")
def test_the_start_from_the_svd_takes_data_of_any_rank(coherence, rows):
    atoms = aclsm.learn(rows, 5, tau=0.9, steps=5, nonnegative_atoms=True, **NNLS)
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=1), 1, atol=1e-5)
    assert atoms.min() >= 0 and coherence(atoms) <= 0.9 + 1e-6


@pytest.mark.filterwarnings("error")
def test_near_copies_get_a_warning_unless_they_are_capped_or_unavoidable():
    random = np.random.default_rng(0)
    rows = np.eye(16)[random.integers(2, size=300)] + 0.01 * random.normal(size=(300, 16))
    with pytest.warns(aclsm.AclsmWarning, match="near-copies.*lower dictionary.atoms"):
        aclsm.learn(rows, 6, steps=20)
    aclsm.learn(rows, 6, steps=20, tau=0.9)
    aclsm.learn(random.normal(size=(300, 2)), 30, steps=20)
