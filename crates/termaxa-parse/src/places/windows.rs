//! Paths on a Windows drive, as Windows, Git Bash, Cygwin and WSL spell them.
//!
//! This is pure logic that runs on any system. Off Windows, `C:\x` is spelt `/c/x`, so that it is
//! absolute.

use std::fmt;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use super::{agents, classify};
use crate::Place;
use crate::model::overlay::Overlay;
use crate::model::word::{HOLE, is_hole, to_path};

/// The top-level folders that belong to Windows, in lower case.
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
pub(crate) struct DrivePath<'a> {
    drive: char,
    names: Vec<&'a str>,
}

impl<'a> DrivePath<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let (drive, rest) = split_drive_letter(text).or_else(|| split_mounted_drive(text))?;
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

    pub(crate) fn drive(&self) -> char {
        self.drive
    }

    /// How many names it has below the drive.
    pub(crate) fn depth(&self) -> usize {
        self.names.len()
    }

    /// The same path, spelt to start with `top`, if that is a directory that holds it.
    pub(crate) fn respelt_under(&self, top: &Path) -> Option<PathBuf> {
        let outer = DrivePath::parse(top.to_str()?)?;
        let (start, rest) = self.names.split_at_checked(outer.names.len())?;
        let has_same_start = start.iter().zip(&outer.names).all(|(a, b)| a.eq_ignore_ascii_case(b));
        if outer.drive != self.drive || !has_same_start {
            return None;
        }
        let mut path = top.to_owned();
        path.extend(rest.iter().copied().map(to_path));
        Some(path)
    }

    /// Its place, from its spelling alone.
    pub(crate) fn place(&self, files: &Overlay<'_>) -> Place {
        let below_drive: PathBuf = self.names.iter().collect();
        let is_gate = files.layout().gate.iter().any(|own| self.respelt_under(own).is_some());
        if is_gate || agents::is_gate_program(&below_drive) {
            return Place::Gate;
        }
        let lowercase: Vec<_> = self.names.iter().map(|name| name.to_lowercase()).collect();
        let mut names: Vec<_> = lowercase.iter().map(String::as_str).collect();
        // All that is in a directory counts as the directory.
        let is_contents = names.pop_if(|last| stands_for_any_name(last)).is_some();
        let is_vague = names.iter().any(|name| name.contains(HOLE));
        match names[..] {
            ["users", _, "appdata", "local", "temp", ref rest @ ..]
            | ["windows", "temp", ref rest @ ..]
            | ["temp" | "tmp", ref rest @ ..]
                if is_contents || !rest.is_empty() =>
            {
                Place::Temp
            }
            [] | ["users"] => Place::Root,
            ["users", _] => Place::WholeHome,
            [top, ..] if SYSTEM.contains(&top) => Place::System,
            ["users", _, ref rest @ ..] if !is_vague => place_in_profile(files, rest),
            _ if is_vague => Place::Unresolved,
            _ => Place::Outside,
        }
    }
}

/// As Windows spells it: `C:\Users\dev`.
impl fmt::Display for DrivePath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\\{}", self.drive, self.names.join("\\"))
    }
}

fn stands_for_any_name(name: &str) -> bool {
    name == "*" || name.chars().all(|c| c == '.' || (is_hole(c) && c != HOLE))
}

/// The same path in this machine's home tells which kind of file one in a Windows profile is.
fn place_in_profile(files: &Overlay<'_>, names: &[&str]) -> Place {
    let Some(home) = &files.layout().home else { return Place::Home };
    let place = classify::exact(files, &home.join(names.join("/")), None);
    let guarded =
        Place::Credentials | Place::Ssh | Place::Gate | Place::Secret | Place::Transcripts;
    let is_cache = place == Place::Rebuildable && names.first() == Some(&"appdata");
    if is_cache || guarded.contains(place) { place } else { Place::Home }
}

/// The drive and the rest of `C:\x`, `C:/x` or `\\?\C:\x`.
fn split_drive_letter(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix(r"\\?\").or(text.strip_prefix("//?/")).unwrap_or(text);
    match text.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            Some((char::from(*drive), &text[2..]))
        }
        _ => None,
    }
}

/// The drive and the rest of `/c/x`, `/mnt/c/x` or `/cygdrive/c/x`.
fn split_mounted_drive(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix("/mnt").or(text.strip_prefix("/cygdrive")).unwrap_or(text);
    match text.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            Some((char::from(*drive), &text[2..]))
        }
        _ => None,
    }
}

pub(crate) fn has_drive_letter(text: &str) -> bool {
    split_drive_letter(text).is_some()
}

/// Where the drive of a path would be mounted: `/mnt/c` for `/mnt/c/x`.
pub(crate) fn mount_point(text: &str) -> Option<PathBuf> {
    let (_, rest) = split_mounted_drive(text)?;
    text.strip_suffix(rest).map(to_path)
}

