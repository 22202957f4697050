//! KTX2 images in the two codecs of Basis Universal, transcoded to BC7.
//!
//! What cannot sample BC7 decodes those same blocks, so every device shows the same texels. The
//! library's own front end is passed over: it links every codec and target that it has into the
//! page, and allocates whatever length a level claims.

use std::{borrow::Cow, error::Error};

use basisu::{basislz::etc1s::Etc1sTranscoder, uastc::bc7::transcode_uastc_to_bc7};
use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use ktx2::{ColorModel, SupercompressionScheme};
use ruzstd::decoding::FrameDecoder;

use crate::{
    mips,
    scene::{Block, Image, block_grid},
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub(super) fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(&ktx2::MAGIC)
}

/// A file whose header describes one flat image.
pub(super) struct Ktx2<'a> {
    reader: ktx2::Reader<&'a [u8]>,
    pub size: UVec2,
}

impl<'a> Ktx2<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let reader = ktx2::Reader::new(bytes).map_err(|error| format!("KTX2: {error}"))?;
        let header = reader.header();
        let size = UVec2::new(header.pixel_width, header.pixel_height);
        if size.y == 0 || header.pixel_depth > 0 || header.layer_count > 1 || header.face_count > 1
        {
            return Err("it is KTX2, but not one flat image".into());
        }
        if header.level_count > mips::level_count(size) {
            return Err(format!("{} mip levels are too many for it", header.level_count).into());
        }
        Ok(Self { reader, size })
    }

    /// The caller has held the size to the limits.
    pub fn transcode(&self) -> Result<Image> {
        let codebooks = match self.reader.color_model() {
            Some(ColorModel::ETC1S) => Some(Codebooks::read(&self.reader)?),
            Some(ColorModel::UASTC) => None,
            _ => return Err("it is KTX2, but neither ETC1S nor UASTC".into()),
        };
        let transcode = |(index, level): (usize, ktx2::Level)| {
            let grid = block_grid(mips::level_size(self.size, index as u32));
            let blocks = match &codebooks {
                Some(codebooks) => codebooks.transcode(index, level.data, grid),
                None => self.transcode_uastc(&level, grid),
            };
            blocks.ok_or_else(|| format!("its mip level {index} is damaged").into())
        };
        let levels = self.reader.levels().enumerate().map(transcode).collect::<Result<_>>()?;
        Ok(Image::from_bc7(self.size, levels)?)
    }

    fn transcode_uastc(&self, level: &ktx2::Level, grid: UVec2) -> Option<Vec<Block>> {
        let length = grid.element_product() as usize * size_of::<Block>();
        let bytes = match self.reader.header().supercompression_scheme {
            None => Cow::from(level.data),
            Some(SupercompressionScheme::Zstandard) => {
                let mut bytes = vec![0; length];
                let filled = FrameDecoder::new().decode_all(level.data, &mut bytes).ok()?;
                bytes.truncate(filled);
                bytes.into()
            }
            Some(_) => return None,
        };
        bytes.get(..length)?.as_chunks().0.iter().map(transcode_uastc_to_bc7).collect()
    }
}

/// `BasisLZ Global Data` in the KTX2 specification starts with this.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct GlobalHeader {
    endpoint_count: u16,
    selector_count: u16,
    endpoint_bytes: u32,
    selector_bytes: u32,
    table_bytes: u32,
    extended_bytes: u32,
}

/// Where a level's data has its colour and its alpha, each as an offset and a length.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slices {
    flags: u32,
    color: [u32; 2],
    alpha: [u32; 2],
}

/// What the levels of an ETC1S image share.
struct Codebooks {
    transcoder: Etc1sTranscoder,
    levels: Vec<Slices>,
}

impl Codebooks {
    fn read(reader: &ktx2::Reader<&[u8]>) -> Result<Self> {
        const DAMAGED: &str = "its codebooks are damaged";
        let mut rest = reader.supercompression_global_data();
        let mut take = |length: usize| rest.split_off(..length).ok_or(DAMAGED);
        let header: GlobalHeader = bytemuck::pod_read_unaligned(take(size_of::<GlobalHeader>())?);
        let levels = take(reader.levels().len() * size_of::<Slices>())?;
        let endpoints = take(header.endpoint_bytes as usize)?;
        let selectors = take(header.selector_bytes as usize)?;
        let tables = take(header.table_bytes as usize)?;

        let mut transcoder = Etc1sTranscoder::new();
        let counts = [header.endpoint_count, header.selector_count].map(u32::from);
        if !transcoder.decode_palettes(counts[0], endpoints, counts[1], selectors)
            || !transcoder.decode_tables(tables)
        {
            return Err(DAMAGED.into());
        }
        Ok(Self { transcoder, levels: bytemuck::pod_collect_to_vec(levels) })
    }

    fn transcode(&self, level: usize, data: &[u8], grid: UVec2) -> Option<Vec<Block>> {
        /// The filter smooths colour across blocks, and so departs from what the file holds.
        const FILTER_CHROMA: bool = false;
        let slice =
            |[offset, length]: [u32; 2]| data.get(offset as usize..)?.get(..length as usize);
        let (color, alpha) = (slice(self.levels[level].color)?, slice(self.levels[level].alpha)?);
        let mut blocks = vec![Block::default(); grid.element_product() as usize];
        let (etc1s, out) = (&self.transcoder, blocks.as_flattened_mut());
        if alpha.is_empty() {
            etc1s.transcode_slice_bc7(color, grid.x, grid.y, FILTER_CHROMA, None, out)?;
        } else {
            etc1s.transcode_image_bc7_rgba(
                color,
                alpha,
                grid.x,
                grid.y,
                FILTER_CHROMA,
                None,
                out,
            )?;
        }
        Some(blocks)
    }
}
