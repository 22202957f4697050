"""Turns runs into Markdown tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from figures import Run

FULL_DETAIL = "--lod-error 0"
EMPTY_CACHE = "empty-cache"
GROWTH = 10
"""How many times as large the scenes of the growth test are."""


@dataclass(frozen=True)
class Target:
    """A ratio that Claykiln must reach, and one that it aims for."""

    name: str
    figure: str
    required: float
    goal: float | None = None
    options: str = ""


AGAINST_BEVY = (
    Target("Frame time (ms)", "frame_ms", 10, 30),
    Target(f"Frame time, `{FULL_DETAIL}` (ms)", "frame_ms", 5, 15, FULL_DETAIL),
    Target("CPU time a frame (ms)", "cpu_ms", 30, 100),
    Target("Start to first frame (s)", "first_frame_s", 1, 3),
    Target("Start to first frame, empty cache (s)", "first_frame_s", 1, 3, EMPTY_CACHE),
    Target("Peak host memory (MiB)", "peak_rss_mib", 1, 2),
)
"""Bevy's best figure over Claykiln's is at least this."""

STEADINESS = Target("p99 over p50 (ms)", "p99_ms", 1.5, 1.2)

AGAINST_ITSELF = (
    Target("Frame time (ms)", "frame_ms", 4, 2),
    Target("CPU time a frame (ms)", "cpu_ms", 1.5),
    Target("Start to first frame (s)", "first_frame_s", 11),
    Target("Peak host memory (MiB)", "peak_rss_mib", 11),
)
"""The figure on the larger scene over that on the smaller is at most this."""


def grown(scale: float) -> float:
    return round(scale * GROWTH, 9)


def number(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def table(head: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    """Empty if it has no rows."""
    rows = [head, ["---"] * len(head), *body]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
    return "\n".join(lines) if len(rows) > 2 else ""


def judged(target: Target, over: float, under: float, at_least: bool) -> list[str]:
    """Two figures, their ratio, the target's bounds, and which of them the ratio meets."""
    ratio = over / under if under > 0 else float("nan")

    def meets(bound: float | None) -> bool:
        return bound is not None and (ratio >= bound if at_least else ratio <= bound)

    verdict = "goal" if meets(target.goal) else "met" if meets(target.required) else "MISSED"
    sign = ">=" if at_least else "<="
    bounds = [f"{sign} {bound:g}" if bound else "" for bound in (target.required, target.goal)]
    return [*map(number, (over, under, ratio)), *bounds, verdict]


def verdicts(runs: Sequence[Run], scene: str, scale: float) -> list[list[str]]:
    """A row for each target whose runs are there."""
    runs = [run for run in runs if run.scene == scene]
    ours = {(run.scale, run.options): run.figures for run in runs if run.program == "claykiln"}
    bevy = [run.figures for run in runs if (run.program, run.scale) == ("bevy", scale)]
    rows = []
    for target in AGAINST_BEVY:
        if bevy and (figures := ours.get((scale, target.options))):
            best = min(getattr(row, target.figure) for row in bevy)
            cells = judged(target, best, getattr(figures, target.figure), at_least=True)
            rows.append([f"Bevy over Claykiln: {target.name}", *cells])
    if small := ours.get((scale, "")):
        cells = judged(STEADINESS, small.p99_ms, small.p50_ms, at_least=False)
        rows.append([STEADINESS.name, *cells])
        if large := ours.get((grown(scale), "")):
            for target in AGAINST_ITSELF:
                over, under = getattr(large, target.figure), getattr(small, target.figure)
                name = f"Scale {grown(scale):g} over {scale:g}: {target.name}"
                rows.append([name, *judged(target, over, under, at_least=False)])
    return [[scene, *row] for row in rows]


def runs_table(runs: Sequence[Run]) -> str:
    head = ["Scene", "Scale", "Run", "Mean", "p50", "p99", "CPU", "First (s)", "MiB", "Draws"]
    rows = []
    for run in runs:
        it = run.figures
        values = it.frame_ms, it.p50_ms, it.p99_ms, it.cpu_ms, it.first_frame_s, it.peak_rss_mib
        name = f"{run.program} {run.options}".strip()
        draws = str(run.report.get("draw_calls", ""))
        rows.append([run.scene, f"{run.scale:g}", name, *map(number, values), draws])
    return table(head, rows)


def passes_table(runs: Sequence[Run]) -> str:
    """A column for each of Claykiln's runs. Passes of one name are added up."""
    columns: dict[str, dict[str, float]] = {}
    for run in runs:
        for item in run.report.get("passes", []):
            column = columns.setdefault(f"{run.scene} {run.scale:g} {run.options}".strip(), {})
            column[item["name"]] = column.get(item["name"], 0) + item["gpu_ms"]
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [
        [name, *(f"{column[name]:.3f}" if name in column else "" for column in columns.values())]
        for name in names
    ]
    totals = ["All", *(f"{sum(column.values()):.3f}" for column in columns.values())]
    return table(["Pass (GPU ms)", *columns], [*rows, totals] if rows else [])


def report(runs: Sequence[Run], scale: float) -> str:
    runs = sorted(runs, key=lambda run: run.key)
    devices = sorted({run.figures.device for run in runs})
    scenes = dict.fromkeys(run.scene for run in runs)
    parts = [
        "Device: " + " AND ".join(devices),
        runs_table(runs),
        passes_table(runs),
        table(
            ["Scene", "Figure", "Over", "Under", "Ratio", "Required", "Goal", "Verdict"],
            [row for scene in scenes for row in verdicts(runs, scene, scale)],
        ),
    ]
    return "\n\n".join(filter(None, parts))
