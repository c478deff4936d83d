//! Resolves the Windows paths that this machine's own rules would misread.

use std::path::Path;

use super::Reader;
use crate::model::word::{HOLE, is_on_share, show, to_path, with_slashes};
use crate::places::windows::{
    DrivePath, behind_own_share, from_git_bash, has_drive_letter, mount_point,
    without_default_streams,
};
use crate::{Location, Place, Word};

impl Reader<'_> {
    /// An absolute path as Windows itself takes it, and spelt like the known folder that holds it.
    pub(super) fn as_on_windows(&self, absolute: Word) -> Word {
        let temp = self.world.layout().temp.first().map(Word::from_path);
        let mut text = self.plain_windows_path(absolute.text());
        if let Some(translated) = from_git_bash(&text, temp.as_ref().map(Word::text)) {
            text = translated;
        }
        if let Some(real) = self.without_alias_of_drive(&text) {
            text = real;
        }
        Word::new(self.in_known_folder(&text).unwrap_or(text))
    }

    /// A Windows path with slashes, and without the streams and shares that only spell it otherwise.
    pub(crate) fn plain_windows_path(&self, path: &str) -> String {
        let path = without_default_streams(&with_slashes(path));
        // A project that was opened through such a share is known by that spelling.
        if !path.starts_with("//") || self.in_known_folder(&path).is_some() {
            return path;
        }
        let own_name = self.world.variable("COMPUTERNAME");
        behind_own_share(&path, own_name.as_deref()).unwrap_or(path)
    }

    /// `C:notes.txt` is in the working directory, if that is on `C:`.
    pub(super) fn without_own_drive<'t>(&self, path: &'t str) -> &'t str {
        let Some((drive, rest)) = path.split_at_checked(2) else { return path };
        let own = self.scope.directory.text().get(..2).unwrap_or_default();
        let is_relative = !rest.is_empty() && !rest.starts_with(['/', '\\']);
        if is_relative && drive.ends_with(':') && drive.eq_ignore_ascii_case(own) {
            rest
        } else {
            path
        }
    }

    /// A drive letter may stand for a folder or a share, after `subst` or `net use`.
    fn without_alias_of_drive(&self, path: &str) -> Option<String> {
        let (drive, rest) = path.split_once(":/")?;
        if drive.len() != 1 || self.in_known_folder(path).is_some() {
            return None;
        }
        let real = self.world.unaliased(format!(r"{drive}:\").as_ref())?;
        Some(Word::from_path(real).join(rest).text().to_owned())
    }

    /// A path with its start spelt as the layout has it, if it is in the project, the home or a temp folder.
    fn in_known_folder(&self, path: &str) -> Option<String> {
        let layout = self.world.layout();
        for folder in layout.project.iter().chain(&layout.home).chain(&layout.temp) {
            let top = Word::from_path(folder);
            if let Some((start, rest)) = path.split_at_checked(top.text().len())
                && folder.is_absolute()
                && start.eq_ignore_ascii_case(top.text())
                && (rest.is_empty() || rest.starts_with('/'))
            {
                return Some(format!("{}{rest}", top.text()));
            }
        }
        None
    }

    /// Whether it is on a share that holds none of the user's own folders. Even a look at such a path
    /// would make Windows log in to that server.
    pub(super) fn is_on_other_share(&self, absolute: &Word) -> bool {
        let text = absolute.text();
        self.scope.windows && is_on_share(text) && self.in_known_folder(text).is_none()
    }

    /// Where a word leads if it names a drive or a share, or `None` if the usual rules apply.
    pub(super) fn locate_on_drive(&self, word: &Word) -> Option<(Location, Place)> {
        if !self.is_on_this_machine() {
            return None;
        }
        let text = word.text();
        let absolute = if has_drive_letter(text) { word.clone() } else { self.absolute(word) };
        let is_device = self.scope.windows && absolute.text().starts_with("//./");
        let is_volume = self.scope.windows && absolute.text().starts_with("//?/Volume");
        if is_device || is_volume || self.is_on_other_share(&absolute) {
            let place = if is_device { Place::Device } else { Place::Remote };
            return Some((Location::Foreign(show(absolute.text()).replace('/', "\\")), place));
        }
        // On Windows itself, `absolute` has already made it a path like any other.
        if cfg!(windows) {
            return None;
        }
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
