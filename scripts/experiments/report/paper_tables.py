"""The sections that repeat the paper's tables and its figure."""

import statistics
from collections import Counter
from pathlib import Path

from charts import draw_tau_curve
from markdown import DATASETS, method_name, protocol, table
from paper import FIGURES, METHODS, STAND_INS
from results import Estimate, Result, Run, by_repeat, by_tau, gain, group, score, tau_of


def of_method(runs: list[Run], method: str) -> list[Run]:
    return [run for run in runs if run["method"] == method]


def papers_dataset(result: Result) -> str:
    return STAND_INS.get(result.dataset, result.dataset)


def coherence(runs: list[Run]) -> str:
    return f"{statistics.fmean(run['coherence'] for run in runs):.3f}"


def strength(run: Run) -> str:
    if run["method"] == "ac":
        return f"tau {tau_of(run):g}"
    return f"{run['settings']['diversity.weight']:g}" if run["method"] != "plain" else ""


def chosen(runs: list[Run]) -> str:
    counts = Counter(map(strength, runs))
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{value} ({count}×)" for value, count in counts.most_common())


def method_gains(result: Result) -> dict[str, Estimate]:
    plain = of_method(result.scored, "plain")
    present = (method for method in METHODS[1:] if of_method(result.scored, method))
    return {method: gain(of_method(result.scored, method), plain) for method in present}


def comparison(result: Result, measure: str) -> str:
    paper, gains = FIGURES[result.experiment][papers_dataset(result)], method_gains(result)
    rows = []
    for method, figure in paper.items():
        if not (runs := of_method(result.scored, method)):
            rows.append([method_name(method), figure, "no run ended", "", "", ""])
            continue
        ours = score(runs, measure == "accuracy").spread()
        gained = gains[method].interval() if method in gains else ""
        rows.append([method_name(method), figure, ours, gained, chosen(runs), coherence(runs)])
    source = f"The paper, {DATASETS[papers_dataset(result)]}"
    head = ["Method", source, f"Our test {measure}", "Gain", "Chosen", "Coherence"]
    return f"{protocol(result)}\n\n{table(head, rows)}"


def tau_curve(result: Result, docs: Path) -> str:
    picture = f"figure1-{result.dataset}.svg"
    draw_tau_curve(result, docs / picture)
    taus = by_tau(result.scored)
    rows = [
        [
            f"{tau:g}",
            score(runs, False).spread(),
            gain(runs, taus[1]).interval() if tau < 1 else "",
            coherence(runs),
            f"{statistics.fmean(run['tight_pairs'] for run in runs):,.0f}",
        ]
        for tau, runs in taus.items()
    ]
    head = ["Tau", "Test phone error", "Gain", "Coherence", "Tight pairs"]
    return f"{protocol(result)}\n\n![Phone error against tau]({picture})\n\n{table(head, rows)}"


def step_times(result: Result) -> str:
    hours = FIGURES["table5"][papers_dataset(result)]
    plain = by_repeat(of_method(result.runs, "plain"), "samples_per_second")
    rows = []
    for runs in sorted(
        group(result.runs).values(), key=lambda runs: METHODS.index(runs[0]["method"])
    ):
        method, rates = runs[0]["method"], by_repeat(runs, "samples_per_second")
        if not rates:
            continue
        name, own_clock = method_name(method), ""
        if method == "ac":
            name += f", {strength(runs[0])}, `{runs[0]['settings']['diversity.solver']}`"
            own_clock = f"{statistics.fmean(by_repeat(runs, 'constraint_overhead').values()):.1%}"
        seconds = statistics.fmean(runs[0]["batch"] / rate for rate in rates.values())
        ratio = Estimate.of(plain[repeat] / rate for repeat, rate in rates.items())
        theirs = f"{float(hours[method]) / float(hours['plain']):.2f}"
        ours = "1" if method == "plain" else ratio.spread(2)
        rows.append([name, theirs, ours, f"{1000 * seconds:,.0f}", own_clock])
    head = ["Method", "The paper's ratio", "Our ratio", "ms a step", "Solver's own clock"]
    machine = f"CPU: {result.protocol['cpu']}. Threads: {result.protocol['threads']}."
    return f"{protocol(result)}\n\n{table(head, rows)}\n\n{machine}"
