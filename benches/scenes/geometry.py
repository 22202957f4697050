"""Shapes, as indexed triangle lists."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Rng = np.random.Generator

X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Geometry:
    """An indexed triangle list, counter-clockwise seen from outside."""

    positions: Array
    normals: Array
    uvs: Array
    triangles: Array
    joints: Array | None = None
    weights: Array | None = None


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def rotation(axis: Array, angles: ArrayLike) -> Array:
    """Quaternions (x, y, z, w), one for each angle."""
    half = np.asarray(angles)[..., None] / 2
    return np.concatenate([axis * np.sin(half), np.cos(half)], axis=-1)


def aim(yaw: ArrayLike, pitch: float) -> Array:
    """Quaternions that pitch about X, then yaw about Y."""
    half = np.asarray(yaw) / 2
    sy, cy = np.sin(half), np.cos(half)
    sp, cp = math.sin(pitch / 2), math.cos(pitch / 2)
    return np.stack([cy * sp, sy * cp, -sy * sp, cy * cp], axis=-1)


def merge(parts: Sequence[Geometry]) -> Geometry:
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    return Geometry(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.uvs for part in parts]),
        np.concatenate([part.triangles + at for part, at in zip(parts, starts, strict=True)]),
    )


def quads(corners: Array, uvs: Array) -> Geometry:
    """Flat quads from counter-clockwise corners of shape (n, 4, 3)."""
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0]))
    first = 4 * np.arange(len(corners))[:, None]
    return Geometry(
        corners.reshape(-1, 3),
        np.repeat(normals, 4, axis=0),
        np.broadcast_to(uvs, (len(corners), 4, 2)).reshape(-1, 2),
        (first + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3),
    )


def revolve(radii: Array, heights: Array, segments: int) -> Array:
    """Rings of points about Y, of shape (rings, segments, 3)."""
    angle = np.linspace(0, math.tau, segments, endpoint=False)
    around = np.outer(np.sin(angle), X) + np.outer(np.cos(angle), Z)
    return np.asarray(radii[:, None, None] * around + heights[:, None, None] * Y)


def loft(rings: Array) -> Geometry:
    """A smooth closed surface over rising rings whose first and last are single points."""
    rows, segments, _ = rings.shape
    around = np.roll(rings, -1, axis=1) - np.roll(rings, 1, axis=1)
    normals = np.cross(around, np.gradient(rings, axis=0))
    normals[0], normals[-1] = -Y, Y
    seam = np.arange(segments + 1) % segments
    uvs = np.stack(np.meshgrid(np.linspace(0, 2, segments + 1), np.linspace(1, 0, rows)), axis=-1)
    index = np.arange(rows * (segments + 1)).reshape(rows, segments + 1)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([np.stack([a, b, c], axis=-1), np.stack([a, c, d], axis=-1)], axis=2)
    has_area = np.ones(triangles.shape[:3], dtype=bool)
    has_area[0, :, 0] = has_area[-1, :, 1] = False
    return Geometry(
        rings[:, seam].reshape(-1, 3),
        unit(normals)[:, seam].reshape(-1, 3),
        uvs.reshape(-1, 2),
        triangles[has_area],
    )


def loft_size(triangles: int) -> tuple[int, int]:
    """(rings, segments) of a loft with about that many triangles; exact for 12, 200 and 500."""
    ideal = math.sqrt(triangles)
    choices = range(max(3, round(0.7 * ideal)), round(1.2 * ideal) + 1)
    segments = min(choices, key=lambda n: triangles % (2 * n))
    return triangles // (2 * segments) + 2, segments


def rock(rng: Rng, triangles: int) -> Geometry:
    rows, segments = loft_size(triangles)
    latitude = np.linspace(0, math.pi, rows)
    points = revolve(np.sin(latitude), -np.cos(latitude), segments)
    waves = np.sin(points @ rng.normal(0, 2.5, (3, 8)) + rng.uniform(0, math.tau, 8))
    points *= 1 + 0.06 * waves.sum(axis=-1, keepdims=True)
    return loft(points * rng.uniform(0.3, 0.6, 3) + 0.25 * Y)


def prop(rng: Rng, triangles: int) -> Geometry:
    """A turned shape: a bollard, an urn or a post."""
    rows, segments = loft_size(triangles)
    t = np.linspace(0, 1, rows - 2)
    waves = np.sin(np.outer(t, rng.uniform(3, 18, 3)) + rng.uniform(0, math.tau, 3))
    radii = rng.uniform(0.15, 0.4) * (1 + 0.22 * waves.sum(axis=-1))
    heights = rng.uniform(0.7, 1.8) * np.concatenate([[0], t, [1.04]])
    return loft(revolve(np.pad(radii, 1), heights, segments))


SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


def shrub(rng: Rng, triangles: int) -> Geometry:
    """A cloud of leaf cards, for an alpha-masked material."""
    count = triangles // 2
    centres = unit(rng.normal(size=(count, 3))) * rng.uniform(0.3, 1, (count, 1))
    centres = centres * (1.2, 1.8, 1.2) + 1.8 * Y
    across = unit(rng.normal(size=(count, 3)))
    along = unit(np.cross(across, rng.normal(size=(count, 3))))
    offsets = 0.6 * (SQUARE - 0.5) @ np.stack([across, along], axis=1)
    return quads(centres[:, None] + offsets, SQUARE)


LOT = 14.5


def building(rng: Rng, triangles: int) -> Geometry:
    """A tower on a square lot, with at most that many triangles: 18 for each recessed window."""
    per_wall = (triangles - 2) // (4 * 18)
    columns = max(3, round(math.sqrt(per_wall / rng.uniform(1.6, 2.6))))
    floors = per_wall // columns
    storey, bay, half = rng.uniform(2.9, 3.6), LOT / columns, LOT / 2

    outer = np.pad(SQUARE, ((0, 0), (0, 1)))
    inner = outer * (0.5, 0.5, 0) + (0.25, 0.25, 0)
    pane = inner - rng.uniform(0.15, 0.4) * Z
    bands = [
        np.stack([a, np.roll(a, -1, axis=0), np.roll(b, -1, axis=0), b], axis=1)
        for a, b in ((outer, inner), (inner, pane))
    ]
    window = np.concatenate([*bands, pane[None]])
    cells = np.array([(x, y, 0) for y in range(floors) for x in range(columns)])
    wall = (cells[:, None, None] + window).reshape(-1, 4, 3)
    uvs = wall[..., :2]
    wall = wall * (bay, storey, 1) + (-half, 0, half)

    quarter_turn = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])
    walls = [quads(wall @ np.linalg.matrix_power(quarter_turn, n), uvs) for n in range(4)]
    roof = (SQUARE - 0.5) @ np.stack([Z, X]) * LOT + floors * storey * Y
    return merge([*walls, quads(roof[None], 0.2 * SQUARE)])


def log_range(low: int, high: int, count: int, skew: float = 1.0) -> list[int]:
    """Whole numbers from low to high; a skew above 1 makes the large ones rarer."""
    return [round(low * (high / low) ** (t**skew)) for t in np.linspace(0, 1, count)]
