//! A short way to write test scenes.

use std::sync::{Arc, LazyLock};

use claykiln_scene::{
    demo::shapes,
    environment::Environment,
    glam::{Affine3A, DVec3, Quat, UVec2, Vec3, Vec4},
    scene::{
        Channel, Clip, ClipId, Geometry, Image, Influences, Interpolation, Light, LightKind,
        Material, MeshId, Node, NodeId, Primitive, Property, Scene, Skin, Texture, Transform,
    },
    view::{Camera, Labels, Projection, Shadows, ToneMap, View},
};

/// A linear base colour.
pub const RED: Vec3 = Vec3::new(0.8, 0.08, 0.05);
/// A linear base colour.
pub const GREEN: Vec3 = Vec3::new(0.1, 0.55, 0.12);
/// A linear base colour.
pub const BLUE: Vec3 = Vec3::new(0.06, 0.2, 0.8);
/// A linear base colour.
pub const YELLOW: Vec3 = Vec3::new(0.9, 0.62, 0.1);
/// A linear base colour.
pub const WHITE: Vec3 = Vec3::splat(0.8);

const VALID: &str = "a test scene is valid";

/// A dim sky, warmer toward +X, over dark ground. The pictures do not depend on the built-in studio.
static SKY: LazyLock<Arc<Environment>> = LazyLock::new(|| {
    Environment::from_fn(|toward: Vec3| {
        let sky = Vec3::new(0.3 + 0.15 * toward.x, 0.36, 0.48);
        Vec3::new(0.1, 0.08, 0.06).lerp(sky, (0.6 + 1.5 * toward.y).clamp(0.0, 1.0))
    })
});

/// A fairly rough dielectric.
pub fn matte(color: Vec3) -> Material {
    Material::plain(color, 0.0, 0.6)
}

/// A white [`matte`] after `edit`.
pub fn material(edit: impl FnOnce(&mut Material)) -> Material {
    let mut material = matte(Vec3::ONE);
    edit(&mut material);
    material
}

/// Texels that alternate between two `colors` in squares of `side`.
pub fn checker(side: u32, colors: [[u8; 4]; 2]) -> impl Fn(UVec2) -> [u8; 4] {
    move |texel| colors[(texel / side).element_sum() as usize % 2]
}

/// A scene in the making. Every method panics if the scene refuses what it is given.
#[derive(Debug, Default)]
pub struct SceneBuilder {
    /// What has been added.
    pub scene: Scene,
}

impl SceneBuilder {
    /// A stage with a sun, high on the viewer's left.
    pub fn sunlit() -> Self {
        let mut stage = Self::default();
        let sun = Light::new(LightKind::Directional, Vec3::new(1.0, 0.95, 0.85), 2.5);
        stage.light(sun, [0.0; 3], [0.6, -0.8, -0.5]);
        stage
    }

