"""The README's speed figures are cells of docs/performance.md."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]
figures = runpy.run_path(str(ROOT / "scripts" / "bench" / "figures.py"))

PAGE = """The CPU is Example 9000, family 1, model 2.
| Job | Code | Ours | Against | Ratio | Turns | Peak MB | Check |
| `ormp` | AVX-512 | 1,260/s | SPAMS: 100/s | 12.6 x as fast | 3, ±1% | 1 / 2 | |
| | AVX2 | 512/s | SPAMS: 90/s | 5.69 x as fast | | 1 / 2 | |
"""


def link(text, title):
    return f'[{text}](docs/performance.md "{title}")'


def test_a_stale_figure_is_replaced_by_its_cell():
    for title, text in {
        "CPU": "Example 9000",
        "ormp; AVX-512": "13",
        "ormp; AVX2": "5.7",
        "ormp; AVX-512; Ours": "1,300",
        "ormp; AVX2; Against": "90",
    }.items():
        assert figures["refreshed"](link("stale", title), PAGE) == link(text, title)


def test_the_readme_names_the_cpu_and_repeats_the_page():
    readme = (ROOT / "README.md").read_text()
    titles = [title for _, _, title in figures["LINK"].findall(readme)]
    assert "CPU" in titles and len(titles) > 2
    assert figures["refreshed"](readme, (ROOT / "docs" / "performance.md").read_text()) == readme
