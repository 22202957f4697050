//! Timestamps at the start and the end of each pass, or of all together.

use super::resources::plain_buffer;

/// One query set serves every frame, as the queue resolves it before the next frame writes it.
pub(super) struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Timer {
    /// The most passes that a timed plan can have.
    pub(super) const MAX_PASSES: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;
    const PASS_BYTES: usize = 2 * wgpu::QUERY_SIZE as usize;

    /// `None` where the device has no timestamps.
    pub(super) fn new(device: &wgpu::Device) -> Option<Self> {
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let queries = device.create_query_set(&wgpu::QuerySetDescriptor {
                label: Some("pass times"),
                ty: wgpu::QueryType::Timestamp,
                count: wgpu::QUERY_SET_MAX_QUERIES,
            });
            let bytes = (Self::MAX_PASSES * Self::PASS_BYTES) as u64;
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            Self { queries, resolved: plain_buffer(device, "pass times", bytes, usage) }
        })
    }

    /// The two queries of the plan's pass number `pass`.
    pub(super) fn stamps(&self, pass: usize) -> Stamps<'_> {
        let start = 2 * pass as u32;
        Stamps { queries: &self.queries, start: Some(start), end: Some(start + 1) }
    }

    /// The two queries of the first pass, shared between the first and the last of `passes`.
    pub(super) fn stamps_of_all(&self, pass: usize, passes: usize) -> Option<Stamps<'_>> {
        let (start, end) = ((pass == 0).then_some(0), (pass + 1 == passes).then_some(1));
        start.or(end).map(|_| Stamps { queries: &self.queries, start, end })
    }

    /// Gathers the timestamps of the first `passes` passes into a buffer.
    pub(super) fn resolve(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        passes: usize,
    ) -> wgpu::BufferSlice<'_> {
        encoder.resolve_query_set(&self.queries, 0..2 * passes as u32, &self.resolved, 0);
        self.resolved.slice(..(passes * Self::PASS_BYTES) as u64)
    }

    /// Each pass's time, from the bytes that [`Timer::resolve`] gathered.
    pub(super) fn milliseconds(bytes: &[u8], tick_ns: f32) -> impl Iterator<Item = f64> {
        let (pairs, _) = bytes.as_chunks::<8>().0.as_chunks::<2>();
        pairs.iter().map(move |pair| {
            let [start, end] = pair.map(u64::from_le_bytes);
            // A device may reset its counter between the two.
            end.saturating_sub(start) as f64 * f64::from(tick_ns) / 1e6
        })
    }
}

/// Where one pass writes its timestamps.
#[derive(Clone, Copy)]
pub(super) struct Stamps<'a> {
    queries: &'a wgpu::QuerySet,
    start: Option<u32>,
    end: Option<u32>,
}

impl<'a> Stamps<'a> {
    pub(super) fn for_compute(self) -> wgpu::ComputePassTimestampWrites<'a> {
        wgpu::ComputePassTimestampWrites {
            query_set: self.queries,
            beginning_of_pass_write_index: self.start,
            end_of_pass_write_index: self.end,
        }
    }

    pub(super) fn for_render(self) -> wgpu::RenderPassTimestampWrites<'a> {
        wgpu::RenderPassTimestampWrites {
            query_set: self.queries,
            beginning_of_pass_write_index: self.start,
            end_of_pass_write_index: self.end,
        }
    }

    /// Records `transfer` between two empty passes, since WebGPU stamps only passes.
    pub(super) fn around(
        stamps: Option<Self>,
        encoder: &mut wgpu::CommandEncoder,
        transfer: impl FnOnce(&mut wgpu::CommandEncoder),
    ) {
        let Some(stamps) = stamps else { return transfer(encoder) };
        Self { end: None, ..stamps }.write(encoder);
        transfer(encoder);
        Self { start: None, ..stamps }.write(encoder);
    }

    fn write(self, encoder: &mut wgpu::CommandEncoder) {
        if self.start.or(self.end).is_some() {
            let timestamp_writes = Some(self.for_compute());
            encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        }
    }
}