    /// Adds a light that shines `toward` a direction.
    pub fn light(&mut self, light: Light, at: [f64; 3], toward: [f32; 3]) -> NodeId {
        let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, Vec3::from(toward).normalize());
        self.node(Node::at(Transform::new(at.into(), rotation, Vec3::ONE)).with_light(light))
    }

    /// Adds a node.
    pub fn node(&mut self, node: Node) -> NodeId {
        self.scene.add_node(node).expect(VALID)
    }

    /// Adds a mesh of one primitive.
    pub fn mesh(&mut self, geometry: Geometry, material: Material) -> MeshId {
        let geometry = self.scene.add_geometry(geometry).expect(VALID);
        let material = self.scene.add_material(material).expect(VALID);
        self.scene.add_mesh([Primitive::new(geometry, material)]).expect(VALID)
    }

    /// Adds an instance of `mesh`.
    pub fn place(&mut self, mesh: MeshId, transform: impl Into<Transform>) -> NodeId {
        self.node(Node::at(transform).with_mesh(mesh))
    }

    /// Adds a mesh and one instance of it.
    pub fn object(&mut self, geometry: Geometry, material: Material, at: [f64; 3]) -> NodeId {
        let mesh = self.mesh(geometry, material);
        self.place(mesh, DVec3::from(at))
    }

    /// Adds a grey square at height zero.
    pub fn floor(&mut self, side: f32) -> NodeId {
        self.object(shapes::grid([side; 2], [4, 4]), matte(Vec3::splat(0.5)), [0.0; 3])
    }

    /// Adds an image, with the default sampler.
    pub fn texture(&mut self, size: [u32; 2], texel: impl FnMut(UVec2) -> [u8; 4]) -> Texture {
        Texture::new(self.scene.add_image(Image::from_fn(size.into(), texel)))
    }

    /// Adds a clip of channels whose keyframes are spread evenly over one second.
    pub fn clip(&mut self, channels: &[(NodeId, Property, Interpolation, &[&[f32]])]) -> ClipId {
        let channels = channels.iter().map(|&(node, property, interpolation, keys)| {
            let times_s = (0..keys.len()).map(|key| key as f32 / (keys.len() - 1) as f32);
            Channel::new(node, property, interpolation, times_s.collect(), keys.concat().into())
        });
        self.scene.add_clip(Clip::new(channels.collect())).expect(VALID)
    }

    /// Adds a tapering limb of height 2 that stands `at` a point, skinned to a chain of joints.
    /// Every joint moves every vertex a little. Returns the root node and the joints.
    pub fn limb(&mut self, joint_count: u16, color: Vec3, at: [f64; 3]) -> (NodeId, Vec<NodeId>) {
        let bone = 2.0 / f32::from(joint_count);
        let rings = (0..=16).map(|ring| [0.12 + 0.01 * ring as f32, 2.0 - ring as f32 / 8.0]);
        let mut shape = shapes::lathe(&Vec::from_iter([[0.0, 2.05]].into_iter().chain(rings)), 12);
        let pull = |joint: u16, height: f32| {
            let bones_away = height / bone - f32::from(joint) - 0.5;
            if joint < joint_count { (0.3 + bones_away.powi(2)).powi(-2) } else { 0.0 }
        };
        for first in (0..joint_count).step_by(4) {
            let joints = [0, 1, 2, 3].map(|offset| first + offset);
            let influences = shape.positions.iter().map(|position| {
                let total: f32 = (0..joint_count).map(|joint| pull(joint, position.y)).sum();
                let weights = Vec4::from(joints.map(|joint| pull(joint, position.y))) / total;
                Influences { joints, weights }
            });
            shape.influences.push(influences.collect());
        }

        let root = self.node(Node::at(DVec3::from(at)));
        let mut joints: Vec<(NodeId, Affine3A)> = Vec::new();
        for joint in 0..joint_count {
            let (parent, rise) = joints.last().map_or((root, 0.0), |&(below, _)| (below, bone));
            let node = self.node(Node::at(DVec3::Y * f64::from(rise)).with_parent(parent));
            joints.push((node, Affine3A::from_translation(Vec3::NEG_Y * bone * f32::from(joint))));
        }
        let mesh = self.mesh(shape, matte(color));
        // The offset must have no effect: a skinned mesh ignores its own node's transform.
        let mut body = Node::at(DVec3::X * 50.0).with_parent(root).with_mesh(mesh);
        body.skin = Some(self.scene.add_skin(Skin::new(joints.clone())).expect(VALID));
        self.node(body);
        (root, joints.into_iter().map(|(node, _)| node).collect())
    }

    /// The scene and a small view of it at full detail, with every label and no shadows.
    pub fn seen_from(self, eye: [f64; 3], target: [f64; 3]) -> (Scene, View) {
        let lens = Projection::perspective(40_f64.to_radians(), 0.1);
        let camera = Camera::look_at(eye.into(), target.into(), DVec3::Y, lens);
        let mut view = View::new(camera, [160, 120]).plain();
        view.environment = SKY.clone();
        view.shadows = Shadows::Off;
        // A test that raises the error sees the levels of detail in the labels too.
        (view.lod_error_px, view.exact_labels) = (0.0, false);
        (view.tone_map, view.auto_exposure) = (ToneMap::Neutral, false);
        view.labels = Labels::ALL;
        (self.scene, view)
    }
}
