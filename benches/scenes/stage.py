"""What every scene has: a camera, lights, a ground, and objects placed on it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .geometry import SQUARE, Array, Rng, X, Y, Z, aim, quads, rotation
from .glb import Glb, short
from .textures import mottled

DURATION = 10.0
CAMERA_TIMES = np.linspace(0.0, DURATION, 301)
POINT_LIGHTS = 16


def add_camera(glb: Glb, positions: Array, rotations: Array) -> None:
    """A camera with one position and rotation for each of CAMERA_TIMES."""
    lens = {"yfov": math.radians(60), "znear": 0.1, "zfar": 5000}
    node = glb.root(
        {
            "name": "camera",
            "camera": glb.add("cameras", {"type": "perspective", "perspective": lens}),
            "translation": short(positions[0]),
            "rotation": short(rotations[0], 7),
        }
    )
    times = glb.accessor(CAMERA_TIMES, bounds=True)
    glb.animate(node, "translation", times, positions)
    glb.animate(node, "rotation", times, rotations)


def add_orbit(glb: Glb, radius: float, height: float, pitch: float, sweep: float) -> None:
    """A camera that circles the origin, facing inwards."""
    yaws = sweep * CAMERA_TIMES / DURATION + 0.9
    path = radius * (np.outer(np.sin(yaws), X) + np.outer(np.cos(yaws), Z)) + height * Y
    add_camera(glb, path, aim(yaws, pitch))


def add_lights(glb: Glb, rng: Rng, lamps: Array, reach: float) -> None:
    """The sun, and a point light at each lamp position. Made for an exposure of 1."""
    sun = {"type": "directional", "color": [1, 0.96, 0.9], "intensity": 3}
    direction = aim(math.radians(20), math.radians(-50))
    glb.light(sun, {"name": "sun", "rotation": short(direction, 7)})
    for position in lamps:
        lamp = {
            "type": "point",
            "color": short(rng.uniform(0.3, 1, 3)),
            "intensity": round(0.1 * reach**2, 3),
            "range": round(reach, 3),
        }
        glb.light(lamp, {"translation": short(position)})


def lamp_grid(side: float, height: float) -> Array:
    steps = np.linspace(-0.375, 0.375, math.isqrt(POINT_LIGHTS)) * side
    return np.array([(x, height, z) for x in steps for z in steps])


def add_ground(glb: Glb, rng: Rng, side: float, colour: ArrayLike) -> None:
    tiles = np.array([(x, z) for x in range(10) for z in range(10)])
    flat = ((tiles[:, None] + SQUARE) / 10 - 0.5) * side
    shape = quads(flat @ np.stack([Z, X]), flat / 8)
    material = glb.material(mottled(rng, 128, colour), 0.9)
    glb.root({"name": "ground", "mesh": glb.mesh(glb.geometry(shape), material)})


def add_objects(
    glb: Glb, rng: Rng, meshes: Sequence[int], positions: Array, yaws: Array, scales: Array
) -> None:
    """One root node at each position, using every mesh about equally often."""
    choices = rng.permutation(np.resize(meshes, len(positions))).tolist()
    placements = zip(short(positions), short(rotation(Y, yaws), 7), short(scales), strict=True)
    for mesh, (position, turn, scale) in zip(choices, placements, strict=True):
        glb.root({"mesh": mesh, "translation": position, "rotation": turn, "scale": [scale] * 3})


def scaled(count: float, scale: float) -> int:
    return max(1, round(count * scale))


def centred_grid(count: int) -> Array:
    """The centres (x, 0, z) of that many unit cells, in square rings about the origin."""
    half = math.ceil(math.sqrt(count) / 2)
    x, z = (np.mgrid[-half:half, -half:half] + 0.5).reshape(2, -1)
    nearest = np.argsort(np.maximum(abs(x), abs(z)), kind="stable")[:count]
    return np.stack([x, np.zeros_like(x), z], axis=-1)[nearest]
