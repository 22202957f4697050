//! What `build.rs` has found in the crate's folders.

use std::sync::LazyLock;

use super::Shader;
use crate::layout::{self, Record};

/// Defines `MODULES`, `SHADERS`, `RECORDS` and `CONSTANTS`.
mod found {
    include!(concat!(env!("OUT_DIR"), "/registry.rs"));
}

pub(super) fn shaders() -> impl Iterator<Item = &'static Shader> {
    found::SHADERS.iter().flat_map(|&&folder| folder).copied()
}

/// The source of `package::name`.
pub(super) fn module(name: &str) -> Option<&'static str> {
    static RECORDS: LazyLock<String> = LazyLock::new(records);
    match name {
        "records" => Some(&RECORDS),
        _ => found::MODULES.iter().find(|module| module.0 == name).map(|module| module.1),
    }
}

fn every_record() -> impl Iterator<Item = Record> {
    layout::shared_records().chain(found::RECORDS.iter().flat_map(|of_folder| of_folder()))
}

/// The structs and constants that Rust declares.
fn records() -> String {
    let mut source = layout::shared_wgsl();
    source.extend(found::CONSTANTS.iter().map(|of_folder| of_folder()));
    source.extend(every_record().map(|record| record.declaration()));
    source
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_has_the_same_offset_in_rust_and_wgsl() {
        let module = naga::front::wgsl::parse_str(&records()).unwrap();
        for record in every_record() {
            let is_it = |ty: &&naga::Type| ty.name.as_deref() == Some(record.name);
            let twin = module.types.iter().map(|(_, ty)| ty).find(is_it).unwrap();
            let naga::TypeInner::Struct { members, span } = &twin.inner else { panic!("{twin:?}") };
            let in_wgsl: Vec<_> = members.iter().map(|member| member.offset as usize).collect();
            let in_rust: Vec<_> = record.fields.iter().map(|field| field.offset).collect();
            assert_eq!((in_wgsl, *span as usize), (in_rust, record.bytes), "{}", record.name);
        }
    }
}
