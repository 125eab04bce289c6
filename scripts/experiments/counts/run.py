"""One run of counts.mk, as a line of JSON: run.py DATA FOLDER TASK SET METHOD SEED.

extract   finds the atoms of a simulated catalog; `nmf` is told their number
refit     finds the amounts of known atoms, among each sample's candidates
tumours   finds the atoms of real tumours, and writes their report
words     finds the atoms of the word counts of SET articles
sparse    finds the atoms of SET made-up sparse rows
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import count_tables
import numpy as np
from count_scores import Array, matches, score_amounts, score_atoms
from scipy import optimize, sparse
from sklearn.decomposition import NMF

Report = dict[str, Any]

COUNTS = "-s", "coding.noise_model=counts"
IN_COLUMNS = "-s", "input.samples=columns"


@dataclass
class Run:
    data: Path
    folder: Path
    set: str
    method: str
    seed: int

    def table(self, name: str) -> Path:
        return self.data / "counts" / self.set / f"{name}.csv"


def tool(name: str, *arguments: object) -> Report:
    """Runs a tool on one thread. Its report gains the warnings, CPU time and peak memory."""
    command = ["time", "-f", "%U %S %M", name, "-q", "-j1", "--json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *warnings, usage = done.stderr.splitlines()
    user, system, kilobytes = map(float, usage.split())
    measured = {"cpu_seconds": user + system, "megabytes": kilobytes / 1000, "warnings": warnings}
    return dict(json.loads(done.stdout)) | measured


def discover(run: Run, *arguments: object, name: str = "atoms.npy") -> tuple[Array, Report]:
    model = run.folder / name
    report = tool("ac-discover", *COUNTS, "--seed", run.seed, *arguments, "-o", model)
    if model.suffix != ".npy":
        tool("ac-convert", model, "-o", run.folder / "atoms.npy")
    kept = "atoms stable_atoms dispersion mean_nonzeros cpu_seconds megabytes warnings".split()
    return np.load(run.folder / "atoms.npy").astype(np.float64), {key: report[key] for key in kept}


def factorize(run: Run, counts: Any, atoms: int) -> tuple[Array, Report]:
    """NMF with the KL loss. The first seed starts from the SVD, and the others at random."""
    start = "nndsvda" if run.seed == 1 else "random"
    settings = {"beta_loss": "kullback-leibler", "solver": "mu", "max_iter": 5000, "tol": 1e-5}
    started = time.process_time()
    model = NMF(atoms, init=start, random_state=run.seed, **settings).fit(counts)
    return model.components_, {"cpu_seconds": time.process_time() - started}


def extract(run: Run) -> Report:
    true = count_tables.read(run.table("signatures")).values.T
    if run.method == "nmf":
        counts = count_tables.read(run.table("catalog")).values.T
        atoms, report = factorize(run, counts, len(true))
    else:
        atoms, report = discover(run, *IN_COLUMNS, run.table("catalog"))
    return report | score_atoms(atoms, true)


def refit(run: Run) -> Report:
    atoms = count_tables.read(run.table("signatures")).transposed()
    counts = count_tables.read(run.table("catalog")).values.T
    if run.method == "nnls":
        allowed = count_tables.read(run.table("candidates")).transposed().in_order(atoms.rows) > 0
        amounts = np.zeros(allowed.shape)
        started = time.process_time()
        for sample, chosen, row in zip(counts, allowed, amounts, strict=True):
            row[chosen] = optimize.nnls(atoms.values[chosen].T, sample)[0]
        report = {"cpu_seconds": time.process_time() - started}
    else:
        path = run.folder / "amounts.npy"
        keys = "-s", "coding.method=stepwise", "-s", f"coding.candidates={run.table('candidates')}"
        files = "-m", run.table("signatures"), run.table("catalog"), "-o", path
        coded = tool("ac-encode", *COUNTS, *IN_COLUMNS, *keys, *files)
        report = {key: coded[key] for key in ("dispersion", "cpu_seconds", "warnings")}
        amounts = np.load(path).astype(np.float64)
    true = count_tables.read(run.table("exposures")).transposed().in_order(atoms.rows)
    return report | score_amounts(amounts, counts.sum(axis=1), true)


def tumours(run: Run) -> Report:
    catalog = run.data / "counts" / f"{run.set}.csv"
    known = run.data / "counts" / "refit-sbs" / "signatures.csv"
    atoms, report = discover(run, *IN_COLUMNS, catalog, name="atoms.safetensors")
    files = "-m", run.folder / "atoms.safetensors", "--match", known, catalog
    page = tool("ac-report", *COUNTS, *IN_COLUMNS, *files, "-o", run.folder / "report.html")
    matched = len(matches(atoms, count_tables.read(known).values.T))
    return report | {"matched": matched, "report_cpu_seconds": page["cpu_seconds"]}


def words(run: Run) -> Report:
    table = count_tables.word_counts(run.data / "text", int(run.set))
    count_tables.write(run.folder / "words.csv", table)
    # The words `class`, `label` and `target` are features here.
    atoms, report = discover(run, "-s", "input.label_column=none", run.folder / "words.csv")
    tops = [" ".join(table.columns[i] for i in np.argsort(-atom)[:6]) for atom in atoms]
    return report | {"samples": len(table.rows), "features": len(table.columns), "top_words": tops}


def planted(run: Run) -> Report:
    counts, true = count_tables.planted_sparse(int(run.set), run.seed)
    if run.method == "nmf":
        atoms, report = factorize(run, counts, len(true))
    else:
        sparse.save_npz(run.folder / "counts.npz", counts)
        atoms, report = discover(run, run.folder / "counts.npz")
    return report | score_atoms(atoms, true) | {"nonzeros": counts.nnz}


TASKS = {"extract": extract, "refit": refit, "tumours": tumours, "words": words, "sparse": planted}

if __name__ == "__main__":
    data, folder, task, name, method, seed = sys.argv[1:]
    result = TASKS[task](Run(Path(data), Path(folder), name, method, int(seed)))
    print(json.dumps({"task": task, "set": name, "method": method, "seed": int(seed)} | result))
