//! Resolves the Windows paths that this machine's own rules would misread.

use std::path::Path;

use super::Reader;
use crate::model::word::{HOLE, show, to_path};
use crate::places::windows::{DrivePath, from_git_bash, has_drive_letter, mount_point};
use crate::{Location, Place, Word};

impl Reader<'_> {
    /// An absolute path as Windows itself takes it, and spelt like the known folder that holds it.
    pub(super) fn as_on_windows(&self, absolute: Word) -> Word {
        let layout = self.world.layout();
        let temp = layout.temp.first().map(Word::from_path);
        let absolute = match from_git_bash(absolute.text(), temp.as_ref().map(Word::text)) {
            Some(translated) => Word::new(translated),
            None => absolute,
        };
        let Some(path) = absolute.known().and_then(DrivePath::parse) else { return absolute };
        let mut known_folders = layout.project.iter().chain(&layout.home).chain(&layout.temp);
        let Some(local) = known_folders.find_map(|top| path.respelt_under(top)) else {
            return absolute;
        };
        let slash = if absolute.text().ends_with('/') { "/" } else { "" };
        Word::new(Word::from_path(local).text().replace('\\', "/") + slash)
    }

    /// Where a word leads if it names a drive or a share, or `None` if the usual rules apply.
    pub(super) fn locate_on_drive(&self, word: &Word) -> Option<(Location, Place)> {
        if self.scope.host.is_some() {
            return None;
        }
        let text = word.text();
        if self.scope.windows && text.starts_with("//") && !has_drive_letter(text) {
            let place = if text.starts_with("//./") { Place::Device } else { Place::Remote };
            return Some((Location::Foreign(show(text).replace('/', "\\")), place));
        }
        let absolute = if has_drive_letter(text) { word.clone() } else { self.absolute(word) };
        let path = DrivePath::parse(absolute.text())?;
        let layout = self.world.layout();
        let mut known_folders = layout.project.iter().chain(&layout.home).chain(&layout.temp);
        match known_folders.find_map(|top| path.respelt_under(top)) {
            Some(local) => self.locate_in_known_folder(&absolute, &path, &local),
            None => self.locate_elsewhere(&absolute, &path),
        }
    }

    /// `local` is the path as the layout spells the project, the home or the temp folder that holds it.
    fn locate_in_known_folder(
        &self,
        absolute: &Word,
        path: &DrivePath<'_>,
        local: &Path,
    ) -> Option<(Location, Place)> {
        // The usual rules follow links, so they are better wherever they apply.
        if local.is_absolute() {
            let drive = local.ancestors().nth(path.depth())?;
            if to_path(absolute.text()).starts_with(drive) {
                return None;
            }
        }
        let location = match absolute.known() {
            Some(_) => Location::Exact(local.to_owned()),
            None => Location::Unknown,
        };
        let is_vague = absolute.text().contains(HOLE);
        let place = if is_vague { Place::Unresolved } else { self.place(local) };
        Some((location, place))
    }

    fn locate_elsewhere(&self, absolute: &Word, path: &DrivePath<'_>) -> Option<(Location, Place)> {
        let mount = mount_point(absolute.text()).filter(|top| self.world.entry(top).is_some());
        // Off Windows a directory such as `/u` or `/mnt/d` may be no drive at all.
        if let Some(top) = &mount
            && self.world.entry(&top.join("Users")).is_none()
        {
            return None;
        }
        let location = match absolute.known() {
            Some(text) if mount.is_some() => Location::Exact(to_path(text)),
            Some(_) if cfg!(windows) => Location::Exact(to_path(&path.to_string())),
            _ => Location::Foreign(show(&path.to_string()).into_owned()),
        };
        Some((location, path.place(&self.files)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layout, MemoryWorld};

    #[test]
    fn every_spelling_of_a_windows_project_leads_to_it() {
        let project = r"C:\Users\dev\proj";
        let world = MemoryWorld::new(Layout::new(r"C:\Users\dev", project));
        let reader = Reader::new(project.as_ref(), &world);
        for (text, place) in [
            (r"c:\users\DEV\proj\src\a.rs", Place::Project),
            ("/c/Users/dev/proj/src", Place::Project),
            ("/cygdrive/c/Users/dev/proj", Place::WholeProject),
            (r"\\?\C:\Users\dev\proj\..", Place::WholeHome),
            ("/mnt/c/Users/dev/.ssh/id_rsa", Place::Credentials),
            ("C:/Windows/System32", Place::System),
            ("/d/", Place::Root),
            (r"D:\data", Place::Outside),
        ] {
            assert_eq!(
                reader.target(&Word::new(text), crate::reader::Last::Keep).place,
                place,
                "{text}"
            );
        }
    }
}
