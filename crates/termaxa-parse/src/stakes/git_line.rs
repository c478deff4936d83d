//! A step that runs git, split again for the little that its effects do not say.

use std::path::Path;

use crate::model::word::is_absolute;
use crate::programs::args::Args;
use crate::programs::git_globals;
use crate::reader::{Last, Reader};
use crate::{Place, Step, Word, World};

pub(super) struct GitLine<'a> {
    step: &'a Step,
    globals: Args,
}

impl<'a> GitLine<'a> {
    pub(super) fn of(step: &'a Step) -> Option<Self> {
        if step.program.as_deref() != Some("git") {
            return None;
        }
        Some(Self { step, globals: git_globals(step.words.get(1..)?) })
    }

    pub(super) fn subcommand(&self) -> &str {
        self.globals.operand(0)
    }

    /// The subcommand's own arguments, of which the options in `valued` take a value.
    pub(super) fn args(&self, valued: &str) -> Args {
        Args::parse(self.globals.operands_after(1), valued)
    }

    pub(super) fn overrides_settings(&self) -> bool {
        self.globals.has("-c --config-env --work-tree")
    }

    /// Whether a global option may send a push elsewhere than the repository's settings say.
    pub(super) fn overrides_routes(&self) -> bool {
        self.globals.has("--git-dir --namespace --config-env")
            || self.globals.values("-c").any(may_set_a_route)
    }

    /// The spelling of `path` as seen from where git runs. It may have holes.
    pub(super) fn spelling_of(&self, path: &Word, world: &dyn World) -> String {
        let mut reader = self.reader(world);
        reader.change_directory(path);
        reader.scope.directory.text().trim_end_matches("/.").to_owned()
    }

    /// Whether a remote's address is a path in a temp folder.
    pub(super) fn is_in_temp(&self, address: &Word, world: &dyn World) -> bool {
        let path = address.text().strip_prefix("file://").unwrap_or(address.text());
        // Any other word may be the name of a remote, or `host:path`.
        let is_path = path.starts_with('.') || is_absolute(path);
        is_path && self.reader(world).target(&Word::new(path), Last::Follow).place == Place::Temp
    }

    /// A reader in git's directory, for resolving paths.
    fn reader<'w>(&self, world: &'w dyn World) -> Reader<'w> {
        let mut reader = Reader::new(Path::new("/"), world);
        reader.scope.directory = self.step.directory.clone();
        for directory in self.globals.values("-C") {
            reader.change_directory(directory);
        }
        reader
    }
}

/// Whether a word may be a key of git's settings that bears on where a push goes.
pub(super) fn may_set_a_route(word: &Word) -> bool {
    let key = Word::new(word.text().split('=').next().unwrap_or_default());
    let Some(key) = key.known() else { return true };
    let section = key.split('.').next().unwrap_or_default().to_ascii_lowercase();
    section.starts_with("include") || crate::Remotes::SECTIONS.contains(&section.as_str())
}
