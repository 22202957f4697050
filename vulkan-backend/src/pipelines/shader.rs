//! A shader on the device, with a pipeline cache of its own.
//!
//! Its clones find its compiled code there, and threads on other shaders never contend for it.

use std::{
    ffi::CString,
    sync::{Arc, Mutex},
};

use ash::{prelude::VkResult, vk};
use claykiln_plan::{ShaderCode, backend::DeviceError, pipeline_sort::CacheState};

use super::{
    bundles::{Bundles, DriverCache, Gain, driver_cache},
    layout::Layout,
    pipeline::{Key, Pipeline, PipelineInputs},
    stored::{Entry, Kept, fingerprint},
};
use crate::{
    device::{Device, Owned, lock},
    error::Result,
    spirv,
};

pub(super) struct Shader {
    code: Arc<ShaderCode>,
    module: Owned<vk::ShaderModule>,
    entry_points: Vec<(vk::ShaderStageFlags, CString)>,
    layout: Arc<Layout>,
    cache: DriverCache,
    spirv: Vec<u32>,
    /// The pipelines that the shelf has, with their code.
    stored: Vec<(Kept, Arc<DriverCache>)>,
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
        bundles: Option<&Bundles>,
    ) -> Result<Self> {
        let found = bundles.map_or(Ok(None), |bundles| bundles.arena.entry(code));
        let mut was_damaged = found.is_err();
        let Entry { spirv, pipelines } = match found {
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
        let with_code = |kept: Kept| {
            let opened = bundles?.open(kept.bundle).inspect_err(|_| was_damaged = true);
            Some((kept, opened.ok()??))
        };
        let stored = pipelines.into_iter().filter_map(with_code).collect();
        Ok(Self {
            code: code.clone(),
            module,
            entry_points: spirv::entry_points(&spirv),
            layout,
            cache: driver_cache(device, &code.name, &[])?,
            spirv,
            stored,
            was_damaged,
            compiled: Mutex::default(),
        })
    }

    /// Where the code of a pipeline should be.
    pub(super) fn bundle_of(&self, key: Key) -> Option<&DriverCache> {
        let mut stored = self.stored.iter();
        stored.find(|(kept, _)| kept.fingerprint == fingerprint(key)).map(|(_, bundle)| &**bundle)
    }

    /// The pipeline, if the driver can make it from `bundle` without compiling.
    pub(super) fn cached(
        &self,
        device: &Arc<Device>,
        key: Key,
        bundle: &DriverCache,
    ) -> Result<Option<Pipeline>> {
        let flags = vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED;
        match self.create(device, key, bundle, flags)? {
            Err(vk::Result::PIPELINE_COMPILE_REQUIRED) => Ok(None),
            made => self.own(device, key, made).map(Some),
        }
    }

    pub(super) fn compile(&self, device: &Arc<Device>, key: Key) -> Result<Pipeline> {
        lock(&self.compiled).push(fingerprint(key));
        let made = self.create(device, key, &self.cache, vk::PipelineCreateFlags::empty())?;
        self.own(device, key, made)
    }

    /// Hands over whatever it has gained, and says what the shelf had.
    pub(super) fn store(self, device: &Device, bundles: &Bundles) -> CacheState {
        let fingerprints = std::mem::take(&mut *lock(&self.compiled));
        let (recompiled, pipelines): (Vec<_>, _) = (self.stored.iter().map(|&(kept, _)| kept))
            .partition(|kept| fingerprints.contains(&kept.fingerprint));
        // Some drivers keep no code, and so compile every time with nothing to show for it.
        if fingerprints.is_empty()
            || (recompiled.len() == fingerprints.len() && !self.has_code(device))
        {
            return CacheState::Warm;
        }
        let Self { code, spirv, cache, was_damaged, .. } = self;
        bundles.add(Gain { code, entry: Entry { spirv, pipelines }, fingerprints, cache });
        if was_damaged { CacheState::Rejected } else { CacheState::Cold }
    }

    fn has_code(&self, device: &Device) -> bool {
        // SAFETY: the cache is this device's.
        let data = unsafe { device.get_pipeline_cache_data(self.cache.raw()) };
        data.is_ok_and(|data| data.len() > size_of::<vk::PipelineCacheHeaderVersionOne>())
    }

    /// The outer error is the request's, and the inner one the driver's.
    fn create(
        &self,
        device: &Device,
        key: Key,
        cache: &DriverCache,
        flags: vk::PipelineCreateFlags,
    ) -> Result<VkResult<vk::Pipeline>> {
        let stages = Vec::from_iter(self.entry_points.iter().map(|(stage, name)| {
            let info = vk::PipelineShaderStageCreateInfo::default();
            info.stage(*stage).module(self.module.raw()).name(name)
        }));
        let has = |wanted| stages.iter().any(|info| info.stage == wanted);
        let inputs = PipelineInputs {
            stages: &stages,
            layout: self.layout.raw.raw(),
            cache: cache.raw(),
            flags,
        };
        match (key.baked.raster, &stages[..]) {
            (None, [_]) if has(vk::ShaderStageFlags::COMPUTE) => Ok(inputs.compute(device)),
            (Some(state), _) if has(vk::ShaderStageFlags::VERTEX) => {
                Ok(inputs.render(device, state, key.dynamic))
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
