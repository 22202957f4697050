//! A visitor to the page, and what the tests assert of what it sees.

use claykiln_harness::{Job, Outcome, Step};

use super::yard;
use crate::chromium::{Chromium, WebGpu};

pub struct Visitor(Chromium);

impl Visitor {
    /// Its server has the yard, as `claykiln inspect` would serve it.
    pub fn new(webgpu: WebGpu) -> Self {
        let mut chromium = Chromium::start(webgpu);
        let session = format!(r#"{{"scene": "scene/{}"}}"#, yard::MODEL);
        chromium.extra_files.insert("/page/session.json".into(), session.into());
        for (name, bytes) in yard::files(0) {
            chromium.extra_files.insert(format!("/page/scene/{}", name.replace(' ', "%20")), bytes);
        }
        Self(chromium)
    }

    #[track_caller]
    pub fn take(&mut self, step: Step) -> Outcome {
        self.0.run(&Job::Visit(step)).unwrap()
    }

    /// At a quarter of the resolution and with no effects, which draws quickly.
    pub fn open_yard(&mut self) -> Outcome {
        self.take(Step::Open("?served#scale=4&effects=off".into()))
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) -> Outcome {
        self.take(Step::Click(selector.into()))
    }

    #[track_caller]
    pub fn set(&mut self, selector: &str, value: &str) -> Outcome {
        self.take(Step::Set(selector.into(), value.into()))
    }

    #[track_caller]
    pub fn press(&mut self, selector: &str, key: &str) -> Outcome {
        self.take(Step::Press(selector.into(), key.into()))
    }

    pub fn pick(&mut self, place: [f64; 2]) -> Outcome {
        self.take(Step::Drag(place, place))
    }

    /// Selects the first node whose name holds `text`, by keyboard.
    pub fn find(&mut self, text: &str) {
        self.set("#search", text);
        self.press("#search", "Enter");
    }

    #[track_caller]
    pub fn read(&mut self, selector: &str) -> String {
        self.take(Step::Read(selector.into())).text
    }

    #[track_caller]
    pub fn assert_reads(&mut self, selector: &str, words: &str) {
        let text = self.read(selector);
        assert!(text.contains(words), "{selector} lacks {words:?}: {text}");
    }

    /// The number after `name` in the comparison's figures.
    #[track_caller]
    pub fn figure(&mut self, name: &str) -> f64 {
        let text = self.read("#figures");
        let (_, after) = text.split_once(name).unwrap_or_else(|| panic!("no {name} in: {text}"));
        after.trim().split([' ', '%']).next().unwrap().parse().unwrap()
    }

    #[track_caller]
    pub fn assert_quiet_console(&self) {
        assert_eq!(self.0.console(), [""; 0]);
    }

    pub fn console(&self) -> Vec<String> {
        self.0.console()
    }
}

#[track_caller]
pub fn assert_says(page: &Outcome, words: &str) {
    assert!(page.text.contains(words), "the page says: {}", page.text);
}

/// Whether the picture holds a square that glows in this channel alone.
fn shows(page: &Outcome, channel: usize) -> bool {
    let glows = |pixel: &&[u8; 4]| {
        (0..3).all(|it| if it == channel { pixel[it] > 200 } else { pixel[it] < 100 })
    };
    page.picture.color.iter().filter(glows).count() * 200 > page.picture.color.len()
}

pub fn shows_red(page: &Outcome) -> bool {
    shows(page, 0)
}

pub fn shows_green(page: &Outcome) -> bool {
    shows(page, 1)
}
