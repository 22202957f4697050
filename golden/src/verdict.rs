//! Passing or failing a picture, with a report for people when it fails.

use std::path::{Path, PathBuf};

use claykiln_scene::picture::Picture;
use image::ImageError;

use crate::{
    compare::{self, Comparison, Distances, Mismatch, Tolerance},
    stored,
};

/// Where reports go, unless `CLAYKILN_REPORTS` names another folder.
const REPORTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/golden");

/// Why a picture did not pass.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// It is too far from the expected one.
    #[error("{}; see {}", excesses.join("; "), report.display())]
    Differs {
        /// What was measured.
        distances: Distances,
        /// A sentence for each distance that is too great.
        excesses: Vec<String>,
        /// A page that shows both pictures and their difference.
        report: PathBuf,
    },
    /// It cannot be compared with the expected one.
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    /// There is nothing to compare it with.
    #[error("cannot read the golden picture of {0}, which CLAYKILN_BLESS=1 makes: {1}")]
    Read(String, ImageError),
    /// The report cannot be written.
    #[error("cannot write into {}: {}", .0.display(), .1)]
    Write(PathBuf, ImageError),
}

/// Holds what `backend` drew of the golden scene `name` against its stored picture.
pub fn check(name: &str, backend: &str, actual: &Picture) -> Result<Distances, Failure> {
    let expected = stored::load(name).map_err(|error| Failure::Read(name.into(), error))?;
    check_against(&expected, &Tolerance::SAME_PICTURE, name, backend, actual)
}

/// Like [`check`], for a scene that has no stored picture.
pub fn check_against(
    expected: &Picture,
    tolerance: &Tolerance,
    name: &str,
    backend: &str,
    actual: &Picture,
) -> Result<Distances, Failure> {
    let comparison = compare::pictures(expected, actual)?;
    let distances = comparison.distances;
    let excesses = tolerance.excesses(&distances);
    if excesses.is_empty() {
        return Ok(distances);
    }
    // Letters and digits alone are safe both in a path and in a page.
    let title = format!("{name} on {backend}").replace(|c: char| !c.is_alphanumeric(), "-");
    let reports = std::env::var_os("CLAYKILN_REPORTS").unwrap_or_else(|| REPORTS.into());
    let folder = Path::new(&reports).join(&title);
    let pictures = [compare::color_image(expected)?, compare::color_image(actual)?];
    let report = write_report(&folder, &title, &pictures, &comparison, &excesses)
        .map_err(|error| Failure::Write(folder, error))?;
    Err(Failure::Differs { distances, excesses, report })
}

/// The verdicts on many pictures, so that one failure does not hide the others.
#[derive(Debug)]
pub struct Table {
    rows: Vec<String>,
    title: String,
    failures: Vec<String>,
}

impl Table {
    /// An empty table.
    pub fn new(title: impl Into<String>) -> Self {
        Self { rows: Vec::new(), title: title.into(), failures: Vec::new() }
    }

    /// Adds the verdict on one picture.
    pub fn add(&mut self, name: &str, verdict: Result<Distances, Failure>) {
        if let Ok(distances) | Err(Failure::Differs { distances, .. }) = &verdict {
            let mark = if verdict.is_ok() { "" } else { "FAILED" };
            self.rows.push(format!("{distances}  {name} {mark}"));
        }
        self.failures.extend(verdict.err().map(|failure| format!("{name}: {failure}")));
    }

    /// The same, for a `picture` by the backend that the stored one comes from. With
    /// `CLAYKILN_BLESS=1`, one that fails takes the stored one's place.
    ///
    /// # Panics
    ///
    /// If it cannot be stored.
    pub fn add_or_bless(&mut self, name: &str, backend: &str, picture: &Picture) {
        let is_blessing = std::env::var_os("CLAYKILN_BLESS").is_some_and(|value| value == "1");
        match check(name, backend, picture) {
            Err(failure) if is_blessing => {
                stored::bless(name, picture).expect("the pictures' folder can be written");
                self.rows.push(format!("blessed {name}: {failure}"));
            }
            verdict => self.add(name, verdict),
        }
    }

