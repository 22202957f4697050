//! Claykiln in headless Chromium. `cargo xtask browser` builds the pages that these tests serve.

mod backend;
mod chromium;
mod edges;
mod page;
mod pictures;
