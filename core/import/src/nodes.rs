//! Nodes and what they carry: meshes, cameras, lights and skins.

use std::{collections::HashMap, f32::consts::FRAC_PI_4};

use claykiln_scene::{
    scene::{Light, LightKind, MeshId, Node, NodeId, Scene, SceneError, Skin, Transform},
    text::quoted,
    view::Projection,
};
use glam::{Affine3A, DAffine3, DMat4, Mat4, Vec3};

use crate::{
    ImportedCamera, Result, Warning,
    accessor::{Elements, unit_rotation},
    buffers::Buffers,
    error::{Place, invalid, warning},
    hierarchy::{Hierarchy, Role},
    instancing::Instances,
    json::{self, Index},
    memory,
    work::Work,
};

/// Counts what the JSON's size does not show: each carrier's copy of its camera's name, and the joints.
pub(super) fn reserve(file: &json::File, work: &mut Work) -> Result<()> {
    let name = |node: &json::Node| file.cameras.get(node.camera?.get())?.name.as_ref();
    work.reserve("cameras", file.nodes.iter().filter_map(name).map(|it| it.len() as u64).sum())?;
    work.reserve("nodes", file.nodes.len() as u64 * memory::NODE_BYTES)?;
    let joints: usize = file.skins.iter().map(|skin| skin.joints.len()).sum();
    work.reserve("skins", joints as u64 * memory::JOINT_BYTES)
}

/// What became of the file's nodes.
pub(super) struct Added {
    /// For each of them, if it is imported.
    pub ids: Vec<Option<NodeId>>,
    /// By the index of each that has instances.
    pub instances: HashMap<usize, Vec<NodeId>>,
    pub cameras: Vec<ImportedCamera>,
}

pub(super) fn add(
    file: &json::File,
    hierarchy: &Hierarchy,
    meshes: &[Option<MeshId>],
    mut instances: HashMap<usize, Instances>,
    scene: &mut Scene,
    warnings: &mut Vec<Warning>,
) -> Result<Added> {
    let mut ids = vec![None; file.nodes.len()];
    let (mut instance_ids, mut cameras) = (HashMap::new(), Vec::new());
    for index in hierarchy.order.iter().map(|index| index.get()) {
        let (json, role, place) =
            (&file.nodes[index], hierarchy.roles[index], Place("nodes", index));
        if role == Role::Unused {
            continue;
        }
        let mut node = Node {
            name: json.name.clone(),
            label: index as u32 + 1,
            parent: hierarchy.parents[index].and_then(|parent| ids[parent.get()]),
            transform: transform(json),
            ..Node::default()
        };
        if let Some(camera) = json.camera.filter(|_| role != Role::Skeleton) {
            node.camera = projection(file, camera, place, warnings)?.map(Box::new);
        }
        if role == Role::Shown {
            if let Some(mesh) = json.mesh.map(Index::get) {
                node.mesh = meshes[mesh];
                node.morph_weights =
                    json.weights.as_ref().unwrap_or(&file.meshes[mesh].weights).clone();
            }
            if !node.morph_weights.iter().all(|weight| weight.is_finite()) {
                return Err(invalid(place, "a morph weight is too large for single precision"));
            }
            if let Some(json::NodeLight { light: index }) = json.extensions.punctual {
                node.light = light(file, index, place, warnings)?.map(Box::new);
            }
        }
        let camera = json.camera.filter(|_| node.camera.is_some()).map(Index::get);
        let node = match instances.remove(&index) {
            None => scene.add_node(node),
            Some(instances) => add_instanced(node, &instances, scene).map(|(node, children)| {
                instance_ids.insert(index, children);
                node
            }),
        };
        let node = node.map_err(|error| invalid(place, error))?;
        ids[index] = Some(node);
        let imported =
            |index| ImportedCamera { index, name: file.cameras[index].name.clone(), node };
        cameras.extend(camera.map(imported));
    }
    cameras.sort_by_key(|camera| camera.index);
    Ok(Added { ids, instances: instance_ids, cameras })
}

/// The node hands its mesh down to one child for each instance.
fn add_instanced(
    mut node: Node,
    instances: &Instances,
    scene: &mut Scene,
) -> std::result::Result<(NodeId, Vec<NodeId>), SceneError> {
    let pattern = Node {
        name: node.name.clone(),
        label: node.label,
        mesh: node.mesh.take(),
        morph_weights: std::mem::take(&mut node.morph_weights),
        ..Node::default()
    };
    let parent = scene.add_node(node)?;
    let add =
        |transform| scene.add_node(Node { parent: Some(parent), transform, ..pattern.clone() });
    Ok((parent, instances.transforms().map(add).collect::<std::result::Result<_, _>>()?))
}

