//! An X server with no screen, for the tests of the window.

use anyhow::Result;
use xshell::Shell;

use crate::install;

/// The server, and the libraries that winit loads to talk to it.
const PACKAGES: [&str; 5] = ["xvfb", "libx11-xcb1", "libxcursor1", "libxi6", "libxkbcommon-x11-0"];

/// Installs Xvfb, and gives its path. Each test starts a server of its own.
pub fn server(sh: &Shell) -> Result<&'static str> {
    install::debian(sh, &PACKAGES).map(|()| "/usr/bin/Xvfb")
}
