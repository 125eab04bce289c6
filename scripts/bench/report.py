"""Turns rows of results into the tables and the chart of docs/performance.md."""

import html
import math
import os
import re
import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import figures
from measure import HERE, Row, Topic

DOCS = HERE.parents[1] / "docs"
START, END = "<!-- make bench writes from here -->", "<!-- to here -->"

# The page leads with the first job whose name starts with each of these.
HEADLINES = [
    "Lasso, 512 atoms",
    "`ormp`, k = 10, 512 atoms",
    "Lasso, half the values missing",
    "Learning 512 atoms",
    "One search",
    "Denoising",
    "Dense SIFT",
    "SVM on",
    "WRN-16-2",
    "MLP 4 x 1024, 235 steps at 0.8",
]


@dataclass
class Entry:
    topic: Topic
    instructions: str
    row: Row


def ratio_text(row: Row) -> str:
    if row.ratio is None:
        return ""
    if row.is_cost and 1 <= row.ratio < 1.5:
        percent = 100 * (row.ratio - 1)
        return f"adds {figures.two_digits(percent)}%" if percent >= 0.1 else "adds under 0.1%"
    return f"{figures.two_digits(row.ratio)} x as {'long' if row.is_cost else 'fast'}"


def line(name: str, instructions: str, row: Row) -> str:
    cells = name, instructions, row.ours, row.against, ratio_text(row)
    return f"| {' | '.join([*cells, row.turns, row.megabytes, row.check])} |"


def by_job(entries: list[Entry]) -> list[list[Entry]]:
    """The entries that differ only in their instruction set."""
    jobs: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        jobs.setdefault((entry.row.name, entry.row.against.split(":")[0]), []).append(entry)
    return list(jobs.values())


def table(title: str, entries: list[Entry]) -> str:
    lines = [title, "", f"| {' | '.join(figures.COLUMNS)} |"]
    lines.append("|---" * len(figures.COLUMNS) + "|")
    for first, *others in by_job(entries):
        lines.append(line(first.row.name, first.instructions, first.row))
        lines.extend(line("", other.instructions, other.row) for other in others)
    return "\n".join(lines)


def first_job(entries: list[Entry], start: str) -> list[Entry]:
    return next((job for job in by_job(entries) if job[0].row.name.startswith(start)), [])


def version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} not installed"


def machine() -> str:
    facts = dict(re.findall(r"^(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    words = subprocess.run(["ac-inspect", "-v", os.devnull], capture_output=True, text=True).stderr
    libraries = re.findall(r"OpenBLAS \S+", words)[:1]
    libraries.extend(map(version, ["spams-bin", "scikit-learn", "torch", "bm3d"]))
    name = facts.get("model name", "of an unknown kind")
    model = f"family {facts.get('cpu family', '?')}, model {facts.get('model', '?')}"
    return (
        f"The CPU is {name}, {model}, with {os.cpu_count()} cores in use.\n"
        f"The libraries are {', '.join(libraries)}."
    )


def chart(entries: list[Entry]) -> str:
    """A bar for each job that has a peer, with the narrowest instruction set measured."""
    rows = [job[-1] for job in by_job([entry for entry in entries if entry.row.has_peer])]
    left, decade, pitch = 540, 130, 22
    bottom = 34 + pitch * len(rows)

    def place(ratio: float) -> float:
        return round(left + decade * math.log10(2 * max(ratio, 0.5)), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="1040" height="{bottom + 26}" '
        'font-family="sans-serif" font-size="13" fill="#24292f">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="20">Times as fast as the peer</text>',
    ]
    for tick in 1, 10, 100, 1000:
        parts.append(f'<path d="M{place(tick)} 30V{bottom}" stroke="#d0d7de"/>')
        parts.append(
            f'<text x="{place(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>'
        )
    for index, entry in enumerate(rows):
        top, row, ratio = 34 + pitch * index, entry.row, entry.row.ratio or 1
        label = figures.two_digits(ratio)
        peer = row.against.split(":")[0]
        name = html.escape(f"{row.name.replace('`', '')} ({peer}, {entry.instructions})")
        parts.append(f'<text x="{left - 8}" y="{top + 13}" text-anchor="end">{name}</text>')
        parts.append(
            f'<path d="M{left} {top + 8}H{place(ratio)}" stroke="#2166ac" stroke-width="15"/>'
        )
        parts.append(f'<text x="{place(ratio) + 6:.1f}" y="{top + 13}">{label}</text>')
    return "\n".join([*parts, "</svg>\n"])


def write(entries: list[Entry]) -> None:
    leading = [e for start in HEADLINES for e in first_job(entries, start)]
    topics = {t: [e for e in entries if e.topic == t and e not in leading] for t in Topic}
    tables = [table(f"### {topic.value}", own) for topic, own in topics.items() if own]
    picture = "![Speed beside each peer](performance.svg)"
    sections = [table("## The main figures", leading), picture, machine(), "## Other jobs", *tables]
    page, readme = DOCS / "performance.md", DOCS.parent / "README.md"
    before, after = page.read_text().split(START)[0], page.read_text().split(END)[1]
    page.write_text("\n\n".join([before + START, *sections, END + after]))
    (DOCS / "performance.svg").write_text(chart(leading))
    readme.write_text(figures.refreshed(readme.read_text(), page.read_text()))
