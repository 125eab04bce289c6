"""Cells and lines that are easy to misread, and the keys that settle them."""

import datetime
import shutil
from pathlib import Path

import numpy as np
import pytest
from table_files import FIXTURES, read, refusal, run, write

SVM = "ac-svm-train -s svm.c=10 -s input.label_column=t -o model"
MLP = "ac-mlp-train -s mlp.hidden=16 -s input.label_column=t -o model"
REGRESS = MLP + " -s mlp.loss=squared"
EVAL = "ac-eval -m model --predictions p.csv"
Z = np.random.default_rng(0).normal(size=120).round(2)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def predicted():
    return [row[2] for row in read("p.csv")[1:]]


def converted(*settings):
    run("ac-convert x.csv -o x.npy", *settings)
    return np.load("x.npy")


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("delimiter", [",", "\t", ";"])
@pytest.mark.parametrize("day", ["2024-03-09 ", ""])
def test_a_last_column_of_times_does_not_make_libsvm(has_header, delimiter, day):
    rows = [[20.5, f"{day}14:30"], [19, f"{day}15:00"]]
    write("x.csv", *[["temp", "when"]] * has_header, *rows, delimiter=delimiter)
    assert converted("-s", "input.ignore_columns=1").tolist() == [[20.5], [19]]


def test_input_format_settles_what_both_formats_can_read():
    Path("x.csv").write_text("1\t14:30\n2\t12:45\n")
    assert converted().shape == (2, 14)
    assert converted("-s", "input.format=csv", "-s", "input.ignore_columns=1").tolist() == [
        [1],
        [2],
    ]
    Path("x.csv").write_text("cat 2:30\ndog 1:45\n")
    assert converted("-s", "input.format=libsvm").tolist() == [[0, 30], [45, 0]]
    assert "npy" in refusal("ac-convert -s input.format=excel x.csv -o x.npy", status=2)


@pytest.mark.parametrize("name", "npy npz acs csv libsvm ark safetensors idx cifar".split())
def test_a_wrong_input_format_is_an_error(name):
    Path("x").write_bytes(b"\x01\x02\x03 not data \xff")
    assert "x: " in refusal(f"ac-convert -s input.format={name} x -o x.npy")


def test_rows_that_start_with_a_hash_are_rows():
    rows = [["# 5 grey" if z > 0 else "blue", "L", "ab"[z > 0]] for z in Z.tolist()]
    write("x.csv", ["# a note", " with", " commas"], ["colour", "size", "t"], ["# a note"], *rows)
    assert run(SVM, "x.csv")["samples"] == len(Z)


@pytest.mark.parametrize("trainer", [SVM, MLP])
@pytest.mark.parametrize("start", [1_700_000_000, 1_700_000_000_000, 4_500_000.001])
def test_large_numbers_are_centred_before_they_are_rounded(trainer, start):
    step = 1 if isinstance(start, int) else 1e-3
    rows = [[start + step * (i % 40), z, "ab"[i % 40 >= 20]] for i, z in enumerate(Z)]
    write("x.csv", ["when", "z", "t"], *rows)
    run(trainer, "x.csv")
    write("new.csv", ["z", "when"], [0, start + 5 * step], [0, start + 35 * step])
    run(EVAL, "new.csv")
    assert predicted() == ["a", "b"]
    np.save("new.npy", [[start + 35 * step, 0], [start + 5 * step, 0]])
    run(EVAL, "new.npy")
    assert predicted() == ["b", "a"]
    assert "float32 rounds" in run("ac-convert new.npy -o rounded.acs")["said"]
    assert "relative to" in refusal(EVAL, "rounded.acs")


def test_arrays_are_centred_too():
    np.save("x.npy", 1_700_000_000 + np.arange(120)[:, None] % 40)
    np.save("y.npy", np.arange(120) % 40 >= 20)
    run("ac-svm-train -s svm.c=10 x.npy --labels y.npy -o model")
    assert run("ac-eval -m model x.npy --labels y.npy")["accuracy"] == 1


