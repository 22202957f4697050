//! Whether a view drew an instance, and if not, which test dropped it.

use std::fmt;

use claykiln_scene::density_culling::RANKS;
use glam::{UVec2, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use crate::{
    debug::ViewProbe,
    layout::{DENSITY_CULLED, Frame, TOO_FAR, Viewpoint},
};

/// In the order of `planes_of` in `culling.wgsl`.
const PLANES: [&str; 7] = ["left", "right", "top", "bottom", "far", "near", "mirror's"];

/// What became of an instance in one view. It prints as a sentence, with its numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(missing_docs, reason = "each prints its meaning")]
pub enum Fate {
    Drawn {
        #[serde(rename = "clusters")]
        meshlets: MeshletFates,
        triangles: u32,
    },
    DrawnForward,
    BeyondDrawDistance {
        draw_distance_m: f32,
    },
    ThinnedOut {
        density: f32,
    },
    OutsideFrustum {
        plane: String,
        by_m: f32,
    },
    TooSmall,
    Occluded {
        nearest_m: f32,
        occluder_m: f32,
        pixels: [u32; 2],
    },
    /// With no gap, no pixel reads that part of the map at all.
    ShadowsNothing {
        gap_m: Option<f32>,
    },
    #[serde(rename = "clusters_culled")]
    MeshletsCulled {
        #[serde(rename = "clusters")]
        meshlets: MeshletFates,
    },
    IsTheMirror,
    CastsNoShadow,
    Empty,
}

/// What became of the meshlets that an instance has at the levels of detail that a view chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct MeshletFates {
    pub chosen: u32,
    pub drawn: u32,
    pub facing_away: u32,
    pub outside: u32,
    pub too_small: u32,
    pub hidden: u32,
}

impl Fate {
    /// Whether the view drew any of it.
    pub fn is_drawn(&self) -> bool {
        matches!(self, Self::Drawn { .. } | Self::DrawnForward)
    }

    /// For an instance that no view of `frame` has tested.
    pub(super) fn of_left_out(why: u32, frame: &Frame) -> Option<Self> {
        match why {
            TOO_FAR => Some(Self::BeyondDrawDistance { draw_distance_m: frame.draw_distance }),
            DENSITY_CULLED => {
                Some(Self::ThinnedOut { density: frame.kept_ranks as f32 / RANKS as f32 })
            }
            _ => None,
        }
    }

    /// For an instance that the host did not list.
    pub(super) fn of_unlisted(probe: &ViewProbe) -> Self {
        match probe.plane.checked_sub(1) {
            Some(plane) => {
                Self::OutsideFrustum { plane: PLANES[plane as usize].into(), by_m: probe.beyond }
            }
            None => Self::Empty,
        }
    }

    /// For one that the device culled, by the tests in their order.
    pub(super) fn of_clay(probe: &ViewProbe, viewpoint: &Viewpoint, is_map: bool) -> Self {
        let &ViewProbe {
            chosen, drawn, facing_away, outside, too_small, hidden, triangles, ..
        } = probe;
        let meshlets = MeshletFates { chosen, drawn, facing_away, outside, too_small, hidden };
        let distance_m = |depth: f32| {
            let point = viewpoint.frame_from_clip
                * (viewpoint.size.as_vec2() / 2.0).extend(depth).extend(1.0);
            viewpoint.ahead.dot(point / point.w)
        };
        if drawn > 0 {
            Self::Drawn { meshlets, triangles }
        } else if probe.plane > 0 || chosen == 0 {
            Self::of_unlisted(probe)
        } else if probe.pixels.cmpeq(UVec2::ZERO).any() {
            Self::TooSmall
        } else if probe.nearest >= probe.least {
            Self::MeshletsCulled { meshlets }
        } else if is_map {
            let gap_m = if viewpoint.eye.w == 0.0 {
                (probe.least - probe.nearest) / viewpoint.clip_from_frame.row(2).xyz().length()
            } else {
                distance_m(probe.nearest) - distance_m(probe.least)
            };
            Self::ShadowsNothing { gap_m: (probe.least <= 1.0).then_some(gap_m) }
        } else {
            let [nearest_m, occluder_m] = [probe.nearest, probe.least].map(distance_m);
            Self::Occluded { nearest_m, occluder_m, pixels: probe.pixels.into() }
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drawn { meshlets, triangles } => {
                let plural = if *triangles == 1 { "" } else { "s" };
                write!(out, "Drawn, with {triangles} triangle{plural}. {meshlets}")
            }
            Self::DrawnForward => write!(out, "Drawn whole, in a forward batch."),
            Self::BeyondDrawDistance { draw_distance_m } => {
                write!(
                    out,
                    "Too far: it is beyond the draw distance of {}.",
                    Metres(*draw_distance_m)
                )
            }
            Self::ThinnedOut { density } => write!(
                out,
                "Thinned out: it is small in the picture, and the density keeps {:.0}% of what is.",
                100.0 * density
            ),
            Self::OutsideFrustum { plane, by_m } => {
                write!(
                    out,
                    "Outside the frustum: its box is {} beyond the {plane} plane.",
                    Metres(*by_m)
                )
            }
            Self::TooSmall => write!(out, "Too small: its box covers the centre of no pixel."),
            Self::Occluded { nearest_m, occluder_m, pixels: [x, y] } => write!(
                out,
                "Occluded: its box covers {x}×{y} pixels and begins {} away. All that is drawn there is within {}.",
                Metres(*nearest_m),
                Metres(*occluder_m)
            ),
            Self::ShadowsNothing { gap_m: None } => {
                write!(out, "Shadows nothing: no pixel reads the part of the map that it covers.")
            }
            Self::ShadowsNothing { gap_m: Some(gap_m) } => write!(
                out,
                "Shadows nothing: it is {} farther from the light than every pixel that reads its part of the map.",
                Metres(*gap_m)
            ),
            Self::MeshletsCulled { meshlets } => {
                write!(out, "Its box passed, but no meshlet did. {meshlets}")
            }
            Self::IsTheMirror => write!(out, "It shows the reflection, so it is not in it."),
            Self::CastsNoShadow => write!(out, "Lines, points and clear panes cast no shadow."),
            Self::Empty => write!(out, "It has nothing to draw."),
        }
    }
}

impl fmt::Display for MeshletFates {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.drawn, "drawn"),
            (self.facing_away, "facing away"),
            (self.outside, "outside the frustum"),
            (self.too_small, "too small"),
            (self.hidden, "hidden"),
        ];
        let some = counts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = some.map(|(count, what)| format!("{count} {what}")).collect();
        write!(out, "Meshlets: {}.", parts.join(", "))
    }
}

/// A length, to three digits.
struct Metres(f32);

impl fmt::Display for Metres {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Rounding may carry it to the next power of ten.
        let decimals = (2.0 - (1.0005 * self.0.abs()).log10().floor()).clamp(0.0, 9.0) as usize;
        write!(out, "{:.decimals$} m", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_have_three_digits() {
        let printed = [0.012_34, 9.999, 14.0, 1234.5].map(|length| Metres(length).to_string());
        assert_eq!(printed, ["0.0123 m", "10.0 m", "14.0 m", "1234 m"]);
    }
}
