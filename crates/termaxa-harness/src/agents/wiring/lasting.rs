//! A path to the program that outlives an upgrade and the cleaning of a cache.
//!
//! A hook whose program is gone refuses every call, or lets every call through. So the path at which
//! the program happens to run is registered only if nothing says that it may go.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use termaxa_parse::Layout;

use super::error::WiringError;
use super::files::same_file;
use super::finding::Finding;
use super::site::Site;

/// Where the copy goes, under the home directory. It is not in the state folder, because a sandbox
/// shuts that off, and hooks run inside the sandbox.
const COPY_FOLDER: [&str; 4] = [".local", "share", "termaxa", "bin"];

/// Folders that people and tools empty without a thought. They are compared in lower case.
const CLEANED_NAMES: &[&str] = &[".cache", "cache", "caches", "_npx", "downloads"];
/// A cache's own tag, and the marks of a Python or a conda environment.
const CLEANED_MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

impl Site {
    /// The path that hooks run. If that is a copy, the copy is made or renewed first.
    pub fn lasting_program(&self) -> Result<&Path, WiringError> {
        if self.needs_copy() && !has_same_bytes(&self.running, &self.program) {
            copy_program(&self.running, &self.program)
                .map_err(|error| WiringError::io(&self.program, error))?;
        }
        Ok(&self.program)
    }

    /// The folder of that path, which is the one to put on `PATH`.
    pub fn lasting_folder(&self) -> &Path {
        self.program.parent().unwrap_or(&self.program)
    }

    /// What a person should know about the copy, if the hooks run one.
    pub fn examine_copy(&self) -> Option<Finding> {
        if !self.needs_copy() || !self.program.exists() {
            return None;
        }
        let copy = self.display(&self.program);
        if has_same_bytes(&self.running, &self.program) {
            return Some(Finding::note(format!(
                "hooks run a copy, {copy}, since this program's own folder may not last. After an upgrade, `termaxa init` renews it"
            )));
        }
        let text = format!("the copy that hooks run, {copy}, is of another release than this");
        Some(Finding::warning(text, "run `termaxa init`"))
    }

    /// The first name for the running program that will last, or else the place for a copy.
    pub(super) fn choose_program(&self) -> PathBuf {
        let real = dunce::canonicalize(&self.running).unwrap_or_else(|_| self.running.clone());
        // A package manager's link outlives the versioned file behind it, so links come first.
        let mut names = Vec::from_iter(self.on_path("termaxa"));
        names.extend(package_managers_link(&real));
        names.retain(|link| same_file(link, &real));
        names.push(real);
        match names.into_iter().find(|name| lasts(name, &self.home)) {
            Some(name) => name,
            None => self.copy_path(),
        }
    }

    fn needs_copy(&self) -> bool {
        self.program == self.copy_path() && !same_file(&self.running, &self.program)
    }

    fn copy_path(&self) -> PathBuf {
        let name = format!("termaxa{}", env::consts::EXE_SUFFIX);
        self.home.join(PathBuf::from_iter(COPY_FOLDER)).join(name)
    }
}

/// The name by which Homebrew or Scoop always reaches the current release of a package.
fn package_managers_link(program: &Path) -> Option<PathBuf> {
    for release in program.ancestors() {
        let package = release.parent()?;
        let store = package.parent()?;
        let inside = program.strip_prefix(release).ok()?;
        if store.ends_with("Cellar") {
            return Some(store.with_file_name("opt").join(package.file_name()?).join(inside));
        }
        if store.ends_with("apps") {
            return Some(package.join("current").join(inside));
        }
    }
    None
}

/// Whether nothing about the folders around `program` says that it may go.
fn lasts(program: &Path, home: &Path) -> bool {
    // Whoever builds the gate wants the hooks to follow each build.
    if program.with_file_name(".cargo-lock").exists() {
        return true;
    }
    // The copy would be in the home directory, so it would be no safer from what takes that too.
    if is_in_temp(program) && !is_in_temp(home) {
        return false;
    }
    if is_projects_package(program) {
        return false;
    }
    let mut folders = program.ancestors().skip(1).take_while(|folder| !home.starts_with(folder));
    !folders.any(may_go)
}