    /// Prints every distance.
    ///
    /// # Panics
    ///
    /// If a picture failed, or there was none.
    pub fn assert_all_passed(self) {
        println!("\n{}\n{}\n{}", self.title, Distances::COLUMNS, self.rows.join("\n"));
        assert!(self.failures.is_empty(), "{}", self.failures.join("\n"));
        assert!(!self.rows.is_empty(), "nothing was drawn");
    }
}

fn write_report(
    folder: &Path,
    title: &str,
    [expected, actual]: &[image::RgbaImage; 2],
    comparison: &Comparison,
    excesses: &[String],
) -> Result<PathBuf, ImageError> {
    std::fs::create_dir_all(folder)?;
    expected.save(folder.join("expected.png"))?;
    actual.save(folder.join("actual.png"))?;
    comparison.difference.save(folder.join("difference.png"))?;
    let page = format!(
        include_str!("report.html"),
        title = title,
        excesses = excesses.join("</li><li>"),
        columns = Distances::COLUMNS,
        distances = comparison.distances,
    );
    let report = folder.join("index.html");
    std::fs::write(&report, page)?;
    Ok(report)
}

#[cfg(test)]
mod tests {
    use claykiln_scene::{
        glam::DVec3,
        scene::{Node, Scene},
    };

    use super::*;
    use crate::scenes;

    #[test]
    fn the_reference_draws_every_golden_picture() {
        let mut table = crate::Table::new("the reference");
        for golden in scenes::all().into_iter().filter(scenes::GoldenScene::is_for_the_reference) {
            let (scene, view) = (golden.build)();
            let picture = claykiln_reference::render(&scene, &view).unwrap();
            table.add_or_bless(golden.name, "reference", &picture);
        }
        table.assert_all_passed();
    }

    /// What is found wrong with the golden scene `name` when `spoilt` is drawn in its place.
    fn excesses(name: &str, fault: &str, spoilt: &Scene) -> Vec<String> {
        let (_, view) = (scenes::find(name).unwrap().build)();
        let picture = claykiln_reference::render(spoilt, &view).unwrap();
        let Err(Failure::Differs { distances, excesses, report }) = check(name, fault, &picture)
        else {
            panic!("{fault} goes unnoticed");
        };
        println!("{fault}: {distances}");
        assert!(std::fs::read_to_string(&report).unwrap().contains(&excesses[0]));
        for shown in ["expected.png", "actual.png", "difference.png"] {
            let size = image::image_dimensions(report.with_file_name(shown)).unwrap();
            assert_eq!(size, view.size.into());
        }
        std::fs::remove_dir_all(report.parent().unwrap()).unwrap();
        excesses
    }

    #[test]
    fn a_small_object_removed_fails_the_window_alone() {
        let (mut spoilt, _) = (scenes::find("orthographic").unwrap().build)();
        let (pebble, _) = spoilt.nodes().filter(|(_, node)| node.mesh.is_some()).last().unwrap();
        spoilt.set_transform(pebble, DVec3::NEG_Y).unwrap();
        let excesses = excesses("orthographic", "an object removed", &spoilt);
        assert!(matches!(&excesses[..], [only] if only.contains("window")), "{excesses:?}");
    }

    #[test]
    fn one_light_of_a_thousand_moved_fails_the_window_alone() {
        let (mut spoilt, _) = (scenes::find("thousand_lights").unwrap().build)();
        let is_in_view = |node: &Node| {
            let at = node.transform.matrix().translation;
            node.light.is_some() && at.distance(DVec3::new(0.0, 0.35, 4.5)) < 0.5
        };
        let (light, node) = spoilt.nodes().find(|(_, node)| is_in_view(node)).unwrap();
        spoilt.set_transform(light, node.transform.matrix().translation + DVec3::X * 0.1).unwrap();
        let excesses = excesses("thousand_lights", "a light moved", &spoilt);
        assert!(matches!(&excesses[..], [only] if only.contains("window")), "{excesses:?}");
    }

    #[test]
    fn a_flipped_normal_map_fails_in_colour_and_in_normals() {
        let (spoilt, _) = scenes::bumps(claykiln_scene::glam::Vec2::new(1.0, -1.0));
        let excesses = excesses("normal_map", "a normal map flipped", &spoilt).join("; ");
        assert!(excesses.contains("mean FLIP") && excesses.contains("normals"), "{excesses}");
    }
}
