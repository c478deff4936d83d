//! Finding a command's repository and work tree, as git does.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use termaxa_parse::{GitChange, NamedRepository};

use crate::previewer::Previewer;
use crate::repo::Repository;

impl Previewer<'_> {
    /// The repository, and the directory from which pathspecs are read.
    pub(super) fn locate(&self, change: &GitChange) -> Option<(Rc<Repository>, PathBuf)> {
        let (repository, directory) = match &change.named {
            Some(named) => (Rc::new(open_named(named)?), named.started_in.as_path()),
            None => {
                // A directory that is missing now will not be a part of the repository around it.
                let directory = change.directory.path().filter(|directory| directory.is_dir())?;
                (self.discover(directory)?, directory)
            }
        };
        let is_inside = directory.starts_with(repository.root());
        let directory = if is_inside { directory.to_owned() } else { repository.root().to_owned() };
        Some((repository, directory))
    }

    fn discover(&self, directory: &Path) -> Option<Rc<Repository>> {
        let around = self.machine.repository(directory);
        let top = around.as_ref().map(|repository| repository.root());
        let mut below_top = directory.ancestors().take_while(|above| Some(*above) != top);
        if let Some(bare) = below_top.find(|above| is_bare(above)) {
            return Repository::open(bare).map(Rc::new);
        }
        let around = around?;
        match around.with_configured_work_tree() {
            Some(configured) => Some(Rc::new(configured)),
            None => Some(around),
        }
    }
}

fn open_named(named: &NamedRepository) -> Option<Repository> {
    let repository = Repository::new(&named.git_dir, named.work_tree.clone())?;
    if named.work_tree.is_some() || repository.is_bare() {
        return Some(repository);
    }
    repository.with_configured_work_tree().or_else(|| repository.with_work_tree(&named.started_in))
}

fn is_bare(directory: &Path) -> bool {
    !directory.ends_with(".git")
        && directory.join("HEAD").is_file()
        && directory.join("objects").is_dir()
}