/// A path that starts with a drive letter, spelt so that it is absolute on this machine.
pub(crate) fn with_drive(text: &str) -> Option<String> {
    let (drive, rest) = split_drive_letter(text)?;
    let rest = rest.replace('\\', "/");
    if cfg!(windows) {
        Some(format!("{drive}:{rest}"))
    } else {
        Some(format!("/{}{rest}", drive.to_ascii_lowercase()))
    }
}

/// The Windows path that Git Bash makes of an absolute one: `/c/x` is `C:/x`, and `/tmp` is `temp`.
pub(crate) fn from_git_bash(text: &str, temp: Option<&str>) -> Option<String> {
    if let Some((drive, rest)) = split_mounted_drive(text) {
        return Some(format!("{}:/{}", drive.to_ascii_uppercase(), rest.trim_start_matches('/')));
    }
    let rest = text.strip_prefix("/tmp")?;
    if rest.is_empty() || rest.starts_with('/') { Some(format!("{}{rest}", temp?)) } else { None }
}

/// A path with slashes, without the NTFS streams that are the file or the folder itself:
/// `file::$DATA`, `folder::$INDEX_ALLOCATION` and `folder:$I30:$INDEX_ALLOCATION`.
pub(crate) fn without_default_streams(path: &str) -> String {
    let names: Vec<_> = path.split('/').map(without_default_stream).collect();
    names.join("/")
}

fn without_default_stream(name: &str) -> &str {
    let Some((rest, kind)) = name.rsplit_once(':') else { return name };
    let Some((plain, stream)) = rest.rsplit_once(':') else { return name };
    let is_content = stream.is_empty() && kind.eq_ignore_ascii_case("$DATA");
    let is_listing = kind.eq_ignore_ascii_case("$INDEX_ALLOCATION");
    if is_content || is_listing { plain } else { name }
}

/// Where a path with slashes leads if it is on a share that Windows makes of this machine's own
/// disks: `//localhost/d$/x` is `D:/x`. `own_name` is the name of this machine.
pub(crate) fn behind_own_share(path: &str, own_name: Option<&str>) -> Option<String> {
    let (server, rest) = path.strip_prefix("//")?.split_once('/')?;
    if !is_this_machine(server, own_name) {
        return None;
    }
    let (share, below) = rest.split_once('/').unwrap_or((rest, ""));
    match share.to_ascii_uppercase().as_bytes() {
        [drive @ b'A'..=b'Z', b'$'] => Some(format!("{}:/{below}", char::from(*drive))),
        b"ADMIN$" => Some(format!("C:/Windows/{below}")),
        _ => None,
    }
}

fn is_this_machine(server: &str, own_name: Option<&str>) -> bool {
    let server = server.trim_end_matches('.').to_ascii_lowercase();
    // A path cannot hold the colons of an IPv6 address, so Windows spells `::1` as a name.
    let address = match server.strip_suffix(".ipv6-literal.net") {
        Some(with_dashes) => with_dashes.replace('-', ":"),
        None => server.trim_matches(['[', ']']).to_owned(),
    };
    server == "localhost"
        || own_name.is_some_and(|name| name.eq_ignore_ascii_case(&server))
        || address.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Whether an argument of any program is a path with backslashes, and not a pattern or code.
pub(crate) fn looks_like_path(text: &str) -> bool {
    let looks_like_code = text.contains(['"', '\'', '(', '|', ';', '\n', ' ']);
    has_drive_letter(text) || (text.contains('\\') && !looks_like_code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machines_own_shares_lead_to_its_drives() {
        for (path, local) in [
            ("//LocalHost/d$/a/b", Some("D:/a/b")),
            ("//127.0.0.1/C$", Some("C:/")),
            ("//0--1.ipv6-literal.net/c$/a", Some("C:/a")),
            ("//desk/admin$/System32", Some("C:/Windows/System32")),
            ("//localhost/public/a", None),
            ("//server/d$/a", None),
        ] {
            assert_eq!(behind_own_share(path, Some("DESK")).as_deref(), local, "{path}");
        }
    }

    #[test]
    fn git_bash_mounts_the_drives_and_the_temp_folder() {
        for (text, windows) in [
            ("/c/Users/dev/", Some("C:/Users/dev/")),
            ("/d", Some("D:/")),
            ("/cygdrive/c/x", Some("C:/x")),
            ("/tmp/a", Some("T:/temp/a")),
            ("/tmpfile", None),
            ("/dev/null", None),
            ("src/c/x", None),
        ] {
            assert_eq!(from_git_bash(text, Some("T:/temp")).as_deref(), windows, "{text}");
        }
    }
}
