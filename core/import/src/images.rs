//! Images, told apart by their contents and never by a name or a MIME type. One that is missing or
//! damaged costs its textures and a warning.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
    io::Cursor,
};

use claykiln_scene::scene::{Image, ImageId, Scene};
use glam::{UVec2, Vec2};
use image::{ImageFormat, ImageReader, ImageResult};
use rayon::prelude::*;

use crate::{
    ImportError, Result, Warning,
    basis::{self, Ktx2},
    buffers::Buffers,
    error::{Place, invalid, too_large, warning},
    json::{self, Index},
    memory,
    uri::Files,
    work::Work,
};

/// The id of each of the file's images that was decoded.
pub(super) type ImageIds = HashMap<Index, ImageId>;

/// The images that a texture can be read from, best first. Each is the fallback of the one before.
pub(super) fn sources_of(texture: &json::Texture) -> impl Iterator<Item = Index> + use<> {
    let json::TextureExtensions { basis, webp } = &texture.extensions;
    [basis.source, webp.source, texture.source].into_iter().flatten()
}

/// A texture that some material reads.
pub(super) struct UsedTexture<'a> {
    pub json: &'a json::Texture,
    pub is_normal_map: bool,
}

/// Gets an image for each texture. A fallback is read only once the image before it has failed.
pub(super) struct Images<'a> {
    textures: Vec<UsedTexture<'a>>,
    tried: BTreeSet<Index>,
    problems: BTreeMap<Index, String>,
    /// Each with the file's images that have its source.
    decoded: Vec<(Vec<Index>, Image)>,
}

/// An image whose header has been read and is within the limits.
pub(super) struct Encoded<'a> {
    indices: Vec<Index>,
    bytes: Cow<'a, [u8]>,
    decoded_bytes: u64,
    is_normal_map: bool,
}

fn reader(bytes: &[u8]) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
    Ok(ImageReader::new(Cursor::new(bytes)).with_guessed_format()?)
}

type Problem = Box<dyn std::error::Error + Send + Sync>;

/// A PNG of one bit a texel, at the best that deflate can do. A JPEG holds fewer.
const MAX_TEXELS_A_BYTE: u64 = 8 * 1032;

/// Reads the header alone. A decoder would allocate the whole image before it missed the data.
fn size_of_image(bytes: &[u8]) -> std::result::Result<(u32, u32), Problem> {
    if basis::is_ktx2(bytes) {
        return Ok(Ktx2::open(bytes)?.size.into());
    }
    let reader = reader(bytes)?;
    // A WebP of one colour has the same length at any size.
    let has_bound = reader.format() != Some(ImageFormat::WebP);
    let (width, height) = reader.into_dimensions()?;
    let is_short = u64::from(width) * u64::from(height) > bytes.len() as u64 * MAX_TEXELS_A_BYTE;
    if has_bound && is_short && width.max(height) <= Image::MAX_SIDE {
        return Err(format!("{} bytes cannot hold {width}x{height} texels", bytes.len()).into());
    }
    Ok((width, height))
}

impl<'a> Images<'a> {
    pub fn new(textures: Vec<UsedTexture<'a>>) -> Self {
        let (tried, problems, decoded) = Default::default();
        Self { textures, tried, problems, decoded }
    }

    /// The best image that `texture` has left.
    fn best_of(&self, texture: &UsedTexture) -> Option<Index> {
        sources_of(texture.json).find(|image| !self.problems.contains_key(image))
    }

    /// Whether some texture's best image is yet to be read.
    pub fn have_more(&self) -> bool {
        self.textures.iter().filter_map(|it| self.best_of(it)).any(|it| !self.tried.contains(&it))
    }

