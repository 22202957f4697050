//! Images, told apart by their contents and never by a name or a MIME type. One that is missing or
//! damaged costs its textures and a warning.

use std::{borrow::Cow, collections::HashMap, io::Cursor};

use glam::UVec2;
use image::{ImageFormat, ImageReader, ImageResult};
use rayon::prelude::*;

use super::{
    ImportError, Result, Warning,
    basis::{self, Ktx2},
    buffers::Buffers,
    error::{Place, invalid, too_large, warning},
    json::{self, Index},
    uri::Files,
    work::Work,
};
use crate::scene::{Image, ImageId, Scene};

/// The id of each of the file's images that was decoded.
pub(super) type ImageIds = HashMap<Index, ImageId>;

struct Encoded<'a> {
    /// The images that have this source.
    indices: Vec<Index>,
    bytes: Cow<'a, [u8]>,
    decoded_bytes: u64,
}

/// Images whose headers have been read and are within the limits.
pub(super) struct EncodedImages<'a>(Vec<Encoded<'a>>);

pub(super) struct DecodedImages(Vec<(Vec<Index>, std::result::Result<Image, String>)>);

fn left_out(place: Place, problem: impl std::fmt::Display) -> Warning {
    warning(place, format!("{problem}; its textures are left out"))
}

fn reader(bytes: &[u8]) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
    Ok(ImageReader::new(Cursor::new(bytes)).with_guessed_format()?)
}

type Problem = Box<dyn std::error::Error + Send + Sync>;

/// A PNG of one bit a texel, at the best that deflate can do. A JPEG holds fewer.
const MOST_TEXELS_A_BYTE: u64 = 8 * 1032;

/// Reads the header alone. A decoder would allocate the whole image before it missed the data.
fn size_of_image(bytes: &[u8]) -> std::result::Result<(u32, u32), Problem> {
    if basis::is_ktx2(bytes) {
        return Ok(Ktx2::open(bytes)?.size.into());
    }
    let reader = reader(bytes)?;
    // A WebP of one colour has the same length at any size.
    let has_bound = reader.format() != Some(ImageFormat::WebP);
    let (width, height) = reader.into_dimensions()?;
    let is_short = u64::from(width) * u64::from(height) > bytes.len() as u64 * MOST_TEXELS_A_BYTE;
    if has_bound && is_short && width.max(height) <= Image::MAX_SIDE {
        return Err(format!("{} bytes cannot hold {width}x{height} texels", bytes.len()).into());
    }
    Ok((width, height))
}

impl<'a> EncodedImages<'a> {
    pub fn load(
        file: &json::File,
        used: Vec<Index>,
        buffers: &'a Buffers,
        files: &mut Files,
        work: &mut Work,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut sources: Vec<(Vec<Index>, Cow<[u8]>)> = Vec::new();
        let mut known: HashMap<_, usize> = HashMap::new();
        for index in used {
            let (image, place) = (&file.images[index.get()], Place("images", index.get()));
            if let Some(&source) = known.get(image) {
                sources[source].0.push(index);
                continue;
            }
            let bytes = match (&image.uri, image.buffer_view) {
                (_, Some(view)) => Ok(buffers.view(view, place)?.into()),
                (Some(uri), None) => files.fetch(place, uri).map(Cow::from),
                (None, None) => Err(invalid(place, "it has neither a URI nor a buffer view")),
            };
            match bytes {
                Ok(bytes) => {
                    if let Cow::Owned(file) = &bytes {
                        work.reserve(place, file.len() as u64)?;
                    }
                    known.insert(image, sources.len());
                    sources.push((vec![index], bytes));
                }
                Err(ImportError::Invalid { problem, .. }) => {
                    warnings.push(left_out(place, problem))
                }
                Err(forbidden) => return Err(forbidden),
            }
        }

        let sizes: Vec<_> = sources.par_iter().map(|(_, bytes)| size_of_image(bytes)).collect();
        let mut images = Vec::with_capacity(sources.len());
        for ((indices, bytes), size) in sources.into_iter().zip(sizes) {
            let place = Place("images", indices[0].get());
            match size {
                Ok((width, height)) if width.max(height) > Image::MAX_SIDE => {
                    let problem =
                        format!("{width}x{height}; the limit is {} a side", Image::MAX_SIDE);
                    return Err(too_large(place, problem));
                }
                Ok((width, height)) => {
                    let decoded_bytes = 4 * u64::from(width) * u64::from(height);
                    work.expect(place, decoded_bytes)?;
                    images.push(Encoded { indices, bytes, decoded_bytes });
                }
                Err(error) => warnings.push(left_out(place, error)),
            }
        }
        Ok(Self(images))
    }

    pub fn decode(self, work: &Work) -> DecodedImages {
        let decode = |encoded: Encoded| {
            let image = encoded.decode().map_err(|error| error.to_string());
            work.decoded(encoded.decoded_bytes);
            (encoded.indices, image)
        };
        DecodedImages(self.0.into_par_iter().with_max_len(1).map(decode).collect())
    }
}

impl Encoded<'_> {
    fn decode(&self) -> std::result::Result<Image, Problem> {
        if basis::is_ktx2(&self.bytes) {
            return Ktx2::open(&self.bytes)?.transcode();
        }
        let mut reader = reader(&self.bytes)?;
        let mut limits = image::Limits::default();
        // The decoder's own allowance would refuse the largest images, above all at 16 bits.
        limits.max_alloc = limits.max_alloc.map(|allowance| allowance + 2 * self.decoded_bytes);
        reader.limits(limits);
        let texels = reader.decode()?.into_rgba8();
        Ok(Image::from_rgba8(UVec2::from(texels.dimensions()), texels.into_raw())?)
    }
}

impl DecodedImages {
    pub fn add_to(self, scene: &mut Scene, warnings: &mut Vec<Warning>) -> ImageIds {
        let mut ids = ImageIds::with_capacity(self.0.len());
        for (indices, image) in self.0 {
            match image {
                Ok(image) => {
                    let id = scene.add_image(image);
                    ids.extend(indices.into_iter().map(|index| (index, id)));
                }
                Err(problem) => warnings.push(left_out(Place("images", indices[0].get()), problem)),
            }
        }
        ids
    }
}
