//! Embeds a newly blessed picture at the next build.

fn main() {
    println!("cargo::rerun-if-changed=pictures");
}
