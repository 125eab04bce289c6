"""The README's speed figures, which repeat cells of docs/performance.md.

Each is a link to that page, whose title says which cell it is:
    [19](docs/performance.md "Lasso, 512 atoms; AVX2")     the row's ratio
    [18](docs/performance.md "Lasso, 512 atoms; AVX2; Ours")   the number in that column
    [AMD EPYC](docs/performance.md "CPU")
"""

import re

LINK = re.compile(r'\[([^]]*)\]\((docs/performance\.md[^ )]*) "([^"]*)"\)')
COLUMNS = "Job", "Code", "Ours", "Against", "Ratio", "Turns", "Peak MB", "Check"


def cells(page: str) -> dict[str, str]:
    """By title. Of two rows with one name, the first counts."""
    found: dict[str, str] = {}
    job = ""
    for line in page.splitlines():
        texts = [text.strip() for text in line.split("|")[1:-1]]
        if len(texts) == len(COLUMNS):
            row = dict(zip(COLUMNS, texts, strict=True))
            job = row["Job"].replace("`", "") or job
            found.setdefault(f"{job}; {row['Code']}", row["Ratio"])
            for column, text in row.items():
                found.setdefault(f"{job}; {row['Code']}; {column}", text.rpartition(": ")[2])
    return found


def two_digits(number: float) -> str:
    rounded = float(f"{number:.2g}")
    return f"{rounded:.1f}" if 1 <= rounded < 10 else f"{rounded:,g}"


def figure(title: str, page: str) -> str:
    """A number is rounded to two digits."""
    if title == "CPU":
        return str(re.findall(r"^The CPU is (.*?), ", page, re.MULTILINE)[0])
    number = re.findall(r"\d[\d,.]*", cells(page)[title])[0].replace(",", "")
    return two_digits(float(number))


def refreshed(readme: str, page: str) -> str:
    return LINK.sub(lambda link: f'[{figure(link[3], page)}]({link[2]} "{link[3]}")', readme)