def test_large_targets_are_learned_and_scored_in_double():
    targets = 1_700_000_000 + (30 * Z).round()
    write("x.csv", ["z", "t"], *zip(Z, targets, strict=True))
    run(REGRESS, "x.csv")
    report = run(EVAL, "x.csv")
    errors = np.loadtxt("p.csv") - targets
    assert report["r2"] == pytest.approx(1 - np.mean(errors**2) / targets.var(), abs=1e-6)
    assert report["r2"] > 0.99
    run("ac-encode -m model -s encode.output=scores x.csv -o scores.npy")
    assert np.load("scores.npy")[:, 0] == pytest.approx(targets, rel=1e-7)
    shutil.move("model", "start")
    write("part.csv", ["z", "t"], *list(zip(Z, targets, strict=True))[:100], [5, 1_700_000_150])
    assert run(REGRESS, "part.csv", "-s", "train.init=start")["train"]["r2"] > 0.99


def test_a_warning_names_a_column_whose_values_are_mostly_new():
    rows = [[["red", "blue"][i % 2], 1, z, "ab"[i % 2]] for i, z in enumerate(Z)]
    write("x.csv", ["c", "k", "z", "t"], *rows)
    run(SVM, "x.csv")
    assert "warning" not in run(EVAL, "x.csv")["said"]
    write("new.csv", ["c", "k", "z"], ["RED", 1, 0], ["BLUE", 1, 1], ["red", 1, 2])
    said = run(EVAL, "new.csv")["said"]
    assert "2 of the 3 values of 'c'" in said and "'k'" not in said
    write("new.csv", ["c", "k", "z"], ["red", 2024, 0])
    said = run(EVAL, "new.csv")["said"]
    assert "values of 'k' lie far outside" in said and "'c'" not in said


def test_a_row_of_empty_cells_gets_a_prediction():
    write("x.csv", ["z", "w", "t"], *[[z, i % 3, int(z > 0)] for i, z in enumerate(Z)])
    run(SVM, "x.csv")
    Path("new.csv").write_text("z,w\n,\n2,1\n,\n,\n-2,1\n,\n")
    assert "rows at the end" in run(EVAL, "new.csv")["said"]
    assert [row[0] for row in read("p.csv")[1:]] == list("01234")
    assert predicted()[1::3] == ["1", "0"]


def test_true_is_one_class_in_any_case():
    write("x.csv", ["z", "t"], *[[z, z > 0] for z in Z])
    write("upper.csv", ["z", "t"], *[[z, str(z > 0).upper()] for z in Z])
    run(SVM, "x.csv", "upper.csv")
    report = run(EVAL, "upper.csv")
    assert report["classes"] == ["False", "True"] and report["accuracy"] > 0.95


@pytest.mark.parametrize(
    ("delimiter", "cells", "values"),
    [
        (",", ["42.1%", "-3 %", "0.5", "100%"], [0.421, -0.03, 0.5, 1]),
        (",", ["$72,514", "-$3", "$-4", "($1,200)", "$ 5"], [72514, -3, -4, -1200, 5]),
        (",", ["£1.5", "£1,000.25"], [1.5, 1000.25]),
        (";", ["1.200,50\u00a0€", "3,5 €", "\u22122 €"], [1200.5, 3.5, -2]),
    ],
)
def test_percentages_and_currency_are_numbers(delimiter, cells, values):
    for header in [["v", "w"]], []:
        write("x.csv", *header, *[[cell, 1] for cell in cells], delimiter=delimiter)
        assert converted()[:, 0] == pytest.approx(values)


def test_percentages_above_plain_numbers_are_headings():
    write("x.csv", ["25%", "50%"], [1.5, 2], [3, 4])
    assert converted().tolist() == [[1.5, 2], [3, 4]]


def test_a_second_decimal_mark_names_the_key():
    write("x.csv", ["v", "w"], ["1.5%", "2,25"])
    assert "input.decimal" in refusal("ac-convert x.csv -o x.npy")


def test_two_currencies_in_one_column_get_a_warning():
    write("x.csv", ["v", "w"], ["$1", 1], ["€2", 1])
    assert "both $ and €" in run("ac-convert x.csv -o x.npy")["said"]


