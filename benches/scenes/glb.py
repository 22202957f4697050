"""Writes a glTF binary."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .geometry import Array, Geometry
from .textures import png

Json = dict[str, Any]

COMPONENT_TYPES = {"<u1": 5121, "<u2": 5123, "<u4": 5125, "<f4": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


def short(values: ArrayLike, digits: int = 3) -> Any:
    """Nested lists of numbers that print briefly."""
    return np.round(np.asarray(values, dtype=float), digits).tolist()


class Glb:
    """A glTF document with one scene, one animation and one buffer."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = {}
        self.roots: list[int] = []
        self.lights: list[Json] = []
        self.animation: Json = {"name": "benchmark", "channels": [], "samplers": []}
        self.binary = bytearray()

    def add(self, kind: str, item: Json) -> int:
        items = self.lists.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def root(self, node: Json) -> int:
        self.roots.append(self.add("nodes", node))
        return self.roots[-1]

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        if target:
            view["target"] = target
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(
        self, values: Array, dtype: str = "<f4", target: int | None = None, bounds: bool = False
    ) -> int:
        data = values.astype(dtype).reshape(len(values), -1)
        accessor: Json = {
            "bufferView": self.view(data.tobytes(), target),
            "componentType": COMPONENT_TYPES[dtype],
            "count": len(data),
            "type": ELEMENT_TYPES[data.shape[1]],
        }
        if bounds:
            accessor |= {"min": data.min(axis=0).tolist(), "max": data.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def geometry(self, shape: Geometry) -> Json:
        """Stores the shape, and returns a primitive without a material."""
        attributes = {
            "POSITION": self.accessor(shape.positions, target=VERTEX_BUFFER, bounds=True),
            "NORMAL": self.accessor(shape.normals, target=VERTEX_BUFFER),
            "TEXCOORD_0": self.accessor(shape.uvs, target=VERTEX_BUFFER),
        }
        if shape.joints is not None and shape.weights is not None:
            attributes["JOINTS_0"] = self.accessor(shape.joints, "<u1", VERTEX_BUFFER)
            attributes["WEIGHTS_0"] = self.accessor(shape.weights, target=VERTEX_BUFFER)
        index_type = "<u2" if len(shape.positions) < 0xFFFF else "<u4"
        indices = self.accessor(shape.triangles.ravel(), index_type, INDEX_BUFFER)
        return {"attributes": attributes, "indices": indices}

    def mesh(self, primitive: Json, material: int) -> int:
        return self.add("meshes", {"primitives": [primitive | {"material": material}]})

    def material(self, colour: Array, roughness: float) -> int:
        """A dielectric from one RGB colour, an RGB image, or an RGBA image (alpha-masked)."""
        pbr: Json = {"metallicFactor": 0, "roughnessFactor": round(roughness, 3)}
        material: Json = {"pbrMetallicRoughness": pbr}
        if colour.ndim == 1:
            pbr["baseColorFactor"] = [*short(colour), 1]
        else:
            if "samplers" not in self.lists:
                self.add("samplers", {"magFilter": 9729, "minFilter": 9987})  # trilinear
            image = {"bufferView": self.view(png(colour)), "mimeType": "image/png"}
            texture = {"source": self.add("images", image), "sampler": 0}
            pbr["baseColorTexture"] = {"index": self.add("textures", texture)}
            if colour.shape[-1] == 4:
                material |= {"alphaMode": "MASK", "doubleSided": True}
        return self.add("materials", material)

    def light(self, light: Json, node: Json) -> None:
        self.root(node | {"extensions": {"KHR_lights_punctual": {"light": len(self.lights)}}})
        self.lights.append(light)

    def animate(self, node: int, path: str, times: int, values: Array) -> None:
        samplers = self.animation["samplers"]
        target = {"node": node, "path": path}
        self.animation["channels"].append({"sampler": len(samplers), "target": target})
        samplers.append({"input": times, "output": self.accessor(values)})

    def summary(self) -> Json:
        indices = [mesh["primitives"][0]["indices"] for mesh in self.lists["meshes"]]
        triangles = [self.lists["accessors"][at]["count"] // 3 for at in indices]
        drawn = [node["mesh"] for node in self.lists["nodes"] if "mesh" in node]
        return {
            "nodes": len(self.lists["nodes"]),
            "mesh_nodes": len(drawn),
            "geometries": len(set(indices)),
            "geometry_triangles": [min(triangles), max(triangles)],
            "instanced_triangles": sum(triangles[mesh] for mesh in drawn),
            "materials": len(self.lists["materials"]),
            "images": len(self.lists["images"]),
            "channels": len(self.animation["channels"]),
        }

    def write(self, path: Path) -> None:
        document = {
            "asset": {"version": "2.0", "generator": "make_scene.py"},
            "extensionsUsed": ["KHR_lights_punctual"],
            "extensions": {"KHR_lights_punctual": {"lights": self.lights}},
            "scene": 0,
            "scenes": [{"nodes": self.roots}],
            "animations": [self.animation],
            "buffers": [{"byteLength": len(self.binary)}],
            **self.lists,
        }
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        with path.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(self.binary)))
            file.write(struct.pack("<I4s", len(text), b"JSON") + text)
            file.write(struct.pack("<I4s", len(self.binary), b"BIN\0"))
            file.write(self.binary)
