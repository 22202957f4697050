"""Times Claykiln and Bevy on the same scenes, and prints how they compare.

Writes results.json after every run, and at the end tables.md. Pictures go beside them.
"""

import argparse
import math
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from figures import Results, Run, RunError, measure
from tables import EMPTY_CACHE, FULL_DETAIL, grown, report

BENCHES = Path(__file__).resolve().parent
TARGET = BENCHES.parent / "target"

PARTS = ("claykiln", "full-detail", "growth", "empty-cache", "bevy")

CLAYKILN_PICTURE = "--post off --ambient 0.135 --background a0c4ed --tonemap neutral"
"""What the peer always draws. Its ambient light is 0.3, of which Bevy reflects 45% diffusely."""

BEVY_ROWS = {
    "street": ("--occlusion on", "--occlusion off", "--occlusion on --cpu-culling off"),
    "field": ("--occlusion off", "--occlusion on", "--occlusion off --cpu-culling off"),
    "crowd": (
        "--occlusion off",
        "--occlusion on",
        "--occlusion off --cpu-culling off",
        "--occlusion off --static-transforms off",
    ),
}
"""The settings that can win a figure for Bevy, with the likeliest first."""


@dataclass(frozen=True)
class Job:
    """A run that is still to do."""

    scene: str
    scale: float
    program: str
    options: str = ""

    @property
    def name(self) -> str:
        return f"{self.scene}-{self.scale:g}-{self.program} {self.options}".strip()

    def file(self, folder: Path) -> Path:
        return folder / f"{self.scene}-{self.scale:g}.glb"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--scenes", nargs="+", choices=BEVY_ROWS, default=list(BEVY_ROWS))
    add("--parts", nargs="*", choices=PARTS, default=PARTS, help="none: only print the tables")
    add("--scale", type=float, default=1.0, help="the growth part uses ten times this (1)")
    add("--size", default="1920x1080")
    add("--frames", type=int, default=600)
    add("--png-time", type=float, default=2.0, metavar="S", help="the pictures' time (2)")
    add("--claykiln", type=Path, metavar="PROGRAM", help="use this one, and do not build it")
    add("--bevy", type=Path, metavar="PROGRAM", help="use this peer, and do not build it")
    add("--claykiln-options", default="", metavar="TEXT", help="as in ='--raster hardware'")
    add("--merge", nargs="+", type=Path, default=[], metavar="JSON", help="earlier results")
    add("--out", type=Path, default=TARGET / "bench", metavar="DIR", help="(target/bench)")
    add("--scene-dir", type=Path, default=TARGET / "scenes", metavar="DIR", help="(target/scenes)")
    add("--timeout", type=float, default=300, metavar="S", help="for each run (300)")
    args = parser.parse_args()
    if not 0 < args.scale < math.inf or args.frames < 1:
        parser.error("--scale and --frames must be positive numbers")
    return args


def jobs(scenes: Sequence[str], parts: Sequence[str], scale: float) -> Iterator[Job]:
    for scene in scenes:
        if "claykiln" in parts:
            yield Job(scene, scale, "claykiln")
        if "full-detail" in parts:
            yield Job(scene, scale, "claykiln", FULL_DETAIL)
        if "growth" in parts:
            yield Job(scene, grown(scale), "claykiln")
        if "empty-cache" in parts:
            yield Job(scene, scale, "claykiln", EMPTY_CACHE)
        if "bevy" in parts:
            yield from (Job(scene, scale, "bevy", row) for row in BEVY_ROWS[scene])


def build(program: str) -> Path:
    folder, target, name = {
        "claykiln": (BENCHES.parent, TARGET, "claykiln"),
        "bevy": (BENCHES / "bevy-peer", TARGET / "bevy-peer", "bevy-peer"),
    }[program]
    command = ["cargo", "build", "--release", "--locked", "--target-dir", str(target)]
    subprocess.run(command, cwd=folder, check=True)
    return target / "release" / name


def make_scenes(todo: Sequence[Job], folder: Path) -> None:
    """Makes the missing ones, each in a process of its own. A child's peak memory starts from its
    parent's, so this process must stay small."""

    def make(job: Job) -> None:
        draft = job.file(folder).with_suffix(".part")
        script = str(BENCHES / "make_scene.py")
        command = [sys.executable, script, job.scene, str(draft), f"--scale={job.scale}"]
        subprocess.run(command, stdout=sys.stderr, check=True)
        draft.replace(job.file(folder))

    folder.mkdir(parents=True, exist_ok=True)
    missing = {job.file(folder): job for job in todo if not job.file(folder).exists()}
    with ThreadPoolExecutor() as pool:
        list(pool.map(make, missing.values()))


def time_job(job: Job, program: Path, args: argparse.Namespace, warm_up: bool) -> Run:
    command = [str(program.resolve()), str(job.file(args.scene_dir.resolve()))]
    command += ["--size", args.size, "--shadow-distance", "200"]
    command += [] if job.options == EMPTY_CACHE else job.options.split()
    cache = args.scene_dir.resolve() / "cache"
    if job.program == "claykiln":
        command.insert(1, "bench")
        command += ["--cache-dir", str(cache)]
        # Named, so that a missing driver is a failure and not a run of the software reference.
        command += ["--backend", "vulkan", "--json", *CLAYKILN_PICTURE.split()]
        command += shlex.split(args.claykiln_options)
    if warm_up:
        short = ["--warmup", "1"] if job.program == "bevy" else []
        measure([*command, "--frames", "4", *short], args.timeout)
    if job.options == EMPTY_CACHE and cache.exists():
        shutil.rmtree(cache)
    command += ["--frames", str(args.frames)]
    if job.program == "claykiln" or job.options == BEVY_ROWS[job.scene][0]:
        picture = args.out.resolve() / f"{job.name.replace(' --', '-').replace(' ', '-')}.png"
        command += ["--png", str(picture), "--png-time", str(args.png_time)]
    printed = measure(command, args.timeout)
    if printed.get("frames_with_pending_pipelines"):
        raise RunError("some timed frames were incomplete, because pipelines were still compiling")
    return Run(job.scene, job.scale, job.program, job.options, printed)


def main() -> int:
    args = parse_arguments()
    results = Results(args.size, args.frames, [])
    for path in args.merge:
        results.merge(path)
    todo = list(jobs(args.scenes, args.parts, args.scale))
    programs = {name: vars(args)[name] or build(name) for name in {job.program for job in todo}}
    make_scenes(todo, args.scene_dir)
    args.out.mkdir(parents=True, exist_ok=True)

    failures = 0
    warm: set[tuple[str, str, float]] = set()
    for job in todo:
        # A program's first run on a scene follows a short one that fills the caches.
        is_cold = (job.program, job.scene, job.scale) not in warm
        warm.add((job.program, job.scene, job.scale))
        try:
            run = time_job(job, programs[job.program], args, is_cold)
        except RunError as error:
            print(f"{job.name} failed: {error}", file=sys.stderr)
            failures += 1
            continue
        print(f"{job.name}: {run.figures.frame_ms:.3f} ms", file=sys.stderr)
        results.add(run)
        results.save(args.out / "results.json")

    if results.runs:
        tables = report(results.runs, args.scale)
        (args.out / "tables.md").write_text(tables + "\n")
        print(tables)
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (RunError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
