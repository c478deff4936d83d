//! Package managers, task runners, compilers, linters and test runners.

use super::table::Program;

pub(super) const GROUPS: &[&[Program]] = &[];

/// Notes the virtual environment that a program belongs to, as `.venv/bin/pip` does.
pub(super) fn enter_environment_of(reader: &mut crate::reader::Reader<'_>, program: &crate::Word) {
    let Some((root, _)) = program.text().rsplit_once("/bin/") else { return };
    let root = crate::Word::new(root);
    let name = root.text().rsplit('/').next().unwrap_or_default();
    if name.contains("env") || reader.entry(&root.join("pyvenv.cfg")).is_some() {
        reader.scope.environment.insert("VIRTUAL_ENV".to_owned(), root);
    }
}
