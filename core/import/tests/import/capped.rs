//! Runs a test again in a process whose memory is capped, where too large an allocation aborts.

use std::process::Command;

const INSIDE: &str = "CLAYKILN_CAPPED";
const CAP_KIB: u64 = 2 << 20;

/// To be the whole of a test. Only Linux enforces such a cap, so elsewhere `body` simply runs.
pub fn within_two_gibibytes(body: impl FnOnce()) {
    let thread = std::thread::current();
    let test = thread.name().filter(|&name| name != "main");
    let (Some(test), true) = (test, cfg!(target_os = "linux")) else { return body() };
    if std::env::var_os(INSIDE).is_some() {
        return body();
    }
    let output = Command::new("sh")
        .args(["-c", &format!(r#"ulimit -v {CAP_KIB} && exec "$@""#), "sh"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", test, "--nocapture"])
        // Each thread reserves addresses of its own, and a server has hundreds of cores.
        .envs([(INSIDE, "1"), ("RAYON_NUM_THREADS", "2")])
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    println!("{said}");
    assert!(output.status.success() && said.contains("1 passed"), "{}", output.status);
}
