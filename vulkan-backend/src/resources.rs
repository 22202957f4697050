//! The buffers and images that plans have created, by id.

use std::sync::Arc;

use claykiln_plan::{BufferDescription, FramePlan, Resource, backend::DeviceError};

use crate::{
    device::Device,
    error::Result,
    memory::{Buffer, BufferRole, Image},
    samplers::Samplers,
    table::Table,
};

/// Objects of one kind, at the small integers that plans call them by.
pub(crate) struct Registry<T> {
    kind: &'static str,
    entries: Vec<Option<T>>,
}

impl<T> Registry<T> {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self { kind, entries: Vec::new() }
    }

    pub(crate) fn get(&self, id: u32) -> Result<&T> {
        let entry = self.entries.get(id as usize).and_then(Option::as_ref);
        entry.ok_or_else(|| self.fault(id, "does not exist"))
    }

    /// The place of `id`, whether or not something is there.
    pub(crate) fn entry(&mut self, id: u32) -> &mut Option<T> {
        let index = id as usize;
        self.entries.resize_with(self.entries.len().max(index + 1), || None);
        &mut self.entries[index]
    }

    fn insert(&mut self, id: u32, object: T) -> Result<()> {
        if self.entry(id).is_some() {
            return Err(self.fault(id, "exists already"));
        }
        *self.entry(id) = Some(object);
        Ok(())
    }

    fn remove(&mut self, id: u32) -> Result<T> {
        let entry = self.entries.get_mut(id as usize).and_then(Option::take);
        entry.ok_or_else(|| self.fault(id, "does not exist"))
    }

    pub(crate) fn fault(&self, id: u32, why: &str) -> DeviceError {
        DeviceError::Driver(format!("the plan names {} {id}, which {why}", self.kind))
    }
}

/// Resources whose ids are free again, but which the device may still be using.
#[derive(Default)]
pub(crate) struct Retired {
    buffers: Vec<Buffer>,
    images: Vec<Image>,
}

pub(crate) struct Resources {
    pub(crate) buffers: Registry<Buffer>,
    pub(crate) images: Registry<Image>,
    /// Where the device has one.
    pub(crate) table: Option<Table>,
    pub(crate) samplers: Arc<Samplers>,
    /// Held by buffers and images, the retired ones included.
    pub(crate) memory_bytes: u64,
}

impl Resources {
    pub(crate) fn new(device: &Arc<Device>) -> Result<Self> {
        let samplers = Arc::new(Samplers::new(device)?);
        let has_table = device.adapter.info.limits.has_table();
        Ok(Self {
            buffers: Registry::new("buffer"),
            images: Registry::new("image"),
            table: has_table.then(|| Table::new(device, &samplers)).transpose()?,
            samplers,
            memory_bytes: 0,
        })
    }

    /// Creates the plan's buffers and images.
    pub(crate) fn create(&mut self, device: &Arc<Device>, plan: &FramePlan) -> Result<()> {
        let limit = device.adapter.info.limits.buffer_bytes;
        for &(id, BufferDescription { name, bytes }) in &plan.buffers {
            if !(1..=limit).contains(&bytes) {
                let fault = format!("`{name}` has {bytes} bytes; a buffer holds from 1 to {limit}");
                return Err(DeviceError::Unsupported(fault));
            }
            let buffer = Buffer::new(device, name, bytes, BufferRole::Storage)?;
            self.memory_bytes += buffer.memory_bytes();
            self.buffers.insert(id.0, buffer)?;
        }
        for (id, description) in &plan.images {
            let image = Image::new(device, description)?;
            self.memory_bytes += image.memory_bytes();
            self.images.insert(id.0, image)?;
        }
        Ok(())
    }

    /// Frees the ids of the resources that `plan` retires, and moves those into `retired`.
    pub(crate) fn retire(&mut self, plan: &FramePlan, retired: &mut Retired) -> Result<()> {
        for resource in &plan.retired {
            match resource {
                Resource::Buffer(id) => retired.buffers.push(self.buffers.remove(id.0)?),
                Resource::Image(id) => retired.images.push(self.images.remove(id.0)?),
            }
        }
        Ok(())
    }

    /// Destroys what a plan retired. The device must have finished that plan.
    pub(crate) fn destroy(&mut self, retired: &mut Retired) {
        let buffers = retired.buffers.drain(..).map(|buffer| buffer.memory_bytes());
        let images = retired.images.drain(..).map(|image| image.memory_bytes());
        self.memory_bytes -= buffers.chain(images).sum::<u64>();
    }
}
