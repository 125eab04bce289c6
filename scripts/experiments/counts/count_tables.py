"""The tables of counts that the experiments read or make."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from count_scores import Array
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS


@dataclass
class Table:
    rows: list[str]
    columns: list[str]
    values: Array

    def transposed(self) -> "Table":
        return Table(self.columns, self.rows, self.values.T)

    def in_order(self, columns: list[str]) -> Array:
        """The values under these columns, with zeros for one that the table lacks."""
        padded = np.column_stack([self.values, np.zeros(len(self.rows))])
        return padded[:, [self.columns.index(c) if c in self.columns else -1 for c in columns]]


def read(path: Path) -> Table:
    """A CSV file of the benchmark. Its header tells how many leading columns name a row."""
    with path.open(newline="") as file:
        header, *lines = csv.reader(file)
    names = {"": 1, "Type": 4}.get(header[0], 2)
    values = np.array([line[names:] for line in lines], np.float64)
    return Table([" ".join(line[:names]) for line in lines], header[names:], values)


def write(path: Path, table: Table) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["", *table.columns])
        for name, row in zip(table.rows, table.values, strict=True):
            writer.writerow([name, *(f"{value:g}" for value in row)])


def word_counts(folder: Path, articles: int) -> Table:
    """WikiText's first articles, by the words that are in three of them and are no stop words."""
    text = "".join(path.read_text("utf-8") for path in sorted(folder.glob("wikitext-2-*.txt")))
    _, *pieces = re.split(r"^ \n = ([^=\n][^\n]*) = \n(?= \n)", text, flags=re.M)
    titles, bodies = pieces[::2][:articles], pieces[1::2][:articles]
    counts = [Counter(w for w in body.lower().split() if w.isalpha()) for body in bodies]
    spread = Counter(word for article in counts for word in article)
    words = sorted(w for w in spread if spread[w] >= 3 and w not in ENGLISH_STOP_WORDS)
    values = np.array([[article[word] for word in words] for article in counts], np.float64)
    return Table(titles, words, values)


def planted_sparse(samples: int, seed: int) -> tuple[sparse.csr_matrix, Array]:
    """Rows of about 120 counts in 2,000 features, and the 40 unevenly used atoms that made them."""
    features, count, dispersion = 2000, 40, 3
    random = np.random.default_rng(seed)
    atoms = random.gamma(0.08, size=(count, features)) / (np.arange(features) + 20)
    atoms /= atoms.sum(axis=1, keepdims=True)
    use = (np.arange(count) + 4.0) ** -0.7
    is_used = random.random((samples, count)) < 2.5 * use / use.sum()
    amounts = is_used * random.lognormal(3.7, 0.6, is_used.shape)
    blocks = []
    for block in np.array_split(amounts, samples // 500 + 1):
        rates = random.gamma(dispersion, block @ atoms / dispersion)
        blocks.append(sparse.csr_matrix(random.poisson(rates).astype(np.float32)))
    return sparse.vstack(blocks, format="csr"), atoms
