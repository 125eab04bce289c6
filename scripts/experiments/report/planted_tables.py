"""The section that compares learners on planted atoms."""

import math
import statistics
from pathlib import Path

from charts import draw_recovery
from markdown import protocol, table
from results import Estimate, Result, Run, by_repeat, gain, score, tau_of

# By the values of the keys planted.* that are not their defaults.
REGIMES = {
    "": "Standard",
    "samples=1000": "1,000 samples",
    "nonzeros=10": "Ten atoms in a sample",
    "skew=1": "Uneven use",
    "skew=1 weights=gaussian": "Uneven use, Gaussian weights",
    "noise=0.5 skew=1": "Uneven use, noise 0.5",
    "atoms=20 dimensions=96 skew=1": "Few, common atoms",
    "tied=32": "Tied atoms",
}
PROGRAMS = {
    "discover": "`ac-discover`",
    "spams": "SPAMS",
    "scikit-learn": "scikit-learn",
    "autoencoder": "Top-k autoencoder",
}
DISCOVER = PROGRAMS["discover"]
VARIANTS = "Plain", "Capped", "Repaired", "Repaired and capped"

Learners = dict[str, list[Run]]


def regime_of(run: Run) -> str:
    keys = sorted(
        key for key, value in run["settings"].items() if key.startswith("planted.") and value
    )
    changes = " ".join(f"{key.removeprefix('planted.')}={run['settings'][key]}" for key in keys)
    return REGIMES.get(changes, changes)


def learner_of(run: Run) -> str:
    settings = run["settings"]
    if settings.get("learner") in PROGRAMS:
        return PROGRAMS[settings["learner"]]
    variant = VARIANTS[2 * (settings.get("dictionary.repair") == "true") + (tau_of(run) < 1)]
    return f"{variant} OMP" if settings.get("coding.method") == "omp" else variant


def by_regime(result: Result) -> dict[str, Learners]:
    regimes: dict[str, Learners] = {}
    for run in result.scored:
        regimes.setdefault(regime_of(run), {}).setdefault(learner_of(run), []).append(run)
    return regimes


def found(learners: Learners, name: str) -> str:
    return score(learners[name], True).spread() if name in learners else ""


def cap_gain(learners: Learners, free: str, capped: str) -> str:
    return (
        gain(learners[capped], learners[free]).interval()
        if {free, capped} <= learners.keys()
        else ""
    )


def shares_table(regimes: dict[str, Learners], names: list[str]) -> str:
    rows = [
        [regime, *(found(learners, name) for name in names)] for regime, learners in regimes.items()
    ]
    return table(["Regime", *names], [row for row in rows if any(row[1:])])


def cap_table(regimes: dict[str, Learners]) -> str:
    rows = [
        [
            f"{regime}{', OMP' if omp else ''}",
            *(cap_gain(learners, VARIANTS[i] + omp, VARIANTS[i + 1] + omp) for i in (0, 2)),
        ]
        for omp in ("", " OMP")
        for regime, learners in regimes.items()
    ]
    head = ["Regime", "The cap's gain without repair", "The cap's gain with repair"]
    return table(head, [row for row in rows if any(row[1:])])


def span(values: list[float], digits: int) -> str:
    return " to ".join(dict.fromkeys(f"{value:.{digits}f}" for value in (min(values), max(values))))


def stable_and_true(runs: list[Run]) -> tuple[int, int]:
    return sum(run["stable_and_true"] for run in runs), sum(run["stable_atoms"] for run in runs)


def discovery_table(regimes: dict[str, Learners]) -> str:
    rows = [
        [
            regime,
            f"{span([run['atoms'] for run in runs], 0)} of {runs[0]['planted_atoms']}",
            span([run["noise_ratio"] for run in runs], 2),
            "{:,} of {:,}".format(*stable_and_true(runs)),
        ]
        for regime, learners in regimes.items()
        if (runs := learners.get(DISCOVER))
    ]
    return table(
        ["Regime", "Atoms", "Noise found / true noise", "Stable atoms that are true"], rows
    )


def planted(result: Result, docs: Path) -> dict[str, str]:
    """The tables, and the figures that the page quotes, as far as their runs are there."""
    regimes = by_regime(result)
    drawn = {
        "ac-discover, told nothing": DISCOVER,
        "ac-sc-train, repaired": "Repaired",
        "ac-sc-train, plain": "Plain",
        "SPAMS": "SPAMS",
        "scikit-learn": "scikit-learn",
        "top-k autoencoder": "Top-k autoencoder",
    }
    shares: dict[str, dict[str, Estimate]] = {
        label: {regime: score(own[name], True) for regime, own in regimes.items() if name in own}
        for label, name in drawn.items()
    }
    draw_recovery(list(regimes), shares, docs / "planted.svg")
    parts = {
        "planted_protocol": protocol(result),
        "planted_ours": shares_table(regimes, [*VARIANTS, DISCOVER]),
        "planted_greedy": shares_table(regimes, [f"{variant} OMP" for variant in VARIANTS]),
        "planted_peers": shares_table(regimes, list(PROGRAMS.values())[1:]),
        "planted_cap": cap_table(regimes),
        "planted_discovery": discovery_table(regimes),
        "planted_minutes": f"{sum(run['cpu_seconds'] for run in result.runs) / 60:.0f}",
    }
    standard = [run for runs in regimes.get("Standard", {}).values() for run in runs]
    if standard:
        parts["planted_coherence"] = (
            f"{statistics.fmean(run['planted_coherence'] for run in standard):.2f}"
        )
    gaps = [
        run["validation"] / by_repeat(learners["SPAMS"], "validation")[run["settings"]["repeat"]]
        - 1
        for learners in regimes.values()
        if "SPAMS" in learners
        for run in learners.get("scikit-learn", [])
    ]
    if gaps:
        parts["scikit_learn_gap"] = str(math.ceil(100 * max(gaps)))
    return parts
