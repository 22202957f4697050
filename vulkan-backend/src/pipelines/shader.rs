//! A shader on the device, with a pipeline cache of its own.
//!
//! Its clones find its compiled code there, threads on other shaders never contend for it, and a
//! new shader adds one entry to the disk and rewrites none.

use std::ffi::CString;
use std::sync::{Arc, Mutex};

use ash::prelude::VkResult;
use ash::vk;
use claykiln_core::backend::DeviceError;
use claykiln_core::pipeline_sort::CacheState;
use claykiln_core::plan::ShaderCode;

use super::layout::Layout;
use super::pipeline::{Key, Pipeline, Recipe};
use super::stored::{Entry, Shelf, fingerprint};
use crate::device::{Device, Owned, lock};
use crate::error::Result;
use crate::spirv;

pub(super) struct Shader {
    code: Arc<ShaderCode>,
    module: Owned<vk::ShaderModule>,
    entry_points: Vec<(vk::ShaderStageFlags, CString)>,
    layout: Arc<Layout>,
    cache: Owned<vk::PipelineCache>,
    spirv: Vec<u32>,
    /// The pipelines that the shelf had, and the length of the driver's data for them.
    stored: (Vec<u64>, usize),
    was_damaged: bool,
    /// The pipelines that have had to be compiled since.
    compiled: Mutex<Vec<u64>>,
}

impl Shader {
    /// Parses `code` only if the shelf does not hold it.
    pub(super) fn load(
        device: &Arc<Device>,
        code: &Arc<ShaderCode>,
        layout: Arc<Layout>,
        shelf: Option<&Shelf>,
    ) -> Result<Self> {
        let found = shelf.map_or(Ok(None), |shelf| shelf.get(code));
        let was_damaged = found.is_err();
        let Entry { spirv, pipelines, driver_data } = match found {
            Ok(Some(entry)) => entry,
            _ => {
                let spirv = spirv::compile(code, device.adapter.info.limits.table_slots)?;
                Entry { spirv, ..Entry::default() }
            }
        };
        let module = vk::ShaderModuleCreateInfo::default().code(&spirv);
        // SAFETY: naga wrote the code from a validated module, and the checksum shows it unchanged.
        let module =
            device.own(&code.name, unsafe { device.create_shader_module(&module, None) })?;
        let cache = vk::PipelineCacheCreateInfo::default().initial_data(&driver_data);
        // SAFETY: the data is empty, or the key and the checksum show it to be this driver's own.
        let cache =
            device.own(&code.name, unsafe { device.create_pipeline_cache(&cache, None) })?;
        Ok(Self {
            code: code.clone(),
            module,
            entry_points: spirv::entry_points(&spirv),
            layout,
            cache,
            spirv,
            stored: (pipelines, driver_data.len()),
            was_damaged,
            compiled: Mutex::default(),
        })
    }

    /// Whether [`cached`](Self::cached) is worth trying.
    pub(super) fn has_cached(&self, key: Key) -> bool {
        self.stored.0.contains(&fingerprint(key))
    }

    /// The pipeline, if the driver can make it without compiling.
    pub(super) fn cached(&self, device: &Arc<Device>, key: Key) -> Result<Option<Pipeline>> {
        let flags = vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED;
        match self.create(device, key, flags)? {
            Err(vk::Result::PIPELINE_COMPILE_REQUIRED) => Ok(None),
            made => self.own(device, key, made).map(Some),
        }
    }

    pub(super) fn compile(&self, device: &Arc<Device>, key: Key) -> Result<Pipeline> {
        lock(&self.compiled).push(fingerprint(key));
        self.own(device, key, self.create(device, key, vk::PipelineCreateFlags::empty())?)
    }

    /// Rewrites its entry if that has gained anything, and says what the shelf had.
    pub(super) fn store(&self, device: &Device, shelf: &Shelf) -> CacheState {
        let compiled = lock(&self.compiled);
        if compiled.is_empty() {
            return CacheState::Warm;
        }
        // SAFETY: the cache is this device's.
        let driver_data = unsafe { device.get_pipeline_cache_data(self.cache.raw()) };
        let driver_data = driver_data.unwrap_or_default();
        let (known, known_bytes) = &self.stored;
        let gained = compiled.iter().filter(|pipeline| !known.contains(pipeline));
        let pipelines = Vec::from_iter(known.iter().chain(gained).copied());
        // Some drivers keep no code, and so compile every time with nothing to show for it.
        if pipelines.len() == known.len() && driver_data.len() <= *known_bytes {
            return CacheState::Warm;
        }
        shelf.put(&self.code, &Entry { spirv: self.spirv.clone(), pipelines, driver_data });
        if self.was_damaged { CacheState::Rejected } else { CacheState::Cold }
    }

    /// The outer error is the request's, and the inner one the driver's.
    fn create(
        &self,
        device: &Device,
        key: Key,
        flags: vk::PipelineCreateFlags,
    ) -> Result<VkResult<vk::Pipeline>> {
        let stages = Vec::from_iter(self.entry_points.iter().map(|(stage, name)| {
            let info = vk::PipelineShaderStageCreateInfo::default();
            info.stage(*stage).module(self.module.raw()).name(name)
        }));
        let has = |wanted| stages.iter().any(|info| info.stage == wanted);
        let recipe = Recipe {
            stages: &stages,
            layout: self.layout.raw.raw(),
            cache: self.cache.raw(),
            flags,
        };
        match (key.baked.raster, &stages[..]) {
            (None, [_]) if has(vk::ShaderStageFlags::COMPUTE) => Ok(recipe.compute(device)),
            (Some(state), _) if has(vk::ShaderStageFlags::VERTEX) => {
                Ok(recipe.render(device, state, key.dynamic))
            }
            _ => Err(DeviceError::Driver(format!(
                "shader `{}` lacks its entry point",
                self.code.name
            ))),
        }
    }

    fn own(
        &self,
        device: &Arc<Device>,
        key: Key,
        made: VkResult<vk::Pipeline>,
    ) -> Result<Pipeline> {
        let raw = device.own(&self.code.name, made)?;
        Ok(Pipeline { raw, layout: self.layout.clone(), dynamic: key.dynamic })
    }
}
