//! The options of the commands that draw.

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use clap::{
    Args,
    builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser},
    value_parser,
};
use claykiln::{
    Backend, Cache, Descriptors, DrawPath, Raster, RendererOptions, Tier,
    glam::{DVec3, UVec2},
    import::{Choice, ImportOptions},
    load::{LoadOptions, Sky},
    view::{Background, Culling, Effects, Focus, Occlusion, Shadows, ToneMap, View},
};

/// A choice that may be `auto`. The alias hides the `Option` from clap, which would take it for an
/// option that may be absent.
type Auto<T> = Option<T>;

#[derive(Args)]
pub struct Drawing {
    /// A .gltf or .glb file, or demo:NAME (try demo:plaza).
    #[arg(value_name = "SCENE")]
    pub source: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

impl Drawing {
    /// The files that are read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.settings.for_loading().inputs(&self.source)
    }
}

/// All that says how to draw a scene.
#[derive(Args)]
pub struct Settings {
    /// Width and height in pixels [default: 1280x720].
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<UVec2>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub content: Content,
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    pub look: Look,
    #[command(flatten)]
    pub device: DeviceOptions,
    #[command(flatten)]
    pub work: Work,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Scene")]
pub struct Reading {
    /// Which of the file's scenes [default: the one that it names].
    #[arg(long, value_name = "INDEX|NAME", value_parser = str::parse::<Choice>)]
    pub scene: Option<Choice>,
    /// Which of the file's material variants [default: each mesh's own materials].
    #[arg(long, value_name = "INDEX|NAME", value_parser = str::parse::<Choice>)]
    pub variant: Option<Choice>,
    #[command(flatten)]
    confinement: Confinement,
    /// Draw a file that requires an unknown extension, with a warning that names it.
    #[arg(long)]
    best_effort: bool,
    /// Refuse a file that would take more memory than this [default: half of what the process may use].
    #[arg(long, value_name = "MIB")]
    pub max_decoded: Option<NonZeroU32>,
}

#[derive(Args, Debug)]
pub struct Confinement {
    /// The folder that a file's URIs may not leave; --confine=/ lifts it [default: the file's own].
    #[arg(long, value_name = "DIR", require_equals = true)]
    #[arg(value_parser = PathBufValueParser::new().try_map(existing_folder))]
    confine: Option<Option<PathBuf>>,
}

impl Confinement {
    pub fn for_import(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        options.confine_to = self.confine.clone().flatten();
        options
    }
}

impl Reading {
    pub fn for_import(&self) -> ImportOptions {
        let mut options = self.confinement.for_import();
        (options.scene, options.variant) = (self.scene.clone(), self.variant.clone());
        options.best_effort = self.best_effort;
        let given = self.max_decoded.map(|mebibytes| u64::from(mebibytes.get()) << 20);
        options.max_decoded_bytes = given.unwrap_or(options.max_decoded_bytes);
        options
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Scene")]
pub struct Content {
    /// The time in the animation. Without it a still picture applies none, and frames start at 0.
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = finite)]
    pub time: Option<f32>,
    /// Which animation [default: the first].
    #[arg(long, value_name = "INDEX|NAME")]
    pub animation: Option<String>,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// One of the file's cameras, or `fit` for the view that frames the scene [default: the file's first
    /// if it sees anything, else `fit`].
    #[arg(long, value_name = "INDEX|NAME|fit", conflicts_with = "eye")]
    pub camera: Option<String>,
    /// Where the camera is.
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    pub eye: Option<DVec3>,
    /// What it faces [default: the middle of the scene].
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    #[arg(requires = "eye")]
    pub target: Option<DVec3>,
    /// Which way is up [default: 0,1,0].
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    #[arg(requires = "eye")]
    pub up: Option<DVec3>,
    /// The vertical field of view [default: 45].
    #[arg(long, value_name = "DEG", value_parser = angle, requires = "eye")]
    pub fov: Option<f64>,
    /// A calibrated lens, in pixels of --size from the top left corner. It frames the scene, or
    /// looks from --eye.
    #[arg(long, value_name = "FX,FY,CX,CY", allow_hyphen_values = true, value_parser = intrinsics)]
    #[arg(conflicts_with_all = ["camera", "fov"])]
    pub intrinsics: Option<[f64; 4]>,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Light and picture")]
pub struct Look {
    /// The surrounding light [default: studio, or a demo's own sky].
    #[arg(long, value_name = "studio|none|FILE.hdr")]
    pub env: Option<PathBuf>,
    /// The same radiance from every direction, in place of --env.
    #[arg(long, value_name = "X", value_parser = not_negative, conflicts_with = "env")]
    pub ambient: Option<f32>,
    /// What shows where there is no surface.
    #[arg(long, value_name = "env|transparent|RRGGBB", default_value = "env")]
    #[arg(value_parser = background)]
    pub background: Background,
    /// The curve from radiance to the display's range; `auto` is `none` for a wholly unlit scene, and
    /// otherwise `neutral`.
    #[arg(long, default_value = "auto", value_parser = one_of(TONE_MAPS))]
    pub tonemap: ToneMap,
    /// Each stop doubles the brightness; `auto` is 0 unless the file's own lights would burn the picture.
    #[arg(long, value_name = "auto|STOPS", default_value = "auto", allow_hyphen_values = true)]
    #[arg(value_parser = exposure)]
    pub exposure: Auto<f32>,
    /// Whether the scene's own lights shine.
    #[arg(long, default_value = "on", value_parser = one_of(SWITCH), action = clap::ArgAction::Set)]
    pub file_lights: bool,
    /// Whether the brightest directional light and the chosen lamps cast shadows.
    #[arg(long, default_value = "on", value_parser = one_of(SWITCH), action = clap::ArgAction::Set)]
    pub shadows: bool,
    /// How far from the camera the sun's shadows reach [default: fitted to the scene].
    #[arg(long, value_name = "M", value_parser = positive)]
    pub shadow_distance: Option<f32>,
    /// How many point and spot lights cast shadows, of those that look brightest [default: 8; for
    /// `bench` with no --quality or --target-fps, 0].
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(0..=i64::from(View::MAX_SHADOWED_LAMPS)))]
    pub lamp_shadows: Option<u32>,
    /// Anti-aliasing, ambient occlusion, subsurface scattering and bloom; `off` leaves one sample a
    /// pixel, and only the effects that other options ask for.
    #[arg(long, default_value = "on", value_parser = one_of(SWITCH), action = clap::ArgAction::Set)]
    pub post: bool,
    /// Whether nearby surfaces shade each other [default: as --post].
    #[arg(long, value_parser = one_of(SWITCH))]
    ambient_occlusion: Option<bool>,
    /// The share of bright light that the lens scatters, 0 to 1 [default: 0.04, 0 with --post off].
    #[arg(long, value_name = "SHARE", value_parser = within(0.0))]
    bloom: Option<f32>,
    /// The distance that is sharp; others are blurred [default: all are sharp].
    #[arg(long, value_name = "M", value_parser = positive)]
    focus: Option<f32>,
    /// The lens's focal length over its aperture, on 35 mm film; a lower one blurs more.
    #[arg(long, value_name = "N", default_value = "2.8", value_parser = positive)]
    #[arg(requires = "focus")]
    f_number: f32,
    /// How long the shutter is open, which blurs what moves.
    #[arg(long, value_name = "S", default_value = "0", value_parser = not_negative)]
    shutter: f32,
    /// The share of the width and height at which `bench` and `view` draw, 0.25 to 1.
    #[arg(long, value_name = "SHARE", default_value = "1")]
    #[arg(value_parser = within(View::MIN_RENDER_SCALE))]
    pub render_scale: f32,
}

