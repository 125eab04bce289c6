"""Codes and atoms of counts through the tools, against SciPy and planted truth."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import made_up_counts as made
import numpy as np
import pytest
from scipy import optimize, sparse, stats

ROOT = Path(__file__).parents[2]
COUNTS = "-s", "coding.noise_model=counts"
STEPWISE = *COUNTS, "-s", "coding.method=stepwise"


@pytest.fixture
def encode(tool):
    def run(counts, atoms, *options, **settings):
        np.save("x.npy", counts)
        np.save("atoms.npy", atoms)
        files = "-m", "atoms.npy", "x.npy", "-o", "codes.npy"
        report = tool("ac-encode", *STEPWISE, *files, *options, **settings)
        return report if settings.get("status") else (np.load("codes.npy"), report)

    return run


def messages(*command):
    done = subprocess.run([*command, "-q"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def likeliest_shares(sample, atoms, dispersion):
    """Each atom's part of the counts at SciPy's maximum of the likelihood."""

    def cost(logs):
        means = np.exp(logs) @ atoms + 1e-4 * sample.sum() / len(sample)
        return -stats.nbinom.logpmf(sample, dispersion, dispersion / (dispersion + means)).sum()

    start = np.log(np.full(len(atoms), sample.sum() / len(atoms)))
    amounts = np.exp(optimize.minimize(cost, start, method="BFGS").x)
    return amounts * (atoms @ (sample / (amounts @ atoms)))


@pytest.mark.parametrize("features, total, dispersion", [(30, 400, 15), (30, 30, 1), (400, 60, 3)])
def test_amounts_maximize_the_likelihood_and_add_up(encode, features, total, dispersion):
    counts, atoms, _ = made.planted(12, features, 4, total, dispersion)
    codes, _ = encode(counts, atoms, coding__dispersion=dispersion)
    np.testing.assert_allclose(codes.sum(axis=1), counts.sum(axis=1), rtol=1e-3)
    for sample, code in zip(counts.astype(float), codes, strict=True):
        expected = likeliest_shares(sample, atoms[code > 0].astype(float), dispersion)
        np.testing.assert_allclose(code[code > 0], expected, atol=2e-3 * sample.sum())


def test_the_atoms_in_use_and_the_dispersion_are_found_where_nnls_uses_others(encode):
    counts, atoms, amounts = made.planted(300, 60, 10, 1000, 12)
    codes, report = encode(counts, atoms)
    assert report["dispersion"] == pytest.approx(12, rel=0.1)
    assert np.mean((codes > 0) != (amounts > 0)) < 0.01
    plain = np.array([optimize.nnls(atoms.T, sample)[0] for sample in counts])
    assert np.mean((plain > 0.5) != (amounts > 0)) > 0.1
    assert np.abs(codes - amounts).sum() < 0.8 * np.abs(plain - amounts).sum()


def test_codes_do_not_depend_on_the_threads(encode):
    counts, atoms, _ = made.planted(5000, 150, total=30)
    assert encode(counts, atoms, "-j1")[0].tobytes() == encode(counts, atoms, "-j3")[0].tobytes()


def test_atoms_need_not_sum_to_one(encode):
    counts, atoms, _ = made.planted()
    scales = np.float32([1e-3, 1, 100, 7])
    scaled, _ = encode(counts, atoms * scales[:, None])
    np.testing.assert_allclose(scaled * scales, encode(counts, atoms)[0], rtol=1e-2, atol=0.1)


def test_empty_samples_features_and_atoms_and_repeated_atoms(encode):
    counts, atoms, _ = made.planted()
    plain, _ = encode(counts, atoms, coding__dispersion=15)
    counts, atoms = np.pad(counts, [(0, 1), (0, 2)]), np.pad(atoms, [(0, 1), (0, 2)])
    codes, _ = encode(counts, np.vstack([atoms, atoms[:1]]), coding__dispersion=15)
    assert not codes[-1].any() and not codes[:, 4].any()
    codes[:, 0] += codes[:, 5]
    assert np.abs(codes[:-1, :4] - plain).sum() < 0.005 * plain.sum()


def test_a_missing_count_is_left_out_and_its_mean_is_added(encode):
    counts, atoms, amounts = made.planted(200, 60, total=4000, dispersion=100)
    counts[:, ::2] = counts[0] = np.nan
    codes, report = encode(counts, atoms, input__missing="mask")
    assert not codes[0].any() and report["dispersion"] == pytest.approx(100, rel=0.2)
    assert np.abs(codes - amounts)[1:].sum() < 0.07 * amounts.sum()


def test_negative_values_are_refused_by_their_place(encode, tool):
    counts, atoms, _ = made.planted(3000)
    assert "atom 1, feature 1 is -" in encode(counts, -atoms, status=1)
    counts[2500, 6] = -2
    place = "sample 2501, feature 7 is -2"
    assert place in encode(counts, atoms, status=1)
    sparse.save_npz("x.npz", sparse.csr_matrix(counts))
    for name in "x.npy", "x.npz":
        assert place in tool("ac-discover", *COUNTS, name, "-o", "d.safetensors", status=1)


def test_scaled_counts_get_a_warning(encode):
    counts, atoms, _ = made.planted()
    coding = "ac-encode", *STEPWISE, "-m", "atoms.npy", "x.npy", "-o", "codes.npy"
    search = "ac-discover", *COUNTS, "-s", "discover.restarts=1", "x.npy", "-o", "d.safetensors"
    encode(counts, atoms)
    assert messages(*coding) == messages(*search) == ""
    np.save("x.npy", counts * 1000)
    assert "looks multiplied" in messages(*search)
    counts[[3, 9], 0] += 0.5
    np.save("x.npy", counts)
    for command in coding, search:
        assert "2 of 60 samples have values that are not whole" in messages(*command)


def test_candidates_for_all_samples_or_for_each(encode):
    counts, atoms, _ = made.planted()
    np.save("one.npy", [1, 0, 1, 1])
    codes, _ = encode(counts, atoms, coding__candidates="one.npy")
    assert np.array_equal(codes[:, [0, 2, 3]], encode(counts, atoms[[0, 2, 3]])[0])
    allowed = np.random.default_rng(1).random(codes.shape) < 0.5
    np.save("each.npy", allowed)
    codes, _ = encode(counts, atoms, coding__candidates="each.npy")
    assert not codes[~allowed].any() and np.array_equal(codes.any(axis=1), allowed.any(axis=1))
    assert "60 rows" in encode(counts[:50], atoms, coding__candidates="each.npy", status=1)


@pytest.mark.parametrize("noise", ["counts", "white"])
def test_candidates_are_matched_by_name(tool, noise):
    made.lay_out_counts()
    allowed = np.random.default_rng(1).random((61, 5)) < 0.6
    samples, parts = made.names("s", 61), made.names("part", 5)

    def codes(status=0):
        keys = {"coding__noise_model": noise, "coding__candidates": "candidates.csv"}
        keys |= {"coding__method": "stepwise", "input__samples": "columns", "status": status}
        result = tool("ac-encode", "-m", "known.csv", "catalog.csv", "-o", "codes.npy", **keys)
        return result if status else np.load("codes.npy")

    made.write_by_atom("candidates.csv", parts[:4], samples[:60], allowed[:60, :4] * 1)
    in_order = codes()
    assert in_order.any() and not in_order[~allowed[:60, :4]].any()
    made.write_by_atom("candidates.csv", parts[::-1], samples[::-1], allowed[::-1, ::-1] * 1)
    assert np.array_equal(codes(), in_order)
    made.write_by_atom("candidates.csv", parts[::-1], ["all"], np.array([[1, 0, 0, 1, 0]]))
    assert list(codes().any(axis=0)) == [False, True, False, False]
    made.write_by_atom("candidates.csv", parts[1:], samples, allowed[:, 1:] * 1)
    assert "no atom named 'part0'" in codes(status=1)
    made.write_by_atom("candidates.csv", parts, samples[1:], allowed[1:] * 1)
    assert "no sample named 's0'" in codes(status=1)


def test_discovered_atoms_code_with_no_settings(tool):
    counts, atoms, amounts = made.planted(150)
    np.save("x.npy", np.pad(counts, [(0, 1), (0, 1)]))
    report = tool("ac-discover", *COUNTS, "x.npy", "-o", "d.safetensors")
    assert report["atoms"] == report["stable_atoms"] == 4
    tool("ac-convert", "d.safetensors", "-o", "d.npy")
    order = np.abs(np.load("d.npy")[None, :, :-1] - atoms[:, None]).sum(axis=2).argmin(axis=1)
    coded = tool("ac-encode", "-m", "d.safetensors", "x.npy", "-o", "codes.npy")
    assert coded["dispersion"] == report["dispersion"] == pytest.approx(15, rel=0.2)
    assert np.abs(np.load("codes.npy")[:-1, order] - amounts).sum() < 0.15 * amounts.sum()


@pytest.mark.parametrize("kind", ["poisson", "geometric", "lognormal"])
def test_noise_is_never_given_atoms_in_silence(tool, kind):
    draw = getattr(np.random.default_rng(0), kind)
    np.save("x.npy", draw({"geometric": 0.05}.get(kind, 3), size=(300, 60)).round())
    said = messages("ac-discover", *COUNTS, "x.npy", "-o", "d.safetensors")
    assert "show no parts" in said or "recur" in said


def test_the_experiment_scores_a_made_up_benchmark(tmp_path):
    counts, atoms, amounts = made.planted(100, total=4000, dispersion=200)
    folder = tmp_path / "my data" / "counts" / "easy"
    folder.mkdir(parents=True)
    samples, parts = made.names("s", 100), made.names("part", 4)
    made.write_by_feature(folder / "catalog.csv", samples, counts)
    made.write_by_feature(folder / "signatures.csv", parts, atoms)
    made.write_by_atom(folder / "exposures.csv", parts[::-1], samples, amounts[:, ::-1])
    made.write_by_atom(folder / "candidates.csv", parts, samples, np.ones((100, 4)))
    runs = "extract+easy+ac+1 extract+easy+nmf+1 refit+easy+ac+1 refit+easy+nnls+1"
    variables = {"DATA": folder.parents[1], "OUT": tmp_path, "RESULTS": tmp_path, "RUNS": runs}
    variables |= {"BIN": Path(shutil.which("ac-encode")).parent, "PYTHON": sys.executable}
    command = ["make", "-sf", "scripts/experiments/counts.mk"]
    subprocess.run([*command, *(f"{k}={v}" for k, v in variables.items())], cwd=ROOT, check=True)
    _, *results = map(json.loads, (tmp_path / "counts.jsonl").read_text().splitlines())
    found, factorized, refitted, plain = (result["score"] for result in results)
    assert 2.99 < found <= 3 and 2.9 < factorized <= 3 and 2 < plain < 2.9 < refitted < 3
