//! Pictures as files: PNG and OpenEXR colour, NumPy and OpenEXR labels, and JSON metadata.
//!
//! ```no_run
//! # use claykiln::{Renderer, files::PictureFiles, scene::Scene, view::View};
//! # let (scene, mut renderer) = (Scene::new(), Renderer::new(&Default::default())?);
//! let mut files = PictureFiles::new("a.png");
//! files.depth = Some("a.depth.npy".into());
//! let mut view = View::of(&scene, [640, 480]);
//! files.ask(&mut view);
//! files.write(&renderer.render(&scene, &view)?, &scene, &view)?;
//! # Ok::<(), claykiln::Error>(())
//! ```

mod arrays;
pub(crate) mod metadata;
pub(crate) mod output;
pub(crate) mod picture;

pub use metadata::NodeNames;
pub use output::{check, write};
#[doc(hidden)]
pub use output::{has_ending, is_scene, write_numbered};
pub use picture::PictureFiles;
