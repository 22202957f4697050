//! KTX2 images in the two codecs of Basis Universal, transcoded to BC7.
//!
//! What cannot sample BC7 decodes those same blocks, so every device shows the same texels. The
//! library's own front end is passed over: it links every codec and target that it has into the
//! page, and allocates whatever length a level claims.

use std::{borrow::Cow, error::Error};

use basisu::{basislz::etc1s::Etc1sTranscoder, uastc::bc7::transcode_uastc_to_bc7};
use bytemuck::{Pod, Zeroable};
use claykiln_scene::{
    scene::Image,
    texture::{Block, block_grid, mips},
};
use glam::UVec2;
use ktx2::{ColorModel, Header, LevelIndex, SupercompressionScheme};
use ruzstd::decoding::FrameDecoder;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const CUT_OFF: &str = "it is KTX2, but cut off";

/// Where the descriptor of the data format has its colour model, and its first two samples' channels.
const COLOR_MODEL_BYTE: usize = 12;
const CHANNEL_ID_BYTES: [usize; 2] = [31, 47];

fn part(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
}

pub(super) fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(&ktx2::MAGIC)
}

/// A file whose header describes one flat image.
pub(super) struct Ktx2<'a> {
    bytes: &'a [u8],
    header: Header,
    pub size: UVec2,
}

impl<'a> Ktx2<'a> {
    /// `ktx2::Reader` panics on some descriptors of the data format, of which three bytes matter here.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::from_bytes(bytes.first_chunk().ok_or(CUT_OFF)?)?;
        let size = UVec2::new(header.pixel_width, header.pixel_height);
        if size.y == 0 || header.pixel_depth > 0 || header.layer_count > 1 || header.face_count > 1
        {
            return Err("it is KTX2, but not one flat image".into());
        }
        if header.level_count > mips::level_count(size) {
            return Err(format!("{} mip levels are too many for it", header.level_count).into());
        }
        Ok(Self { bytes, header, size })
    }

    fn part(&self, offset: u64, length: u64) -> Result<&'a [u8]> {
        Ok(part(self.bytes, offset, length).ok_or(CUT_OFF)?)
    }

    fn format_byte(&self, offset: usize) -> Option<u8> {
        let ktx2::Index { dfd_byte_offset, dfd_byte_length, .. } = self.header.index;
        part(self.bytes, dfd_byte_offset.into(), dfd_byte_length.into())?.get(offset).copied()
    }

    /// If the image has just two colour channels, where a transcoded texel has the second.
    pub fn second_of_two_channels(&self) -> Option<usize> {
        // The channel ids of the Khronos Data Format Specification.
        const ETC1S_GGG: u8 = 4;
        const UASTC_RRRG: u8 = 5;
        const UASTC_RG: u8 = 6;
        let [first, second] = CHANNEL_ID_BYTES.map(|at| self.format_byte(at).map(|id| id & 0xf));
        match (ColorModel::new(self.format_byte(COLOR_MODEL_BYTE)?)?, first?, second) {
            (ColorModel::ETC1S, _, Some(ETC1S_GGG)) | (ColorModel::UASTC, UASTC_RRRG, _) => Some(3),
            (ColorModel::UASTC, UASTC_RG, _) => Some(1),
            _ => None,
        }
    }

    /// The caller has held the size to the limits.
    pub fn transcode(&self) -> Result<Image> {
        // A count of zero asks for the smaller levels to be made.
        let (index, level_count) = (self.header.index, self.header.level_count.max(1) as usize);
        let levels = self.part(Header::LENGTH as u64, (level_count * LevelIndex::LENGTH) as u64)?;
        let color_model = self.format_byte(COLOR_MODEL_BYTE).ok_or(CUT_OFF)?;
        let codebooks = match ColorModel::new(color_model) {
            Some(ColorModel::ETC1S) => {
                let global_data = self.part(index.sgd_byte_offset, index.sgd_byte_length)?;
                Some(Codebooks::read(global_data, level_count)?)
            }
            Some(ColorModel::UASTC) => None,
            _ => return Err("it is KTX2, but neither ETC1S nor UASTC".into()),
        };
        let transcode = |(level, place): (usize, LevelIndex)| {
            let data = self.part(place.byte_offset, place.byte_length)?;
            let grid = block_grid(mips::level_size(self.size, level as u32));
            let blocks = match &codebooks {
                Some(codebooks) => codebooks.transcode(level, data, grid),
                None => self.transcode_uastc(data, grid),
            };
            blocks.ok_or_else(|| format!("its mip level {level} is damaged").into())
        };
        let levels = levels.as_chunks().0.iter().map(LevelIndex::from_bytes).enumerate();
        Ok(Image::from_bc7(self.size, levels.map(transcode).collect::<Result<_>>()?)?)
    }

    fn transcode_uastc(&self, data: &[u8], grid: UVec2) -> Option<Vec<Block>> {
        let length = grid.element_product() as usize * size_of::<Block>();
        let bytes = match self.header.supercompression_scheme {
            None => Cow::from(data),
            Some(SupercompressionScheme::Zstandard) => {
                let mut bytes = vec![0; length];
                let filled = FrameDecoder::new().decode_all(data, &mut bytes).ok()?;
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
    fn read(mut rest: &[u8], level_count: usize) -> Result<Self> {
        const DAMAGED: &str = "its codebooks are damaged";
        let mut take = |length: usize| rest.split_off(..length).ok_or(DAMAGED);
        let header: GlobalHeader = bytemuck::pod_read_unaligned(take(size_of::<GlobalHeader>())?);
        let levels = take(level_count * size_of::<Slices>())?;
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
        let slice = |[offset, length]: [u32; 2]| part(data, offset.into(), length.into());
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
