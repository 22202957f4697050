//! Lays a view's forward surfaces over its deferred shading: the opaque ones, then glass, then what is blended.
//!
//! Glass shows the *backdrop*, a copy of the opaque picture at every level of blur. Blended primitives are
//! sorted from far to near.

use claykiln_plan::{Attachment, Format, ImageId, Load};
use glam::{UVec2, UVec3};

use crate::{
    batch::Batches,
    forward::{Forward, ViewDraws},
    frame_graph::{FrameGraph, Inputs, PassBuilder},
    layout::records,
    raster::VisibilityBuffer,
    shade::Lighting,
    shaders::{Features, Shader, shaders},
    views::ViewKind,
};

shaders! {
    BACKDROP = Shader::new("Backdrop", "backdrop").only_for(Features::TRANSMISSION);
}

records! {
    /// Which level of the backdrop a pass makes.
    struct Halving {
        unused: UVec3,
        level: u32,
    }
}

/// Shades them into `radiance`, where `clay` holds nothing nearer. Gives their depths, if there are any.
pub(crate) fn draw_over(
    frame: &mut FrameGraph,
    forward: &Forward,
    lighting: &Lighting,
    clay: &VisibilityBuffer,
    radiance: ImageId,
) -> Option<ImageId> {
    let draws = forward
        .draws
        .of(clay.view)
        .filter(|it| it.shaded().iter().any(|list| !list.calls.is_empty()))?;
    let names = match clay.kind {
        ViewKind::Mirror => [
            ["mirror forward depth", "mirror forward shade"],
            ["mirror glass depth", "mirror glass shade"],
        ],
        _ => [["forward depth", "forward shade"], ["glass depth", "glass shade"]],
    };
    let depths = frame.target_image("forward_depths", Format::Depth32Float, clay.size);
    let layer = |frame: &mut FrameGraph,
                 names: [_; 2],
                 load,
                 depth,
                 shaded: &[&Batches],
                 backdrop: Backdrop| {
        frame.render(names[0], &[], Some(Attachment { image: depths, load }), |frame| {
            forward.draw(frame, clay.view, depth, clay)
        });
        frame.render(
            names[1],
            &[Attachment::kept(radiance)],
            Some(Attachment::kept(depths)),
            |frame| {
                shaded.iter().for_each(|list| {
                    forward.draw(frame, clay.view, list, &(&(lighting, clay), &backdrop))
                });
            },
        );
    };
    let ViewDraws { depth, opaque, glass_depth, glass, blended, needs_backdrop } = draws;
    if *needs_backdrop {
        layer(frame, names[0], Load::Clear, depth, &[opaque], Backdrop(None));
        let backdrop = Backdrop::of(frame, &(forward.scene, clay), radiance);
        layer(frame, names[1], Load::Keep, glass_depth, &[glass, blended], backdrop);
    } else {
        layer(frame, names[0], Load::Clear, depth, &[opaque, blended], Backdrop(None));
    }
    Some(depths)
}

/// The sharp copy, and a column of the blurred ones.
struct Backdrop(Option<[ImageId; 2]>);

impl Backdrop {
    /// A pass cannot read the image that it writes. So each level goes both into the column and into one of
    /// two spare images, from which the next is made.
    fn of(frame: &mut FrameGraph, view: &impl Inputs, radiance: ImageId) -> Self {
        let size = frame.size_of(radiance);
        let (size_at, column_height) =
            (|level: u32| size.map(|side| side.div_ceil(1 << level)), size.y.next_power_of_two());
        let mut image = |name, size| frame.storage_image(name, Format::Rgba16Float, size);
        let (sharp, column) = (
            image("backdrop", size),
            image("backdrop_levels", UVec2::new(size_at(1).x, column_height)),
        );
        let spares = [image("even backdrop", size_at(2)), image("odd backdrop", size_at(1))];

        // The widest blur is half the picture's height.
        let mut larger = radiance;
        for level in 1..column_height.ilog2().max(2) {
            let smaller = spares[level as usize % 2];
            frame
                .pass("backdrop", &BACKDROP)
                .with(view)
                .uniform("halving", &Halving { level, unused: UVec3::ZERO })
                .read("larger", larger)
                .write("smaller", smaller)
                .write("sharp", sharp)
                .write("column", column)
                .cover(size_at(level));
            larger = smaller;
        }
        Self(Some([sharp, column]))
    }
}

impl Inputs for Backdrop {
    fn bind<'a>(&self, pass: PassBuilder<'a>) -> PassBuilder<'a> {
        pass.read("backdrop", self.0.map(|it| it[0]))
            .read("backdrop_levels", self.0.map(|it| it[1]))
    }
}
