//! Writes KTX2 files whose blocks are each of one colour, from the specifications of the container
//! and of Basis Universal's two codecs.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};

/// Bits, least significant first.
#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn number(&mut self, value: usize, width: usize) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    /// A Huffman table in which every symbol has a code of `width` bits.
    fn table(&mut self, width: usize) {
        const LENGTHS: [usize; 21] =
            [17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16];
        self.number(1 << width, 14);
        self.number(LENGTHS.len(), 5);
        LENGTHS.iter().for_each(|&length| self.number((length == width).into(), 3));
        self.0.extend(vec![false; 1 << width]);
    }

    /// A symbol of such a table. Codes start with their highest bit.
    fn symbol(&mut self, value: usize, width: usize) {
        self.0.extend((0..width).rev().map(|bit| value >> bit & 1 == 1));
    }

    fn bytes(&self) -> Vec<u8> {
        let byte = |bits: &[bool]| bits.iter().rfold(0, |high, &low| high << 1 | u8::from(low));
        self.0.chunks(8).map(byte).collect()
    }
}

fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
}

pub struct Ktx2File {
    pub size: [usize; 2],
    pub channel_ids: &'static [usize],
    pub color_model: usize,
    pub scheme: usize,
    pub global_data: Vec<u8>,
    pub levels: Vec<Vec<u8>>,
}

impl Ktx2File {
    /// Each level is its blocks' colours, row by row.
    pub fn uastc(size: [usize; 2], levels: &[&[[u8; 4]]]) -> Self {
        const SOLID_MODE: u128 = 0x17;
        let block = |&rgba| (SOLID_MODE | u128::from(u32::from_le_bytes(rgba)) << 5).to_le_bytes();
        let levels = levels.iter().map(|level| level.iter().flat_map(block).collect()).collect();
        Self {
            size,
            channel_ids: &[0],
            color_model: 166,
            scheme: 0,
            global_data: Vec::new(),
            levels,
        }
    }

    pub fn with_zstd(self) -> Self {
        let compress = |level: &Vec<u8>| compress_to_vec(&level[..], CompressionLevel::Fastest);
        Self { scheme: 2, levels: self.levels.iter().map(compress).collect(), ..self }
    }

    /// One level of one row of blocks. `color` and `alpha` say which of the 5-bit `endpoints` each
    /// block has, and every texel adds the smallest step up, which is 2.
    pub fn etc1s(endpoints: &[[usize; 3]], color: &[usize], alpha: &[usize]) -> Self {
        let [mut palette, mut selectors, mut tables] = <[Bits; 3]>::default();
        [5, 5, 5, 3].into_iter().for_each(|width| palette.table(width));
        palette.number(0, 1);
        for (last, endpoint) in [[16; 3]].iter().chain(endpoints).zip(endpoints) {
            palette.symbol(0, 3);
            (0..3).for_each(|channel| palette.symbol(32 + endpoint[channel] - last[channel], 5));
        }
        // One selector, stored raw.
        selectors.number(0b100, 3);
        selectors.number(0xaaaa_aaaa, 32);
        [8, 4, 1, 1].into_iter().for_each(|width| tables.table(width));
        tables.number(1, 13);

        let [color_slice, alpha_slice] = [color, alpha].map(|blocks| {
            const ALL_FOUR_ARE_DELTAS: usize = 0xff;
            let mut slice = Bits::default();
            for (x, (last, block)) in [0].iter().chain(blocks).zip(blocks).enumerate() {
                if x % 2 == 0 {
                    slice.symbol(ALL_FOUR_ARE_DELTAS, 8);
                }
                slice.symbol((endpoints.len() + block - last) % endpoints.len(), 4);
                slice.symbol(0, 1);
            }
            slice.bytes()
        });
        let parts = [palette, selectors, tables].map(|part| part.bytes());
        let header = [endpoints.len() | 1 << 16, parts[0].len(), parts[1].len(), parts[2].len(), 0];
        let slices = [0, 0, color_slice.len(), color_slice.len(), alpha_slice.len()];
        Self {
            size: [4 * color.len(), 4],
            channel_ids: &[0],
            color_model: 163,
            scheme: 1,
            global_data: [words(&header), words(&slices), parts.concat()].concat(),
            levels: vec![[color_slice, alpha_slice].concat()],
        }
    }

    /// An ETC1S file whose two slices are red and green.
    pub fn of_two_channels(self) -> Self {
        Self { channel_ids: &[3, 4], ..self }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let Self {
            size: [width, height], color_model, scheme, ref global_data, ref levels, ..
        } = *self;
        let block_bytes = 24 + 16 * self.channel_ids.len();
        let mut format =
            words(&[4 + block_bytes, 0, block_bytes << 16 | 2, color_model, 0x0303, 0, 0]);
        self.channel_ids.iter().for_each(|id| format.extend(words(&[id << 24, 0, 0, 0])));
        let format_at = 80 + 24 * levels.len();
        let global_at = format_at + format.len();
        let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
        file.extend(words(&[0, 1, width, height, 0, 0, 1, levels.len(), scheme]));
        file.extend(words(&[format_at, format.len(), 0, 0, global_at, 0, global_data.len(), 0]));
        let mut level_at = global_at + global_data.len();
        for level in levels {
            file.extend(words(&[level_at, 0, level.len(), 0, 0, 0]));
            level_at += level.len();
        }
        [file, format, global_data.clone(), levels.concat()].concat()
    }
}
