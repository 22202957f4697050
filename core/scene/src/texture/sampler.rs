//! How an image is read.

/// How an image's colour channels hold their values. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Encoding {
    /// As they are.
    Linear,
    /// Through the sRGB curve.
    Srgb,
}

/// Filtering and wrapping. The default repeats and is trilinear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Where a texel covers more than a pixel.
    pub magnify: Filter,
    /// Within a mip level, where a texel covers less than a pixel.
    pub minify: Filter,
    /// Between mip levels. `None` reads the full-size image only.
    pub mip: Option<Filter>,
    #[doc(hidden)]
    pub _non_exhaustive: (),
}

impl Default for Sampler {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self {
            wrap: [Wrap::Repeat; 2],
            magnify: linear,
            minify: linear,
            mip: Some(linear),
            _non_exhaustive: (),
        }
    }
}

/// What lies outside the coordinates 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[non_exhaustive]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The edge texel.
    Clamp,
    /// The image, mirrored each time.
    Mirror,
}

/// How neighbouring samples combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one alone.
    Nearest,
    /// Weighted by distance.
    Linear,
}
