//! Carries out Claykiln's frame plans on Vulkan 1.3.
//!
//! [`VulkanBackend`] takes any [`FramePlan`](claykiln_plan::FramePlan) and knows buffers,
//! images and pipelines, but no feature. It opens the Vulkan loader at run time and needs no
//! display, unless it is opened on a window. With `CLAYKILN_VALIDATE=1` it runs under the validation
//! layer, synchronisation checks included, and turns each warning into an error.
//!
//! **This crate is internal**, and trusts its caller. Ids and sizes are checked, but a plan must
//! keep the rest of its contract as `claykiln-render`'s plans do: its shaders run with no bounds
//! check. The `SAFETY` comments rely on that contract. Programs depend on `claykiln`.

#![expect(unsafe_code, reason = "every Vulkan call is unsafe")]

mod adapter;
mod backend;
mod barriers;
mod convert;
mod device;
mod error;
mod frame;
mod host;
mod instance;
mod memory;
mod pipelines;
#[cfg_attr(not(feature = "window"), allow(dead_code, reason = "nothing makes a surface"))]
mod present;
mod record;
mod resources;
mod samplers;
mod spirv;
mod staging;
#[cfg_attr(not(feature = "window"), allow(dead_code, reason = "nothing makes a surface"))]
mod surface;
mod table;
mod table_room;
mod table_writes;
mod validation;
#[cfg(feature = "window")]
mod window;

pub use backend::{VulkanBackend, devices};
pub use host::{VulkanDevice, VulkanImage, VulkanNeeds};
pub use present::Vsync;
