//! `claykiln doctor`: the devices that there are, and what to install for more.

use std::fmt;

use anyhow::Result;
use clap::Args;
use claykiln::{Backend, DeviceError, DeviceInfo, DeviceKind, Renderer};
use serde::Serialize;

use crate::outputs;

#[derive(Args)]
pub struct Arguments {
    /// Print the report as JSON.
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    devices: Vec<Device>,
    /// The backends that have no device.
    unavailable: Vec<Unavailable>,
    /// What `--backend auto` opens.
    auto: Device,
    advice: Vec<String>,
}

#[derive(Serialize)]
struct Device {
    backend: &'static str,
    /// What `--device` takes, among the backend's devices.
    index: usize,
    name: String,
    kind: DeviceKind,
    driver: String,
    uuid: Option<String>,
    tiers: Vec<&'static str>,
    rasters: Vec<&'static str>,
}

#[derive(Serialize)]
struct Unavailable {
    backend: &'static str,
    reason: String,
}

const BACKENDS: [(&str, Backend); 3] =
    [("vulkan", Backend::Vulkan), ("wgpu", Backend::Wgpu), ("reference", Backend::Reference)];

const INSTALL_LOADER: &str =
    "Install the Vulkan loader: libvulkan1 on Debian and Ubuntu, vulkan-loader on Fedora.";
const INSTALL_DRIVER: [&str; 3] = [
    "For an AMD or Intel GPU, install mesa-vulkan-drivers.",
    "For an NVIDIA GPU, install the driver's graphics libraries, which a compute-only or headless \
     package leaves out (libnvidia-gl on Ubuntu, nvidia-vulkan-icd on Debian).",
    "In a container, pass the GPU in; NVIDIA also needs NVIDIA_DRIVER_CAPABILITIES=all.",
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let renderer = Renderer::new(&Default::default())?;
    let (mut devices, mut unavailable, mut auto_index) = (Vec::new(), Vec::new(), 0);
    for (name, backend) in BACKENDS {
        match claykiln::devices(backend) {
            Ok(found) => {
                let chosen = found.iter().position(|device| device == renderer.device());
                auto_index = chosen.unwrap_or(auto_index);
                devices.extend(found.iter().enumerate().map(Device::from));
            }
            Err(error) => {
                unavailable.push(Unavailable { backend: name, reason: error.to_string() })
            }
        }
    }
    let advice = match renderer.fallback() {
        None => Vec::new(),
        Some(DeviceError::NoLoader(_)) => {
            [INSTALL_LOADER].into_iter().chain(INSTALL_DRIVER).map(String::from).collect()
        }
        Some(DeviceError::NoDriver(_)) => INSTALL_DRIVER.map(String::from).into(),
        Some(other) => vec![format!("It could not be opened: {other}")],
    };
    let auto = Device::from((auto_index, renderer.device()));
    let report = Report { devices, unavailable, auto, advice };
    outputs::print(&if arguments.json { outputs::json(&report)? } else { report.to_string() })
}

impl From<(usize, &DeviceInfo)> for Device {
    fn from((index, info): (usize, &DeviceInfo)) -> Self {
        let has_driver = info.backend != "reference";
        let offered = |options: [(&'static str, bool); 2]| {
            options.into_iter().filter_map(|(name, offered)| offered.then_some(name)).collect()
        };
        let DeviceInfo { backend, name, kind, driver, uuid, limits, .. } = info.clone();
        let tiers = offered([("bindless", limits.has_table()), ("compat", has_driver)]);
        let rasters = offered([("compute", limits.wide_atomics), ("hardware", has_driver)]);
        Self { backend, index, name, kind, driver, uuid, tiers, rasters }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Device { backend, index, name, kind, driver, uuid, tiers, rasters } in &self.devices {
            writeln!(out, "{backend} {index}: {name}")?;
            let kind = format!("{kind:?}").to_lowercase();
            let facts = [
                ("kind", kind),
                ("driver", driver.clone()),
                ("UUID", uuid.clone().unwrap_or_default()),
                ("tiers", tiers.join(", ")),
                ("rasters", rasters.join(", ")),
            ];
            for (what, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
                writeln!(out, "    {what:8} {value}")?;
            }
        }
        for Unavailable { backend, reason } in &self.unavailable {
            writeln!(out, "{backend}: {reason}")?;
        }
        let Device { backend, index, name, .. } = &self.auto;
        writeln!(out, "\nBy default, pictures are drawn by {backend} {index}: {name}.")?;
        if !self.advice.is_empty() {
            writeln!(out, "That is software, and slow. If this machine has a GPU:")?;
        }
        self.advice.iter().try_for_each(|advice| writeln!(out, "  - {advice}"))
    }
}