    /// Fetches those images, and holds them to the limits.
    pub fn load<'b>(
        &mut self,
        buffers: &'b Buffers,
        files: &mut Files,
        work: &mut Work,
    ) -> Result<Vec<Encoded<'b>>> {
        let mut wanted: BTreeMap<Index, bool> = BTreeMap::new();
        for texture in &self.textures {
            if let Some(image) = self.best_of(texture).filter(|it| !self.tried.contains(it)) {
                *wanted.entry(image).or_default() |= texture.is_normal_map;
            }
        }
        self.tried.extend(wanted.keys());

        let mut sources: Vec<Encoded> = Vec::new();
        let mut known: HashMap<_, usize> = HashMap::new();
        for (index, is_normal_map) in wanted {
            let (image, place) = (&buffers.file.images[index.get()], Place("images", index.get()));
            if let Some(&source) = known.get(image) {
                sources[source].indices.push(index);
                sources[source].is_normal_map |= is_normal_map;
                continue;
            }
            let bytes = match (&image.uri, image.buffer_view) {
                (_, Some(view)) => Ok(buffers.view(view, place)?.into()),
                (Some(uri), None) => files.fetch(place, uri, work).map(Cow::from),
                (None, None) => Err(invalid(place, "it has neither a URI nor a buffer view")),
            };
            match bytes {
                Ok(bytes) => {
                    if let Cow::Owned(file) = &bytes {
                        work.reserve(place, file.len() as u64)?;
                    }
                    known.insert(image, sources.len());
                    let indices = vec![index];
                    sources.push(Encoded { indices, bytes, decoded_bytes: 0, is_normal_map });
                }
                Err(ImportError::Invalid { problem, .. }) => self.fail(&[index], problem),
                Err(refusal) => return Err(refusal),
            }
        }
        self.measure(sources, work)
    }

    fn measure<'b>(&mut self, all: Vec<Encoded<'b>>, work: &mut Work) -> Result<Vec<Encoded<'b>>> {
        let sizes: Vec<_> = all.par_iter().map(|source| size_of_image(&source.bytes)).collect();
        let mut sound = Vec::with_capacity(all.len());
        for (source, size) in all.into_iter().zip(sizes) {
            let place = Place("images", source.indices[0].get());
            match size {
                Ok((width, height)) if width.max(height) > Image::MAX_SIDE => {
                    let problem =
                        format!("{width}x{height}; the limit is {} a side", Image::MAX_SIDE);
                    return Err(too_large(place, problem));
                }
                Ok((width, height)) => {
                    let decoded_bytes = memory::TEXEL_BYTES * u64::from(width) * u64::from(height);
                    work.expect(place, decoded_bytes)?;
                    sound.push(Encoded { decoded_bytes, ..source });
                }
                Err(error) => self.fail(&source.indices, error),
            }
        }
        Ok(sound)
    }

    pub fn decode(&mut self, encoded: Vec<Encoded>, work: &Work) {
        let decode = |encoded: Encoded| {
            let image = encoded.decode();
            work.decoded(encoded.decoded_bytes);
            (encoded.indices, image)
        };
        let outcomes: Vec<_> = encoded.into_par_iter().with_max_len(1).map(decode).collect();
        for (indices, image) in outcomes {
            match image {
                Ok(image) => self.decoded.push((indices, image)),
                Err(error) => self.fail(&indices, error),
            }
        }
    }

    fn fail(&mut self, indices: &[Index], problem: impl std::fmt::Display) {
        self.problems.extend(indices.iter().map(|&index| (index, problem.to_string())));
    }

    pub fn add_to(self, scene: &mut Scene, warnings: &mut Vec<Warning>) -> ImageIds {
        let bare = self.textures.iter().filter(|texture| self.best_of(texture).is_none());
        let missed: BTreeSet<_> = bare.flat_map(|texture| sources_of(texture.json)).collect();
        warnings.extend(self.problems.iter().map(|(index, problem)| {
            let outcome =
                if missed.contains(index) { "are left out" } else { "use their fallback" };
            warning(Place("images", index.get()), format!("{problem}; its textures {outcome}"))
        }));
        let mut ids = ImageIds::with_capacity(self.decoded.len());
        for (indices, image) in self.decoded {
            let id = scene.add_image(image);
            ids.extend(indices.into_iter().map(|index| (index, id)));
        }
        ids
    }
}

impl Encoded<'_> {
    fn decode(&self) -> std::result::Result<Image, Problem> {
        if basis::is_ktx2(&self.bytes) {
            return self.decode_ktx2();
        }
        let mut reader = reader(&self.bytes)?;
        let mut limits = image::Limits::default();
        // The decoder's own allowance would refuse the largest images, above all at 16 bits.
        limits.max_alloc = limits.max_alloc.map(|allowance| allowance + self.decoded_bytes);
        reader.limits(limits);
        let texels = reader.decode()?.into_rgba8();
        Ok(Image::from_rgba8(UVec2::from(texels.dimensions()), texels.into_raw())?)
    }

    /// An image of two channels becomes red and green. A normal map's z follows from them.
    fn decode_ktx2(&self) -> std::result::Result<Image, Problem> {
        let file = Ktx2::open(&self.bytes)?;
        let image = file.transcode()?;
        let Some(second) = file.second_of_two_channels() else { return Ok(image) };
        let spread = |texel: &[u8; 4]| {
            let [x, y] = [texel[0], texel[second]];
            let aside = Vec2::new(x.into(), y.into()) / 127.5 - 1.0;
            let z = 127.5 * (1.0 + (1.0 - aside.length_squared()).max(0.0).sqrt());
            [x, y, if self.is_normal_map { z.round() as u8 } else { 0 }, u8::MAX]
        };
        Ok(Image::from_rgba8(image.size(), image.pixels().iter().flat_map(spread).collect())?)
    }
}
