//! The importer, on files that each test builds, against values worked out from the specification.

mod accessors;
mod animation;
mod basis;
mod broken;
mod containers;
mod corpus;
mod document;
mod graphs;
mod hierarchy;
mod ktx2_file;
mod materials;
mod meshes;
