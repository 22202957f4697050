//! Many pictures in a row.

use claykiln_render::renderer::StartedPicture;
use pollster::block_on;

use super::{Engine, Renderer};
use crate::{Error, Picture, scene::Scene, view::View};

impl Renderer {
    /// Gives what [`render`](Self::render) would for each view in turn, with the key that it came with. The device
    /// draws the next while a picture is read back and you use it.
    pub fn render_each<K>(
        &mut self,
        scene: &Scene,
        views: impl IntoIterator<Item = (K, View)>,
    ) -> impl Iterator<Item = (K, Result<Picture, Error>)> {
        let (mut views, mut ahead) = (views.into_iter().fuse(), None);
        std::iter::from_fn(move || {
            let mut start_next =
                || views.next().map(|(key, view)| (key, self.start(scene, &view), view));
            let (key, started, view) = ahead.take().or_else(&mut start_next)?;
            ahead = start_next();
            Some((key, started.and_then(|started| self.take(started, scene, &view))))
        })
    }

    /// The reference starts nothing.
    fn start(&mut self, scene: &Scene, view: &View) -> Result<Option<StartedPicture>, Error> {
        on!(&mut self.engine, gpu => Ok(Some(gpu.start(scene, view)?)), _ => Ok(None))
    }

    fn take(
        &mut self,
        started: Option<StartedPicture>,
        scene: &Scene,
        view: &View,
    ) -> Result<Picture, Error> {
        let Some(started) = started else { return self.render(scene, view) };
        on!(&mut self.engine, gpu => Ok(block_on(gpu.take(started, scene, view))?), cpu => cpu.render(scene, view))
    }
}
