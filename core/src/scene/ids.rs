//! Typed indices into a scene.

macro_rules! ids {
    ($($name:ident: $what:literal,)*) => {$(
        #[doc = concat!("Names ", $what, " in the scene that made it.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its position among its kind, in the order of adding.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    ClipId: "an animation clip",
    GeometryId: "a geometry",
    ImageId: "an image",
    MaterialId: "a material",
    MeshId: "a mesh",
    NodeId: "a node",
    SkinId: "a skin",
}
