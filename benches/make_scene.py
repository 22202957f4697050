"""Writes the benchmark scenes as self-contained glTF 2.0 binaries.

Needs numpy and pillow. The same arguments give the same scene.
"""

import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from scenes.crowd import crowd
from scenes.field import field
from scenes.geometry import Rng
from scenes.glb import Glb
from scenes.street import street

SCENES: dict[str, Callable[[Glb, Rng, float], None]] = {
    "street": street,
    "field": field,
    "crowd": crowd,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=SCENES)
    parser.add_argument("output", type=Path, help="the .glb file to write")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the object count")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if not 0 < args.scale < math.inf:
        parser.error("--scale must be a positive number")
    if args.seed < 0:
        parser.error("--seed must not be negative")

    glb = Glb()
    SCENES[args.scene](glb, np.random.default_rng(args.seed), args.scale)
    glb.write(args.output)
    print(json.dumps({"scene": args.scene, **glb.summary(), "bytes": args.output.stat().st_size}))


if __name__ == "__main__":
    main()
