"""The sections on what the paper did not try."""

from pathlib import Path
from typing import Any

from charts import draw_gains
from markdown import DATASETS, protocol, table
from paper_tables import coherence
from results import Estimate, Result, by_repeat, by_tau, gain, group, score, tau_gains

WORDS = {
    "dictionary.atoms": "{} atoms",
    "dictionary.norm": "{} norms",
    "dictionary.lambda2": "lambda2 {}",
    "diversity.solver": "{}",
    "diversity.tau": "tau {}",
    "coding.method": "{} codes",
    "split.train_per_class": "{} per class",
}


def describe(settings: tuple[tuple[str, Any], ...]) -> str:
    return ", ".join(WORDS[key].format(value) for key, value in settings)


def regime_gains(results: list[Result]) -> dict[str, Estimate]:
    return {
        f"{DATASETS[result.dataset]}: {describe(regime)}, tau {tau:g}": gained
        for result in results
        for regime, runs in group(result.scored, "diversity.tau").items()
        for tau, gained in tau_gains(runs).items()
    }


def regimes(result: Result) -> str:
    rows = []
    for regime, runs in group(result.scored, "diversity.tau").items():
        plain, gains = by_tau(runs)[1], map(Estimate.interval, tau_gains(runs).values())
        rows.append([describe(regime), coherence(plain), score(plain, True).spread(), *gains])
    taus = [f"Gain at {tau:g}" for tau in by_tau(result.scored) if tau < 1]
    return f"{protocol(result)}\n\n{table(['Regime', 'Free coherence', 'Tau 1', *taus], rows)}"


def gain_chart(gains: dict[str, Estimate], docs: Path) -> str:
    draw_gains(gains, docs / "gains.svg")
    return "![The gain in each regime, with its 95% interval](gains.svg)"


def search(result: Result) -> str:
    rows, before = [], set[tuple[str, Any]]()
    for settings, runs in group(result.runs).items():
        news = " ".join(f"{key}={value}" for key, value in settings if (key, value) not in before)
        rows.append([f"`{news}`", score(runs, True, "validation").spread()])
        before = set(settings)
    head = ["Change from the row above", "Cross-validated accuracy"]
    return f"{protocol(result)}\n\n{table(head, rows)}"


def best(result: Result) -> str:
    taus = by_tau(result.scored)
    rows = [
        [
            f"{tau:g}",
            score(runs, True).spread(),
            ", ".join(f"{100 * (1 - run['test']):.1f}" for run in runs),
            score(runs, True, "unseen").spread(),
            gain(runs, taus[1]).interval() if tau < 1 else "",
            coherence(runs),
        ]
        for tau, runs in taus.items()
    ]
    head = [
        "Tau",
        "Test accuracy",
        "Each split",
        "Outside the search's images",
        "Gain",
        "Coherence",
    ]
    return f"{protocol(result)}\n\n{table(head, rows)}"


def best_summary(result: Result) -> str:
    tau, gained = next(iter(tau_gains(result.scored).items()))
    accuracy = score(by_tau(result.scored)[tau], True).spread()
    return f"It reaches {accuracy}%, and the constraint's share is {gained.interval()} points."


def solvers(result: Result) -> str:
    rows = [
        [
            f"`{describe(solver)}`",
            *(
                Estimate.of(by_repeat(bound, "test").values()).spread(4)
                for bound in by_tau(runs).values()
            ),
        ]
        for solver, runs in group(result.scored, "diversity.tau").items()
    ]
    head = ["Solver", *(f"Tau {tau:g}" for tau in by_tau(result.scored))]
    return f"{protocol(result)}\n\n{table(head, rows)}"
