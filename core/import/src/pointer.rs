//! `KHR_animation_pointer`: what a JSON pointer into the file stands for in a scene.

use claykiln_scene::scene::{Material, Operand, Property, Target};
use glam::{Vec2, Vec3, Vec4};

use crate::json;

/// What a channel changes, by its index in one of the file's lists.
#[derive(Clone, Copy)]
pub(super) enum Pointee {
    Node(usize, Property),
    /// On every node that carries it.
    Light(usize, Property),
    Camera(usize, Property),
    Material(usize, MaterialValue),
}

#[derive(Clone, Copy)]
pub(super) struct MaterialValue {
    pub target: Target,
    pub operand: usize,
    pub components: usize,
}

/// `None` for what cannot be animated.
pub(super) fn parse(pointer: &str) -> Option<Pointee> {
    use Property::*;
    let pointer = pointer.strip_prefix("/extensions/KHR_lights_punctual").unwrap_or(pointer);
    let (list, rest) = pointer.strip_prefix('/')?.split_once('/')?;
    let (index, path) = rest.split_once('/')?;
    let index = index.parse().ok()?;
    Some(match (list, path) {
        ("nodes", "translation") => Pointee::Node(index, Translation),
        ("nodes", "rotation") => Pointee::Node(index, Rotation),
        ("nodes", "scale") => Pointee::Node(index, Scale),
        ("nodes", "weights") => Pointee::Node(index, MorphWeights),
        ("lights", "color") => Pointee::Light(index, LightColor),
        ("lights", "intensity") => Pointee::Light(index, LightIntensity),
        ("lights", "range") => Pointee::Light(index, LightRange),
        ("lights", "spot/innerConeAngle") => Pointee::Light(index, SpotInnerAngle),
        ("lights", "spot/outerConeAngle") => Pointee::Light(index, SpotOuterAngle),
        ("cameras", "perspective/yfov") => Pointee::Camera(index, CameraFov),
        ("cameras", "perspective/aspectRatio") => Pointee::Camera(index, CameraAspect),
        ("cameras", "orthographic/xmag") => Pointee::Camera(index, CameraHalfWidth),
        ("cameras", "orthographic/ymag") => Pointee::Camera(index, CameraHalfHeight),
        ("cameras", "perspective/znear" | "orthographic/znear") => {
            Pointee::Camera(index, CameraNear)
        }
        ("cameras", "perspective/zfar" | "orthographic/zfar") => Pointee::Camera(index, CameraFar),
        ("materials", _) => Pointee::Material(index, material_value(path)?),
        _ => return None,
    })
}

/// In the scene's order of maps.
const MAPS: [&str; 17] = [
    "baseColorTexture",
    "metallicRoughnessTexture",
    "normalTexture",
    "occlusionTexture",
    "emissiveTexture",
    "specularTexture",
    "specularColorTexture",
    "clearcoatTexture",
    "clearcoatRoughnessTexture",
    "clearcoatNormalTexture",
    "sheenColorTexture",
    "sheenRoughnessTexture",
    "iridescenceTexture",
    "iridescenceThicknessTexture",
    "anisotropyTexture",
    "transmissionTexture",
    "thicknessTexture",
];

fn material_value(path: &str) -> Option<MaterialValue> {
    use Target::*;
    // Within a material, names differ without the object that holds them.
    let name = match path.strip_prefix("extensions/KHR_materials_") {
        Some(in_extension) => in_extension.split_once('/')?.1,
        None => path.strip_prefix("pbrMetallicRoughness/").unwrap_or(path),
    };
    let (target, operand, components) = match name {
        "baseColorFactor" => (BaseColor, 0, 4),
        "metallicFactor" => (Metallic, 0, 1),
        "roughnessFactor" => (Roughness, 0, 1),
        "normalTexture/scale" => (NormalScale, 0, 1),
        "occlusionTexture/strength" => (OcclusionStrength, 0, 1),
        "alphaCutoff" => (AlphaCutoff, 0, 1),
        "emissiveFactor" => (Emission, 0, 3),
        "emissiveStrength" => (Emission, 1, 1),
        "ior" => (Ior, 0, 1),
        "specularFactor" => (Specular, 0, 1),
        "specularColorFactor" => (SpecularColor, 0, 3),
        "clearcoatFactor" => (Clearcoat, 0, 1),
        "clearcoatRoughnessFactor" => (ClearcoatRoughness, 0, 1),
        "clearcoatNormalTexture/scale" => (ClearcoatNormalScale, 0, 1),
        "sheenColorFactor" => (SheenColor, 0, 3),
        "sheenRoughnessFactor" => (SheenRoughness, 0, 1),
        "iridescenceFactor" => (Iridescence, 0, 1),
        "iridescenceIor" => (IridescenceIor, 0, 1),
        "iridescenceThicknessMinimum" => (IridescenceMinThickness, 0, 1),
        "iridescenceThicknessMaximum" => (IridescenceMaxThickness, 0, 1),
        "anisotropyStrength" => (Anisotropy, 0, 1),
        "anisotropyRotation" => (AnisotropyRotation, 0, 1),
        "transmissionFactor" => (Transmission, 0, 1),
        "thicknessFactor" => (Thickness, 0, 1),
        "attenuationColor" => (AttenuationColor, 0, 3),
        "attenuationDistance" => (AttenuationDistance, 0, 1),
        _ => {
            let (map, part) = name.split_once("/extensions/KHR_texture_transform/")?;
            let target = TextureTransform(MAPS.iter().position(|&it| it == map)?);
            let operand = ["offset", "rotation", "scale"].iter().position(|&it| it == part)?;
            (target, operand, [2, 1, 2][operand])
        }
    };
    Some(MaterialValue { target, operand, components })
}

/// What `target` is worked out from at rest. The scene has only the product of several operands, so those
/// come from the file.
pub(super) fn operands_at_rest(
    target: Target,
    json: &json::Material,
    material: &Material,
) -> Vec<Operand> {
    let values = match target {
        Target::Emission => {
            let strength = json.extensions.emission.emissive_strength.unwrap_or(1.0);
            vec![Vec3::from(json.emissive_factor).extend(0.0), Vec4::splat(strength)]
        }
        Target::TextureTransform(map) => {
            let none = json::TextureTransform::default();
            let parts = json.map(map).map_or(&none, |map| &map.extensions.transform);
            let pairs = [parts.offset, [parts.rotation; 2], parts.scale.unwrap_or([1.0; 2])];
            pairs.map(|pair| Vec4::from((Vec2::from(pair), Vec2::ZERO))).into()
        }
        _ => vec![target.value_in(material.clone())],
    };
    values.into_iter().map(|rest| Operand { rest, keys: Vec::new() }).collect()
}