fn transform(node: &json::Node) -> Transform {
    // Some exporters write the identity beside the parts, or on a node that they animate.
    match node.matrix.as_deref().map(DMat4::from_cols_array) {
        Some(matrix) if matrix != DMat4::IDENTITY => DAffine3::from_mat4(matrix).into(),
        _ => {
            Transform::new(node.translation.into(), unit_rotation(node.rotation), node.scale.into())
        }
    }
}

fn projection(
    file: &json::File,
    index: Index,
    from: Place,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Projection>> {
    let (camera, place) =
        (index.of(&file.cameras, "cameras", from)?, Place("cameras", index.get()));
    let projection = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => Projection::perspective(lens.yfov, lens.znear)
            .with_far(lens.zfar.unwrap_or(f64::INFINITY))
            .with_min_aspect(lens.aspect_ratio),
        (None, Some(lens)) => Projection::orthographic(lens.ymag, lens.znear, lens.zfar)
            .with_min_aspect(lens.xmag.map(|xmag| (xmag / lens.ymag).abs())),
        (None, None) => return Err(invalid(place, "it is neither perspective nor orthographic")),
    };
    if let Err(error) = projection.validate() {
        warnings.push(warning(place, format!("{error}; it is left out")));
        return Ok(None);
    }
    Ok(Some(projection))
}

fn light(
    file: &json::File,
    index: Index,
    from: Place,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Light>> {
    const LIST: &str = "extensions.KHR_lights_punctual.lights";
    let json = index.of(&file.extensions.punctual.lights, LIST, from)?;
    let place = Place(LIST, index.get());
    let angle = |given: Option<f32>, default| given.unwrap_or(default).clamp(0.0, 2.0 * FRAC_PI_4);
    let kind = match json.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => LightKind::spot(
            angle(json.spot.inner_cone_angle, 0.0),
            angle(json.spot.outer_cone_angle, FRAC_PI_4),
        ),
        other => {
            warnings.push(warning(place, format!("a light of type {} is left out", quoted(other))));
            return Ok(None);
        }
    };
    let color = json.color.map_or(Vec3::ONE, Vec3::from).max(Vec3::ZERO);
    let intensity = json.intensity.unwrap_or(1.0).max(0.0);
    if !(color * intensity).is_finite() {
        return Err(invalid(place, "it is too bright for single precision"));
    }
    let range = json.range.filter(|&range| range > 0.0 && range.is_finite());
    Ok(Some(Light { range, ..Light::new(kind, color, intensity) }))
}

/// For each of the file's skins that is in use, one matrix for each joint.
pub(super) fn inverse_bind_matrices(
    file: &json::File,
    hierarchy: &Hierarchy,
    buffers: &Buffers,
) -> Result<Vec<Option<Vec<Affine3A>>>> {
    let read = |index, skin: &json::Skin| {
        let (place, joints) = (Place("skins", index), skin.joints.len());
        let Some(matrices) = skin.inverse_bind_matrices else {
            return Ok(vec![Affine3A::IDENTITY; joints]);
        };
        let matrices = buffers.accessor(matrices, place)?;
        if matrices.count < joints {
            let problem = format!("{} inverse bind matrices for {joints} joints", matrices.count);
            return Err(invalid(place, problem));
        }
        let first: Vec<_> = (0..joints as u32).collect();
        let affine = |columns| Affine3A::from_mat4(Mat4::from_cols_array(&columns));
        matrices.reals(Elements::Only(&first), affine)
    };
    let skins = file.skins.iter().zip(&hierarchy.skins_used).enumerate();
    skins.map(|(index, (skin, used))| used.then(|| read(index, skin)).transpose()).collect()
}

pub(super) fn add_skins(
    file: &json::File,
    matrices: Vec<Option<Vec<Affine3A>>>,
    nodes: &[Option<NodeId>],
    scene: &mut Scene,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let mut skins = Vec::with_capacity(matrices.len());
    for (index, (skin, matrices)) in file.skins.iter().zip(matrices).enumerate() {
        let joints = skin.joints.iter().filter_map(|joint| nodes[joint.get()]);
        let added =
            matrices.map(|matrices| scene.add_skin(Skin::new(joints.zip(matrices).collect())));
        skins.push(added.transpose().map_err(|error| invalid(Place("skins", index), error))?);
    }
    for (index, (json, &node)) in file.nodes.iter().zip(nodes).enumerate() {
        let skin = json.skin.and_then(|skin| *skins.get(skin.get())?);
        let (Some(skin), Some(node)) = (skin, node) else { continue };
        let (place, primitives) = (Place("nodes", index), scene.primitives_of(node));
        let mut geometries = primitives.iter().filter_map(|part| scene.geometry(part.geometry));
        if geometries.any(|geometry| !geometry.influences.is_empty()) {
            scene.set_skin(node, skin).map_err(|error| invalid(place, error))?;
        } else if !primitives.is_empty() {
            warnings.push(warning(place, "its mesh has no joints, so its skin is ignored"));
        }
    }
    Ok(())
}
