//! Small plans on a real driver.

mod allocation;
mod errors;
mod shaders;

use claykiln_vulkan::VulkanBackend;

fn open() -> VulkanBackend {
    VulkanBackend::open(None).unwrap_or_else(|error| panic!("{error}"))
}

mod contract {
    claykiln_golden::contract_tests!(super::open());
}

mod bindless_contract {
    claykiln_golden::bindless_contract_tests!(super::open());
}
