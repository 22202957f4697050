//! Builds small glTF files.

use std::io;

use bytemuck::Pod;
use claykiln_import::{ImportError, ImportOptions, Imported};
use claykiln_scene::{
    glam::{Vec3, vec3},
    scene::{Geometry, Material, Node, NodeId, Primitive},
};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::Y];

/// Anticlockwise from +Z, starting at the bottom left.
pub const SQUARE: [Vec3; 4] =
    [vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(1.0, 1.0, 0.0), vec3(-1.0, 1.0, 0.0)];

/// A file's JSON and its one buffer.
#[derive(Clone)]
pub struct Document {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Document {
    /// One node that draws [`TRIANGLE`], whose positions are accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
        });
        let mut document = Self { json, buffer: Vec::new() };
        document.attribute("POSITION", "VEC3", F32, &TRIANGLE);
        document
    }

    /// One node that draws [`SQUARE`] as a fan, whose positions are accessor 1.
    pub fn square() -> Self {
        let mut document = Self::triangle();
        document.attribute("POSITION", "VEC3", F32, &SQUARE);
        document.primitive()["mode"] = 6.into();
        document
    }

    /// Appends to one of the file's lists, and gives the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let list = list.as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, elements: &[T]) -> usize {
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        let (offset, length) = (self.buffer.len(), size_of_val(elements));
        self.buffer.extend(bytemuck::cast_slice(elements));
        self.json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": offset, "byteLength": length}))
    }

    pub fn accessor<T: Pod>(&mut self, shape: &str, component: u32, elements: &[T]) -> usize {
        let (view, count) = (self.view(elements), elements.len());
        let accessor =
            json!({"bufferView": view, "type": shape, "componentType": component, "count": count});
        self.push("accessors", accessor)
    }

    /// Sets an attribute of the first primitive, and gives its accessor.
    pub fn attribute<T: Pod>(
        &mut self,
        name: &str,
        shape: &str,
        component: u32,
        elements: &[T],
    ) -> &mut Value {
        let accessor = self.accessor(shape, component, elements);
        self.primitive()["attributes"][name] = accessor.into();
        &mut self.json["accessors"][accessor]
    }

    pub fn indices<T: Pod>(&mut self, component: u32, indices: &[T]) {
        let accessor = self.accessor("SCALAR", component, indices);
        self.primitive()["indices"] = accessor.into();
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the first primitive this material.
    pub fn material(&mut self, material: Value) {
        let material = self.push("materials", material);
        self.primitive()["material"] = material.into();
    }

    /// Adds a texture of this image, and gives its index.
    pub fn texture(&mut self, image: Value) -> usize {
        let image = self.push("images", image);
        self.push("textures", json!({"source": image}))
    }

    pub fn embedded_texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        self.texture(json!({"bufferView": view, "mimeType": "image/png"}))
    }

    pub fn glb(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], mut body: Vec<u8>, padding| {
            body.resize(body.len().next_multiple_of(4), padding);
            [&(body.len() as u32).to_le_bytes(), kind, &body].concat()
        };
        let text = chunk(b"JSON", self.json.to_string().into(), b' ');
        let binary = chunk(b"BIN\0", self.buffer.clone(), 0);
        let length = (12 + text.len() + binary.len()) as u32;
        [b"glTF", &2_u32.to_le_bytes()[..], &length.to_le_bytes(), &text, &binary].concat()
    }

    /// The JSON, with its buffer at `uri`.
    pub fn gltf(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}")
    }

    pub fn import(&self) -> Imported {
        import_alone(&self.glb()).unwrap()
    }

    pub fn import_with(
        &self,
        choose: impl FnOnce(&mut ImportOptions),
    ) -> Result<Imported, ImportError> {
        let mut options = ImportOptions::default();
        choose(&mut options);
        claykiln_import::from_bytes(&self.glb(), |_| Err(io::ErrorKind::NotFound.into()), &options)
    }

    pub fn refusal(&self) -> String {
        import_alone(&self.glb()).unwrap_err().to_string()
    }

    /// What the first primitive of the first node draws.
    pub fn geometry(&self) -> Geometry {
        geometry(&self.import())
    }
}

/// Imports a file that has no others beside it.
pub fn import_alone(bytes: &[u8]) -> Result<Imported, ImportError> {
    claykiln_import::from_bytes(
        bytes,
        |_| Err(io::ErrorKind::NotFound.into()),
        &ImportOptions::default(),
    )
}

/// The node that has this index in the file.
pub fn node(imported: &Imported, index: u32) -> (NodeId, &Node) {
    imported.scene.nodes().find(|(_, node)| node.label == index + 1).unwrap()
}

pub fn primitives(imported: &Imported, index: u32) -> &[Primitive] {
    imported.scene.mesh(node(imported, index).1.mesh.unwrap()).unwrap()
}

pub fn geometry(imported: &Imported) -> Geometry {
    imported.scene.geometry(primitives(imported, 0)[0].geometry).unwrap().clone()
}

pub fn material(imported: &Imported) -> &Material {
    imported.scene.material(primitives(imported, 0)[0].material).unwrap()
}

/// Every warning, one a line.
pub fn warnings(imported: &Imported) -> String {
    imported.warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

pub fn encode(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A PNG of one texel.
pub fn png(texel: [u8; 4]) -> Vec<u8> {
    encode(image::RgbaImage::from_pixel(1, 1, texel.into()), image::ImageFormat::Png)
}

/// A PNG from its chunks, each a type and a body.
pub fn png_of_chunks(chunks: &[(&[u8; 4], &[u8])]) -> Vec<u8> {
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, body) in chunks.iter().chain(&[(b"IEND", &[][..])]) {
        let checked = [&kind[..], body].concat();
        file.extend((body.len() as u32).to_be_bytes());
        file.extend(&checked);
        file.extend(crc32fast::hash(&checked).to_be_bytes());
    }
    file
}
