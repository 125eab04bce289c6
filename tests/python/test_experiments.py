"""The experiments' Makefiles on made-up trees, and the page that their results become."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import made_up
import numpy as np
import pytest
from scipy import stats

ROOT = Path(__file__).parents[2]
HERE = ROOT / "scripts" / "experiments"
BIN = Path(shutil.which("ac-eval")).parent
TINY_CODES = "split.train_per_class=6 dictionary.atoms=12 dictionary.steps=4 svm.folds=2"
TINY_READER = "qa.hidden=4 qa.char_filters=4 qa.embedding_size=4 train.epochs=1"
PLAIN = "diversity.tau@1"
WEAK, STRONG = (f"diversity.penalty@cs+diversity.weight@{weight}" for weight in ("1e-9", "1e3"))


@pytest.fixture
def data(tmp_path):
    (tmp_path / "my data").mkdir()
    return tmp_path / "my data"


def make(data, name, *options, status=0, **variables):
    places = {"DATA": data, "OUT": data.parent / "out", "RESULTS": data.parent / "results"}
    variables = {"BIN": BIN, "REPEATS": "1 2", **places, **variables}
    command = ["make", "-f", f"scripts/experiments/{name}.mk", *options]
    command += [f"{key}={value}" for key, value in variables.items()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def runs_of(data, name):
    lines = (data.parent / "results" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines[1:]]


def page_of(docs):
    subprocess.run([sys.executable, HERE / "report" / "main.py", docs], check=True)
    return (docs / "results.md").read_text()


def test_caltech256_leaves_out_the_clutter_and_resumes(data):
    tree = data / "256_ObjectCategories"
    made_up.photos(tree, ["056.dog", "198.spider", "257.clutter"], 8)
    (tree / "056.dog" / "greg" / "vision309").mkdir(parents=True)
    (tree / "198.spider" / "RENAME2").write_text("#!/bin/sh\n")
    settings = {"DATASET": "caltech256", "SET": TINY_CODES, "CANDIDATES": f"{PLAIN} {WEAK}"}
    make(data, "table1", **settings)
    runs = runs_of(data, "table1-caltech256-full")
    assert [(run["samples"], run["test_samples"]) for run in runs] == [(12, 4)] * 4

    next(data.parent.glob(f"out/*/{WEAK}+repeat@2/train.json")).unlink()
    redone = re.findall(r"caltech256: (\w+) (\S+)", make(data, "table1", **settings))
    assert redone == [(stage, f"{WEAK}+repeat@2") for stage in ("train", "test")]
    assert runs_of(data, "table1-caltech256-full") == runs
    settings["SET"] += " coding.lambda=0.1"
    assert make(data, "table1", **settings).count("caltech256: train") == 4


def test_uiuc_sports_shrinks_its_photos(data):
    made_up.photos(data / "event_img", ["polo", "RockClimbing"], 7, (90, 800))
    (data / "event_img" / "polo" / "Thumbs.db").write_bytes(b"\xd0\xcf\x11\xe0")
    make(data, "table1", DATASET="uiuc-sports", SET=TINY_CODES, CANDIDATES=PLAIN)
    assert [run["test_samples"] for run in runs_of(data, "table1-uiuc-sports-full")] == [2, 2]
    assert "max_side: 400" in next(data.parent.glob("out/*/*/config.yaml")).read_text()


@pytest.mark.parametrize("top, case", [("timit/TIMIT", str.upper), ("timit", str.lower)])
def test_timit_is_split_by_speaker_and_only_chosen_runs_meet_the_test_set(data, top, case):
    speakers = ["train/dr1/fcjf0", "train/dr2/mabc0", "test/dr1/faks0", "test/dr1/mdab0"]
    for number, speaker in enumerate([*speakers, "test/dr3/mxyz0"]):
        for offset, sentence in enumerate(["sa1", "si10", "sx11"]):
            audio, labels = (data / top / case(f"{speaker}/{sentence}.{e}") for e in ("wav", "phn"))
            made_up.utterance(audio, labels, number + offset, "NIST")
    small = "mlp.hidden=8 input.context=1 train.epochs=2 train.batch=16 train.lr=0.5"
    impossible = "diversity.tau@0.01+mlp.hidden@200"
    make(data, "table2", SET=small, CANDIDATES=f"{PLAIN} {STRONG} {WEAK} {impossible}")

    folder = next(data.parent.glob("out/*"))
    for part, expected in (
        ("train", speakers[:2]),
        ("validation", speakers[2:3]),
        ("test", speakers[3:]),
    ):
        listed = (folder / f"{part}.list").read_text().splitlines()
        names = [f"{speaker}/{name}.wav" for speaker in expected for name in ("si10", "sx11")]
        assert listed == [str(data / top / case(name)) for name in names]
    runs = runs_of(data, "table2-timit-full")
    assert [run["status"] for run in runs if run["method"] == "ac"] == ["infeasible"]
    tried = [run for run in runs if run["method"] == "cs" and run["settings"]["repeat"] == 1]
    assert len(tried) == 2
    assert [run for run in tried if "test" in run] == [min(tried, key=lambda r: r["validation"])]
    assert "infeasible: 1" in page_of(data.parent)


@pytest.mark.parametrize("dataset", ["cnn", "dailymail"])
def test_cloze_corpora(data, dataset):
    for part, count in ("training", 9), ("validation", 3), ("test", 4):
        made_up.cloze_questions(data / dataset / "questions" / part, count)
    make(data, "table4", DATASET=dataset, SET=TINY_READER, CANDIDATES=PLAIN)
    runs = runs_of(data, f"table4-{dataset}-full")
    assert [(run["samples"], run["test_samples"]) for run in runs] == [(9, 4)] * 2


def test_every_other_experiment_reaches_the_page(data):
    made_up.photos(data / "scene15", ["Coast", "Forest"], 12)
    for number in range(200):
        name = f"arctic/slt/{{}}/a{number:03}"
        made_up.utterance(
            data / f"{name.format('wav')}.wav", data / f"{name.format('lab')}.phn", number
        )
    for name in "data_batch_1", "data_batch_2", "test_batch":
        made_up.cifar_batch(data / "cifar-10-batches-bin" / f"{name}.bin", 10)
    for part in "train", "test":
        made_up.babi_stories(data / "babi" / f"qa2_two-supporting-facts_{part}.txt", 30)
    rows, labels = made_up.labelled_rows(200, 16)
    for part in "train", "t10k":
        made_up.idx(data / "fashion-mnist" / f"{part}-images-idx3-ubyte", 128 + 20 * rows)
        made_up.idx(data / "fashion-mnist" / f"{part}-labels-idx1-ubyte", labels)
    (data / "sift").mkdir()
    for part in "train", "heldout":
        np.save(data / "sift" / f"{part}.npy", rows)

    def pair(*others):
        return " ".join("+".join([*others, tau]) for tau in (PLAIN, "diversity.tau@0.7"))

    speech = {"DATASET": "arctic", "SET": "mlp.hidden=8 input.context=0 train.epochs=1"}
    make(data, "best-search", SET=TINY_CODES, CANDIDATES="sift.root@true+sift.patch@8,16")
    make(data, "best", SET=TINY_CODES)
    make(data, "regimes", SET=TINY_CODES, CANDIDATES=pair("coding.method@omp"))
    make(data, "figure1", **speech, CANDIDATES=pair())
    make(data, "table5", **speech)
    make(data, "table3", SET="cnn.depth=10 cnn.width=1 train.epochs=1", CANDIDATES=pair())
    make(data, "table4", DATASET="babi", SET=TINY_READER, CANDIDATES=pair())
    make(data, "few-samples", SET="mlp.hidden=4", CANDIDATES=pair("split.train_per_class@5"))
    make(data, "solvers", SET=TINY_CODES.split(maxsplit=1)[1])

    make(data, "penalized", SET=TINY_CODES, CANDIDATES=pair("dictionary.norm@penalized"))
    made_up_data = {"PYTHON": sys.executable, "REPEATS": 1}
    learning = {"SET": "dictionary.steps=2", **made_up_data}
    learners = pair("coding.method@omp") + " learner@discover+planted.atoms@8+planted.samples@300"
    make(data, "planted", **learning, CANDIDATES=learners, PEER_REGIMES="")
    learners = [f"coding.method@{c}+{m}" for c in ("omp", "lasso") for m in ("learner@ours", PLAIN)]
    make(data, "planted-rivals", **learning, CANDIDATES=" ".join(learners))
    make(data, "frames", **made_up_data, CANDIDATES=PLAIN)

    assert all("test" in run for run in runs_of(data, "planted-rivals-planted-full"))
    recovered = runs_of(data, "frames-frames-full")[0]["recovered"]
    assert recovered["4"]["omp"] > 0.95 and recovered["24"]["omp"] < 0.1
    assert runs_of(data, "few-samples-fashion-full")[0]["samples"] == 10
    assert runs_of(data, "table3-cifar10-full")[0]["samples"] == 18
    first_split = runs_of(data, "best-scene15-full")[0]
    assert first_split["unseen"] == pytest.approx(first_split["test"], abs=1e-6)
    page = page_of(data.parent)
    assert "**Not run.**" not in page and page.count("SCALE=full") == 13


def test_missing_data_is_named_and_a_failed_run_leaves_no_result(data):
    assert "has no event_img" in make(data, "table1", status=2, DATASET="uiuc-sports")
    made_up.photos(data / "scene15", ["Coast", "Forest"], 8)
    for picture in (data / "scene15" / "Forest").iterdir():
        picture.write_bytes(picture.read_bytes()[:700])
    assert "Forest" in make(data, "table1", status=2, SET=TINY_CODES, CANDIDATES=PLAIN)
    assert not list(data.parent.glob("out/*/*/train.json"))


@pytest.mark.parametrize("scale", ["full", "small"])
def test_every_planned_setting_is_valid_and_table1_tunes_equally(data, scale):
    def planned(name):
        lines = make(data, name, "-n", "collect", SCALE=scale, REPEATS=1).splitlines()
        return [line.split()[5:-1] for line in lines if re.match(r"\S+/run (train|time)", line)]

    names = [path.stem for path in HERE.glob("*.mk") if "common.mk" in path.read_text()]
    settings = {setting for name in names for run in planned(name) for setting in run}
    assert len(names) == 15 and len(settings) > 50
    for setting in settings - {"repeat=1"}:
        tool = "ac-split" if setting.startswith("split.") else "ac-tau-sweep"
        value = re.sub(r"=(.*,.*)", r"=[\1]", setting)
        subprocess.run([tool, "-s", value, "--print-config"], check=True, capture_output=True)
    methods = [re.search(r"penalty=\w+|tau=.", " ".join(run))[0] for run in planned("table1")]
    assert {methods.count(name) for name in methods} == {48 if scale == "full" else 4}
    assert len(set(methods)) == 7


def test_gains_are_paired_by_repeat_as_scipy_pairs_them(tmp_path):
    plain, constrained = np.random.default_rng(0).uniform(0.1, 0.3, (2, 5))
    facts = {"dataset": "scene15", "scale": "small", "config": "", "settings": ""}
    common = {"status": "ok", "samples": 1, "test_samples": 1, "coherence": 0.5}
    runs = [
        {
            **common,
            "method": method,
            "test": errors[i],
            "settings": {"diversity.tau": tau, "repeat": i},
        }
        for method, tau, errors, order in [("plain", 1, plain, 1), ("ac", 0.5, constrained, -1)]
        for i in range(5)[::order]
    ]
    (tmp_path / "results").mkdir()
    lines = "\n".join(map(json.dumps, [facts, *runs]))
    (tmp_path / "results" / "table1-scene15-small.jsonl").write_text(lines)
    low, high = stats.ttest_rel(100 * plain, 100 * constrained).confidence_interval()
    assert f"{(low + high) / 2:+.1f} [{low:+.1f}, {high:+.1f}]" in page_of(tmp_path)


def test_the_committed_page_and_the_readme_follow_from_the_result_files(tmp_path):
    shutil.copytree(ROOT / "docs" / "results", tmp_path / "results")
    page = page_of(tmp_path)
    assert page == (ROOT / "docs" / "results.md").read_text() and "(not run)" not in page
    readme = " ".join((ROOT / "README.md").read_text().split())
    figures = re.findall(r"[\d.]+ ± [\d.]+|[-+][\d.]+ \[[-+\d., ]+\]", readme)
    assert figures and all(figure in page for figure in figures)
