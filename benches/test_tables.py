"""The tables say what the figures mean."""

import tempfile
import unittest
from pathlib import Path

from figures import Results, Run, RunError
from tables import FULL_DETAIL, passes_table, verdicts


def bevy(options: str, frame_ms: float, cpu_ms: float) -> Run:
    report = {
        "adapter": "card",
        "frame_ms_mean": frame_ms,
        "frame_ms_p50": frame_ms,
        "frame_ms_p99": frame_ms,
        "cpu_ms_per_frame": cpu_ms,
        "first_frame_ms": 3000,
        "peak_rss_mib": 400,
    }
    return Run("field", 1, "bevy", options, report)


def claykiln(scale: float, frame_ms: float, options: str = "") -> Run:
    report = {
        "device": "card",
        "frame_ms": {"mean": frame_ms, "p50": 1, "p99": 1.25},
        "cpu_ms": 0.5,
        "first_frame_s": 1.5 * scale,
        "peak_rss_mb": 500,
        "passes": [{"name": "cull", "gpu_ms": 0.25}, {"name": "cull", "gpu_ms": 0.5}],
    }
    return Run("field", scale, "claykiln", options, report)


class Tables(unittest.TestCase):
    def test_each_figure_is_judged_against_the_best_row_for_it(self) -> None:
        runs = [bevy("fast", 30, 80), bevy("frugal", 40, 20)]
        runs += [claykiln(1, 1), claykiln(1, 10, FULL_DETAIL), claykiln(10, 5)]
        ratios = [(row[4], row[-1]) for row in verdicts(runs, "field", 1)]
        against_bevy = [("30", "goal"), ("3", "MISSED"), ("40", "met"), ("2", "met")]
        self.assertEqual(ratios[:6], [*against_bevy, ("0.8", "MISSED"), ("1.25", "met")])
        self.assertEqual(ratios[6:], [("5", "MISSED"), ("1", "met"), ("10", "met"), ("1", "met")])

    def test_a_target_whose_runs_are_missing_has_no_row(self) -> None:
        rows = verdicts([claykiln(1, 1)], "field", 1)
        self.assertEqual([row[1] for row in rows], ["p99 over p50 (ms)"])

    def test_passes_of_one_name_add_up(self) -> None:
        self.assertRegex(passes_table([claykiln(1, 1)]), r"\| cull +\| 0\.750 ")

    def test_saved_results_merge_only_with_the_same_settings(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "results.json")
            Results("8x8", 9, [claykiln(1, 2), bevy("", 3, 4)]).save(path)
            results = Results("8x8", 9, [])
            results.merge(path)
            results.add(claykiln(1, 1))
            self.assertEqual(results.runs, [bevy("", 3, 4), claykiln(1, 1)])
            with self.assertRaisesRegex(RunError, "9 frames at 8x8"):
                Results("4x4", 9, []).merge(path)
