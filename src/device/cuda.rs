//! `CUDA_VISIBLE_DEVICES`, through which a cluster's scheduler gives each job its GPUs. Vulkan ignores it,
//! but gives a card the same UUID as CUDA does.

use std::ffi::c_int;

use crate::DeviceInfo;

pub(super) const VARIABLE: &str = "CUDA_VISIBLE_DEVICES";

/// `ranked` with the cards that the variable lists first, and without NVIDIA's others.
pub(super) fn visible_among(devices: &[DeviceInfo], ranked: &[usize]) -> Vec<usize> {
    match std::env::var(VARIABLE) {
        Ok(list) => listed_among(devices, ranked, &list, uuids_from_driver),
        Err(_) => ranked.into(),
    }
}

fn listed_among(
    devices: &[DeviceInfo],
    ranked: &[usize],
    list: &str,
    ask_driver: impl Fn() -> Option<Vec<String>>,
) -> Vec<usize> {
    let is_nvidias = |&index: &usize| devices[index].driver.contains("NVIDIA");
    let cards = Vec::from_iter((0..devices.len()).filter(is_nvidias));
    let mut entries = Vec::from_iter(list.split(',').map(|entry| entry.trim().to_lowercase()));
    // CUDA numbers cards in an order of its own. Without it, both go by the PCI bus.
    if cards.len() > 1 && entries.iter().any(|entry| entry.parse::<usize>().is_ok()) {
        entries = ask_driver().unwrap_or(entries);
    }
    let card = |entry: &String| match entry.strip_prefix("gpu-") {
        Some(start) => cards
            .iter()
            .copied()
            .find(|&it| devices[it].uuid.as_ref().is_some_and(|it| it.starts_with(start))),
        None => cards.get(entry.parse::<usize>().ok()?).copied(),
    };
    // As in CUDA, the list ends at the first entry that names nothing.
    entries
        .iter()
        .map_while(card)
        .chain(ranked.iter().copied().filter(|it| !is_nvidias(it)))
        .collect()
}

/// The cards that CUDA's driver sees under the variable, as it would list them by UUID.
#[allow(unsafe_code, reason = "the driver is a C library")]
fn uuids_from_driver() -> Option<Vec<String>> {
    let name = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
    // SAFETY: NVIDIA's driver is sound to open. It stays open, as it starts threads of its own.
    let driver = std::mem::ManuallyDrop::new(unsafe { libloading::Library::new(name) }.ok()?);
    // SAFETY: these are the signatures in cuda.h, and each pointer is to a local of the size written.
    unsafe {
        let init = driver.get::<unsafe extern "C" fn(u32) -> c_int>(b"cuInit").ok()?;
        let get =
            driver.get::<unsafe extern "C" fn(*mut c_int, c_int) -> c_int>(b"cuDeviceGet").ok()?;
        let get_uuid = driver
            .get::<unsafe extern "C" fn(*mut [u8; 16], c_int) -> c_int>(b"cuDeviceGetUuid")
            .ok()?;
        let uuid_of = |ordinal| {
            let (mut device, mut bytes) = (0, [0; 16]);
            let is_there = get(&mut device, ordinal) == 0 && get_uuid(&mut bytes, device) == 0;
            is_there.then(|| format!("gpu-{}", uuid::Uuid::from_bytes(bytes)))
        };
        (init(0) == 0).then(|| (0..).map_while(uuid_of).collect())
    }
}

#[cfg(test)]
mod tests {
    use claykiln_plan::backend::Limits;

    use super::*;
    use crate::DeviceKind;

    #[test]
    fn a_job_gets_the_cards_that_it_was_given_and_no_other_of_nvidias() {
        let device = |(driver, uuid): (&str, &str)| {
            let mut info = DeviceInfo::new(
                "vulkan",
                "card".into(),
                driver.into(),
                DeviceKind::Discrete,
                Limits::WEBGPU,
            );
            info.uuid = Some(uuid.into());
            info
        };
        let devices = [
            ("NVIDIA 580", "aa-1"),
            ("llvmpipe", "00"),
            ("NVIDIA 580", "bb-2"),
            ("NVIDIA 580", "cc-3"),
        ]
        .map(device);
        let listed = |list| listed_among(&devices, &[0, 2, 3, 1], list, || None);
        assert_eq!(listed("GPU-CC-3, GPU-bb"), [3, 2, 1]);
        assert_eq!(listed("1"), [2, 1]);
        assert_eq!(listed("2,-1,0"), [3, 1]);
        assert_eq!([listed(""), listed("7"), listed("GPU-dd")], [[1]; 3]);
        // The driver's own numbering wins.
        assert_eq!(
            listed_among(&devices, &[0, 2, 3, 1], "0", || Some(vec!["gpu-cc-3".into()])),
            [3, 1]
        );
    }
}
