//! Every payload in `fixtures/dialects/`, through the real binary.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::scratch::{BINARY, Scratch};

fn children(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.file_name().unwrap().to_string_lossy().into(), path))
}

#[test]
fn dialects() {
    let code = Regex::new(r"termaxa approve [\w-]+").unwrap();
    for (agent, versions) in
        children(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/dialects"))
    {
        for (version, payloads) in children(&versions) {
            let scratch = Scratch::new();
            for name in ["old.txt", "n.ipynb", "scratch/keep.txt", "sub/file.txt"] {
                scratch.write(name, "old\n");
            }
            scratch.sh("git add old.txt n.ipynb scratch && git commit -qm more").ok();
            scratch.termaxa(&["init", &format!("--{agent}")]).ok();

            let mut answers = String::new();
            for (name, file) in children(&payloads) {
                // Each payload stands alone, with no attempts behind it.
                if name.contains(".pre") && answers.contains("deny") {
                    scratch.termaxa(&["breaker", "reset"]);
                }
                let payload = fs::read_to_string(file).unwrap();
                let payload = payload.replace("/home/dev", scratch.home.to_str().unwrap());
                let ran = scratch.run(scratch.command(BINARY).arg("hook"), payload.as_bytes());
                writeln!(answers, "{name}: exit {}", ran.status).unwrap();
                for (stream, text) in [("stdout", &ran.stdout), ("stderr", &ran.stderr)] {
                    text.lines().for_each(|line| writeln!(answers, "  {stream}: {line}").unwrap());
                }
            }
            let record = scratch.termaxa(&["doctor"]).stdout;
            assert!(!record.contains("unrecognised"), "{agent}: {record}");
            let answers = scratch.steady(&code.replace_all(&answers, "termaxa approve CODE"));
            insta::assert_snapshot!(format!("{agent}-{version}"), answers);
        }
    }
}
