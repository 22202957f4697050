//! The levels of detail, as patches of triangles that know their own error and their parent's.

use claykiln_scene::scene::Geometry;
use glam::{Vec3, Vec4};
use meshoptimizer_rs::{
    self as meshopt, Positions, SimplifyOptions, SimplifySettings, Workspace,
    clusterlod::{self, GroupOutput, LodBounds},
};

use crate::{MESHLET_TRIANGLES, deviation::deviation, importance::Importance};

/// The error of a parent that does not exist. It stays finite under any likely scale.
const NEVER: f32 = 1e30;
/// A simplification that costs nothing still has an error, so that full detail can be asked for.
const MIN_ERROR: f32 = 1e-20;
/// The simplifier's error, which alone knows of shading and texture, is a mean over the triangles
/// that a collapse touches. What changes at one corner has a mean of a third of its peak.
const WORST_FROM_MEAN: f32 = 3.0;
/// The last meshlet is halved until it has no more than this: about what closes a solid.
const MIN_TRIANGLES: usize = 8;

/// How far a simplified surface strays, anywhere within a sphere.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub sphere: Vec4,
    pub error: f32,
}

pub(super) struct Patch {
    pub indices: Vec<u32>,
    pub own: Detail,
    pub parent: Detail,
    /// Zero is full detail. A patch that nothing replaces is of the last level.
    pub level: u32,
}

pub(super) fn build(
    geometry: &Geometry,
    workspace: &mut Workspace,
) -> Result<Vec<Patch>, meshopt::Error> {
    if geometry.indices.is_empty() {
        return Ok(Vec::new());
    }
    let importance = Importance::of(geometry);
    let mut config = clusterlod::default_config(MESHLET_TRIANGLES as usize)?;
    // Each triangle fetches its own vertices, so only the count of triangles limits a meshlet.
    config.max_vertices = 3 * MESHLET_TRIANGLES as usize;
    config.simplify_preserve_folds = true;
    // The fallback ignores attributes. A group that is stuck stays as it is.
    config.simplify_fallback_sloppy = false;
    let mesh = clusterlod::Mesh {
        indices: &geometry.indices,
        positions: &mut bytemuck::cast_slice(&geometry.positions).to_vec(),
        attributes: Some(importance.attributes()?),
        vertex_lock: None,
        attribute_weights: &importance.weights,
        attribute_protect_mask: importance.seams,
    };
    let groups = clusterlod::build(config, mesh, workspace)?;

    let poses = [geometry.positions.as_slice(), &importance.probed];
    let details = details(poses, &groups);
    let mut patches = Vec::new();
    for (output, &parent) in groups.into_iter().zip(&details) {
        patches.extend(output.clusters.into_iter().map(|meshlet| {
            let original = Detail { error: 0.0, ..parent };
            let own = usize::try_from(meshlet.refined).map_or(original, |group| details[group]);
            Patch { indices: meshlet.indices, own, parent, level: output.group.depth as u32 }
        }));
    }
    if patches.iter().filter(|patch| patch.parent.error == NEVER).count() == 1 {
        add_tail(&mut patches, &geometry.positions, &importance, workspace)?;
    }
    let last_level = patches.iter().map(|patch| patch.level).max().unwrap_or(0);
    for patch in patches.iter_mut().filter(|patch| patch.parent.error == NEVER) {
        patch.level = last_level;
    }
    Ok(patches)
}

/// The error of a simplification, with that of the earlier ones that it builds on. A morph
/// may enlarge a shape, so it is measured in the probing pose as well as at rest.
fn total_error(poses: [&[Vec3]; 2], before: &[u32], after: &[u32], earlier: f32, mean: f32) -> f32 {
    let known = (WORST_FROM_MEAN * mean - earlier).max(0.0);
    let poses = poses.into_iter().filter(|positions| !positions.is_empty());
    let worst = poses.fold(known, |known, positions| deviation(positions, before, after, known));
    (earlier + worst).clamp(MIN_ERROR, NEVER / 2.0)
}

/// The detail of what each group is simplified into. A group comes after those that it is made of.
fn details(poses: [&[Vec3]; 2], groups: &[GroupOutput]) -> Vec<Detail> {
    let mut simplified = vec![Vec::new(); groups.len()];
    for meshlet in groups.iter().flat_map(|output| &output.clusters) {
        if let Some(indices) = simplified.get_mut(meshlet.refined as usize) {
            indices.extend_from_slice(&meshlet.indices);
        }
    }
    let mut details: Vec<Detail> = Vec::with_capacity(groups.len());
    for (GroupOutput { group, clusters: meshlets }, after) in groups.iter().zip(simplified) {
        let LodBounds { center, radius, error: mean } = group.simplified;
        let before: Vec<_> =
            meshlets.iter().flat_map(|meshlet| &meshlet.indices).copied().collect();
        let sources = meshlets.iter().filter_map(|meshlet| details.get(meshlet.refined as usize));
        let earlier = sources.map(|source| source.error).fold(0.0, f32::max);
        let error = if after.is_empty() {
            NEVER
        } else {
            total_error(poses, &before, &after, earlier, mean)
        };
        details.push(Detail { sphere: Vec3::from(center).extend(radius), error });
    }
    details
}

/// Halves the root again and again. A whole meshlet is still too much for an object of a few pixels.
fn add_tail(
    patches: &mut Vec<Patch>,
    positions: &[Vec3],
    importance: &Importance,
    workspace: &mut Workspace,
) -> Result<(), meshopt::Error> {
    let options = SimplifyOptions::SPARSE
        | SimplifyOptions::ERROR_ABSOLUTE
        | SimplifyOptions::ERROR_CLAMPED
        | SimplifyOptions::PERMISSIVE
        | SimplifyOptions::PRESERVE_FOLDS;
    while let Some(root) = patches.last_mut().filter(|root| root.parent.error == NEVER) {
        let triangles = root.indices.len() / 3;
        if triangles <= MIN_TRIANGLES {
            break;
        }
        let target_index_count = 3 * (triangles / 2).max(MIN_TRIANGLES);
        let settings = SimplifySettings { target_index_count, target_error: f32::MAX, options };
        let meshopt::SimplifiedMesh { indices, error } = meshopt::simplify_with_attributes(
            &root.indices,
            Positions::from_packed(bytemuck::cast_slice(positions)),
            importance.attributes()?,
            &importance.weights,
            None,
            settings,
            workspace,
        )?;
        if indices.is_empty() || indices.len() >= root.indices.len() {
            break;
        }
        let never = root.parent;
        root.parent.error = total_error(
            [positions, &importance.probed],
            &root.indices,
            &indices,
            root.own.error,
            error,
        );
        let coarser = Patch { indices, own: root.parent, parent: never, level: root.level + 1 };
        patches.push(coarser);
    }
    Ok(())
}
