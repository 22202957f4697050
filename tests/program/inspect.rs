//! `claykiln inspect`: what its server gives, and what it refuses.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    process::{Command, Stdio},
};

use serde_json::{Value, json};

use crate::folder::*;

const PAGE: [(&str, &str); 4] = [
    ("index.html", "text/html; charset=utf-8"),
    ("page.css", "text/css; charset=utf-8"),
    ("page.js", "text/javascript; charset=utf-8"),
    ("page.wasm", "application/wasm"),
];

/// Has a page in `page`, each of whose files holds its own name.
fn folder_with_page() -> Folder {
    let folder = Folder::new();
    PAGE.iter().for_each(|(name, _)| folder.write(&format!("page/{name}"), name));
    folder
}

fn naming(uris: &[&str]) -> String {
    json!({"images": uris.iter().map(|uri| json!({"uri": uri})).collect::<Value>()}).to_string()
}

struct Server {
    _process: Running,
    port: u16,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Reply {
    fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl Server {
    fn of(folder: &Folder, scene: &str, options: &str) -> Self {
        Self::start(folder.command(&format!("inspect --no-open --page page {options}")).arg(scene))
    }

    fn start(command: &mut Command) -> Self {
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Running(command.spawn().unwrap());
        let mut url = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let port =
            url.strip_prefix("http://127.0.0.1:").and_then(|it| it.strip_suffix("/?served\n"));
        Self { _process: process, port: port.expect(&url).parse().unwrap() }
    }

    /// Sends the text as it is, which an HTTP client would not.
    fn send(&self, method: &str, path: &str, host: Option<&str>) -> Reply {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let host = host.map(|host| format!("Host: {host}\r\n")).unwrap_or_default();
        write!(stream, "{method} {path} HTTP/1.1\r\n{host}Connection: close\r\n\r\n").unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        let end = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
        let (body, head) = (reply.split_off(end + 4), String::from_utf8(reply).unwrap());
        Reply { status: head.split(' ').nth(1).unwrap().parse().unwrap(), head, body }
    }

    fn get(&self, path: &str) -> Reply {
        self.send("GET", path, Some(&format!("127.0.0.1:{}", self.port)))
    }

    fn scene(&self) -> Value {
        serde_json::from_slice::<Value>(&self.get("/session.json").body).unwrap()["scene"].take()
    }
}

#[test]
fn it_serves_the_page_and_the_scene_with_their_types_and_a_policy() {
    let folder = folder_with_page();
    let server = Server::of(&folder, "square.gltf", "");
    assert_eq!(server.scene(), "scene/square.gltf");
    let page = PAGE.map(|(name, kind)| (format!("/{name}"), format!("page/{name}"), kind));
    let others = [
        ("/?served", "page/index.html", PAGE[0].1),
        ("/scene/square.gltf", "square.gltf", "model/gltf+json"),
        ("/scene/square.bin", "square.bin", "application/octet-stream"),
    ];
    let others = others.map(|(path, file, kind)| (path.into(), file.into(), kind));
    for (path, file, kind) in page.into_iter().chain(others) {
        let reply = server.get(&path);
        assert_eq!((reply.status, reply.header("content-type")), (200, Some(kind)), "{path}");
        assert_eq!(reply.body, folder.read(&file));
        assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(
            reply.header("content-security-policy").unwrap(),
            "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:"
        );
    }
    let head = server.send("HEAD", "/scene/square.bin", Some("localhost:8000"));
    assert_eq!(
        (head.status, head.header("content-length"), head.body.len()),
        (200, Some("104"), 0)
    );
}

#[test]
fn it_refuses_other_files_methods_and_hosts() {
    let folder = folder_with_page();
    folder.write("private.txt", "private");
    let server = Server::of(&folder, "square.gltf", "");
    for path in [
        "/private.txt",
        "/square.bin",
        "/scene/",
        "/scene/private.txt",
        "/scene/page/index.html",
        "/../private.txt",
        "/scene/%2e%2e%2fprivate.txt",
        "/..%5cprivate.txt",
        "/scene/square.bin%00",
        "/%ff",
        folder.path("private.txt").to_str().unwrap(),
    ] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    for method in ["POST", "PUT", "DELETE", "OPTIONS"] {
        assert_eq!(server.send(method, "/scene/square.bin", Some("localhost")).status, 405);
    }
    let hosts = ["other.invalid", "localhost.other.invalid:80", "127.0.0.1:1@other.invalid", ""];
    for host in hosts.map(Some).into_iter().chain([None]) {
        let reply = server.send("GET", "/scene/square.bin", host);
        assert_eq!((reply.status, &*reply.body), (403, &b"403 Forbidden"[..]), "{host:?}");
    }
}

#[test]
fn names_with_spaces_or_that_climb_are_where_a_browser_looks_for_them() {
    let folder = folder_with_page();
    let uris = ["a b.png", "c%23d.png", "../a%20b.png", "..\\..\\index.html"];
    folder.write("my art/models/ü #1.gltf", naming(&uris));
    let files = [
        ("/scene/my%20art/models/a%20b.png", "my art/models/a b.png"),
        ("/scene/my%20art/models/c%23d.png", "my art/models/c#d.png"),
        ("/scene/my%20art/a%20b.png", "my art/a b.png"),
        ("/scene/index.html", "index.html"),
    ];
    files.iter().for_each(|(_, file)| folder.write(file, file));

    let server = Server::of(&folder, "my art/models/ü #1.gltf", "--confine=.");
    let scene = "scene/my%20art/models/%C3%BC%20%231.gltf";
    assert_eq!(server.scene(), scene);
    assert_eq!(server.get(&format!("/{scene}")).body, naming(&uris).as_bytes());
    for (path, file) in files {
        assert_eq!(server.get(path).body, file.as_bytes(), "{path}");
    }
    let markup = server.get("/scene/index.html");
    assert_eq!(markup.header("content-type"), Some("application/octet-stream"));
}

#[cfg(unix)]
#[test]
fn a_confined_scene_gets_nothing_from_outside_its_folder() {
    let folder = folder_with_page();
    let absolute = folder.path("square.bin").into_os_string().into_string().unwrap();
    folder.write("sub/a.gltf", naming(&["inside.png", "link.png", "../square.bin", &absolute]));
    folder.write("sub/inside.png", "inside");
    std::os::unix::fs::symlink("../square.bin", folder.path("sub/link.png")).unwrap();
    let statuses = |options, base| {
        let server = Server::of(&folder, "sub/a.gltf", options);
        assert_eq!(server.scene(), format!("{base}/a.gltf"));
        let [inside, link, absolute] =
            ["inside.png", "link.png", &absolute].map(|name| format!("/{base}/{name}"));
        [&inside, &link, "/scene/square.bin", &absolute].map(|path| server.get(path).status)
    };
    assert_eq!(statuses("--confine=/", "scene/sub"), [200; 4]);
    assert_eq!(statuses("", "scene"), [200, 404, 404, 404]);
}

#[test]
fn reloading_the_page_follows_an_edit_to_the_scene() {
    let folder = folder_with_page();
    let server = Server::of(&folder, "square.gltf", "");
    folder.write("new.png", "new");
    folder.write("square.gltf", naming(&["new.png"]));
    server.scene();
    let statuses = ["/scene/new.png", "/scene/square.bin"].map(|path| server.get(path).status);
    assert_eq!(statuses, [200, 404]);
}

#[test]
fn a_demo_is_named_and_left_to_the_page() {
    assert_eq!(Server::of(&folder_with_page(), "demo:plaza", "").scene(), "demo:plaza");
}

#[test]
fn bad_input_exits_1_before_any_url() {
    let folder = folder_with_page();
    let taken = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = taken.local_addr().unwrap().port();
    for (arguments, expected) in [
        ("absent.glb --page page", "cannot read absent.glb"),
        ("page --page page", "it is not a regular file"),
        ("demo:piazza --page page", "there is plaza"),
        ("square.gltf --page absent", "cannot read absent"),
        ("square.gltf --page .", "has no index.html"),
        (&format!("square.gltf --page page --port {port}"), "cannot listen on port"),
    ] {
        let run = exits(1, &mut folder.command(&format!("inspect --no-open {arguments}")));
        assert!(run.stdout.is_empty() && run.stderr.contains(expected), "{}", run.stderr);
    }
}

#[test]
fn the_program_serves_the_page_that_it_carries_or_says_how_to_get_one() {
    let folder = Folder::new();
    let mut command = folder.command("inspect square.gltf --no-open");
    if include_str!(concat!(env!("OUT_DIR"), "/page.rs")).contains("index.html") {
        assert_eq!(Server::start(&mut command).get("/").status, 200);
    } else {
        let advice = exits(1, &mut command).stderr;
        assert!(advice.contains("rustup target add wasm32-unknown-unknown"), "{advice}");
    }
}
