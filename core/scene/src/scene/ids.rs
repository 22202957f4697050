//! Typed handles to what a scene holds.

use std::num::NonZeroU32;

/// A slot of an [`Arena`](super::Arena), and the generation of it that is meant.
#[doc(hidden)]
pub trait Id: Copy + Ord {
    /// The kind of thing, for errors.
    const WHAT: &str;

    fn new(place: u32, generation: NonZeroU32) -> Self;

    fn place(self) -> u32;
}

macro_rules! ids {
    ($($name:ident: $article:literal $what:literal,)*) => {$(
        #[doc = concat!("Names ", $article, " ", $what, " in the scene that made it, and nothing once that is removed.")]
        ///
        /// It holds in a clone of that scene too. Any other scene refuses it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(#[doc(hidden)] pub u32, NonZeroU32);

        impl $name {
            /// Its position among its kind. They count up from zero in the order of adding, and
            /// those of removed things are given again.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Id for $name {
            const WHAT: &str = $what;

            fn new(place: u32, generation: NonZeroU32) -> Self {
                Self(place, generation)
            }

            fn place(self) -> u32 {
                self.0
            }
        }
    )*};
}

ids! {
    ClipId: "a" "clip",
    GeometryId: "a" "geometry",
    ImageId: "an" "image",
    MaterialId: "a" "material",
    MeshId: "a" "mesh",
    NodeId: "a" "node",
    SkinId: "a" "skin",
}
