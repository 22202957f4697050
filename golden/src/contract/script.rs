//! Writes plans by hand, and runs them.

use std::sync::Arc;

use bytemuck::Pod;
use claykiln_plan::{
    Access, Attachment, Binding, Bound, BufferDescription, BufferId, CONSTANTS_ALIGNMENT,
    ColorTargets, Draw, Format, FramePlan, Groups, ImageDescription, ImageId, ImageRegion,
    ImageShape, ImageUse, Pass, PipelineDescription, PipelineId, RasterState, Readback, Resource,
    ShaderCode, Span, TableArray, TableEntry, TableWrite, Upload, UploadTarget, Work,
    backend::{Backend, FrameResults},
};
use claykiln_scene::glam::{UVec2, UVec3};

/// A backend, and the plan that it will get next.
pub struct Script<B> {
    /// What runs the plans.
    pub backend: B,
    /// The plan so far.
    pub plan: FramePlan,
    next_id: u32,
}

/// Binds `resource` for reading.
pub fn read(resource: impl Into<Resource>) -> Bound {
    Bound::Resource(resource.into(), Access::Read)
}

/// Binds `resource` for writing.
pub fn write(resource: impl Into<Resource>) -> Bound {
    Bound::Resource(resource.into(), Access::Write)
}

/// The readback at `index`, as 32-bit words.
pub fn words(results: &FrameResults, index: usize) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&results.readbacks[index])
}

/// A compute pipeline, or with `raster` a render pipeline.
pub fn request(wgsl: &str, raster: Option<RasterState>) -> PipelineDescription {
    let shader = ShaderCode::from_wgsl("script", wgsl).unwrap_or_else(|error| panic!("{error}"));
    PipelineDescription { shader: Arc::new(shader), raster }
}

impl<B: Backend> Script<B> {
    /// Starts plan 0 for a newly opened backend.
    pub fn new(backend: B) -> Self {
        Self { backend, plan: FramePlan::default(), next_id: 0 }
    }

    fn id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Creates a compute pipeline, or with `raster` a render pipeline.
    pub fn pipeline(&mut self, wgsl: &str, raster: Option<RasterState>) -> PipelineId {
        self.requested(request(wgsl, raster))
    }

    /// Creates any pipeline.
    pub fn requested(&mut self, request: PipelineDescription) -> PipelineId {
        let id = PipelineId(self.id());
        self.plan.pipelines.push((id, request));
        id
    }

    /// Has a pipeline built in the background.
    pub fn later(&mut self, request: PipelineDescription) -> PipelineId {
        let id = PipelineId(self.id());
        self.plan.later_pipelines.push((id, request));
        id
    }

    /// Points a slot of the table at `entry`.
    pub fn point(&mut self, array: TableArray, slot: u32, entry: TableEntry) {
        self.plan.table_writes.push(TableWrite { array, slot, entry });
    }

    /// Adds `data` to the ring.
    pub fn ring<T: Pod>(&mut self, data: &[T]) -> Span {
        append(&mut self.plan.constants, 4, data)
    }

    /// Creates a buffer that holds `words`.
    pub fn buffer(&mut self, words: &[u32]) -> BufferId {
        let id = BufferId(self.id());
        let bytes = size_of_val(words) as u64;
        self.plan.buffers.push((id, BufferDescription { name: "script", bytes }));
        self.upload(UploadTarget::Buffer(id, 0), words);
        id
    }

    /// Creates an image of one level with no layers.
    pub fn image(&mut self, format: Format, size: [u32; 2], usage: ImageUse) -> ImageId {
        let size = size.into();
        self.described(ImageDescription {
            name: "script",
            format,
            size,
            levels: 1,
            shape: ImageShape::Flat,
            usage,
        })
    }

    /// Creates any image.
    pub fn described(&mut self, image: ImageDescription) -> ImageId {
        let id = ImageId(self.id());
        self.plan.images.push((id, image));
        id
    }

    /// Creates a texture of one row of `Rgba8Unorm` texels.
    pub fn texture(&mut self, texels: &[u32]) -> ImageId {
        let size = UVec2::new(texels.len() as u32, 1);
        let id = self.image(Format::Rgba8Unorm, size.into(), ImageUse::Texture);
        let all = ImageRegion { level: 0, layer: 0, origin: UVec2::ZERO, size };
        self.upload(UploadTarget::Image(id, all), texels);
        id
    }

    /// Sends `data` to `target`.
    pub fn upload<T: Pod>(&mut self, target: UploadTarget, data: &[T]) {
        let bytes = append(&mut self.plan.upload_bytes, 16, data);
        self.plan.uploads.push(Upload { target, bytes });
    }

    /// Adds a uniform block.
    pub fn constants<T: Pod>(&mut self, block: [T; 4]) -> Bound {
        Bound::Constants(append(&mut self.plan.constants, CONSTANTS_ALIGNMENT, &block))
    }

    /// Adds the bindings of one dispatch or draw.
    pub fn bindings(&mut self, bound: &[Bound]) -> Span {
        let span = Span { start: self.plan.bindings.len(), len: bound.len() };
        self.plan.bindings.extend(bound.iter().map(|&to| Binding { name: "script", to }));
        span
    }

    /// Adds a pass.
    pub fn pass(&mut self, name: &'static str, work: Work) {
        self.plan.passes.push(Pass { name, work });
    }

    /// Adds a dispatch of one workgroup.
    pub fn dispatch(&mut self, pipeline: PipelineId, bound: &[Bound]) {
        let bindings = self.bindings(bound);
        self.pass(
            "dispatch",
            Work::Compute { pipeline, bindings, groups: Groups::Direct(UVec3::ONE) },
        );
    }

    /// Adds a render pass.
    pub fn render(
        &mut self,
        colors: impl IntoIterator<Item = Attachment>,
        depth: Option<Attachment>,
        draws: &[Draw],
    ) {
        let colors = ColorTargets::new(&Vec::from_iter(colors));
        let span = Span { start: self.plan.draws.len(), len: draws.len() };
        self.plan.draws.extend(draws);
        self.pass("render", Work::Render { colors, depth, draws: span });
    }

    /// Reads back the first `words` of `buffer`.
    pub fn read_back(&mut self, buffer: BufferId, words: u64) {
        self.plan.readbacks.push(Readback::Buffer { buffer, offset: 0, bytes: 4 * words });
    }

    /// Submits the plan without waiting, and starts the next.
    pub fn submit(&mut self) {
        self.backend.submit(&self.plan).unwrap_or_else(|error| panic!("{error}"));
        self.plan = FramePlan { number: self.plan.number + 1, ..FramePlan::default() };
    }

    /// Waits, and gives the results of every submitted plan that has not been collected.
    pub async fn collect(&mut self) -> Vec<FrameResults> {
        self.backend.finish().await.unwrap_or_else(|error| panic!("{error}"));
        let next = || {
            let mut results = FrameResults::default();
            let found =
                self.backend.collect(&mut results).unwrap_or_else(|error| panic!("{error}"));
            found.then_some(results)
        };
        std::iter::from_fn(next).collect()
    }

    /// Submits the plan, waits, and gives its results.
    pub async fn run(&mut self) -> FrameResults {
        self.submit();
        self.collect().await.pop().expect("a finished plan has results")
    }
}

fn append<T: Pod>(bytes: &mut Vec<u8>, alignment: usize, data: &[T]) -> Span {
    let start = bytes.len().next_multiple_of(alignment);
    bytes.resize(start, 0);
    bytes.extend_from_slice(bytemuck::cast_slice(data));
    Span { start, len: bytes.len() - start }
}
