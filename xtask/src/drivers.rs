//! The Vulkan loader, two software drivers and the validation layer.

use std::env::consts::ARCH;
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::install;

const CONDA_PACKAGES: [&str; 2] = ["mesa-lavapipe=26.2.3", "vulkan-validation-layers=1.4.341"];

/// The layer's manifest gives no path, and the layer needs a newer C++ library than Debian's, which
/// the tests would load first. These alone go on the library path, not all of conda-forge's.
const LAYER_LIBRARIES: [&str; 3] =
    ["libVkLayer_khronos_validation.so", "libstdc++.so.6", "libgcc_s.so.1"];

/// A lavapipe with every feature, and the validation layer.
pub struct Full {
    /// The driver's manifest.
    pub driver: PathBuf,
    /// The folder of the layer's manifest.
    pub layers: PathBuf,
    /// The folder of the libraries that the layer needs.
    pub libraries: PathBuf,
}

/// Installs the loader and Debian's lavapipe. Gives the driver's manifest if it is old enough to
/// have no descriptor indexing, as on Debian 12.
pub fn old(sh: &Shell) -> Result<Option<PathBuf>> {
    install::debian(sh, &["libvulkan1", "mesa-vulkan-drivers"])?;
    let version = install::debian_version(sh, "mesa-vulkan-drivers").unwrap_or_default();
    if cmd!(sh, "dpkg --compare-versions {version} lt 23").quiet().run().is_err() {
        return Ok(None);
    }
    Ok(Some(format!("/usr/share/vulkan/icd.d/lvp_icd.{ARCH}.json").into()))
}

/// Installs Debian's validation layer, which is new enough wherever its Mesa is.
pub fn validation_layer(sh: &Shell) -> Result<()> {
    install::debian(sh, &["vulkan-validationlayers"])
}

/// Installs conda-forge's lavapipe and validation layer, for a system whose own are too old.
pub fn full(sh: &Shell) -> Result<Full> {
    let prefix = install::conda(sh, "vulkan", &CONDA_PACKAGES).context(
        "this system's Mesa is too old, so lavapipe and the validation layer come from conda-forge: \
         install micromamba (one file, \
         no root needed), or install the validation layer and set VK_DRIVER_FILES to the manifest \
         of a driver with descriptor indexing",
    )?;
    let libraries = sh.create_dir(prefix.join("layer-libraries"))?;
    let originals = LAYER_LIBRARIES.map(|name| prefix.join("lib").join(name));
    cmd!(sh, "ln -sf {originals...} {libraries}").quiet().run()?;
    Ok(Full {
        driver: prefix.join(format!("share/vulkan/icd.d/lvp_icd.{ARCH}.json")),
        layers: prefix.join("share/vulkan/explicit_layer.d"),
        libraries,
    })
}