fn is_in_temp(path: &Path) -> bool {
    let mut folders = Layout::default().temp;
    folders.extend(dunce::canonicalize(env::temp_dir()));
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Whether it is in a `node_modules` other than that of `npm install --global`, which is in `lib`,
/// or in `npm` on Windows, and has no manifest beside it.
fn is_projects_package(program: &Path) -> bool {
    let outermost = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    let Some(owner) = outermost.and_then(Path::parent) else { return false };
    let is_named_as_global = owner.ends_with("lib") || owner.ends_with("npm");
    !is_named_as_global || owner.join("package.json").exists()
}

fn may_go(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    CLEANED_NAMES.contains(&name.as_str())
        || names_a_version(&name)
        || CLEANED_MARKS.iter().any(|mark| folder.join(mark).exists())
}

/// As in `v22.1.0`, `termaxa-0.1.0`, `22` and `python312`. An upgrade leaves such a folder behind.
fn names_a_version(name: &str) -> bool {
    let is_dotted =
        name.as_bytes().windows(3).any(|run| matches!(run, [b'0'..=b'9', b'.', b'0'..=b'9']));
    let number = name.strip_prefix("python").unwrap_or(name);
    is_dotted || number.parse::<u16>().is_ok()
}

fn has_same_bytes(one: &Path, other: &Path) -> bool {
    match (fs::read(one), fs::read(other)) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}

/// Puts the copy in place in one step, since a hook may start at any moment.
fn copy_program(original: &Path, copy: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(&fs::read(original)?)?;
    #[cfg(unix)]
    staged.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    staged.as_file().sync_all()?;
    // Linux starts no file that is open for writing, so it is closed before it gets its name.
    let staged = staged.into_temp_path();
    // Windows lets a running program be renamed, and not replaced.
    if cfg!(windows) && copy.exists() {
        fs::rename(copy, copy.with_extension("old"))?;
    }
    Ok(staged.persist(copy)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is where an installer leaves the program, and any other file that it puts near.
    const LASTING: &[&str] = &[
        ".cargo/bin/termaxa",
        ".local/bin/termaxa",
        "usr/lib/node_modules/gate/node_modules/gate-linux-x64/bin/termaxa",
        "AppData/Roaming/npm/node_modules/gate/node_modules/gate-win32-x64/bin/termaxa",
        "src/termaxa/target/debug/termaxa src/termaxa/target/debug/.cargo-lock src/termaxa/target/CACHEDIR.TAG",
    ];
    const FLEETING: &[&str] = &[
        ".npm/_npx/5f3a/node_modules/gate-linux-x64/bin/termaxa",
        "Library/Caches/pnpm/dlx/ab/cd/node_modules/gate-darwin-arm64/bin/termaxa",
        ".bun/install/global/node_modules/gate-linux-x64/bin/termaxa",
        "shop/node_modules/gate-linux-x64/bin/termaxa",
        "shop/lib/node_modules/gate-linux-x64/bin/termaxa shop/lib/package.json",
        ".cache/uv/archive-v0/Xy/bin/termaxa",
        "moved-uv/archive-v0/Xy/bin/termaxa moved-uv/CACHEDIR.TAG",
        "shop/env/bin/termaxa shop/env/pyvenv.cfg",
        "miniconda/envs/ml/bin/termaxa miniconda/envs/ml/conda-meta/history",
        ".nvm/versions/node/v22.1.0/lib/node_modules/gate-linux-x64/bin/termaxa",
        ".pyenv/versions/3.12.1/bin/termaxa",
        ".local/share/mise/installs/python/3/bin/termaxa",
        "AppData/Local/Programs/Python/Python312/Scripts/termaxa",
        "brew/Cellar/termaxa/0.1.0/bin/termaxa",
        "Downloads/termaxa",
    ];

    /// A home whose own name looks like a version, which must not count.
    fn site_running(scratch: &Path, files: &str) -> Site {
        let home = dunce::canonicalize(scratch).unwrap().join("jo1.2");
        let files: Vec<_> = files.split(' ').map(|name| home.join(name)).collect();
        for file in &files {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "one").unwrap();
        }
        let mut site = Site::new(&home, &home, &files[0], &home.join("ledger"));
        site.program = site.choose_program();
        site
    }

    #[test]
    fn only_a_program_that_may_go_is_copied() {
        for files in LASTING.iter().chain(FLEETING) {
            let scratch = tempfile::tempdir().unwrap();
            let site = site_running(scratch.path(), files);
            let wired = site.lasting_program().unwrap();
            assert_eq!(wired == site.running, LASTING.contains(files), "{files}");
            assert_eq!(fs::read_to_string(wired).unwrap(), "one", "{files}");
        }
    }

    #[test]
    fn the_copy_of_an_earlier_release_is_noticed_and_renewed() {
        let scratch = tempfile::tempdir().unwrap();
        let site = site_running(scratch.path(), "Downloads/termaxa");
        site.lasting_program().unwrap();
        let when_current = site.examine_copy();
        fs::write(&site.running, "two").unwrap();
        assert_ne!(site.examine_copy(), when_current);
        assert_eq!(fs::read_to_string(site.lasting_program().unwrap()).unwrap(), "two");
        assert_eq!(site.examine_copy(), when_current);
    }

    #[cfg(unix)]
    #[test]
    fn a_package_managers_link_is_wired_though_it_is_not_on_path() {
        for (release, link) in [
            ("brew/Cellar/termaxa/0.1.0", "brew/opt/termaxa"),
            ("scoop/apps/termaxa/0.1.0", "scoop/apps/termaxa/current"),
        ] {
            let scratch = tempfile::tempdir().unwrap();
            let site = site_running(scratch.path(), &format!("{release}/bin/termaxa"));
            let link = site.home.join(link);
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(site.home.join(release), &link).unwrap();
            assert_eq!(site.choose_program(), link.join("bin/termaxa"));
        }
    }
}
