//! Which extensions a file may use.

use std::collections::BTreeSet;

use claykiln_scene::text;

use crate::{ImportError, Result, Warning, error::warning, json};

/// Those that are read, and one that holds only metadata.
const READ: [&str; 26] = [
    "CLAYKILN_materials_graph",
    "CLAYKILN_materials_subsurface",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",
];

/// These only refine how a surface looks, so even a file that requires one is worth drawing.
const REFINEMENTS: [&str; 2] = ["KHR_materials_diffuse_transmission", "KHR_materials_dispersion"];

/// Refuses a file that cannot be drawn without an extension, unless it is to be drawn with the
/// `best_effort`. Warns of any other that is unread.
pub(super) fn check(
    file: &json::File,
    best_effort: bool,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    fn unread(names: &[String]) -> BTreeSet<&str> {
        names.iter().map(String::as_str).filter(|name| !READ.contains(name)).collect()
    }
    let (required, used) = (unread(&file.extensions_required), unread(&file.extensions_used));
    let lacking = required.iter().filter(|name| !REFINEMENTS.contains(name));
    let lacking: Vec<_> = lacking.map(|name| text::bare(name)).collect();
    if !(lacking.is_empty() || best_effort) {
        let feature = text::line(lacking.join(" and "));
        return Err(ImportError::Unsupported { feature, can_be_ignored: true });
    }
    warnings.extend(required.union(&used).map(|name| {
        let list = if required.contains(name) { "extensionsRequired" } else { "extensionsUsed" };
        warning(list, format!("{} is not supported, and is ignored", text::bare(name)))
    }));
    Ok(())
}
