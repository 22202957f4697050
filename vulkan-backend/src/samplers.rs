//! Every sampler that a plan can name.

use std::sync::Arc;

use ash::vk;
use claykiln_plan::SamplerDescription;

use crate::{
    convert,
    device::{Device, Owned},
    error::Result,
};

pub(crate) struct Samplers(Vec<Owned<vk::Sampler>>);

impl Samplers {
    pub(crate) fn new(device: &Arc<Device>) -> Result<Self> {
        let samplers = SamplerDescription::all().into_iter().map(|sampler| {
            // SAFETY: the description needs no feature.
            device
                .own("sampler", unsafe { device.create_sampler(&convert::sampler(sampler), None) })
        });
        samplers.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn get(&self, sampler: SamplerDescription) -> vk::Sampler {
        self.0[sampler.index()].raw()
    }
}
