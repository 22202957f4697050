//! `batch`: what it takes, what it draws, and how it goes on after trouble.

mod inputs;
mod losses;
mod reruns;
mod views;

use serde_json::Value;

use crate::folder::*;

impl Folder {
    /// A batch into `out`, drawn the [`PLAIN`] way, that ends with `code`.
    #[track_caller]
    fn batch(&self, code: i32, arguments: &str) -> Run {
        exits(code, &mut self.command(&format!("batch --out out {PLAIN} {arguments}")))
    }

    /// Every file below `out` but the reports and the records, with forward slashes.
    fn results(&self) -> Vec<String> {
        let out = self.path("out");
        let entries = walkdir::WalkDir::new(&out).sort_by_file_name().into_iter();
        let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        let names = files.map(|file| file.path().strip_prefix(&out).unwrap().display().to_string());
        names
            .map(|name| name.replace('\\', "/"))
            .filter(|name| !(name.ends_with(".jsonl") || name.starts_with(".claykiln/")))
            .collect()
    }

    /// How many pictures a report lists.
    fn drawn(&self, report: &str) -> usize {
        self.report(report).iter().filter(|line| line["status"] == "drawn").count()
    }

    fn report(&self, name: &str) -> Vec<Value> {
        let text = String::from_utf8(self.read(&format!("out/{name}.jsonl"))).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

#[track_caller]
fn assert_counts(run: &Run, [drawn, skipped, failed]: [usize; 3]) {
    let expected = format!("drawn: {drawn}, finished before: {skipped}, failed: {failed};");
    assert!(run.stderr.contains(&expected), "{}", run.stderr);
}
