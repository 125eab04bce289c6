"""Writes results.md and its pictures in a folder, from the result files in its results/."""

import string
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import further_tables
import paper_tables
import planted_tables
import recovery_tables
from markdown import not_run
from paper import FIGURES
from results import Estimate, Result, load


def tally(gains: list[Estimate]) -> str:
    signs = [gain.sign for gain in gains]
    changes = [
        f"{word} in {signs.count(sign)}"
        for word, sign in (("helped", 1), ("hurt", -1))
        if sign in signs
    ]
    if not changes:
        return f"made no difference beyond noise in any of {len(gains)} comparisons"
    return (
        f"{' and '.join(changes)} of {len(gains)} comparisons, and made no difference in the rest"
    )


def fill_in(docs: Path) -> dict[str, str]:
    def results(*experiments: str) -> list[Result]:
        return [result for name in experiments for result in load(docs / "results", name)]

    sections: dict[str, Callable[[Result], str]] = {
        "table1": lambda result: paper_tables.comparison(result, "accuracy"),
        "table2": lambda result: paper_tables.comparison(result, "phone error"),
        "table3": lambda result: paper_tables.comparison(result, "error"),
        "table4": lambda result: paper_tables.comparison(result, "accuracy"),
        "table5": paper_tables.step_times,
        "figure1": lambda result: paper_tables.tau_curve(result, docs),
        "best-search": further_tables.search,
        "best": further_tables.best,
        "regimes": further_tables.regimes,
        "penalized": further_tables.regimes,
        "few-samples": further_tables.regimes,
        "planted-rivals": recovery_tables.rivals,
        "frames": recovery_tables.frames,
        "solvers": further_tables.solvers,
    }
    # A finding's figures are missing where its experiment is.
    parts = defaultdict[str, str](lambda: "(not run)")
    for result in results("planted"):
        parts.update(planted_tables.planted(result, docs))
    for name, write in sections.items():
        found = results(name)
        ending = not_run(name, found) if name in FIGURES else "" if found else "**Not run.**"
        parts[name.replace("-", "_")] = "\n\n".join([*map(write, found), ending]).strip()

    compared = map(paper_tables.method_gains, results("table1", "table2", "table3", "table4"))
    gains = [item for by_method in compared for item in by_method.items()]
    parts["constraint_tally"] = tally([gain for method, gain in gains if method == "ac"])
    parts["rival_tally"] = tally([gain for method, gain in gains if method != "ac"])
    regimes = further_tables.regime_gains(results("regimes", "penalized", "few-samples"))
    parts["regime_tally"] = tally(list(regimes.values()))
    parts["gain_chart"] = further_tables.gain_chart(regimes, docs) if regimes else ""
    parts["best_summary"] = (
        " ".join(map(further_tables.best_summary, results("best"))) or "Not run."
    )
    return parts


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} DOCS_FOLDER")
    docs = Path(sys.argv[1])
    template = string.Template(Path(__file__).with_name("page.md").read_text("utf-8"))
    (docs / "results.md").write_text(template.substitute(fill_in(docs)), "utf-8")


if __name__ == "__main__":
    main()
