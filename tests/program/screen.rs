//! An X server that a test starts, with the program's window on it, and hands to work that window.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use claykiln_golden::inputs::path_in;
use image::RgbaImage;
use x11rb::{
    CURRENT_TIME, NONE,
    connection::Connection,
    protocol::{
        xproto::{self, AtomEnum, ConfigureWindowAux, ConnectionExt as _, ImageFormat, InputFocus},
        xtest::ConnectionExt as _,
    },
    rust_connection::RustConnection,
};

use crate::folder::Running;

/// Only so that a test which would wait for ever fails.
const PATIENCE: Duration = Duration::from_secs(180);

/// By the codes that X gives them on every keyboard.
#[derive(Clone, Copy)]
pub enum Key {
    Escape = 9,
    Six = 15,
    Tab = 23,
    R = 27,
    P = 33,
    S = 39,
    F = 41,
    C = 54,
    Space = 65,
    Right = 114,
}

/// Its fields drop in order: the program, then its server.
pub struct Screen {
    program: Running,
    messages: Receiver<String>,
    /// The program's messages so far.
    log: String,
    x: RustConnection,
    window: xproto::Window,
    _server: Running,
}

impl Screen {
    /// Runs `command` on a new display, until its window shows.
    pub fn showing(mut command: Command) -> Self {
        let mut server = Command::new(path_in("CLAYKILN_XVFB"));
        // It takes a display that is free, and prints its number when it is ready.
        server.args("-displayfd 1 -screen 0 320x240x24 -nolisten tcp -nocursor".split(' '));
        // It complains of each display that is taken.
        server.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Running(server.spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        let (x, _) = x11rb::connect(Some(&display)).unwrap();

        command.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command.env("CLAYKILN_VALIDATE", "1").stderr(Stdio::piped());
        let mut program = Running(command.spawn().unwrap());
        let lines = BufReader::new(program.0.stderr.take().unwrap()).lines();
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));

        let mut screen =
            Self { program, messages, log: String::new(), x, window: NONE, _server: server };
        screen.window = screen.wait_for("a window", |screen| screen.shown_window());
        screen.focus();
        screen
    }

    fn shown_window(&self) -> Option<xproto::Window> {
        let all = self.x.query_tree(self.x.setup().roots[0].root).unwrap().reply().unwrap();
        all.children.into_iter().find(|&window| {
            let attributes = self.x.get_window_attributes(window).unwrap().reply();
            attributes.is_ok_and(|it| it.map_state == xproto::MapState::VIEWABLE)
        })
    }

    /// There is no window manager to do it.
    fn focus(&self) {
        let request = self.x.set_input_focus(InputFocus::NONE, self.window, CURRENT_TIME);
        request.unwrap().check().unwrap();
    }

    /// Looks again and again, while the program runs.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, look: impl Fn(&Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            thread::sleep(Duration::from_millis(20));
            if self.program.0.try_wait().unwrap().is_some() {
                self.log.extend(self.messages.iter().map(|line| line + "\n"));
                panic!("the program ended before {what}:\n{}", self.log);
            }
            self.log.extend(self.messages.try_iter().map(|line| line + "\n"));
            if let Some(found) = look(self) {
                return found;
            }
            assert!(start.elapsed() < PATIENCE, "{what} never came:\n{}", self.log);
        }
    }

    #[track_caller]
    pub fn wait_for_message(&mut self, text: &str) {
        self.wait_for(text, |screen| screen.log.contains(text).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_title(&mut self, text: &str) {
        self.wait_for(text, |screen| screen.title().contains(text).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_picture(&mut self, expected: &RgbaImage) {
        self.wait_for("the picture", |screen| (screen.picture() == *expected).then_some(()));
    }

    fn title(&self) -> String {
        let title =
            self.x.get_property(false, self.window, AtomEnum::WM_NAME, AtomEnum::ANY, 0, 256);
        String::from_utf8(title.unwrap().reply().unwrap().value).unwrap()
    }

    /// What the server has in the window.
    pub fn picture(&self) -> RgbaImage {
        let xproto::GetGeometryReply { width, height, .. } =
            self.x.get_geometry(self.window).unwrap().reply().unwrap();
        let image = self.x.get_image(ImageFormat::Z_PIXMAP, self.window, 0, 0, width, height, !0);
        let bytes = image.unwrap().reply().unwrap().data;
        let rgba = bytes.as_chunks().0.iter().flat_map(|&[b, g, r, _]| [r, g, b, 255]);
        RgbaImage::from_vec(width.into(), height.into(), rgba.collect()).unwrap()
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(self.window, &size).unwrap().check().unwrap();
    }

    /// Does what a window manager does to minimise the window, around `meanwhile`.
    pub fn minimised(&mut self, meanwhile: impl FnOnce(&mut Self)) {
        self.x.unmap_window(self.window).unwrap().check().unwrap();
        meanwhile(self);
        self.x.map_window(self.window).unwrap().check().unwrap();
        self.focus();
    }

    fn input(&self, kind: u8, detail: u8, [x, y]: [i16; 2]) {
        self.x
            .xtest_fake_input(kind, detail, CURRENT_TIME, NONE, x, y, 0)
            .unwrap()
            .check()
            .unwrap();
    }

    pub fn holding(&mut self, key: Key, meanwhile: impl FnOnce(&mut Self)) {
        self.input(xproto::KEY_PRESS_EVENT, key as u8, [0; 2]);
        meanwhile(self);
        self.input(xproto::KEY_RELEASE_EVENT, key as u8, [0; 2]);
    }

    pub fn press(&mut self, key: Key) {
        self.holding(key, |_| ());
    }

    /// With the left button, 1, or the right, 3. The window is at the screen's top left.
    pub fn drag(&self, button: u8, from: [i16; 2], to: [i16; 2]) {
        self.input(xproto::MOTION_NOTIFY_EVENT, 0, from);
        self.input(xproto::BUTTON_PRESS_EVENT, button, from);
        self.input(xproto::MOTION_NOTIFY_EVENT, 0, to);
        self.input(xproto::BUTTON_RELEASE_EVENT, button, to);
    }

    /// Closes the window, which must go well, and gives every line that speaks of an error. The
    /// validation layer's are among them.
    #[track_caller]
    pub fn quit(mut self) -> Vec<String> {
        self.press(Key::Escape);
        let rest = std::iter::from_fn(|| match self.messages.recv_timeout(PATIENCE) {
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the program did not end"),
            line => Some(line.ok()? + "\n"),
        });
        self.log.extend(rest);
        assert!(self.program.0.wait().unwrap().success(), "{}", self.log);
        self.log.lines().filter(|line| line.contains("error")).map(String::from).collect()
    }
}
