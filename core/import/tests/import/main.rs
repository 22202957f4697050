//! The importer, on files that each test builds, against values worked out from the specification.

mod accessors;
mod animation;
mod basis;
mod broken;
mod capped;
mod choices;
mod containers;
mod corpus;
mod document;
mod draco;
mod folders;
mod graphs;
mod hierarchy;
mod instancing;
mod ktx2_file;
mod layers;
mod limits;
mod materials;
mod meshes;
mod meshopt;
mod mutation;
mod pictures;
mod specular_glossiness;