@pytest.mark.parametrize("is_european", [False, True])
def test_a_target_may_be_money(is_european):
    def spell(text):
        return text.translate(str.maketrans(",.", ".,")) if is_european else text

    rows = [[spell(f"{50 + 10 * z:.1f}%"), spell(f"${50000 + 9000 * z:,.0f}")] for z in Z]
    write("x.csv", ["share", "t"], *rows, delimiter=";" if is_european else ",")
    run(REGRESS, "x.csv")
    assert run(EVAL, "x.csv")["r2"] > 0.99
    assert np.loadtxt("p.csv") == pytest.approx(50000 + 9000 * Z, abs=3000)


@pytest.mark.parametrize("pattern", ["", "%d/%m/%Y", "%b %d, %Y", "%Y%m%d"])
def test_dates_in_other_forms_give_the_model_of_iso_dates(pattern):
    days = [datetime.date(2021, 1, 1) + datetime.timedelta(7 * i % 113) for i in range(120)]
    other = [day.strftime(pattern or "%Y-%-m-%-d") for day in days]
    found = []
    for cells, setting in (days, "null"), (other, pattern or "null"):
        rows = [[cell, "ab"[day.month > 2]] for cell, day in zip(cells, days, strict=True)]
        write("x.csv", ["day", "t"], *rows)
        run(SVM, "x.csv", "-s", f"input.date_format={setting}")
        assert run(EVAL, "x.csv")["accuracy"] > 0.95
        found.append(read("p.csv"))
    assert found[0] == found[1]


def test_dates_that_are_not_read_name_the_key():
    write("x.csv", ["day", "z", "t"], *[[f"{i + 1:02}/02/2021", i, i % 2] for i in range(31)])
    assert "input.date_format" in run(SVM, "x.csv")["said"]
    assert "'29/02/2021'" in refusal(SVM, "x.csv", "-s", "input.date_format=%d/%m/%Y")


@pytest.mark.parametrize("words", ["[Unknown, -999]", "Unknown,-999"])
def test_missing_words_replace_the_usual_ones(words):
    ages = ["Unknown" if i == 7 else -999 if i == 9 else i % 50 for i in range(120)]
    rows = [[age, z, "NA" if z > 0 else "EU"] for age, z in zip(ages, Z, strict=True)]
    write("x.csv", ["age", "z", "t"], *rows, [1, 1, ""], [1, 1, "Unknown"])
    assert "input.missing_words" in refusal(SVM, "x.csv")
    report = run(SVM, "x.csv", "-s", f"input.missing_words={words}")
    assert report["samples"] == 120 and "filled in: 2;" in report["said"]
    report = run(EVAL, "x.csv")
    assert report["classes"] == ["EU", "NA"] and "2 of 122 rows are not scored" in report["said"]


def test_rows_of_the_class_na_are_dropped_aloud():
    write("x.csv", ["z", "t"], *[[z, ["NA", "EU", "AS"][i % 3]] for i, z in enumerate(Z)])
    assert "input.missing_words" in run(SVM, "x.csv")["said"]
    assert run(SVM, "x.csv", "-s", "input.missing_words=[]")["samples"] == 120


def test_a_header_may_have_two_lines():
    header = [["z", "Walks?", "t"], ["", "Answer", "Answer"]]
    write("x.csv", *header, *[[z, ["Yes", "No"][i % 2], "ab"[i % 2]] for i, z in enumerate(Z)])
    assert "input.header_rows=2" in run(SVM, "x.csv")["said"]
    report = run(SVM, "x.csv", "-s", "input.header_rows=2")
    assert report["samples"] == 120 and "'Walks? Answer'" in report["said"]
    run("ac-split -s input.header_rows=2 -s input.label_column=t x.csv --train a.csv --test b.csv")
    assert read("b.csv")[:2] == header
    assert run(EVAL, "b.csv", "-s", "input.header_rows=2")["accuracy"] == 1
    write("x.csv", [400, 410], [1, 2])
    assert converted("-s", "input.header_rows=1").tolist() == [[1, 2]]
    write("x.csv", range(9), range(9))
    assert len(converted("-s", "input.header_rows=0")) == 2