#[derive(Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// `auto` prefers a hardware GPU, and says when it falls back to software.
    #[arg(long, default_value = "auto", value_parser = one_of(BACKENDS))]
    backend: Auto<Backend>,
    /// Which device; `claykiln doctor` lists them.
    #[arg(long, value_name = "INDEX|NAME|UUID")]
    device: Option<String>,
    /// How shaders reach textures.
    #[arg(long, default_value = "auto", value_parser = one_of(TIERS))]
    tier: Auto<Tier>,
    /// What turns triangles into pixels.
    #[arg(long, default_value = "auto", value_parser = one_of(RASTERS))]
    raster: Auto<Raster>,
    /// How primitives get to the picture; `batched` and `naive` cull on the CPU, at full detail.
    #[arg(long, default_value = "auto", value_parser = one_of(PATHS))]
    path: Auto<DrawPath>,
    /// Where pipelines and large scenes' meshlets are kept [default: claykiln in the platform's cache
    /// folder].
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Device")]
pub struct Work {
    /// Which descriptors a frame writes: those that changed, or all that it needs.
    #[arg(long, default_value = "delta", value_parser = one_of(DESCRIPTORS))]
    descriptors: Descriptors,
    /// The most slots in each array of descriptors [default: all that the device has].
    #[arg(long, value_name = "N")]
    descriptor_capacity: Option<NonZeroU32>,
    /// Which tests skip unseen geometry. The picture is the same with each.
    #[arg(long, default_value = "on", value_parser = one_of(CULLINGS))]
    pub cull: Culling,
    /// How far a simplified surface may stray; 0 draws full detail [default: 1; 0 with any label].
    #[arg(long, value_name = "PX", value_parser = not_negative)]
    pub lod_error: Option<f32>,
    /// Leave out what is wholly farther than this from the camera.
    #[arg(long, value_name = "M", value_parser = positive)]
    pub draw_distance: Option<f32>,
}

