"""Small generated images, with channels from 0 to 1."""

import io
import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from .geometry import (
    Array,
    Rng,
)


def mottled(rng: Rng, size: int, colour: ArrayLike) -> Array:
    shade = rng.uniform(0.8, 1.0, (16, 16, 1)).repeat(size // 16, 0).repeat(size // 16, 1)
    return np.asarray(np.multiply(shade, colour))


def stone_texture(rng: Rng, size: int) -> Array:
    return mottled(rng, size, rng.uniform(0.4, 0.7) + rng.uniform(-0.05, 0.05, 3))


def painted_texture(rng: Rng, size: int) -> Array:
    pixels = mottled(rng, size, rng.uniform(0.25, 0.95, 3))
    pixels[np.arange(size) * rng.integers(4, 12) // size % 3 == 0] *= 0.6
    return pixels


def facade_texture(rng: Rng, size: int) -> Array:
    pixels = mottled(rng, size, rng.uniform(0.6, 0.85) + rng.uniform(-0.12, 0.12, 3))
    pane = slice(size // 4 + 2, 3 * size // 4 - 2)
    pixels[pane, pane] *= (0.3, 0.4, 0.55)
    return pixels


def leaf_texture(rng: Rng, size: int) -> Array:
    colour = mottled(rng, size, rng.uniform((0.2, 0.45, 0.1), (0.55, 0.75, 0.3)))
    wave = np.sin(np.linspace(0, rng.integers(2, 5) * math.pi, size))
    return np.dstack([colour, np.abs(np.outer(wave, wave)) > 0.35])


def png(pixels: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray((pixels.clip(0, 1) * 255).astype(np.uint8)).save(file, "PNG", compress_level=1)
    return file.getvalue()
