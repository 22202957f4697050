//! `claykiln completions`: a script that teaches a shell the commands and their options.

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Command, outputs};

pub const EXAMPLES: &str = "\
Examples:
  claykiln completions bash > ~/.local/share/bash-completion/completions/claykiln
  claykiln completions fish > ~/.config/fish/completions/claykiln.fish
  claykiln completions zsh > ~/.zfunc/_claykiln      with ~/.zfunc in $fpath";

#[derive(Args)]
pub struct Arguments {
    /// Whose language to write.
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Command::command(), "claykiln", &mut script);
    outputs::print(&String::from_utf8(script)?)
}
