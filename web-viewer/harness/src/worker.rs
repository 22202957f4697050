//! Fetches jobs and does them.

use std::error::Error;

use claykiln_plan::{
    FramePlan, PipelineId,
    backend::{Backend, Limits},
};
use claykiln_render::{every_variant, renderer::GpuRenderer};
use claykiln_web::WgpuBackend;
use wasm_bindgen::{JsCast, JsValue, prelude::wasm_bindgen};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{RequestInit, Response, Window, js_sys::Uint8Array};

use crate::{Drawer, FAILURE_PATH, Job, NEXT_JOB_PATH, Outcome, Subject, visitor};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

pub fn window() -> Window {
    web_sys::window().expect("the harness runs in a page")
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        _ = window().navigator().send_beacon_with_opt_str(FAILURE_PATH, Some(&panic.to_string()));
    }));
    spawn_local(async {
        let mut renderer = None;
        let mut outcome = Ok(Outcome::default());
        loop {
            let report =
                postcard::to_extend(&outcome, Vec::new()).expect("an outcome can be written");
            let job = post(NEXT_JOB_PATH, &report).await.expect("the test's server answers");
            let job = postcard::from_bytes(&job).expect("the test is built from the same source");
            outcome = perform(job, &mut renderer).await.map_err(|error| error.to_string());
        }
    });
}

async fn post(path: &str, body: &[u8]) -> Result<Vec<u8>, JsValue> {
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(&Uint8Array::from(body));
    let response = JsFuture::from(window().fetch_with_str_and_init(path, &request)).await?;
    let buffer = JsFuture::from(response.unchecked_into::<Response>().array_buffer()?).await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

async fn perform(job: Job, renderer: &mut Option<GpuRenderer<WgpuBackend>>) -> Result<Outcome> {
    let visit = match job {
        Job::Draw(subject, drawer) => return draw(subject, drawer, renderer).await,
        Job::CompileShaders => return compile_shaders().await,
        Job::KeepContract => return keep_contract().await,
        Job::Visit(step) => visitor::take(step).await,
    };
    Ok(visit.map_err(|thrown| format!("{thrown:?}"))?)
}

async fn draw(
    subject: Subject,
    drawer: Drawer,
    kept: &mut Option<GpuRenderer<WgpuBackend>>,
) -> Result<Outcome> {
    let find = |name| claykiln_golden::scenes::find(name).ok_or("no golden scene has this name");
    if let Drawer::Reference = drawer {
        let (scene, view) = match &subject {
            Subject::Golden(name) => (find(name)?.build)(),
            Subject::Model(model) => model.load()?,
        };
        let text = format!("reference on {}", std::env::consts::ARCH);
        return Ok(Outcome { text, picture: claykiln_reference::render(&scene, &view)? });
    }
    let mut renderer = match kept.take() {
        Some(renderer) => renderer,
        None => GpuRenderer::new(open_at_default_limits().await?, Default::default())?,
    };
    let picture = match &subject {
        Subject::Golden(name) => find(name)?.draw(&mut renderer).await?,
        Subject::Model(model) => {
            let (scene, view) = model.load()?;
            renderer.render(&scene, &view).await?
        }
    };
    let info = kept.insert(renderer).info();
    Ok(Outcome { text: format!("{} on {}", info.backend, info.driver), picture })
}

async fn open_at_default_limits() -> Result<WgpuBackend> {
    let backend = WgpuBackend::open(None).await?;
    match backend.info().limits {
        Limits::WEBGPU => Ok(backend),
        other => Err(format!("the limits are not WebGPU's defaults: {other:?}").into()),
    }
}

/// A part that fails panics.
async fn keep_contract() -> Result<Outcome> {
    macro_rules! run_each {
        ($open:expr; $($name:ident),*) => {
            [$({
                claykiln_golden::contract::$name($open).await;
                stringify!($name)
            }),*]
        };
    }
    let kept = claykiln_golden::contract_parts!(run_each, open_at_default_limits().await?);
    Ok(Outcome { text: kept.join("\n"), ..Default::default() })
}

/// Reports every shader that fails. A failure ends a device, so each then takes a new one.
async fn compile_shaders() -> Result<Outcome> {
    let (mut compiled, mut failures) = (Vec::new(), Vec::new());
    let (mut backend, mut number) = (open_at_default_limits().await?, 0);
    for pipeline in every_variant(&Limits::WEBGPU)? {
        let name = pipeline.shader.name.clone();
        let pipelines = vec![(PipelineId(number), pipeline)];
        let plan = FramePlan { number: number.into(), pipelines, ..Default::default() };
        number += 1;
        match backend.submit(&plan).and(backend.finish().await) {
            Ok(()) => compiled.push(name),
            Err(error) => {
                failures.push(format!("{name}: {error}"));
                (backend, number) = (open_at_default_limits().await?, 0);
            }
        }
    }
    if !failures.is_empty() {
        return Err(failures.join("\n").into());
    }
    Ok(Outcome { text: compiled.join("\n"), ..Default::default() })
}
