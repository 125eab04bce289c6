"""The results page's pictures."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from results import Estimate, Result, by_tau, score

# Text stays text, and the same results give the same bytes.
matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "aclsm"})
BLUE, ORANGE, GRAY = "#2166ac", "#d95f02", "#6e7781"


def save(figure: Figure, path: Path) -> None:
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_tau_curve(result: Result, path: Path) -> None:
    errors = {tau: score(runs, False) for tau, runs in by_tau(result.scored).items()}
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.axhline(errors[1].mean, color=GRAY, linestyle="--", linewidth=1)
    axes.errorbar(
        list(errors),
        [error.mean for error in errors.values()],
        [error.margin or 0 for error in errors.values()],
        color=BLUE,
        marker="o",
        capsize=3,
    )
    axes.set(xscale="log", xlabel="tau (1 is no constraint)", ylabel="test phone error, %")
    ticks = [tau for tau in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1) if tau >= min(errors)]
    axes.set_xticks(ticks, [f"{tau:g}" for tau in ticks])
    axes.minorticks_off()
    save(figure, path)


def draw_recovery(regimes: list[str], shares: dict[str, dict[str, Estimate]], path: Path) -> None:
    """A row for each regime, and a mark for each learner's mean."""
    figure = Figure(figsize=(8, 1.3 + 0.36 * len(regimes)), layout="constrained")
    axes = figure.subplots()
    looks = [(BLUE, "o", 70), (ORANGE, "s", 30), (ORANGE, "x", 30), *((GRAY, m, 26) for m in "^vD")]
    for place, ((name, found), (color, marker, size)) in enumerate(
        zip(shares.items(), looks, strict=True)
    ):
        heights = [regimes.index(regime) + 0.11 * (place - 2) for regime in found]
        means = [share.mean for share in found.values()]
        axes.scatter(means, heights, size, color, marker=marker, label=name, clip_on=False)
    for row in range(0, len(regimes), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=GRAY, alpha=0.08, linewidth=0)
    axes.set_yticks(range(len(regimes)), regimes)
    axes.set(xlabel="true atoms found, %", xlim=(0, 102), ylim=(len(regimes) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    save(figure, path)


def draw_gains(gains: dict[str, Estimate], path: Path) -> None:
    figure = Figure(figsize=(8, 0.7 + 0.2 * len(gains)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(0, color=GRAY, linewidth=1)
    for name, gain in gains.items():
        color = BLUE if gain.sign else GRAY
        axes.errorbar(gain.mean, name, xerr=gain.margin or 0, color=color, marker="o", markersize=4)
    axes.set(xlabel="points of test accuracy gained by the constraint", ylim=(len(gains), -1))
    axes.tick_params(axis="y", labelsize=8)
    save(figure, path)
