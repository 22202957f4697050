"""Walkers, each with its own skeleton and keyframes."""

import math
from dataclasses import dataclass

import numpy as np

from .geometry import Array, Geometry, Rng, X, Y, Z, loft, merge, revolve, rotation
from .glb import Glb, Json, short
from .stage import DURATION, add_ground, add_lights, add_orbit, centred_grid, lamp_grid, scaled
from .textures import painted_texture


@dataclass(frozen=True)
class Joint:
    """A joint's rest position, and its swing: bias + amplitude * sin(stride + lag)."""

    parent: int
    position: tuple[float, float, float]
    axis: Array
    bias: float = 0.0
    amplitude: float = 0.0
    lag: float = 0.0


def skeleton() -> list[Joint]:
    """A root, a spine of 7 joints, then an arm and a leg of 4 on each side. Faces +Z."""
    joints = [Joint(-1, (0, 0, 0), Y)]
    for n, height in enumerate((0.95, 1.06, 1.17, 1.28, 1.39, 1.52, 1.62)):
        joints.append(Joint(n, (0, height, 0), Y, 0, 0.1 if n == 0 else -0.03))
    for side, lag in ((1, 0.0), (-1, math.pi)):
        at = len(joints)
        joints += [
            Joint(5, (0.1 * side, 1.5, 0), Y, 0, 0.05, lag),
            Joint(at, (0.24 * side, 1.42, 0), X, 0, -0.45, lag),
            Joint(at + 1, (0.24 * side, 1.14, 0), X, -0.4, -0.25, lag),
            Joint(at + 2, (0.24 * side, 0.88, 0), X, 0, -0.15, lag),
            Joint(1, (0.1 * side, 0.92, 0), X, -0.1, 0.45, lag),
            Joint(at + 4, (0.1 * side, 0.5, 0), X, 0.45, 0.4, lag - 1.4),
            Joint(at + 5, (0.1 * side, 0.1, 0), X, -0.1, 0.2, lag),
            Joint(at + 6, (0.1 * side, 0.03, 0.1), X, -0.1, 0.1, lag + 2),
        ]
    return joints


# (height, radius) up each part of the body.
TORSO = np.array(
    [(0.82, 0.1), (0.95, 0.18), (1.12, 0.15), (1.42, 0.2), (1.52, 0.06), (1.66, 0.11), (1.78, 0.06)]
)
ARM = np.array([(0.74, 0.02), (0.82, 0.045), (0.88, 0.03), (1.14, 0.05), (1.46, 0.06)])
LEG = np.array([(0.0, 0.08), (0.1, 0.045), (0.35, 0.07), (0.5, 0.06), (0.95, 0.1)])


def character(rng: Rng, rest: Array) -> Geometry:
    """A figure of 3,024 triangles; each vertex follows the four nearest joints of its part."""
    parts, joints, weights = [], [], []
    build = rng.uniform(0.85, 1.2)
    for profile, chain, rows, segments in (
        (TORSO, np.arange(1, 8), 30, 20),
        (ARM, np.arange(8, 12), 19, 12),
        (LEG, np.arange(12, 16), 19, 12),
        (ARM, np.arange(16, 20), 19, 12),
        (LEG, np.arange(20, 24), 19, 12),
    ):
        heights = np.linspace(profile[0, 0], profile[-1, 0], rows)
        girth = build * rng.uniform(0.93, 1.07, len(profile)) * profile[:, 1]
        radii = np.interp(heights, profile[:, 0], girth)
        rings = revolve(np.pad(radii, 1), np.pad(heights, 1, mode="edge"), segments)
        part = loft(rings + rest[chain[-1], 0] * X)
        # A joint moves the bone that leads from it to the next joint.
        ends = np.concatenate([rest[chain[1:]], rest[chain[-1:]]])
        distance = abs(part.positions[:, 1:2] - (rest[chain] + ends)[:, 1] / 2)
        nearest = np.argsort(distance, axis=1, kind="stable")[:, :4]
        pull = (np.take_along_axis(distance, nearest, axis=1) + 0.05) ** -4
        parts.append(part)
        joints.append(chain[nearest])
        weights.append(pull / pull.sum(axis=1, keepdims=True))
    body = merge(parts)
    skin = np.concatenate(joints), np.concatenate(weights)
    return Geometry(body.positions, body.normals, body.uvs, body.triangles, *skin)


def crowd(glb: Glb, rng: Rng, scale: float) -> None:
    count = scaled(1000, scale)
    side = 1.6 * math.sqrt(count)
    joints = skeleton()
    rest = np.array([joint.position for joint in joints])
    offsets = short(rest - rest[[max(joint.parent, 0) for joint in joints]])
    children = [
        [n for n, joint in enumerate(joints) if joint.parent == at] for at in range(len(joints))
    ]
    inverse_binds = np.tile(np.eye(4), (len(joints), 1, 1))
    inverse_binds[:, 3, :3] = -rest  # column-major
    inverse_bind_accessor = glb.accessor(inverse_binds)
    meshes = [
        glb.mesh(glb.geometry(character(rng, rest)), glb.material(painted_texture(rng, 128), 0.7))
        for _ in range(min(8, count))
    ]

    seconds = np.linspace(0, DURATION, 121)
    times = glb.accessor(seconds, bounds=True)
    end_times = glb.accessor(seconds[[0, -1]], bounds=True)
    for n, cell in enumerate(centred_grid(count)):
        # Neighbouring lanes walk opposite ways, and pass their cells at half time.
        way = 1 if math.floor(cell[0]) % 2 else -1
        middle = 1.6 * cell + rng.uniform(-0.35, 0.35, 3) * (X + Z)
        walk = middle + np.outer([-0.5, 0.5], way * 1.2 * DURATION * Z)
        stride = math.tau * (rng.uniform(0.85, 1.1) * seconds + rng.random())

        first = len(glb.lists.get("nodes", []))
        for at, joint in enumerate(joints):
            node: Json = {"translation": offsets[at]}
            if children[at]:
                node["children"] = [first + child for child in children[at]]
            if at == 0:
                node["translation"] = short(walk[0])
                node["rotation"] = [0, 0, 0, 1] if way > 0 else [0, 1, 0, 0]
                glb.animate(glb.root(node), "translation", end_times, walk)
            else:
                swing = joint.bias + joint.amplitude * np.sin(stride + joint.lag)
                glb.animate(glb.add("nodes", node), "rotation", times, rotation(joint.axis, swing))
        skin = {
            "joints": list(range(first, first + len(joints))),
            "inverseBindMatrices": inverse_bind_accessor,
        }
        glb.root({"mesh": meshes[n % len(meshes)], "skin": glb.add("skins", skin)})

    add_orbit(glb, 0.6 * side + 7, 0.14 * side + 3, math.radians(-24), math.pi / 2)
    add_lights(glb, rng, lamp_grid(side + 12, 3.5), 12)
    add_ground(glb, rng, 2 * side + 60, (0.6, 0.58, 0.55))
