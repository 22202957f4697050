"""A plain of very many small objects, seen from above."""

import math

import numpy as np

from .geometry import Rng, X, Z, log_range, prop, rock
from .glb import Glb
from .stage import add_ground, add_lights, add_objects, add_orbit, centred_grid, lamp_grid, scaled


def field(glb: Glb, rng: Rng, scale: float) -> None:
    count = scaled(200_000, scale)
    side = 2 * math.sqrt(count)
    sizes = rng.permutation(log_range(12, 500, 100))[:count].tolist()
    primitives = [glb.geometry((rock, prop)[n % 2](rng, size)) for n, size in enumerate(sizes)]
    meshes = []
    for n in range(min(256, count)):
        material = glb.material(rng.uniform(0.05, 0.85, 3), rng.uniform(0.3, 0.95))
        meshes.append(glb.mesh(primitives[n % len(primitives)], material))
    positions = 2 * centred_grid(count) + rng.uniform(-0.5, 0.5, (count, 3)) * (X + Z)
    yaws = rng.uniform(0, math.tau, count)
    add_objects(glb, rng, meshes, positions, yaws, rng.uniform(0.7, 1.2, count))

    add_orbit(glb, 0.35 * side, float(np.clip(0.06 * side, 8, 50)), math.radians(-25), math.pi)
    add_lights(glb, rng, lamp_grid(side, 8), 40)
    add_ground(glb, rng, side + 40, (0.45, 0.55, 0.35))
