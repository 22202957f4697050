//! Pipeline layouts, which shaders with the same slots share. Group 0 is pushed with the commands,
//! so it needs no pool.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use ash::vk;
use claykiln_plan::{ShaderCode, Slot, backend::DeviceError};

use crate::{
    convert,
    device::{Device, Owned, lock},
    error::Result,
    table::{self, TableLayout},
};

/// The descriptors that every device can push at once.
pub(crate) const MAX_SLOTS: usize = 32;

pub(crate) struct Layout {
    pub(crate) raw: Owned<vk::PipelineLayout>,
    _group: Owned<vk::DescriptorSetLayout>,
    table: Option<Arc<TableLayout>>,
    pub(crate) bind_point: vk::PipelineBindPoint,
    /// The type of each binding in group 0.
    pub(crate) slots: Vec<vk::DescriptorType>,
}

impl Layout {
    pub(crate) fn has_table(&self) -> bool {
        self.table.is_some()
    }
}

/// All that decides a layout.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    draws: bool,
    slots: Vec<(vk::DescriptorType, vk::ShaderStageFlags)>,
    uses_table: bool,
}

pub(super) struct Layouts {
    table: Option<Arc<TableLayout>>,
    made: Mutex<HashMap<Signature, Arc<Layout>>>,
}

impl Layouts {
    pub(super) fn new(table: Option<Arc<TableLayout>>) -> Self {
        Self { table, made: Mutex::default() }
    }

    /// The layout for `code`, in a pipeline that `draws` or else computes.
    pub(super) fn get(
        &self,
        device: &Arc<Device>,
        code: &ShaderCode,
        draws: bool,
    ) -> Result<Arc<Layout>> {
        use vk::ShaderStageFlags as Stage;
        if code.slots.len() > MAX_SLOTS {
            let fault = format!("shader `{}` has more than {MAX_SLOTS} bindings", code.name);
            return Err(DeviceError::Unsupported(fault));
        }
        let stages = |slot: &Slot| match (draws, slot.in_vertex_stage) {
            (false, _) => Stage::COMPUTE,
            (true, true) => Stage::VERTEX | Stage::FRAGMENT,
            (true, false) => Stage::FRAGMENT,
        };
        let slots =
            code.slots.iter().map(|slot| (convert::descriptor_type(slot.kind), stages(slot)));
        let signature = Signature { draws, slots: slots.collect(), uses_table: code.uses_table };

        let mut made = lock(&self.made);
        if let Some(layout) = made.get(&signature) {
            return Ok(layout.clone());
        }
        let layout = Arc::new(self.create(device, &code.name, &signature)?);
        made.insert(signature, layout.clone());
        Ok(layout)
    }

    fn create(&self, device: &Arc<Device>, name: &str, signature: &Signature) -> Result<Layout> {
        let table = signature.uses_table.then(|| self.table.clone().ok_or_else(table::absent));
        let table = table.transpose()?;
        let bindings =
            Vec::from_iter((0..).zip(&signature.slots).map(|(number, &(kind, stages))| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(number)
                    .descriptor_type(kind)
                    .descriptor_count(1)
                    .stage_flags(stages)
            }));
        let group = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
            .bindings(&bindings);
        // SAFETY: the extension is on, and the bindings are few enough to push.
        let group =
            device.own(name, unsafe { device.create_descriptor_set_layout(&group, None) })?;

        let mut groups = vec![group.raw()];
        groups.extend(table.as_ref().map(|table| table.raw.raw()));
        let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&groups);
        Ok(Layout {
            // SAFETY: both layouts are this device's, and only the first is pushed.
            raw: device.own(name, unsafe { device.create_pipeline_layout(&layout, None) })?,
            _group: group,
            table,
            bind_point: match signature.draws {
                true => vk::PipelineBindPoint::GRAPHICS,
                false => vk::PipelineBindPoint::COMPUTE,
            },
            slots: signature.slots.iter().map(|&(kind, _)| kind).collect(),
        })
    }
}
