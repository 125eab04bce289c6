"""The regularizers on planted atoms, and the recovery of codes from frames."""

from markdown import method_name, protocol, table
from paper_tables import chosen, coherence, of_method
from results import Result, Run, by_repeat, gain, group, score, tau_of

CODINGS = {"omp": "OMP", "lasso": "Lasso"}
LEARNERS = {
    "ours": "Plain, one run",
    "plain": "Plain, best of four seeds",
}


def with_coding(runs: list[Run], coding: str) -> list[Run]:
    return [run for run in runs if run["settings"]["coding.method"] == coding]


def rivals_table(runs: list[Run], coding: str) -> str:
    once, best_seed = of_method(runs, "ours"), of_method(runs, "plain")
    rows = []
    for method in [*LEARNERS, "dcm", "cs", "dpp", "ic", "ma", "ac"]:
        if not (own := of_method(runs, method)):
            continue
        is_tuned = method not in LEARNERS
        rows.append(
            [
                LEARNERS.get(method, method_name(method)),
                score(own, True).spread(),
                gain(own, once).interval() if method != "ours" else "",
                gain(own, best_seed).interval() if is_tuned else "",
                chosen(own) if is_tuned else "",
            ]
        )
    head = ["Atoms found", "Gain on one run", "Gain on the best seed", "Chosen"]
    return table([f"{CODINGS[coding]} learning", *head], rows)


def rivals(result: Result) -> str:
    codings = {coding: with_coding(result.scored, coding) for coding in CODINGS}
    tables = [rivals_table(runs, coding) for coding, runs in codings.items() if runs]
    return "\n\n".join([protocol(result), *tables])


def frame_name(run: Run) -> str:
    if "frame.effort" in run["settings"]:
        return "`--minimize`"
    return f"`--tau {tau_of(run):g}`" if tau_of(run) < 1 else "Random"


def frames_of(result: Result) -> dict[str, list[Run]]:
    return {frame_name(runs[0]): runs for runs in group(result.runs).values()}


def recovery_at(runs: list[Run], k: str, coding: str) -> list[Run]:
    """The runs, with the share of codes that they missed as their test error."""
    return [{**run, "test": 1 - run["recovered"][k][coding]} for run in runs]


def frames(result: Result) -> str:
    found, sparsities = frames_of(result), list(result.runs[0]["recovered"])

    def cell(name: str, k: str, coding: str) -> str:
        runs, random = (recovery_at(found[frame], k, coding) for frame in (name, "Random"))
        return score(runs, True).spread() if name == "Random" else gain(runs, random).interval()

    rows = [
        ["Coherence", *map(coherence, found.values())],
        ["Guaranteed k", *(str(guaranteed_k(runs)) for runs in found.values())],
        *(
            [f"{title}, k = {k}", *(cell(name, k, coding) for name in found)]
            for coding, title in CODINGS.items()
            for k in sparsities
        ),
    ]
    return f"{protocol(result)}\n\n{table(['Frame', *found], rows)}"


def guaranteed_k(runs: list[Run]) -> int:
    return int(min(by_repeat(runs, "guaranteed_k").values()))
