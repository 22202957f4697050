//! Cascaded shadow maps for the sun, and spot and cube maps for punctual lights, all in one atlas.
//!
//! They are drawn after the shaded views, which say what parts of them will be read: casters are culled
//! against a pyramid of those receivers (Bittner et al., "Shadow Caster Culling for Efficient Shadow Mapping").
//! `shadowing.wgsl` has the percentage-closer filter (PCF) through which shading reads them.

use claykiln_plan::{Attachment, DepthState, Format, ImageId, ImageUse, SamplerDescription};
use claykiln_scene::view::Culling;

use crate::{
    choices::Raster,
    cull::{self, Culler, Stage, WorkLists},
    frame_graph::{FrameGraph, Inputs, PassBuilder, Persistent},
    layout::{
        self, CAMERA_CELL_SIDE, GROUP_SIDE, PYRAMID_GROUP_SIDE, SHADOW_CELL_SIDE, SHADOW_STAGE,
        Viewpoint,
    },
    raster::{self, VisibilityBuffer},
    shaders::{Features, Shader, features, shaders},
    views::{ViewKind, ViewRow},
};

mod atlas;

pub(crate) use atlas::{PYRAMID_WORDS, ShadowAtlas, ShadowLights};

shaders! {
    RECEIVERS = Shader::new("Receivers", "receivers").varying(features![COMPUTE_RASTER, MIRROR]);
    RECEIVER_PYRAMID = Shader::new("ReceiverPyramid", "receiver_pyramid").with(features![WRITES_PYRAMIDS, DEPTH_ONLY]);
    WIPE = Shader::new("WipeShadows", "wipe_shadows").with(features![COMPUTE_RASTER]);
    SEED = Shader::new("SeedShadows", "wipe_shadows").with(features![COMPUTE_RASTER, FORWARD]);
    SMALL_CASTERS = Shader::new("SmallCasters", "small_triangles").with(features![COMPUTE_RASTER, WRITES_LISTS, DEPTH_ONLY]);
    LARGE_CASTERS = Shader::new("LargeCasters", "large_triangles").with(features![COMPUTE_RASTER, DEPTH_ONLY]).varying(features![BINDLESS, MASKS]);
    HARDWARE_CASTERS = Shader::new("HardwareCasters", "hardware").with(features![DEPTH_ONLY]).varying(features![BINDLESS, MASKS]).not_for(Features::COMPUTE_RASTER).drawing(&[], Some(DepthState::TestAndWrite));
}

static ATLAS: Persistent = Persistent::named("shadow_maps");

/// The atlas, drawn.
#[derive(Clone, Copy)]
pub(crate) struct ShadowMaps(ImageId);

impl Inputs for ShadowMaps {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.read("shadow_maps", self.0).read("texel_sampler", SamplerDescription::UNFILTERED)
    }
}

/// Surfaces that cast and receive shadows, and are in no visibility buffer.
pub(crate) trait OtherSurfaces {
    fn has_casters(&self) -> bool;
    /// Draws into one map, within a render pass.
    fn cast(&self, frame: &mut FrameGraph, map: &ViewRow);
    /// Adds to the cells of the maps that will be read.
    fn mark_receivers(&self, frame: &mut FrameGraph, lists: &WorkLists);
}

/// What a frame's shadow passes share.
pub(crate) struct Shadows<'a> {
    pub atlas: &'a ShadowAtlas,
    pub maps: &'a [ViewRow],
    pub culler: &'a Culler<'a>,
    pub others: &'a dyn OtherSurfaces,
}

/// Draws the maps. With full `culling`, that is only where `receivers` read them.
pub(crate) fn draw(
    frame: &mut FrameGraph,
    shadows: Shadows,
    receivers: [Option<VisibilityBuffer>; 2],
    culling: Culling,
) -> ShadowMaps {
    let Shadows { atlas, maps, culler, .. } = shadows;
    let (has_clay, is_in_compute) =
        (culler.scene.has_clay, culler.scene.raster() == Raster::Compute);
    let (format, usage) = if is_in_compute {
        (Format::R32Uint, ImageUse::Storage)
    } else {
        (Format::Depth32Float, ImageUse::Target)
    };
    let image = frame.history_image(&ATLAS, format, atlas.image_size(), usage);
    let knows_receivers = culling == Culling::Full && (has_clay || is_in_compute);
    // Maps that were drawn whole have no cell to add.
    let Some(first) = maps.first().filter(|_| knows_receivers || !atlas.is_reused()) else {
        return ShadowMaps(image);
    };
    if knows_receivers {
        shadows.find_receivers(frame, receivers);
    }
    if is_in_compute && !atlas.is_reused() {
        shadows.start_in_compute(frame, image, knows_receivers);
    }
    if has_clay {
        cull::meshlets(frame, culler, Stage::Shadows, first.id);
    }
    if !is_in_compute {
        shadows.in_hardware(frame, Stage::Shadows.names().draw, image, has_clay);
    } else if has_clay {
        raster::in_compute(
            frame,
            culler,
            (Stage::Shadows, first.id),
            [&SMALL_CASTERS, &LARGE_CASTERS],
            ("drawn_depths", image.into()),
        );
    }
    ShadowMaps(image)
}

