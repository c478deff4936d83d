//! Every payload in `fixtures/dialects/`, through the real binary.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use termaxa_policy::Preset;

use crate::scratch::{BINARY, Scratch};

fn children(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.file_name().unwrap().to_string_lossy().into(), path))
}

/// The shape is the dialect's business, and the wording is not.
fn without_wording(text: &str) -> String {
    let has_code = text.contains("termaxa approve ");
    let gist = if has_code { "[termaxa] REASON AND APPROVAL CODE" } else { "[termaxa] REASON" };
    if text.starts_with("[termaxa] ") {
        return gist.into();
    }
    Regex::new(r#"\[termaxa\] ([^"\\]|\\.)+"#).unwrap().replace_all(text, gist).into()
}

#[test]
fn dialects() {
    for (agent, versions) in
        children(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/dialects"))
    {
        for (version, payloads) in children(&versions) {
            let scratch = Scratch::new();
            for name in ["old.txt", "n.ipynb", "scratch/keep.txt", "sub/file.txt"] {
                scratch.write(name, "old\n");
            }
            scratch.sh("git add old.txt n.ipynb scratch && git commit -qm more").ok();
            // Each payload stands alone, so earlier ones must not count against it.
            let policy =
                format!("{}\ncircuit_breaker:\n  enabled: false\n", Preset::Standard.text());
            scratch.write(".termaxa/policy.yaml", &policy);
            scratch.termaxa(&["init", &format!("--{agent}")]).ok();

            let mut answers = String::new();
            for (name, file) in children(&payloads) {
                let payload = fs::read_to_string(file).unwrap();
                let payload = payload.replace("/home/dev", scratch.home.to_str().unwrap());
                let ran = scratch.run(scratch.command(BINARY).arg("hook"), payload.as_bytes());
                writeln!(answers, "{name}: exit {}", ran.status).unwrap();
                for (stream, text) in [("stdout", &ran.stdout), ("stderr", &ran.stderr)] {
                    if !text.is_empty() {
                        writeln!(answers, "  {stream}: {}", without_wording(text.trim_end()))
                            .unwrap();
                    }
                }
            }
            let record = scratch.termaxa(&["doctor"]).stdout;
            assert!(!record.contains("unrecognised"), "{agent}: {record}");
            insta::assert_snapshot!(format!("{agent}-{version}"), answers);
        }
    }
}
