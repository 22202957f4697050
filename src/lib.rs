//! Draws glTF scenes from the GPU, with no window and no engine.
//!
//! ```no_run
//! use claykiln::{Renderer, import, view::View};
//!
//! let import::Imported { scene, warnings, .. } = import::from_path("model.glb", &Default::default())?;
//! warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
//! let view = View::of(&scene, [1280, 720]);
//! let mut renderer = Renderer::new(&Default::default())?;
//! let picture = renderer.render(&scene, &view)?;
//! std::fs::write("model.png", claykiln::encode_png(&picture)?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Scene`](scene::Scene) says what there is, a [`View`](view::View) says how to look at it, and
//! a [`Renderer`] turns the two into a [`Picture`]. Neither of the first two knows of a device, so
//! they can be built on any thread and drawn by any renderer.
//!
//! Space is glTF's: right-handed, +Y up, in metres. Bad input gives an error and never a panic.

#[cfg(feature = "files")]
pub mod batch;
mod cache;
mod device;
mod error;
#[cfg(feature = "files")]
pub mod files;
pub mod host;
#[cfg(feature = "files")]
pub mod load;
mod png;
#[cfg(feature = "files")]
pub mod progress;
pub mod quality;
mod renderer;
mod software;

pub use cache::Cache;
pub use claykiln_plan::{
    ShaderError,
    backend::{DeviceError, DeviceInfo, DeviceKind},
};
pub use claykiln_render::{
    choices::{Descriptors, DrawPath, Raster, Tier},
    error::RenderError,
    renderer::{ClusterCounts, FrameStats, Totals, prepare},
};
pub use claykiln_scene::{glam, picture::Picture};
#[cfg(feature = "window")]
pub use claykiln_vulkan::Vsync;
pub use device::{Backend, devices};
pub use error::Error;
pub use png::encode_png;
pub use renderer::{Renderer, RendererOptions};

/// Reads glTF 2.0 files into scenes.
pub mod import {
    pub use claykiln_import::{
        Choice, ImportError, ImportOptions, Imported, ImportedCamera, Warning, from_bytes,
        from_path,
    };
}

/// What there is to draw: meshes, materials, lights, cameras and animation in a hierarchy of nodes.
pub mod scene {
    pub use claykiln_scene::{
        bounds::Aabb,
        scene::{
            AlphaMode, Anisotropy, Appended, Channel, Clearcoat, Clip, ClipId, Filter, Geometry,
            GeometryId, Image, ImageId, Influences, Interpolation, Iridescence, Light, LightKind,
            Material, MaterialId, MeshId, Mirror, MorphTarget, Node, NodeId, Playback, Primitive,
            Property, Sampler, Scene, SceneError, Sheen, Skin, SkinId, Specular, Texture, Topology,
            Track, Transform, Transmission, Wrap,
        },
        subject::Subject,
    };
}

/// Material graphs: typed nodes that work out a material's values, in code or in JSON.
///
/// ```
/// use claykiln::{graph::{Graph, Op, Output}, scene::Material};
///
/// let mut stone = Material::default();
/// stone.graph = Some(
///     Graph::builder()
///         .node("grain", Op::Noise3d, [("amplitude", 0.3.into()), ("pivot", 0.6.into())])
///         .output(Output::Roughness, "grain")
///         .build()?,
/// );
/// # Ok::<(), claykiln::graph::GraphError>(())
/// ```
pub mod graph {
    pub use claykiln_scene::graph::{Graph, GraphBuilder, GraphError, Input, Op, Output};
}

/// How to look at a scene: camera, clock, surrounding light and outputs.
pub mod view {
    pub use claykiln_scene::{
        environment::{Environment, EnvironmentError},
        view::{
            Background, Camera, Culling, Effects, Focus, Intrinsics, Labels, Occlusion, Projection,
            ShadowDetail, Shadows, ToneMap, View,
        },
    };
}

/// Cameras as people describe and store them.
pub mod cameras {
    pub use claykiln_scene::placement::{Placement, StoredCamera};
}

/// Spheres, boxes and rays against the boxes round posed meshes, and exact picking.
///
/// [`Renderer::ask`] and [`Renderer::pick`] ride on a frame. Their twins on the CPU are
/// [`Scene::collide`](scene::Scene::collide) and [`Scene::pick`](scene::Scene::pick).
pub mod collision {
    pub use claykiln_render::renderer::Answer;
    pub use claykiln_scene::collision::{Hit, Picked, Query, Shape};
}
