"""ac-report: its numbers against NumPy's, and its page in a browser."""

import base64
import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import made_up
import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy import stats

NNLS = {"coding__lambda": 0, "coding__nonnegative": True}
COUNTS = {"coding__method": "stepwise", "coding__noise_model": "counts"}
ODD_NAMES = [
    "</script><b>bold</b>",
    "<img src=x onerror=alert(1)>",
    "<!--<script>",
    "a \"b\" & 'c' &amp; \\n",
    "${name} `x` %s%n",
    "__proto__",
    "naïve 肝臓 🧬",
    "שלום \u2028 end",
]


def page_data(path="report.html"):
    found = re.search(r'<script id="data"[^>]*>(.*?)</script>', Path(path).read_text(), re.S)
    return json.loads(found[1])


def decode(vector):
    levels = np.frombuffer(base64.b64decode(vector["levels"] + "=="), np.int8)
    return np.where(levels == -128, np.nan, levels * (vector["peak"] / 127))


def write_table(path, rows, row_names, column_names):
    with open(path, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["name", *column_names])
        table.writerows([name, *row] for name, row in zip(row_names, rows, strict=True))


def names(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def units(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def mixtures(samples, atoms, seed=0):
    random = np.random.default_rng(seed)
    amounts = random.exponential(size=(samples, len(atoms)))
    return (amounts * (random.random(amounts.shape) < 0.4)) @ atoms


def test_every_number_follows_from_the_codes_of_ac_encode(tool):
    random = np.random.default_rng(0)
    atoms = random.normal(size=(20, 31)) * random.uniform(0.5, 2, (20, 1))
    atoms[7] = 0
    x = mixtures(2500, atoms) * random.choice([-1, 1], (2500, 1)) + random.normal(
        0, 0.1, (2500, 31)
    )
    x[1700] += random.normal(0, 9, 31)
    known = random.normal(size=(5, 31))
    known[3] = -4 * atoms[11]
    for name, rows in ("atoms", atoms), ("x", x), ("known", known):
        np.save(name, rows.astype(np.float32))
    inputs = ["-m", "atoms.npy", "x.npy"]
    tool("ac-encode", *inputs, "-o", "codes.npy", coding__lambda=2)
    report = [*inputs, "--match", "known.npy", "-o"]
    tool("ac-report", *report, "one-thread.html", "-j", 1, coding__lambda=2)
    summary = tool("ac-report", *report, "report.html", "-j", 3, coding__lambda=2)
    assert Path("report.html").read_bytes() == Path("one-thread.html").read_bytes()

    codes = np.load("codes.npy").astype(np.float64)
    residuals = x - codes @ atoms
    misfits = np.sqrt((residuals**2).mean(axis=1))
    limit = max(np.quantile(misfits, 0.75) + 3 * stats.iqr(misfits), 0.1 * np.sqrt((x**2).mean()))
    assert summary["explained"] == pytest.approx(1 - (residuals**2).sum() / (x**2).sum())
    assert summary["mean_nonzeros"] == pytest.approx((codes != 0).sum() / 2500)
    assert summary["badly_fitted"] == (misfits > limit).sum() > 0
    assert (summary["unused_atoms"], summary["matched_atoms"]) == (1, 1)

    data = page_data()
    assert any("all zeros" in warning for warning in data["warnings"])
    assert [sample["index"] for sample in data["worst"]] == list(np.argsort(-misfits)[:10])
    assert data["worst"][0]["name"] == "sample 1701"
    assert sum(data["misfits"]["histogram"]) == 2500
    weights = codes**2 * (atoms**2).sum(axis=1)
    for index, atom in enumerate(data["atoms"]):
        if index == 7:
            assert (atom["uses"], atom["features"], "nearest" in atom) == (0, [], False)
            continue
        assert atom["uses"] == np.count_nonzero(codes[:, index])
        assert atom["share"] == pytest.approx(weights[:, index].sum() / weights.sum(), rel=1e-3)
        top = np.argsort(-abs(codes[:, index]))[:8]
        expected = np.c_[top, codes[top, index], weights[top, index] / weights[top].sum(axis=1)]
        np.testing.assert_allclose(atom["samples"], expected, rtol=1e-3)
        assert [pair[0] for pair in atom["features"]] == list(np.argsort(-abs(atoms[index]))[:8])
        assert abs(decode(atom["values"]) - atoms[index]).max() < abs(atoms[index]).max() / 200
        others = np.delete(np.arange(20), [7, index])
        cosines = units(atoms[others]) @ units(atoms[[index]])[0]
        assert atom["nearest"]["index"] == others[abs(cosines).argmax()]
        assert atom["nearest"]["cosine"] == pytest.approx(cosines[abs(cosines).argmax()], rel=1e-3)
    assert data["atoms"][11]["match"] == {"index": 3, "cosine": -1}


def test_the_worst_sample_of_counts_is_neither_the_smallest_nor_the_largest(tool):
    random = np.random.default_rng(1)
    atoms = random.dirichlet(np.full(40, 0.5), 4)
    means = random.dirichlet(np.ones(3), 200) @ atoms[:3] * np.geomspace(3, 1e6, 200)[:, None]
    means[90] += 0.5 * means[90].sum() * atoms[3]
    x = random.poisson(means * random.gamma(400, 1 / 400, means.shape))
    x[5] = 0
    np.save("atoms", atoms[:3])
    np.save("x", x)
    tool("ac-encode", "-m", "atoms.npy", "x.npy", "-o", "codes.npy", **COUNTS)
    summary = tool("ac-report", "-m", "atoms.npy", "x.npy", "-o", "report.html", **COUNTS)
    worst = page_data()["worst"][0]
    assert (worst["index"], worst["total"], summary["badly_fitted"]) == (90, x[90].sum(), 1)

    fit = np.load("codes.npy")[90] @ atoms[:3]
    counts = np.arange(3000)[:, None]
    deviations = (abs(counts - fit) * stats.poisson.pmf(counts, fit)).sum(axis=0)
    chance = deviations.sum() + 2 * np.sqrt((fit - deviations**2).sum())
    expected = (abs(x[90] - fit).sum() - chance) / (x[90] + fit).sum()
    assert worst["misfit"] == pytest.approx(expected, rel=0.005)


def test_tables_are_matched_by_name_in_either_layout(tool):
    atoms = np.random.default_rng(2).random((3, 6)) ** 3
    x = mixtures(30, atoms)
    features, samples = names("gene", 6), names("patient", 30)
    write_table("atoms.csv", atoms.T, features, ["liver", "lung", "skin"])
    write_table("x.csv", x.T[::-1], features[::-1], samples)
    write_table("known.csv", np.roll(atoms[::-1].T, 2, 0), np.roll(features, 2), ["C", "B", "A"])
    arguments = ["-m", "atoms.csv", "--match", "known.csv", "x.csv", "-o", "report.html"]
    summary = tool("ac-report", *arguments, input__samples="columns", **NNLS)
    assert summary["explained"] == pytest.approx(1) and summary["badly_fitted"] == 0
    data = page_data()
    amounts = np.linalg.lstsq(atoms.T, x.T)[0]
    for index, (atom, name) in enumerate(
        zip(data["atoms"], ["liver", "lung", "skin"], strict=True)
    ):
        assert atom["name"] == name
        assert data["known"][str(atom["match"]["index"])]["name"] == "ABC"[index]
        assert data["features"][str(atom["features"][0][0])] == features[atoms[index].argmax()]
        assert (
            data["samples"][str(atom["samples"][0][0])]["name"] == samples[amounts[index].argmax()]
        )


def test_the_stability_of_discovered_atoms_is_shown(tool):
    random = np.random.default_rng(6)
    x = mixtures(400, units(random.normal(size=(5, 16))))
    np.save("x", x + random.normal(0, 0.02, x.shape))
    tool("ac-discover", "x.npy", "-o", "found.safetensors", dictionary__atoms=8)
    summary = tool("ac-report", "-m", "found.safetensors", "x.npy", "-o", "report.html")
    stability = load_file("found.safetensors")["stability"]
    atoms = page_data()["atoms"]
    np.testing.assert_allclose([atom["stability"] for atom in atoms], stability, rtol=1e-3)
    assert [atom["stable"] for atom in atoms] == list(stability >= np.float32(0.8))
    assert 0 < summary["stable_atoms"] == sum(atom["stable"] for atom in atoms) < 8


def test_the_picture_suits_the_data(tool):
    def picture(model, data, *options):
        tool("ac-report", "-m", model, data, "-o", "report.html", *options)
        return page_data()["picture"]["kind"]

    random = np.random.default_rng(3)
    np.save("rough", random.normal(size=(5, 64)))
    np.save("peaks", np.exp(-(((np.arange(64) - np.c_[10:60:10]) / 5) ** 2)))
    np.save("wide", random.normal(size=(5, 500)))
    write_table("spectra.csv", np.load("rough.npy"), names("s", 5), np.arange(400.5, 464))
    assert picture("rough.npy", "rough.npy") == "bars"
    assert picture("peaks.npy", "rough.npy") == "curve"
    assert [feature for feature, _ in page_data()["atoms"][1]["features"]] == [20]
    assert picture("wide.npy", "wide.npy") == "top"
    assert picture("rough.npy", "spectra.csv", "-s", "input.header=true") == "curve"
    assert picture("rough.npy", "rough.npy", "--picture", "4x16") == "patch"
    made_up.photos("photos", ["cats"], 2, (16, 16))
    tool("ac-patches", "photos", "-o", "patches.acs", patches__size=8)
    assert picture("rough.npy", "patches.acs") == "patch"
    assert re.fullmatch(r"photos/cats/\S+ at [\d.]+, [\d.]+", page_data()["worst"][0]["name"])


def test_bad_requests_are_refused_and_write_nothing(tool):
    rows, labels = made_up.labelled_rows(20, 6)
    np.save("x", rows)
    np.save("y", labels)
    np.save("narrow", rows[:, :4])
    tool("ac-svm-train", "x.npy", "--labels", "y.npy", "-o", "svm.safetensors")
    report = ["ac-report", "x.npy", "-o", "report.html", "-m"]
    assert "about a dictionary" in tool(*report, "svm.safetensors", status=1)
    assert "has 6 values in a row" in tool(*report, "narrow.npy", status=1)
    assert "--match" in tool(*report, "x.npy", "--match", "narrow.npy", status=1)
    assert "an atom has 6" in tool(*report, "x.npy", "--picture", "2x2", status=2)
    assert "not 'pie'" in tool(*report, "x.npy", "--picture", "pie", status=2)
    assert not Path("report.html").exists()


def test_the_page_stays_small_with_many_atoms_and_samples(tool):
    random = np.random.default_rng(4)
    np.save("atoms", random.normal(size=(2000, 900)).astype(np.float32))
    np.save("x", random.normal(size=(20, 900)).astype(np.float32))
    pursuit = {"coding__method": "omp", "coding__k": 2}
    tool(
        "ac-report",
        "-m",
        "atoms.npy",
        "x.npy",
        "--picture",
        "30x30",
        "-o",
        "report.html",
        **pursuit,
    )
    assert Path("report.html").stat().st_size < 3e6
    atoms = page_data()["atoms"]
    assert all("values" in atom for atom in atoms if atom["uses"]) and "values" not in atoms[-1]

    np.save("atoms", random.normal(size=(6, 4)))
    np.save("x", random.normal(size=(100_000, 4)))
    assert tool("ac-report", "-m", "atoms.npy", "x.npy", "-o", "report.html")["samples"] == 100_000
    assert Path("report.html").stat().st_size < 60_000


def in_browser(script, *paths):
    """Opens the pages in frames of one browser, and returns what the script gives in each."""
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    probe = f"""<script>const texts = selector =>
            [...document.querySelectorAll(selector)].map(element => element.textContent);
        parent.postMessage([name, {{errors, found: (() => {{ {script} }})()}}], "*")</script>"""
    watch = """<script>const errors = []; onerror = message => errors.push(message);
        console.error = alert = onerror</script><title>"""
    frames = ""
    for path in paths:
        page = Path(path).read_text().replace("<title>", watch, 1)
        Path(f"probed-{path}").write_text(page + probe)
        frames += f'<iframe name="{path}" src="probed-{path}" width="1200"></iframe>'
    Path("frames.html").write_text(
        """<meta charset="utf-8"><output></output><script>const results = {};
        onmessage = ({data}) => { results[data[0]] = data[1];
            document.querySelector("output").textContent = btoa(String.fromCharCode(
                ...new TextEncoder().encode(JSON.stringify(results)))) }</script>"""
        + frames
    )
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    options += ["--virtual-time-budget=5000", f"--user-data-dir={Path.cwd() / 'profile'}"]
    command = ["chromium", *options, Path("frames.html").absolute().as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    results = json.loads(base64.b64decode(re.search("<output>(.*?)</output>", dom)[1]))
    assert {path: results[path]["errors"] for path in paths} == dict.fromkeys(paths, [])
    return [results[path]["found"] for path in paths]


def test_odd_names_stay_text_in_a_browser(tool):
    atoms = np.eye(8) + 0.01
    atom_names, features, samples, known = (
        [f"{name} {role}" if name != "__proto__" else name for name in ODD_NAMES] for role in "afsk"
    )
    samples[-1] = "é" * 500
    write_table("<i>atoms.csv", atoms, atom_names, features)
    write_table("x.csv", 3 * atoms, samples, features)
    write_table("known.csv", atoms, known, features)
    tool("ac-report", "-m", "<i>atoms.csv", "--match", "known.csv", "x.csv", "-o", "report.html")
    (found,) = in_browser(
        """const shown = {title: texts("h1"), atoms: texts("#atoms h3"), cells: texts("td"),
            facts: texts(".facts b"), strays: texts("img, i, b b, td *:not(div), h3 *"),
            requests: performance.getEntriesByType("resource").length,
            overflow: document.documentElement.scrollWidth - innerWidth};
        const search = document.getElementById("search");
        search.value = "ONERROR=alert(1)> k";
        search.dispatchEvent(new Event("input"));
        return {...shown, searched: texts("#atoms h3")};""",
        "report.html",
    )
    assert found["title"] == ["Atoms of <i>atoms.csv"]
    assert sorted(found["atoms"]) == sorted(atom_names)
    assert {*features, *samples[:-1], "é" * 90 + "…" + "é" * 30} <= set(found["cells"])
    assert set(known) <= set(found["facts"])
    assert (found["strays"], found["requests"]) == ([], 0) and found["overflow"] <= 0
    assert found["searched"] == [atom_names[1]]


def test_every_kind_of_picture_is_drawn_and_every_atom_can_be_reached(tool):
    random = np.random.default_rng(5)
    np.save("atoms", random.normal(size=(60, 48)))
    x = random.normal(size=(60, 48))
    x[:, 5:9] = np.nan
    np.save("x", x)
    pages = []
    for picture in "bars", "top", "curve", "6x8", "4x4x3":
        pages.append(f"{picture}.html")
        options = ["--picture", picture, "--match", "atoms.npy", "-o", pages[-1]]
        tool("ac-report", "-m", "atoms.npy", "x.npy", *options, input__missing="mask")
    made_up.photos("photos", ["cats"], 2, (24, 24))
    tool("ac-sift", "photos", "-o", "sift.acs")
    np.save("sift-atoms", random.normal(size=(60, 128)))
    tool("ac-report", "-m", "sift-atoms.npy", "sift.acs", "-o", "sift.html")
    results = in_browser(
        """const reached = new Set(texts("#atoms h3"));
        for (let next; !(next = document.querySelector("#atoms button:last-child")).disabled;) {
            next.click();
            texts("#atoms h3").forEach(name => reached.add(name));
        }
        location.hash = "#atom-37";
        dispatchEvent(new Event("hashchange"));
        return {reached: reached.size, chosen: texts(".chosen h3"), worst: texts("#fit h3").length,
            pictures: texts(".chosen svg, .chosen canvas, .chosen .meter").length,
            broken: document.querySelector("main").innerHTML.match(/NaN|undefined|Infinity/g)};""",
        *pages,
        "sift.html",
    )
    for found in results:
        assert found["reached"] == 60 and found["chosen"] == ["atom37"] and not found["broken"]
        assert found["pictures"] > 0 and found["worst"] > 0
