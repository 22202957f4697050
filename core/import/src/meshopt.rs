//! Buffer views that `EXT_meshopt_compression` or `KHR_meshopt_compression` holds.

use meshoptimizer_rs::{Limits, Workspace, codec};

use crate::{
    Result,
    error::{Place, invalid},
    json::{Meshopt, MeshoptFilter, MeshoptMode},
};

/// The best that any of the codecs can do: 2 bits for a byte that 256 vertices share.
const MAX_EXPANSION: u64 = 1024;

/// Refuses a size that the compressed bytes cannot stand for.
pub(super) fn decoded_bytes(view: &Meshopt, place: Place) -> Result<u64> {
    let (bytes, stored) = (view.count.0.saturating_mul(view.byte_stride.0), view.byte_length.0);
    if bytes > stored * MAX_EXPANSION {
        return Err(invalid(place, format!("{stored} bytes of meshopt data cannot hold {bytes}")));
    }
    Ok(bytes)
}

/// The caller has held [`decoded_bytes`] to its limit, so the library needs none of its own.
pub(super) fn decode(view: &Meshopt, source: &[u8], place: Place) -> Result<Vec<u8>> {
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let (count, stride) = (view.count.0 as usize, view.byte_stride.0 as usize);
    let decode = match view.mode {
        MeshoptMode::Attributes => codec::decode_vertex_buffer,
        MeshoptMode::Triangles => codec::decode_index_buffer,
        MeshoptMode::Indices => codec::decode_index_sequence,
    };
    let unfilter = match view.filter {
        MeshoptFilter::None => |_: &mut [u8], _, _, _: &mut Workspace| Ok(()),
        MeshoptFilter::Octahedral => codec::decode_filter_oct,
        MeshoptFilter::Quaternion => codec::decode_filter_quat,
        MeshoptFilter::Exponential => codec::decode_filter_exp,
        MeshoptFilter::Color => codec::decode_filter_color,
    };
    let damaged = |error| invalid(place, format!("its meshopt data is damaged: {error}"));
    let mut bytes = decode(count, stride, source, workspace).map_err(damaged)?;
    unfilter(&mut bytes, count, stride, workspace).map_err(damaged)?;
    Ok(bytes)
}
