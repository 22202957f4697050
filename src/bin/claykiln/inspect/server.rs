//! Speaks HTTP for a [`Site`], to pages of this machine alone.

use std::{cell::RefCell, io, rc::Rc};

use http_body_util::Full;
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, runtime, task};

use super::site::{Content, Site};

const POLICY: &str =
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:";

/// Serves until the process ends. There is one user and the files are local, so one thread does.
pub fn run(listener: std::net::TcpListener, site: Site) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let site = Rc::new(RefCell::new(site));
    let runtime = runtime::Builder::new_current_thread().enable_io().build()?;
    task::LocalSet::new().block_on(&runtime, async {
        let listener = TcpListener::from_std(listener)?;
        loop {
            let stream = match listener.accept().await {
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
                other => TokioIo::new(other?.0),
            };
            let site = site.clone();
            let service = service_fn(move |request| {
                std::future::ready(respond(&mut site.borrow_mut(), &request))
            });
            // A connection that fails is only its client's loss.
            task::spawn_local(http1::Builder::new().serve_connection(stream, service));
        }
    })
}

/// hyper leaves the body out of the answer to `HEAD`.
fn respond(
    site: &mut Site,
    request: &Request<Incoming>,
) -> hyper::http::Result<Response<Full<Bytes>>> {
    let found = if !is_addressed_to_loopback(request) {
        Err(StatusCode::FORBIDDEN)
    } else if ![Method::GET, Method::HEAD].contains(request.method()) {
        Err(StatusCode::METHOD_NOT_ALLOWED)
    } else {
        site.get(request.uri().path()).ok_or(StatusCode::NOT_FOUND)
    };
    let (status, Content { media_type, bytes }) = match found {
        Ok(content) => (StatusCode::OK, content),
        Err(status) => {
            (status, Content { media_type: "text/plain", bytes: status.to_string().into() })
        }
    };
    Response::builder()
        .status(status)
        .header(header::ALLOW, "GET, HEAD")
        .header(header::CACHE_CONTROL, "no-store")
        .header(header::CONTENT_LENGTH, bytes.len())
        .header(header::CONTENT_SECURITY_POLICY, POLICY)
        .header(header::CONTENT_TYPE, media_type)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header("cross-origin-resource-policy", "same-origin")
        .body(Full::new(bytes))
}

/// Any web site can point a name of its own at 127.0.0.1, but the browser then sends that name. The
/// port may be any, as it differs at the far end of an SSH tunnel.
fn is_addressed_to_loopback(request: &Request<Incoming>) -> bool {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let host = host.unwrap_or_default();
    let name = match host.split_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")
}
