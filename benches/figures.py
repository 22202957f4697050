"""Runs Claykiln or the Bevy peer once, and keeps what they report."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any


class RunError(Exception):
    """A program failed, or its figures cannot be used."""


@dataclass(frozen=True)
class Figures:
    """What both programs measure, in the same units."""

    device: str
    frame_ms: float
    p50_ms: float
    p99_ms: float
    cpu_ms: float
    first_frame_s: float
    peak_rss_mib: float


@dataclass(frozen=True)
class Run:
    """One timed run of one program."""

    scene: str
    scale: float
    program: str
    options: str
    """Those that tell it from the program's other runs on this scene."""
    report: dict[str, Any]
    """All that the program printed."""

    @property
    def key(self) -> tuple[str, float, str, str]:
        return self.scene, self.scale, self.program, self.options

    @property
    def figures(self) -> Figures:
        report = self.report
        if self.program == "bevy":
            return Figures(
                report["adapter"],
                report["frame_ms_mean"],
                report["frame_ms_p50"],
                report["frame_ms_p99"],
                report["cpu_ms_per_frame"],
                report["first_frame_ms"] / 1000,
                report["peak_rss_mib"],
            )
        return Figures(
            report["device"],
            report["frame_ms"]["mean"],
            report["frame_ms"]["p50"],
            report["frame_ms"]["p99"],
            report["cpu_ms"],
            report["first_frame_s"],
            report["peak_rss_mb"],
        )


def measure(command: Sequence[str | Path], timeout_s: float) -> dict[str, Any]:
    """The JSON object that the command prints."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout_s)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RunError(str(error)) from error
    if done.returncode != 0:
        raise RunError(f"exit status {done.returncode}: {done.stderr[-2000:]}")
    try:
        report: dict[str, Any] = json.loads(done.stdout)
    except json.JSONDecodeError as error:
        raise RunError(f"it printed no JSON: {done.stdout[:200]!r}") from error
    return report


FORMAT_VERSION = 1


@dataclass
class Results:
    """Runs that can be compared, since they share their settings."""

    size: str
    frames: int
    runs: list[Run]

    def add(self, run: Run) -> None:
        """Replaces any earlier run of the same kind."""
        self.runs = [old for old in self.runs if old.key != run.key] + [run]

    def save(self, path: Path) -> None:
        """Leaves the old file whole if it is cut off."""
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps({"version": FORMAT_VERSION, **asdict(self)}, indent=1))
        draft.replace(path)

    def merge(self, path: Path) -> None:
        """Adds the runs in a saved file."""
        try:
            saved = json.loads(path.read_text())
            if saved["version"] != FORMAT_VERSION:
                raise RunError(f"{path} has version {saved['version']}, not {FORMAT_VERSION}")
            if (saved["size"], saved["frames"]) != (self.size, self.frames):
                raise RunError(f"{path} is of {saved['frames']} frames at {saved['size']}")
            for run in saved["runs"]:
                self.add(Run(**run))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise RunError(f"{path} holds no results: {error}") from error