impl Shadows<'_> {
    fn find_receivers(&self, frame: &mut FrameGraph, receivers: [Option<VisibilityBuffer>; 2]) {
        let Culler { scene, lists, .. } = *self.culler;
        for (name, view) in
            ["receivers", "mirror receivers"].into_iter().zip(receivers.iter().flatten())
        {
            let groups = view.size.map(|side| side.div_ceil(CAMERA_CELL_SIDE * GROUP_SIDE));
            frame
                .pass(name, &RECEIVERS)
                .with(scene)
                .with(lists)
                .with(view)
                .dispatch(groups.extend(1 + self.atlas.shadowed_lights()));
        }
        self.others.mark_receivers(frame, lists);
        for (name, first, count) in self.by_size(["receiver pyramid", "punctual pyramid"]) {
            frame
                .pass(name, &RECEIVER_PYRAMID)
                .with(scene)
                .with(lists)
                .uniform("stage", &stage_of(first))
                .dispatch((first.viewpoint.cells / PYRAMID_GROUP_SIDE).extend(count));
        }
    }

    /// Clears the maps for the compute rasteriser. The hardware cannot draw into those, so the other casters
    /// go into an image of their own, which the maps then start from.
    fn start_in_compute(&self, frame: &mut FrameGraph, image: ImageId, knows_receivers: bool) {
        let (names, shader, seed) = if self.others.has_casters() {
            let seed = frame.target_image(
                "forward_shadows",
                Format::Depth32Float,
                self.atlas.image_size(),
            );
            self.in_hardware(frame, "forward casters", seed, false);
            (["seed shadows", "seed punctual shadows"], &SEED, Some(seed))
        } else if knows_receivers {
            (["clear shadows", "clear punctual shadows"], &WIPE, None)
        } else {
            return frame.clear("clear shadows", image);
        };
        for (name, first, count) in self.by_size(names) {
            frame
                .pass(name, shader)
                .with(self.culler.scene)
                .with(self.culler.lists)
                .uniform("stage", &stage_of(first))
                .read("forward_shadows", seed)
                .write("wiped_depths", image)
                .dispatch((first.viewpoint.size / (2 * SHADOW_CELL_SIDE)).extend(count));
        }
    }

    /// Draws the other casters, and if asked, the meshlets that culling has listed.
    fn in_hardware(
        &self,
        frame: &mut FrameGraph,
        name: &'static str,
        image: ImageId,
        draws_meshlets: bool,
    ) {
        let (&Culler { scene, lists, .. }, is_reused) = (self.culler, self.atlas.is_reused());
        let target = if is_reused { Attachment::kept(image) } else { Attachment::cleared(image) };
        frame.render(name, &[], Some(target), |frame| {
            for map in self.maps {
                let (stage, Viewpoint { corner, size, .. }) = (stage_of(map), map.viewpoint);
                if draws_meshlets {
                    frame
                        .pass(name, &HARDWARE_CASTERS)
                        .with(scene)
                        .with(lists)
                        .uniform("stage", &stage)
                        .draw(corner, size, [lists.drawn_meshlets(stage.index)]);
                }
                if !is_reused {
                    self.others.cast(frame, map);
                }
            }
        });
    }

    /// The cascades have one size and the other maps another, so each kind takes a pass of its own. This gives
    /// its name, its first map, and how many there are.
    fn by_size(
        &self,
        names: [&'static str; 2],
    ) -> impl Iterator<Item = (&'static str, &ViewRow, u32)> {
        let kinds = self
            .maps
            .split_at(self.maps.partition_point(|map| matches!(map.kind, ViewKind::Cascade(_))));
        names
            .into_iter()
            .zip(<[_; 2]>::from(kinds))
            .filter_map(|(name, maps)| Some((name, maps.first()?, maps.len() as u32)))
    }
}

/// Has a pass work on one map, and on the stage that holds its list.
fn stage_of(map: &ViewRow) -> layout::Stage {
    layout::Stage { index: SHADOW_STAGE + map.viewpoint.slot, ..Stage::Shadows.record(map.id) }
}
