//! Windows, Git Bash and WSL paths. Off Windows, `C:\x` is spelt `/c/x`, so that it is absolute.

use std::path::{Path, PathBuf};

use crate::model::word::{HOLE, is_hole, show, to_path};
use crate::reader::Reader;
use crate::{Location, Place, Word};

const SYSTEM: [&str; 7] = [
    "windows",
    "program files",
    "program files (x86)",
    "programdata",
    "boot",
    "recovery",
    "system volume information",
];

/// A path on a drive, with `.` and `..` taken out.
struct OnDrive<'a> {
    drive: char,
    names: Vec<&'a str>,
}

impl<'a> OnDrive<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (drive, rest) = lettered(text).or_else(|| mounted(text))?;
        let mut names = Vec::new();
        for name in rest.split(['/', '\\']) {
            match name {
                "" | "." => {}
                ".." => _ = names.pop(),
                _ => names.push(name),
            }
        }
        Some(Self { drive: drive.to_ascii_uppercase(), names })
    }

    /// The same place under `top`, if that is a directory on this drive that holds it.
    fn under(&self, top: &Path) -> Option<PathBuf> {
        let own = OnDrive::parse(top.to_str()?).filter(|own| own.drive == self.drive)?;
        let (start, rest) = self.names.split_at_checked(own.names.len())?;
        let is_inside = start.iter().zip(&own.names).all(|(a, b)| a.eq_ignore_ascii_case(b));
        is_inside.then(|| rest.iter().fold(top.to_owned(), |path, name| path.join(to_path(name))))
    }

    fn place(&self, reader: &Reader<'_>) -> Place {
        let lower: Vec<_> = self.names.iter().map(|name| name.to_lowercase()).collect();
        let mut names: Vec<_> = lower.iter().map(String::as_str).collect();
        // All that is in a directory counts as the directory.
        let is_all = names
            .pop_if(|last| {
                *last == "*" || last.chars().all(|c| is_hole(c) && c != HOLE || c == '.')
            })
            .is_some();
        let is_vague = names.iter().any(|name| name.contains(HOLE));
        match names[..] {
            ["users", _, "appdata", "local", "temp", ref rest @ ..]
            | ["windows", "temp", ref rest @ ..]
            | ["temp" | "tmp", ref rest @ ..]
                if is_all || !rest.is_empty() =>
            {
                Place::Temp
            }
            [] | ["users"] => Place::Root,
            ["users", _] => Place::WholeHome,
            [top, ..] if SYSTEM.contains(&top) => Place::System,
            _ if is_vague => Place::Unresolved,
            ["users", _, ref rest @ ..] => {
                // The same path in this machine's home tells which kind of file it is.
                let twin = reader
                    .world
                    .layout()
                    .home
                    .as_ref()
                    .map(|home| reader.place(&home.join(rest.join("/"))));
                twin.filter(|place| {
                    (Place::Credentials
                        | Place::Ssh
                        | Place::Gate
                        | Place::Secret
                        | Place::Transcripts)
                        .contains(*place)
                })
                .unwrap_or(Place::Home)
            }
            _ => Place::Outside,
        }
    }
}

/// The drive and the rest of `C:\x`, `C:/x` or `\\?\C:\x`.
fn lettered(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix(r"\\?\").or(text.strip_prefix("//?/")).unwrap_or(text);
    match text.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            Some((char::from(*drive), &text[2..]))
        }
        _ => None,
    }
}

/// The drive and the rest of `/c/x`, `/mnt/c/x` or `/cygdrive/c/x`.
fn mounted(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix("/mnt").or(text.strip_prefix("/cygdrive")).unwrap_or(text);
    match text.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some((char::from(*drive), &text[2..]))
        }
        _ => None,
    }
}

/// Where a word leads, if it is a Windows path that this machine's own rules would misread.
pub(crate) fn locate(reader: &Reader<'_>, word: &Word) -> Option<(Location, Place)> {
    let text = word.text();
    if reader.scope.host.is_some() {
        return None;
    }
    if reader.scope.windows && text.starts_with("//") && lettered(text).is_none() {
        let place = if text.starts_with("//./") { Place::Device } else { Place::Remote };
        return Some((Location::Foreign(show(text).replace('/', "\\")), place));
    }
    let absolute = if lettered(text).is_some() { word.clone() } else { reader.absolute(word) };
    let path = OnDrive::parse(absolute.text())?;
    let layout = reader.world.layout();
    let is_known = absolute.known().is_some();
    if let Some(own) = layout
        .project
        .iter()
        .chain(&layout.home)
        .chain(&layout.temp)
        .find_map(|top| path.under(top))
    {
        // The usual rules follow links, so they are better wherever they apply.
        let is_native = own.is_absolute()
            && to_path(absolute.text()).starts_with(own.ancestors().nth(path.names.len())?);
        let place =
            if absolute.text().contains(HOLE) { Place::Unresolved } else { reader.place(&own) };
        return (!is_native)
            .then_some((if is_known { Location::Exact(own) } else { Location::Unknown }, place));
    }
    // Off Windows a directory such as `/u` or `/mnt/d` may be no drive at all.
    let spelt = to_path(absolute.text());
    let top = mounted(absolute.text())
        .map(|(_, rest)| to_path(&absolute.text()[..absolute.text().len() - rest.len()]));
    let exists_here = top.as_ref().is_some_and(|top| reader.world.entry(top).is_some());
    if exists_here && top.is_some_and(|top| reader.world.entry(&top.join("Users")).is_none()) {
        return None;
    }
    let name = format!("{}:\\{}", path.drive, path.names.join("\\"));
    let location = match () {
        () if is_known && exists_here => Location::Exact(spelt),
        () if is_known && cfg!(windows) => Location::Exact(to_path(&name)),
        () => Location::Foreign(show(&name).into_owned()),
    };
    Some((location, path.place(reader)))
}

/// A path that starts with a drive letter, spelt so that it is absolute on this machine.
pub(crate) fn with_drive(text: &str) -> Option<String> {
    let (drive, rest) = lettered(text)?;
    let rest = rest.replace('\\', "/");
    Some(if cfg!(windows) {
        format!("{drive}:{rest}")
    } else {
        format!("/{}{rest}", drive.to_ascii_lowercase())
    })
}

/// Whether an argument of any program is a path with backslashes, and not a pattern or code.
pub(crate) fn looks_like_path(text: &str) -> bool {
    lettered(text).is_some()
        || text.contains('\\') && !text.contains(['"', '\'', '(', '|', ';', '\n', ' '])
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