#[derive(Args, Debug)]
pub struct Sampling {
    /// Samples a pixel [default: 16 on a GPU, 4 in software, 1 with --post off].
    #[arg(long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(View::MAX_SAMPLES)))]
    pub samples: Option<u32>,
}

impl Look {
    pub fn effects(&self, usual: Effects) -> Effects {
        let mut effects = if self.post { usual } else { Effects::NONE };
        effects.ambient_occlusion = match self.ambient_occlusion {
            Some(true) => Effects::STANDARD.ambient_occlusion,
            Some(false) => Occlusion::Off,
            None => effects.ambient_occlusion,
        };
        effects.bloom = self.bloom.unwrap_or(effects.bloom);
        effects.focus = self.focus.map(|distance_m| Focus::new(distance_m, self.f_number));
        effects.shutter_s = self.shutter;
        effects
    }
}

impl DeviceOptions {
    pub fn for_renderer(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        (options.backend, options.device) = (self.backend, self.device.clone());
        (options.tier, options.raster, options.path) = (self.tier, self.raster, self.path);
        options.cache = self.cache_dir.as_ref().map(Cache::at).or_else(Cache::of_user);
        options
    }
}

impl Sampling {
    pub fn apply(&self, view: &mut View) {
        view.samples = self.samples.unwrap_or(view.samples);
    }
}

impl Settings {
    pub fn for_loading(&self) -> LoadOptions {
        let (Self { reading, content, camera, look, work, .. }, mut options) =
            (self, LoadOptions::default());
        (options.import, options.file_lights) = (reading.for_import(), look.file_lights);
        (options.animation, options.time_s) = (content.animation.clone(), content.time);
        options.camera.clone_from(&camera.camera);
        let placement = &mut options.placement;
        (placement.eye, placement.target, placement.intrinsics) =
            (camera.eye, camera.target, camera.intrinsics);
        placement.up = camera.up.unwrap_or(placement.up);
        placement.fov_deg = camera.fov.unwrap_or(placement.fov_deg);
        options.sky = match (look.ambient, look.env.as_deref()) {
            (Some(radiance), _) => Sky::Uniform(radiance),
            (_, None) => Sky::Usual,
            (_, Some(name)) if name == Path::new("studio") => Sky::Studio,
            (_, Some(name)) if name == Path::new("none") => Sky::Uniform(0.0),
            (_, Some(path)) => Sky::File(path.into()),
        };

        let view = &mut options.view;
        view.size = self.size.unwrap_or(view.size);
        (view.background, view.tone_map) = (look.background, look.tonemap);
        (view.exposure_stops, view.auto_exposure) =
            (look.exposure.unwrap_or(0.0), look.exposure.is_none());
        (view.effects, view.render_scale) = (look.effects(view.effects), look.render_scale);
        view.samples = if look.post { view.samples } else { 1 };
        view.shadows = if look.shadows {
            look.shadow_distance.map_or(view.shadows, Shadows::Within)
        } else {
            Shadows::Off
        };
        view.shadowed_lamps = look.lamp_shadows.unwrap_or(view.shadowed_lamps);
        (view.culling, view.draw_distance) = (work.cull, work.draw_distance);
        view.exact_labels = work.lod_error.is_none();
        view.lod_error_px = work.lod_error.unwrap_or(view.lod_error_px);
        options
    }

    pub fn for_renderer(&self) -> RendererOptions {
        let mut options = self.device.for_renderer();
        options.descriptors = self.work.descriptors;
        options.descriptor_capacity = self.work.descriptor_capacity;
        options
    }
}

