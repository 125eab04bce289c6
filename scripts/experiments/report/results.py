"""Result files, and the statistics over their runs."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy import stats

Run = dict[str, Any]


@dataclass
class Result:
    experiment: str
    protocol: dict[str, Any]
    runs: list[Run]

    @property
    def dataset(self) -> str:
        return str(self.protocol["dataset"])

    @property
    def scored(self) -> list[Run]:
        return [run for run in self.runs if "test" in run]


def load(folder: Path, experiment: str) -> list[Result]:
    """One result for each data set: at the full scale where that was run, else at the small one."""
    found = {}
    for scale in "small", "full":
        for path in sorted(folder.glob(f"{experiment}-*-{scale}.jsonl")):
            protocol, *runs = map(json.loads, path.read_text().splitlines())
            if path.name == f"{experiment}-{protocol['dataset']}-{scale}.jsonl":
                found[protocol["dataset"]] = Result(experiment, protocol, runs)
    return list(found.values())


def tau_of(run: Run) -> float:
    return float(run["settings"].get("diversity.tau", 1))


def by_repeat(runs: Iterable[Run], field: str) -> dict[int, float]:
    return {run["settings"]["repeat"]: run[field] for run in runs if field in run}


@dataclass
class Estimate:
    """A mean over repeats. One repeat has neither a deviation nor an interval."""

    mean: float
    deviation: float | None
    margin: float | None  # half the width of Student's 95% interval

    @staticmethod
    def of(values: Iterable[float]) -> "Estimate":
        sample = list(values)
        if len(sample) == 1:
            return Estimate(sample[0], None, None)
        deviation = statistics.stdev(sample)
        quantile = float(stats.t.ppf(0.975, len(sample) - 1))
        return Estimate(
            statistics.fmean(sample), deviation, quantile * deviation / len(sample) ** 0.5
        )

    @property
    def sign(self) -> int:
        """1 or -1 if the interval lies on that side of zero, else 0."""
        if self.margin is None or abs(self.mean) <= self.margin:
            return 0
        return 1 if self.mean > 0 else -1

    def spread(self, digits: int = 1) -> str:
        mean = f"{self.mean:.{digits}f}"
        return mean if self.deviation is None else f"{mean} ± {self.deviation:.{digits}f}"

    def interval(self) -> str:
        digits = 2 if self.margin is not None and self.margin < 0.3 else 1
        text = f"{self.mean:+.{digits}f}"
        if self.margin is not None:
            low, high = self.mean - self.margin, self.mean + self.margin
            text += f" [{low:+.{digits}f}, {high:+.{digits}f}]"
        return f"**{text}**" if self.sign else text


def score(runs: Iterable[Run], as_accuracy: bool, field: str = "test") -> Estimate:
    """In percent."""
    errors = by_repeat(runs, field).values()
    return Estimate.of(100 * (1 - error if as_accuracy else error) for error in errors)


def gain(runs: Iterable[Run], baseline: Iterable[Run]) -> Estimate:
    """The points of test error that the runs save, paired by repeat."""
    ours, plain = by_repeat(runs, "test"), by_repeat(baseline, "test")
    return Estimate.of(100 * (plain[repeat] - ours[repeat]) for repeat in ours if repeat in plain)


def group(runs: Iterable[Run], *ignored: str) -> dict[tuple[tuple[str, Any], ...], list[Run]]:
    """The runs by their settings, apart from the repeat and the ignored keys."""
    groups: dict[tuple[tuple[str, Any], ...], list[Run]] = {}
    for run in runs:
        kept = (item for item in run["settings"].items() if item[0] not in ("repeat", *ignored))
        groups.setdefault(tuple(kept), []).append(run)
    return groups


def by_tau(runs: Iterable[Run]) -> dict[float, list[Run]]:
    """From tau 1 down."""
    groups: dict[float, list[Run]] = {}
    for run in sorted(runs, key=tau_of, reverse=True):
        groups.setdefault(tau_of(run), []).append(run)
    return groups


def tau_gains(runs: Iterable[Run]) -> dict[float, Estimate]:
    taus = by_tau(runs)
    return {tau: gain(bound, taus[1]) for tau, bound in taus.items() if tau < 1}