def test_raw_text_leaves_out_the_apostrophe():
    write("x.csv", ["z", "t"], *[[z, "+ve" if z > 0 else "-ve"] for z in Z])
    run(SVM, "x.csv")
    run(EVAL, "x.csv")
    assert set(predicted()) == {"'+ve", "'-ve"}
    run(EVAL, "x.csv", "--raw-text")
    assert set(predicted()) == {"+ve", "-ve"}


@pytest.mark.parametrize(
    "lines",
    [
        ['" No , he said .', "A dog ran .", '" Yes .'],
        ['"No', "A dog ran .", "Yes"],
        ["tench, Tinca tinca", "goldfish", "great white, man-eater, shark"],
        ["It was late, so we left", "The sun rose, and it was warm", "Well, yes"],
        ['"Stop," she said', "# 1 hit", "it rained"],
    ],
)
def test_a_label_file_of_prose_has_one_label_to_a_line(lines):
    write("x.csv", [1, 0], [0, 1], [1, 1])
    Path("y.txt").write_text("\n".join(lines) + "\n")
    run("ac-convert x.csv --labels y.txt -o out.csv")
    assert [row[2] for row in read("out.csv")[1:]] == lines


def test_a_word_count_that_is_taken_for_the_label_gets_a_warning():
    write("x.csv", ["air", "class", "room"], [1, 2, 3])
    assert "warning: 'class' is taken as the label" in run("ac-convert x.csv -o x.npy")["said"]
    assert converted("-s", "input.label_column=none").tolist() == [[1, 2, 3]]


def test_inspect_describes_what_a_trainer_reads():
    rows = [
        [f"P {i}", "mf"[i % 2], z if i else "", "2024-03-09", "xy"[i % 2]] for i, z in enumerate(Z)
    ]
    write("x.csv", ["name", "sex", "age", "day", "port"], *rows)
    report = run("ac-inspect x.csv")
    assert (report["samples"], report["missing_cells"], report["matrices"]) == (120, 1, [])
    assert report["columns"]["types"] == ["category", "number", "date", "category"]
    assert run("ac-inspect -s input.label_column=port x.csv")["labels"] == {"x": 60, "y": 60}


@pytest.mark.parametrize("kind", ["classes", "targets"])
@pytest.mark.parametrize("resumes", [False, True])
def test_models_and_checkpoints_of_0_2_read_tables_as_they_did(kind, resumes):
    """The table has percentages, unpadded dates, large numbers, and both True and TRUE."""
    for path in (FIXTURES / "v2/percent").glob("*.*"):
        shutil.copy(path, path.name)
    shutil.copy(f"{kind}.safetensors", "model")
    if resumes:
        run(f"ac-mlp-train -c {kind}.yaml x.csv --checkpoint {kind}.state --resume -o model")
    run(EVAL, "x.csv")
    found, expected = read("p.csv"), read(f"{kind}.csv")
    assert [row[:-1] for row in found] == [row[:-1] for row in expected]
    assert [float(row[-1]) for row in found[1:]] == pytest.approx(
        [float(row[-1]) for row in expected[1:]], rel=1e-7, abs=1e-4
    )


def test_a_sweep_of_0_2_scores_its_cells_as_it_began():
    shutil.copytree(FIXTURES / "v2/percent/sweep", "sweep")
    shutil.copy(FIXTURES / "v2/percent/x.csv", "x.csv")
    run("ac-tau-sweep x.csv -o sweep -c", FIXTURES / "v2/percent/sweep.yaml")
    found, expected = read("sweep/results.csv"), read(FIXTURES / "v2/percent/results.csv")
    assert [float(row[6]) for row in found[1:]] == pytest.approx(
        [float(row[6]) for row in expected[1:]], rel=1e-3
    )


def test_a_stored_model_with_offsets_opens():
    write("x.csv", ["when"], [1_700_000_005], [1_700_000_035])
    run("ac-eval x.csv --predictions p.csv -m", FIXTURES / "v3/offsets.safetensors")
    assert np.loadtxt("p.csv") == pytest.approx([1_800_000_005, 1_800_000_035], abs=1)