pub type Names<T> = &'static [(&'static str, T)];

pub const SWITCH: Names<bool> = &[("on", true), ("off", false)];
const BACKENDS: Names<Auto<Backend>> = &[
    ("auto", None),
    ("vulkan", Some(Backend::Vulkan)),
    ("wgpu", Some(Backend::Wgpu)),
    ("reference", Some(Backend::Reference)),
];
const TIERS: Names<Auto<Tier>> =
    &[("auto", None), ("bindless", Some(Tier::Bindless)), ("compat", Some(Tier::Compat))];
const RASTERS: Names<Auto<Raster>> =
    &[("auto", None), ("hardware", Some(Raster::Hardware)), ("compute", Some(Raster::Compute))];
const PATHS: Names<Auto<DrawPath>> = &[
    ("auto", None),
    ("clay", Some(DrawPath::Clay)),
    ("batched", Some(DrawPath::Batched)),
    ("naive", Some(DrawPath::Naive)),
];
const DESCRIPTORS: Names<Descriptors> =
    &[("delta", Descriptors::Delta), ("full", Descriptors::Full)];
const CULLINGS: Names<Culling> =
    &[("on", Culling::Full), ("frustum", Culling::Frustum), ("off", Culling::Off)];
const TONE_MAPS: Names<ToneMap> = &[
    ("auto", ToneMap::Auto),
    ("neutral", ToneMap::Neutral),
    ("aces", ToneMap::Aces),
    ("agx", ToneMap::Agx),
    ("none", ToneMap::None),
];

pub fn one_of<T: Copy + Send + Sync>(names: Names<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|&(name, _)| name)).try_map(move |given| {
        let named = names.iter().find(|&&(name, _)| name == given);
        named.map(|&(_, value)| value).ok_or("it is none of the possible values")
    })
}

fn existing_folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    path.is_dir().then_some(path).ok_or("there is no such folder")
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=View::MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']);
    let size = sides.and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected a size such as 1920x1080, 1 to {} a side", View::MAX_SIDE))
}

/// Exactly `N` finite numbers with commas between them.
fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let number = |part: &str| part.trim().parse().ok().filter(|it: &f64| it.is_finite());
    text.split(',').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn vector(text: &str) -> Result<DVec3, &'static str> {
    numbers(text).map(DVec3::from).ok_or("expected three numbers, such as 1.5,0,-2")
}

fn intrinsics(text: &str) -> Result<[f64; 4], &'static str> {
    let given = numbers(text).filter(|&[fx, fy, _, _]| fx > 0.0 && fy > 0.0);
    given.ok_or("expected four numbers, the first two above zero, such as 900,900,640,360")
}

fn background(text: &str) -> Result<Background, &'static str> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match (text, u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
        ("env", _) => Ok(Background::Environment),
        ("transparent", _) => Ok(Background::Transparent),
        (_, Ok([_, rgb @ ..])) if digits.len() == 6 && !digits.starts_with('+') => {
            Ok(Background::Color(rgb))
        }
        _ => Err("expected env, transparent, or a colour such as a0c4ed"),
    }
}

fn exposure(text: &str) -> Result<Auto<f32>, &'static str> {
    if text == "auto" {
        Ok(None)
    } else {
        finite(text).map(Some).or(Err("expected auto or a number"))
    }
}

fn angle(text: &str) -> Result<f64, &'static str> {
    let degrees = text.parse().ok().filter(|&degrees| degrees > 0.0 && degrees < 180.0);
    degrees.ok_or("expected an angle between 0 and 180")
}

pub fn finite(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or("expected a number")
}

pub fn not_negative(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&number| number >= 0.0).ok_or("expected a number, zero or more")
}

/// A share from `least` to one.
fn within(least: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let share = finite(text).ok().filter(|share| (least..=1.0).contains(share));
        share.ok_or_else(|| format!("expected a number from {least} to 1"))
    }
}

pub fn positive(text: &str) -> Result<f32, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above zero")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn with_no_option_given_every_value_is_the_librarys_default() {
        #[derive(Parser)]
        struct Bare {
            #[command(flatten)]
            settings: Settings,
        }
        let given = Bare::parse_from(["claykiln"]).settings.for_loading();
        assert_eq!(format!("{given:?}"), format!("{:?}", LoadOptions::default()));
    }
}
