use super::*;

#[test]
fn a_newer_version_is_refused() {
    let error = Graph::from_json(r#"{ "version": 2, "layers": [] }"#).unwrap_err();
    assert_eq!(error.to_string(), "invalid material graph: it has version 2; this release reads 1");
}
