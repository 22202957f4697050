//! A headless Chromium that shows the harness, and the server on loopback that gives it jobs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Component, Path};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use claykiln_harness::{FAILURE_PATH, Job, NEXT_JOB_PATH, Outcome};
use tempfile::TempDir;
use tiny_http::{Header, Request, Response, Server};

/// Where `cargo xtask browser` leaves the page and the harness.
const SITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/wasm/site");

/// Seconds of silence after which the browser is taken to have hung.
const PATIENCE_S: u32 = 600;

/// What `claykiln inspect` holds the page to.
const PAGE_POLICY: &str =
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:";

/// No window, and no traffic but the test's.
const QUIET: &[&str] = &[
    "--headless",
    "--enable-logging=stderr",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// Whether the browser has WebGPU.
pub enum WebGpu {
    /// On SwiftShader, which is the same on every machine.
    Software,
    Missing,
}

impl WebGpu {
    fn flags(&self) -> &'static [&'static str] {
        match self {
            Self::Software => &[
                "--enable-unsafe-webgpu",
                "--enable-features=Vulkan",
                "--use-vulkan=swiftshader",
                "--use-webgpu-adapter=swiftshader",
                "--use-angle=swiftshader",
                // A busy processor can take longer over a frame than a GPU is allowed.
                "--disable-gpu-watchdog",
            ],
            Self::Missing => &["--disable-gpu"],
        }
    }
}

pub struct Chromium {
    process: Child,
    server: Server,
    /// The harness's request for its next job.
    waiting: Option<Request>,
    /// Served beside the site's files, by the path of their URL.
    pub extra_files: HashMap<String, Vec<u8>>,
    /// Holds the profile and the log.
    folder: TempDir,
    /// One browser keeps every core busy, so tests take turns.
    _turn: MutexGuard<'static, ()>,
}

impl Chromium {
    pub fn start(webgpu: WebGpu) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let harness = Path::new(SITE).join("harness");
        assert!(harness.is_dir(), "`cargo xtask browser` builds {}", harness.display());
        let server = Server::http("127.0.0.1:0").unwrap();
        let folder = TempDir::new().unwrap();
        let process = Command::new("chromium")
            .args(QUIET)
            .args(webgpu.flags())
            .args(is_root(folder.path()).then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .arg(format!("http://{}/harness/index.html", server.server_addr()))
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join("log")).unwrap())
            .spawn()
            .expect("these tests need `chromium` on the PATH");
        let extra_files = HashMap::new();
        let mut chromium = Self { process, server, waiting: None, extra_files, folder, _turn };
        chromium.outcome().unwrap();
        chromium
    }

    /// Has the browser do `job`.
    pub fn run(&mut self, job: &Job) -> Result<Outcome, String> {
        let request = self.waiting.take().expect("the harness is waiting for a job");
        request
            .respond(Response::from_data(postcard::to_extend(job, Vec::new()).unwrap()))
            .unwrap();
        self.outcome()
    }

    /// Serves files until the harness reports.
    fn outcome(&mut self) -> Result<Outcome, String> {
        loop {
            let mut request = self.next_request();
            let mut body = Vec::new();
            request.as_reader().read_to_end(&mut body).unwrap();
            match request.url() {
                NEXT_JOB_PATH => {
                    self.waiting = Some(request);
                    return postcard::from_bytes(&body).unwrap();
                }
                FAILURE_PATH => self.fail(&String::from_utf8_lossy(&body)),
                url => match self.extra_files.get(url) {
                    Some(bytes) => request.respond(Response::from_data(&bytes[..])).unwrap(),
                    None => serve_file(request),
                },
            }
        }
    }

    fn next_request(&mut self) -> Request {
        for _ in 0..PATIENCE_S {
            if let Some(request) = self.server.recv_timeout(Duration::from_secs(1)).unwrap() {
                return request;
            }
            if let Some(status) = self.process.try_wait().unwrap() {
                self.fail(&format!("Chromium ended with {status}"));
            }
        }
        self.fail("the browser has stopped answering")
    }

    /// Every message in the console so far: uncaught errors, refusals and WebGPU's warnings.
    pub fn console(&self) -> Vec<String> {
        self.log().lines().filter(|line| line.contains(":CONSOLE")).map(String::from).collect()
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path().join("log")).unwrap()).into()
    }

    fn fail(&self, why: &str) -> ! {
        panic!("{why}\nChromium's log:\n{}", self.log());
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // Its other processes end when they lose this one. An error means that it has ended.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn serve_file(request: Request) {
    let url = request.url().split_once('?').map_or(request.url(), |(path, _)| path);
    let path = Path::new(url.trim_start_matches('/'));
    let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    let media_type = match path.extension().and_then(|ending| ending.to_str()) {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        _ => "application/wasm",
    };
    let mut response = match is_inside.then(|| File::open(Path::new(SITE).join(path))) {
        Some(Ok(file)) => Response::from_file(file)
            .with_header(Header::from_bytes("Content-Type", media_type).unwrap())
            .boxed(),
        _ => Response::empty(404).boxed(),
    };
    if path.starts_with("page") {
        response.add_header(Header::from_bytes("Content-Security-Policy", PAGE_POLICY).unwrap());
    }
    request.respond(response).unwrap();
}

/// Whether the owner of `own_file` is root, for whom Chromium's sandbox does not start.
#[cfg(unix)]
fn is_root(own_file: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&own_file.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
