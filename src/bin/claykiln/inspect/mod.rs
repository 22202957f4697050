//! `claykiln inspect`: serves the inspector and one scene to a browser on this machine.

mod page;
mod scene;
mod server;
mod site;

use std::{
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    thread,
};

use anyhow::{Context, Result};
use clap::Args;

use self::{page::Page, scene::Source, site::Site};
use crate::{options::Confinement, outputs};

#[derive(Args)]
pub struct Arguments {
    /// A .gltf or .glb file, or demo:NAME (try demo:plaza).
    #[arg(value_name = "SCENE")]
    source: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free].
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the URL, and leave the browser alone.
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    confinement: Confinement,
    /// A folder that holds the built page [default: the page that the program carries].
    #[arg(long, value_name = "DIR")]
    page: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let &Arguments { ref source, port, no_open, ref confinement, ref page } = arguments;
    let source = Source::new(source, &confinement.for_import())?;
    let site = Site::new(page.as_deref().map_or_else(Page::carried, Page::read)?, source);

    let port = port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}"))?;
    let url = format!("http://{}/?served", listener.local_addr()?);
    outputs::print(&format!("{url}\n"))?;
    eprintln!("Serving the inspector. Press Ctrl+C to stop.");
    if !no_open {
        // Some launchers return only when the browser closes.
        thread::spawn(move || {
            if let Err(error) = open::that(url) {
                eprintln!("note: no browser could be started ({error}); open the URL yourself");
            }
        });
    }
    server::run(listener, site).context("the server failed")
}
