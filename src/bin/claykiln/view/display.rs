//! Reaches the window system, or says why it cannot.

use anyhow::{Result, anyhow};
use winit::{error::EventLoopError, event_loop::EventLoop};

const INSTEAD: &str = "`claykiln render` and `claykiln inspect` need none";

pub fn connect<T>() -> Result<EventLoop<T>> {
    #[cfg(target_os = "linux")]
    check_linux()?;
    EventLoop::with_user_event().build().map_err(|error| {
        let text = error.to_string();
        // winit starts such an error with a place in its own source.
        let cause = text.split_once(": ").filter(|_| matches!(error, EventLoopError::Os(_)));
        anyhow!("cannot open the display ({}); {INSTEAD}", cause.map_or(&*text, |it| it.1))
    })
}

/// winit panics where the keyboard's library is missing, as it often is beside Xvfb or `ssh -X`.
#[cfg(target_os = "linux")]
fn check_linux() -> Result<()> {
    use anyhow::ensure;

    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET") {
        return Ok(());
    }
    ensure!(
        is_set("DISPLAY"),
        "there is no display, as neither DISPLAY nor WAYLAND_DISPLAY is set; {INSTEAD}"
    );
    ensure!(
        xkbcommon_dl::x11::xkbcommon_x11_option().is_some(),
        "a window needs libxkbcommon-x11 (on Debian or Ubuntu, install libxkbcommon-x11-0)"
    );
    Ok(())
}
