//! What a scene costs in memory from its file to its first picture, and how much there is to spend.
//!
//! The importer counts these costs before it allocates, so that a file which cannot be drawn here is
//! refused, where running out of memory would end the process.

use std::sync::LazyLock;

/// Beside its indices, for each corner of a triangle: the meshlets of every level of detail, and the
/// simplifier's tables while it builds them.
pub(super) const CORNER_BYTES: u64 = 40;
/// Four for the texel, and as much again for the decoder's own copy, the mip levels and the upload.
pub(super) const TEXEL_BYTES: u64 = 8;
/// Beside the node itself: its links, its pose, and its entries in the scene's sets.
pub(super) const NODE_BYTES: u64 = 256;
/// For each primitive of each node: its record for the device, and its box for culling and framing.
pub(super) const INSTANCE_BYTES: u64 = 384;
/// For each joint of each skin: its inverse bind matrix, and its posed one.
pub(super) const JOINT_BYTES: u64 = 256;

/// Half of the memory that this process may use, which leaves the rest to the driver and the pictures.
pub(super) fn default_limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| usable_bytes() / 2);
    *LIMIT
}

/// All that a module can address.
#[cfg(target_family = "wasm")]
fn usable_bytes() -> u64 {
    1 << 32
}

/// The least of the machine's memory, the limit of the process's control group, and its own limits.
#[cfg(not(target_family = "wasm"))]
fn usable_bytes() -> u64 {
    let limits = [system_bytes(), rlimit_bytes()].into_iter().flatten();
    limits.fold(usize::MAX as u64, u64::min)
}

#[cfg(target_os = "android")]
fn system_bytes() -> Option<u64> {
    let system = rustix::system::sysinfo();
    (system.totalram as u64).checked_mul(system.mem_unit.into())
}

#[cfg(not(any(target_family = "wasm", target_os = "android")))]
fn system_bytes() -> Option<u64> {
    use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let of_group = system.process(pid).and_then(|it| Some(it.cgroup_limits()?.total_memory));
    // Zero is a system's way of not telling.
    of_group.into_iter().chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

#[cfg(unix)]
fn rlimit_bytes() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current).min()
}

#[cfg(not(any(unix, target_family = "wasm")))]
fn rlimit_bytes() -> Option<u64> {
    None
}
