"""A city with many materials and much occlusion, seen from the street."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .geometry import LOT, Array, Geometry, Rng, X, Z, aim, building, log_range, prop, rock, shrub
from .glb import Glb
from .stage import (
    CAMERA_TIMES,
    POINT_LIGHTS,
    add_camera,
    add_ground,
    add_lights,
    add_objects,
    centred_grid,
    scaled,
)
from .textures import facade_texture, leaf_texture, painted_texture, stone_texture


@dataclass(frozen=True)
class Kind:
    """A family of street objects, with its counts at scale 1."""

    nodes: int
    materials: int
    triangles: list[int]  # one entry for each geometry
    shape: Callable[[Rng, int], Geometry]
    texture: Callable[[Rng, int], Array]


BUILDINGS = Kind(3200, 1024, log_range(1200, 20000, 250, 1.45), building, facade_texture)
CLUTTER = (
    Kind(7000, 1267, log_range(200, 5000, 300, 1.8), rock, stone_texture),
    Kind(8800, 1600, log_range(200, 3000, 400, 1.6), prop, painted_texture),
    Kind(1000, 205, log_range(200, 1200, 50), shrub, leaf_texture),
)
BLOCK_PITCH = 64.0


def add_library(glb: Glb, rng: Rng, kind: Kind, nodes: int) -> list[int]:
    """One glTF mesh for each material. Meshes of one geometry share its accessors."""
    sizes = rng.permutation(kind.triangles)[:nodes].tolist()
    primitives = [glb.geometry(kind.shape(rng, size)) for size in sizes]
    meshes = []
    for n in range(min(kind.materials, nodes)):
        pixels = kind.texture(rng, int(rng.choice([64, 128])))
        material = glb.material(pixels, rng.uniform(0.4, 0.95))
        meshes.append(glb.mesh(primitives[n % len(primitives)], material))
    return meshes


def street(glb: Glb, rng: Rng, scale: float) -> None:
    lots = LOT * np.array([(x, 0, z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z])
    count = scaled(BUILDINGS.nodes, scale)
    blocks = BLOCK_PITCH * centred_grid(math.ceil(count / len(lots)))
    positions = (blocks[:, None] + lots).reshape(-1, 3)[:count]
    yaws = rng.integers(0, 4, count) * math.pi / 2
    meshes = add_library(glb, rng, BUILDINGS, count)
    add_objects(glb, rng, meshes, positions, yaws, rng.uniform(0.94, 0.995, count))

    for kind in CLUTTER:
        count = scaled(kind.nodes, scale)
        kerb = (1.5 * LOT + rng.uniform(1, 6, count)) * rng.choice([-1, 1], count)
        along = rng.uniform(-1.7, 1.7, count) * LOT
        axes = np.array([[X, Z], [Z, X]])[rng.integers(0, 2, count)]
        positions = kerb[:, None] * axes[:, 0] + along[:, None] * axes[:, 1]
        positions += blocks[rng.integers(0, len(blocks), count)]
        yaws = rng.uniform(0, math.tau, count)
        meshes = add_library(glb, rng, kind, count)
        add_objects(glb, rng, meshes, positions, yaws, rng.uniform(0.8, 1.5, count))

    # Down the avenue x = 0 at 11 m/s, then right at the central crossing.
    turn = np.clip((CAMERA_TIMES - 5.25) / 1.5, 0, 1)
    yaws = -math.pi / 2 * turn**2 * (3 - 2 * turn)
    heading = np.outer(-np.sin(yaws), X) + np.outer(-np.cos(yaws), Z)
    path = np.cumsum(heading, axis=0) * 11 * CAMERA_TIMES[1]
    path += (-path[0, 0], 1.8, -path[-1, 2])
    add_camera(glb, path, aim(yaws, math.radians(4)))

    lamps = [(5 * (-1) ** n, 4, 50 - 14 * n) for n in range(10)]
    lamps += [(14 + 14 * n, 4, 5 * (-1) ** n) for n in range(POINT_LIGHTS - 10)]
    add_lights(glb, rng, np.array(lamps), 18)
    add_ground(glb, rng, 2 * abs(blocks).max() + 3 * BLOCK_PITCH, (0.5, 0.5, 0.52))
