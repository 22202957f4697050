//! Loads the scene, and sets it up as Bevy draws it best.

use std::{collections::HashMap, path::PathBuf, time::Duration};

use bevy::{
    asset::{RecursiveDependencyLoadState, RenderAssetUsages},
    camera::{Exposure, RenderTarget, ShadowLodOrigin, visibility::NoCpuCulling},
    core_pipeline::{
        prepass::DepthPrepass,
        tonemapping::{DebandDither, Tonemapping},
    },
    gltf::GltfLoaderSettings,
    light::CascadeShadowConfigBuilder,
    prelude::*,
    render::occlusion_culling::OcclusionCulling,
    world_serialization::{WorldAsset, WorldAssetRoot, WorldInstanceReady},
};

use crate::{options::Options, update};

/// The file being loaded, and how to show it.
#[derive(Resource, Clone)]
struct Stage {
    gltf: Handle<Gltf>,
    target: Handle<Image>,
    options: Options,
    /// Set once the scene's entities exist: the length of its animation, or what is missing.
    outcome: Option<Result<f32, String>>,
}

/// Updates the app until the scene is spawned, and returns the length of its animation.
pub fn load_scene(app: &mut App, options: &Options, target: Handle<Image>) -> Result<f32, String> {
    let server = app.world().resource::<AssetServer>().clone();
    let name = options.scene.file_name().ok_or("the scene is not a file")?;
    let gltf: Handle<Gltf> = server
        .load_builder()
        .with_settings(|settings: &mut GltfLoaderSettings| {
            settings.load_meshes = RenderAssetUsages::RENDER_WORLD;
            settings.load_materials = RenderAssetUsages::RENDER_WORLD;
            settings.include_source = true;
        })
        .load(PathBuf::from(name));
    app.insert_resource(Stage {
        gltf: gltf.clone(),
        target,
        options: options.clone(),
        outcome: None,
    })
    .add_systems(Update, spawn_when_loaded)
    .add_observer(|_: On<WorldInstanceReady>, mut commands: Commands| {
        commands.queue(|world: &mut World| {
            let outcome = configure_scene(world);
            world.resource_mut::<Stage>().outcome = Some(outcome);
        });
    });

    loop {
        update(app)?;
        if let Some(outcome) = app.world_mut().resource_mut::<Stage>().outcome.take() {
            return outcome;
        }
        if let RecursiveDependencyLoadState::Failed(error) =
            server.recursive_dependency_load_state(&gltf)
        {
            return Err(error.to_string());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// In the frame the file's assets arrive, before their upload, does what an asset pipeline would
/// have done: Bevy's loader makes no mipmaps, and copies geometry that glTF meshes share.
fn spawn_when_loaded(
    mut commands: Commands,
    mut stage: ResMut<Stage>,
    mut gltfs: ResMut<Assets<Gltf>>,
    gltf_meshes: Res<Assets<bevy::gltf::GltfMesh>>,
    mut scenes: ResMut<Assets<WorldAsset>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut images: ResMut<Assets<Image>>,
) {
    let Some(gltf) = gltfs.get_mut_untracked(&stage.gltf) else {
        return;
    };
    let Some(source) = gltf.source.take() else {
        return;
    };
    let Some(scene) = gltf.default_scene.clone() else {
        stage.outcome = Some(Err("the file has no default scene".into()));
        return;
    };

    let mut by_accessors = HashMap::new();
    let mut replacements = HashMap::new();
    for (mesh, handle) in source.meshes().zip(&gltf.meshes) {
        let loaded = gltf_meshes.get(handle).expect("loaded with the file");
        for (primitive, loaded) in mesh.primitives().zip(&loaded.primitives) {
            let attributes = primitive.attributes().map(|(_, accessor)| accessor);
            let accessors = attributes.chain(primitive.indices());
            let key: Vec<_> = accessors.map(|accessor| accessor.index()).collect();
            let first = *by_accessors.entry(key).or_insert(&loaded.mesh);
            if *first != loaded.mesh {
                replacements.insert(loaded.mesh.id(), first.clone());
                meshes.remove(&loaded.mesh);
            }
        }
    }
    let world = &mut scenes.get_mut_untracked(&scene).expect("loaded").world;
    for mut mesh in world.query::<&mut Mesh3d>().iter_mut(world) {
        if let Some(first) = replacements.get(&mesh.id()) {
            mesh.0 = first.clone();
        }
    }

    let ids: Vec<_> = images.ids().filter(|&id| id != stage.target.id()).collect();
    for id in ids {
        let image = images.get_mut_untracked(id).expect("just listed");
        if image.asset_usage == RenderAssetUsages::RENDER_WORLD {
            add_mipmaps(image);
        }
    }
    commands.spawn(WorldAssetRoot(scene));
}

/// Appends a box-filtered mip chain to a square RGBA8 image whose side is a power of two.
fn add_mipmaps(image: &mut Image) {
    let mut side = image.width() as usize;
    let square = image.width() == image.height() && side.is_power_of_two();
    let rgba8 = image.texture_descriptor.format == wgpu::TextureFormat::Rgba8UnormSrgb;
    let Some(data) = image.data.as_mut().filter(|_| square && rgba8) else {
        return;
    };
    while side > 1 {
        let row = 4 * side;
        let mut level = Vec::with_capacity(side * side);
        for rows in data[data.len() - side * row..].chunks_exact(2 * row) {
            let (upper, lower) = rows.split_at(row);
            for (a, b) in upper.chunks_exact(8).zip(lower.chunks_exact(8)) {
                level.extend((0..4).map(|c| {
                    let sum: u16 = [a[c], a[c + 4], b[c], b[c + 4]].map(u16::from).iter().sum();
                    ((sum + 2) / 4) as u8
                }));
            }
        }
        data.extend(level);
        side /= 2;
        image.texture_descriptor.mip_level_count += 1;
    }
}

fn entities_with<C: Component>(world: &mut World) -> Vec<Entity> {
    let mut query = world.query_filtered::<Entity, With<C>>();
    query.iter(world).collect()
}

/// Applies the options to the spawned scene, and returns the length of its animation.
fn configure_scene(world: &mut World) -> Result<f32, String> {
    let stage = world.resource::<Stage>().clone();
    let options = &stage.options;

    let &[camera] = entities_with::<Camera3d>(world).as_slice() else {
        return Err("the scene must have exactly one camera".into());
    };
    let mut camera = world.entity_mut(camera);
    camera.insert((
        RenderTarget::from(stage.target),
        ShadowLodOrigin,
        Msaa::Off,
        Tonemapping::KhronosPbrNeutral,
        DebandDither::Disabled,
        // Bevy scales light by 1 / (1.2 * 2^ev100), so this is an exposure of 1.
        Exposure { ev100: -1.2_f32.log2() },
    ));
    if options.prepass {
        camera.insert(DepthPrepass);
    }
    if options.occlusion {
        camera.insert(OcclusionCulling);
    }
    if !options.cpu_culling {
        camera.insert(NoCpuCulling);
        for mesh in entities_with::<Mesh3d>(world) {
            world.entity_mut(mesh).insert(NoCpuCulling);
        }
    }

    for sun in entities_with::<DirectionalLight>(world) {
        let mut sun = world.entity_mut(sun);
        let mut light = sun.get_mut::<DirectionalLight>().expect("just queried");
        light.shadow_maps_enabled = options.shadows;
        let cascades = CascadeShadowConfigBuilder {
            num_cascades: 4,
            first_cascade_far_bound: 10.0,
            maximum_distance: options.shadow_distance,
            ..default()
        };
        sun.insert(cascades.build());
        if options.shadow_occlusion {
            sun.insert(OcclusionCulling);
        }
    }

    let gltf = world.resource::<Assets<Gltf>>().get(&stage.gltf);
    let clip = gltf.and_then(|gltf| gltf.animations.first().cloned());
    let clip = clip.ok_or("the scene has no animation")?;
    let clips = world.resource::<Assets<AnimationClip>>();
    let duration = clips.get(&clip).expect("loaded with the file").duration();
    let (graph, node) = AnimationGraph::from_clip(clip);
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    for root in entities_with::<AnimationPlayer>(world) {
        let mut root = world.entity_mut(root);
        let mut player = root.get_mut::<AnimationPlayer>().expect("just queried");
        player.play(node).pause();
        // Left under the scene's root, a moving node makes Bevy visit all its static siblings.
        root.insert(AnimationGraphHandle(graph.clone())).remove::<ChildOf>();
    }
    Ok(duration)
}

pub fn seek(world: &mut World, seconds: f32) {
    fn system(In(seconds): In<f32>, mut players: Query<&mut AnimationPlayer>) {
        for mut player in &mut players {
            for (_, animation) in player.playing_animations_mut() {
                animation.set_seek_time(seconds);
            }
        }
    }
    world
        .run_system_cached_with(system, seconds)
        .expect("the system's parameters are always valid");
}
