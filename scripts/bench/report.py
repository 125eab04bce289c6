"""Turns rows of results into the tables and the chart of docs/performance.md."""

import html
import math
import os
import re
import subprocess
from importlib import metadata
from pathlib import Path

from measure import HERE, Row

DOCS = HERE.parents[1] / "docs"
START, END = "<!-- make bench writes from here -->", "<!-- to here -->"


def is_missed(row: Row) -> bool:
    return row.target is not None and (
        row.ratio > row.target if row.is_cost else row.ratio < row.target
    )


def line(row: Row) -> str:
    ratio = f"{row.ratio:.3f}" if row.is_cost and row.ratio < 1.2 else f"{row.ratio:.3g}"
    target = f"{row.target:g}{', **missed**' if is_missed(row) else ''}" if row.target else ""
    return (
        "| "
        + " | ".join([row.name, row.ours, row.against, ratio, target, row.megabytes, row.check])
        + " |"
    )


def table(title: str, ratio: str, rows: list[Row]) -> str:
    head = f"| Job | Ours | Against | {ratio} | Target | Peak MB | Check |\n" + "|---" * 7 + "|"
    return "\n".join([f"## {title}", "", head, *map(line, rows)])


def version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} not installed"


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    words = subprocess.run(["ac-inspect", "-v", os.devnull], capture_output=True, text=True).stderr
    code = words.splitlines()[0].split(", ", 1)[1]
    peers = ", ".join(map(version, ["spams-bin", "scikit-learn", "torch"]))
    kind = model[1] if model else "an unknown kind"
    return f"Measured on {os.cpu_count()} CPUs of {kind}: {code}; {peers}."


def chart(rows: list[Row]) -> str:
    left, decade, pitch = 380, 130, 22
    bottom = 34 + pitch * len(rows)

    def place(ratio: float) -> float:
        return round(left + decade * math.log10(2 * max(ratio, 0.5)), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="{bottom + 26}" '
        'font-family="sans-serif" font-size="13" fill="#24292f">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="20">Times as fast as the peer; red marks the target</text>',
    ]
    for tick in 1, 10, 100, 1000:
        parts.append(f'<path d="M{place(tick)} 30V{bottom}" stroke="#d0d7de"/>')
        parts.append(
            f'<text x="{place(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>'
        )
    for index, row in enumerate(rows):
        top = 34 + pitch * index
        name = html.escape(f"{row.name.replace('`', '')} ({row.against.split(':')[0]})")
        parts.append(f'<text x="{left - 8}" y="{top + 13}" text-anchor="end">{name}</text>')
        parts.append(
            f'<path d="M{left} {top + 8}H{place(row.ratio)}" stroke="#2166ac" stroke-width="15"/>'
        )
        after = place(max(row.ratio, row.target or 0)) + 6
        parts.append(f'<text x="{after}" y="{top + 13}">{row.ratio:.3g}</text>')
        if row.target:
            parts.append(
                f'<path d="M{place(row.target)} {top - 2}v20" stroke="#e03131" stroke-width="2"/>'
            )
    return "\n".join([*parts, "</svg>\n"])


def write(rows: list[Row]) -> None:
    with_peers = [row for row in rows if row.has_peer]
    sections = [
        machine(),
        "![Speed beside each peer](performance.svg)",
        table("Beside the peers", "Times as fast", with_peers),
        table("Costs", "Times as long", [row for row in rows if row.is_cost]),
        table(
            "Threads",
            "Times as fast",
            [row for row in rows if not row.is_cost and not row.has_peer],
        ),
    ]
    page = DOCS / "performance.md"
    before, after = page.read_text().split(START)[0], page.read_text().split(END)[1]
    page.write_text("\n\n".join([before + START, *sections, END + after]))
    (DOCS / "performance.svg").write_text(chart(with_peers))
