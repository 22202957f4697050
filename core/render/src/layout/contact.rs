//! What contact shading is told of a view.

use glam::Vec3;

use super::records;

records! { contact_records:
    struct Contact {
        /// Along the world's axes, on the plane that is 1 ahead: the way from the view's axis to the
        /// first pixel, and to the next pixel right and down.
        corner: Vec3,
        /// The side of the cells that each get one search, in pixels. Zero turns the effect off.
        stride: u32,
        right: Vec3,
        /// How many a search takes each way along a line.
        steps: u32,
        down: Vec3,
        /// How far it goes, in pixels.
        reach: f32,
        /// Which sample of a picture this is.
        sample_index: u32,
        /// The most radiance that a neighbour passes on. It is more than zero just where a
        /// finished picture spends more.
        brightest: f32,
        /// Whether `forward_depths` holds this frame's.
        has_forward_depths: u32,
        /// Added to every distance. Parallel rays may start behind the eye, and zero is the background's.
        setback: f32,
    }
}
