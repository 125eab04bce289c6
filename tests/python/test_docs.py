"""The README's and the manual's examples, run as they are printed, and their links."""

import json
import re
import subprocess
import sys
from pathlib import Path

import kaldi_io
import made_up
import made_up_counts
import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These work on the checkout itself. CI and tests/install run them; here they only have to exist.
BUILD_COMMAND = re.compile(r"(sudo )?make\b|scripts/|\.ci/|cc ")


def blocks_of(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.M | re.S)


def examples_of(page):
    return [(language, code) for language, code in blocks_of(page) if not BUILD_COMMAND.match(code)]


def shell(code):
    subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True)


def lay_out_rows():
    rows, labels = made_up.labelled_rows(100, 40)
    for name in "x", "test", "signals", "weights":
        np.save(name, rows)
    np.save("mixtures.npy", made_up.mixtures(400, 12, 24))
    for name in "y", "test-labels":
        np.save(name, labels)
    lines = [
        ",".join([*map(str, row[:8]), "ab"[label]]) for row, label in zip(rows, labels, strict=True)
    ]
    for name in "table.csv", "new.csv":
        Path(name).write_text("\n".join([",".join([*"stuvwxyz", "species"]), *lines]))
    save_file({"encoder.0.weight": rows, "head.weight": rows[:2]}, "model.safetensors")
    Path("distilgpt2").mkdir()
    save_file({"h.0.mlp.c_fc.weight": rows}, "distilgpt2/model.safetensors")
    Path("sweep.yaml").write_text("sweep: {tau: 0.5, folds: 2}\ndictionary: {atoms: 8, steps: 5}\n")


def lay_out_passengers():
    lines = [
        f'{n},{n % 2},{1 + n % 3},"Doe, J. {n}",{"mf"[n % 2]},{20 + n if n % 7 else ""},{n % 4}'
        for n in range(1, 41)
    ]
    for name in "train.csv", "test.csv":
        Path(name).write_text("\n".join(["PassengerId,Survived,Pclass,Name,Sex,Age,SibSp", *lines]))


def lay_out_images():
    made_up.photos("photos", ["cats", "dogs"], 10, (24, 24))
    made_up.photos("", ["new"], 2, (24, 24))
    for name in "data_batch_1.bin", "test_batch.bin":
        made_up.cifar_batch(name, 4)


def lay_out_signals():
    picture = made_up.stripes(0, 1, 24, 24)
    for name in "photo", "noisy", "holes", "original":
        Image.fromarray(picture).save(f"{name}.png")
    Image.fromarray(255 * (picture > 100).astype(np.uint8)).save("known.png")
    np.save("noisy.npy", picture)
    made_up.utterance("speech.wav", "speech.phn", 0)


def lay_out_speech_and_questions():
    for number in range(4):
        made_up.utterance(f"wav/{number}.wav", f"lab/{number}.phn", number)
    rows, labels = made_up.labelled_rows(20, 13)
    with open("feats.ark", "wb") as features, open("pdfs.ark", "wb") as states:
        places = []
        for number in range(10):
            places.append(f"u{number} feats.ark:{features.tell() + 3}\n")
            kaldi_io.write_mat(features, rows, key=f"u{number}")
            kaldi_io.write_vec_int(states, labels.astype(np.int32), key=f"u{number}")
    for name in "feats.scp", "test.scp":
        Path(name).write_text("".join(places))
    for name in "qa1_train.txt", "qa1_test.txt":
        made_up.babi_stories(name, 20)
    question = {"passage": "Mary went to the garden.", "question": "Where?", "answer": "garden"}
    Path("questions.jsonl").write_text(json.dumps(question))


# What a page takes for granted from the ones before it.
DICTIONARY = "ac-sc-train -q -s 'dictionary={atoms: 8, steps: 5}' x.npy -o dict.safetensors\n"
PRELUDES = {
    "tau.md": "ac-split -q photos --train train.tsv --test test.tsv",
    "networks.md": "ls wav/* | tee train.tsv >test.tsv",
    "regularizers.md": DICTIONARY,
    "coding.md": DICTIONARY,
    "formats.md": DICTIONARY + "for f in npy npz; do ac-encode -m dict.* x.npy -o codes.$f; done",
}


@pytest.mark.parametrize("page", list(filter(examples_of, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("configs").symlink_to(ROOT / "configs")
    lay_out_rows()
    lay_out_passengers()
    lay_out_images()
    made_up_counts.lay_out_counts()
    lay_out_signals()
    lay_out_speech_and_questions()
    shell(PRELUDES.get(page.name, ""))
    for language, code in examples_of(page):
        if language == "sh":
            shell(code)
        elif "import torch" not in code:  # tests/torch runs that one
            subprocess.run([sys.executable, "-c", code], check=True)


def test_build_commands_exist():
    rules = subprocess.run(["make", "-pq", "version"], cwd=ROOT, capture_output=True, text=True)
    bootstrap = (ROOT / "scripts" / "bootstrap").read_text()
    code = "\n".join(code for page in PAGES for _, code in blocks_of(page))
    code = re.sub(r" +#.*", "", code)
    for line in re.findall(r"^(?:sudo )?make (.*)", code, re.M):
        for word in re.sub(r"\w+=('.*'|\S+)|(?<!\S)-\w+", "", line).split():
            assert (ROOT / word).is_file() or f"\n{word}:" in rules.stdout, line
    for command in re.findall(r"^scripts/bootstrap (\w+)", code, re.M):
        assert f"\n{command})\n" in bootstrap


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(r'\]\(([^)#: ]*)#?([^): ]*)(?: "[^"]*")?\)', text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]
    for path in re.findall(
        r"`((?:configs|scripts|tests|lib|docs)/[\w./-]*\w\.(?!a`|pc`)\w+)`", text
    ):
        assert (ROOT / path).exists(), path
