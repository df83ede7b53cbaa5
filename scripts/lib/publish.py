"""Writes a report of scripts/bench into the manual: the README's figures and chart, and the page on performance."""

import re
import textwrap
from pathlib import Path
from statistics import geometric_mean

import chart

GROUPS = {
    "alloc": "Allocation",
    "compute": "Computation",
    "apps": "Applications",
    "styles": "Coding styles",
    "library": "Standard library",
    "untyped": "Plain JavaScript",
}


def by_group(report: dict) -> dict[str, dict[str, dict]]:
    groups = {group: {} for group in GROUPS}
    for name, row in report["programs"].items():
        groups[name.split("/")[0]][name] = row
    return {group: rows for group, rows in groups.items() if rows}


def mean(rows: dict[str, dict], figure: str) -> float:
    return geometric_mean(row[figure] for row in rows.values())


def rivals(report: dict) -> str:
    return f"Node {report['versions']['node'].removeprefix('v')} and Bun {report['versions']['bun']}"


def headline(report: dict) -> str:
    rows, groups = report["programs"], by_group(report)
    worst, *_, best = sorted(groups, key=lambda group: mean(groups[group], "speedup"))
    extremes = [f"{mean(groups[group], 'speedup'):.1f} ({GROUPS[group].lower()})" for group in (worst, best)]
    return textwrap.fill(
        f"On {len(rows)} benchmarks, ingot's executables are {mean(rows, 'speedup'):.1f} times as fast as the faster "
        f"of {rivals(report)}, in {mean(rows, 'memory_ratio'):.0%} of the memory of the leaner (geometric means). "
        f"By group, the speed-up is from {' to '.join(extremes)}.".replace("javascript", "JavaScript"),
        120,
    )


def table(report: dict) -> str:
    def summary(name: str, rows: dict[str, dict]) -> str:
        return f"| **{name}** | | | | **{mean(rows, 'speedup'):.2f}x** | | **{mean(rows, 'memory_ratio'):.2f}** |"

    lines = [
        f"These are medians of {report['runs']} runs at scale {report['scale']}, against {rivals(report)}.\n",
        "| Program | ingot s | Node s | Bun s | Speed-up | ingot MB | Memory |",
        "| --- | ---: | ---: | ---: | ---: | ---: | ---: |",
    ]
    for group, rows in by_group(report).items():
        for name, row in rows.items():
            times = " | ".join(f"{row['engines'][engine]['seconds']:.2f}" for engine in chart.ENGINES)
            peak = row["engines"]["ingot"]["megabytes"]
            lines.append(f"| `{name}` | {times} | {row['speedup']:.2f}x | {peak:.0f} | {row['memory_ratio']:.2f} |")
        lines.append(summary(f"`{group}/`", rows))
    return "\n".join([*lines, summary(f"All {len(report['programs'])}", report["programs"])])


def picture(report: dict) -> str:
    def figures(rows: dict[str, dict], engine: str) -> dict[str, float]:
        samples = {name: row["engines"][engine] for name, row in rows.items()}
        return {figure: mean(samples, figure) for figure in chart.PANELS}

    groups = {
        f"{GROUPS[group]} ({len(rows)})": {engine: figures(rows, engine) for engine in chart.ENGINES}
        for group, rows in by_group(report).items()
    }
    return chart.draw(groups, f"Geometric means over each group's programs, as whole processes. {rivals(report)}.")


def replace_figures(page: Path, figures: str):
    marked = re.compile(r"(?<=<!-- scripts/bench --publish -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text, count = marked.subn(lambda _: f"\n{figures}\n\n", page.read_text())
    if count != 1:
        raise ValueError(f"{page} does not mark one place for the figures")
    page.write_text(text)


def publish(report: dict, root: Path):
    replace_figures(root / "README.md", headline(report))
    replace_figures(root / "docs/performance.md", table(report))
    (root / "docs/benchmarks.svg").write_text(picture(report))
