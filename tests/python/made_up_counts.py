"""Planted counts, and tables of them laid out as they are published."""

import csv

import numpy as np


def planted(samples=60, features=30, count=4, total=400, dispersion=15, seed=0):
    """Counts, atoms that sum to 1, and amounts of which about half are 0."""
    random = np.random.default_rng(seed)
    atoms = random.dirichlet(np.full(features, 0.3), count)
    is_used = random.random((samples, count)) < 0.35
    is_used[np.arange(samples), random.integers(count, size=samples)] = True
    amounts = is_used * random.uniform(0.25, 0.75, is_used.shape) * total
    rates = random.gamma(dispersion, amounts @ atoms / dispersion)
    return random.poisson(rates).astype(np.float32), atoms.astype(np.float32), amounts


def names(stem, count):
    return [f"{stem}{number}" for number in range(count)]


def write(path, corner, rows, columns, values):
    """`corner` heads the columns of names, and each of `rows` has a name for each."""
    with open(path, "w", newline="") as file:
        lines = (
            [*row, *(f"{v:.8g}" for v in line)] for row, line in zip(rows, values, strict=True)
        )
        csv.writer(file).writerows([[*corner, *columns], *lines])


def write_by_feature(path, columns, values):
    """A sample or an atom in each column, and two columns that name the features."""
    features = [("ab"[f % 2], f"f{f}") for f in range(values.shape[1])]
    write(path, ["Group", "Feature"], features, columns, values.T)


def write_by_atom(path, atoms, samples, values):
    write(path, [""], [[atom] for atom in atoms], samples, values.T)


def lay_out_counts():
    counts, atoms, amounts = planted()
    samples, parts = names("s", len(counts)), names("part", len(atoms))
    write_by_feature("catalog.csv", samples, counts)
    write_by_feature("known.csv", parts, atoms)
    write_by_atom("candidates.csv", parts, samples, (amounts > 0) * 1)
