//! The scripts of a `package.json`.

use serde_json::Value;

use crate::Word;
use crate::programs::dev::launch;
use crate::programs::judge_by_name;
use crate::reader::Reader;
use crate::text::matches_wildcard;

/// Script names that are also the names of programs.
pub(super) const USUAL_NAMES: &str = "test start format watch reset clear sync migrate deploy \
    copy move open check fmt generate release setup time serve";

/// About what finding and parsing one manifest costs.
const LOOKUP_WORK: usize = 4 << 10;

pub(super) struct Package {
    pub(super) directory: Word,
    pub(super) manifest: Value,
}

impl Package {
    pub(super) fn at(reader: &Reader<'_>, directory: &Word) -> Option<Self> {
        let text = reader.text_of(&directory.join("package.json"))?;
        let manifest = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        Some(Self { directory: directory.clone(), manifest })
    }

    pub(super) fn nearest(reader: &Reader<'_>) -> Option<Self> {
        launch::ancestors(reader).iter().find_map(|directory| Self::at(reader, directory))
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|kind| !self.manifest[kind][name].is_null())
    }

    /// The names of the scripts that match a pattern such as `build:*`.
    pub(super) fn scripts_like(&self, pattern: &str) -> Vec<&str> {
        let names = self.manifest["scripts"].as_object().into_iter().flat_map(|all| all.keys());
        names.map(String::as_str).filter(|name| matches_wildcard(pattern, name)).collect()
    }

    /// Reads a script between its hooks, and says whether it exists.
    pub(super) fn run(&self, reader: &mut Reader<'_>, name: &str, arguments: &[Word]) -> bool {
        if !reader.is_recursing() {
            self.run_one(reader, &format!("pre{name}"), &[]);
            self.run_one(reader, name, arguments);
            self.run_one(reader, &format!("post{name}"), &[]);
        }
        self.manifest["scripts"][name].is_string()
    }

    fn run_one(&self, reader: &mut Reader<'_>, name: &str, arguments: &[Word]) {
        if let Some(text) = self.manifest["scripts"][name].as_str() {
            launch::script(reader, &self.directory, Word::from(text).text(), arguments);
        }
    }
}

/// Reads a script in each package, and says whether any has it. Either way, project code runs.
pub(super) fn run(
    reader: &mut Reader<'_>,
    packages: &[Package],
    name: &str,
    args: &[Word],
) -> bool {
    reader.run_code(name);
    reader.spend(LOOKUP_WORK * (1 + packages.len()));
    let mut found = false;
    for package in packages {
        found |= package.run(reader, name, args);
    }
    if !found {
        judge_by_name(reader, name, args);
    }
    found
}
