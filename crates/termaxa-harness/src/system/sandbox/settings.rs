//! The user's settings for package managers, which hold tokens beside much that work needs.
//!
//! Such a file is hidden, and its tool is pointed at a copy without the tokens. With no settings at
//! all, it would take a company's package names to the public registry, or not start.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::packages::NPM_SETTINGS_VARIABLES;
use super::places::{absolute_path_in, is_installed, place_in_use, read_regular_file, uses_gradle};
use super::scrub::scrub;

/// The files, relative to the home.
const FILES: [&str; 12] = [
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".config/pnpm/rc",
    ".config/pnpm/auth.ini",
    ".config/pnpm/config.yaml",
    ".config/uv/uv.toml",
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    ".m2/settings.xml",
    ".m2/settings-security.xml",
    ".gradle/gradle.properties",
];
/// Variables that name a file of settings, with the file that they stand in for.
const NAMING_VARIABLES: [(&[&str], Option<&str>); 3] = [
    (&NPM_SETTINGS_VARIABLES, Some(".npmrc")),
    (&["PIP_CONFIG_FILE"], Some(".pip/pip.conf")),
    (&["UV_CONFIG_FILE"], None),
];

pub(super) type Variables = Vec<(&'static str, OsString)>;

/// A file of settings that is hidden.
pub(super) struct Hidden {
    /// Where it is, with no link left in the path.
    pub(super) path: PathBuf,
    /// Where its copy goes in the stand-in home.
    name: PathBuf,
    without_secrets: String,
}

/// The files that hold a secret, and npm's, which are hidden whatever they hold.
pub(super) fn to_hide(home: &Path) -> Vec<Hidden> {
    let mut files = Vec::new();
    for name in FILES.map(PathBuf::from) {
        files.push((place_in_use(&name, home), name));
    }
    for (variables, _) in NAMING_VARIABLES {
        if let Some(path) = named_by(variables) {
            files.push((path, variables[0].into()));
        }
    }

    let mut hidden = Vec::new();
    for (path, name) in files {
        let Ok(path) = path.canonicalize() else { continue };
        let Some(text) = read_regular_file(&path) else { continue };
        let scrubbed = scrub(&name, &text);
        let is_npms = name.ends_with(".npmrc") || name.ends_with(NPM_SETTINGS_VARIABLES[0]);
        if scrubbed.had_secret || is_npms {
            hidden.push(Hidden { path, name, without_secrets: scrubbed.text });
        }
    }
    hidden
}

fn named_by(variables: &[&str]) -> Option<PathBuf> {
    variables.iter().find_map(|name| absolute_path_in(name))
}

/// A temp folder that is laid out like the home. It holds the copies, and links to what is beside
/// the originals. A link opens nothing, since the kernel judges where it leads.
pub(super) struct StandInHome<'a> {
    pub(super) folder: &'a Path,
    pub(super) home: &'a Path,
    pub(super) hidden: &'a [Hidden],
}

impl StandInHome<'_> {
    /// Fills the folder, and gives the variables that lead the tools of `project` to it.
    pub(super) fn fill(&self, project: &Path) -> io::Result<Variables> {
        for file in self.hidden {
            let copy = self.folder.join(&file.name);
            fs::create_dir_all(copy.parent().unwrap_or(self.folder))?;
            fs::write(copy, &file.without_secrets)?;
        }
        let mut variables = self.naming_variables();
        if uses_gradle(self.home, project) {
            self.fill_gradle_home()?;
            variables.push(("GRADLE_USER_HOME", self.folder.join(".gradle").into()));
        }
        if self.has_copy_in(".config") {
            self.link_around_copies(".config")?;
            variables.push(("XDG_CONFIG_HOME", self.folder.join(".config").into()));
        }
        if self.has_copy_in(".m2") {
            self.link_around_copies(".m2")?;
            link_entries(self.home, self.folder)?;
            let option = format!("-Duser.home={}", self.folder.display());
            variables.push(with_option("MAVEN_OPTS", &option));
        }
        let yarn_reads_one =
            [".npmrc", ".yarnrc", ".yarnrc.yml"].iter().any(|name| self.has_copy_in(name));
        if yarn_reads_one && (project.join("yarn.lock").exists() || is_installed("yarn")) {
            let option = format!("--require \"{}\"", self.write_redirect()?.display());
            variables.push(with_option("NODE_OPTIONS", &option));
        }
        Ok(variables)
    }

    fn has_copy_in(&self, top: &str) -> bool {
        self.hidden.iter().any(|file| file.name.starts_with(top))
    }

    fn naming_variables(&self) -> Variables {
        let mut variables = Vec::new();
        for (names, usual) in NAMING_VARIABLES {
            let name = if named_by(names).is_some() { Some(names[0]) } else { usual };
            if let Some(name) = name
                && self.has_copy_in(name)
            {
                variables.extend(names.iter().map(|it| (*it, self.folder.join(name).into())));
            }
        }
        variables
    }

    /// Completes `top`, and each folder in it that holds a copy.
    fn link_around_copies(&self, top: &str) -> io::Result<()> {
        for file in self.hidden {
            for folder in file.name.ancestors().skip(1).filter(|folder| folder.starts_with(top)) {
                link_entries(&place_in_use(folder, self.home), &self.folder.join(folder))?;
            }
        }
        Ok(())
    }

    /// Gradle writes all over its folder, which also holds programs that the user runs unconfined.
    /// So it gets one of its own even if nothing in there is secret.
    fn fill_gradle_home(&self) -> io::Result<()> {
        let real = place_in_use(".gradle".as_ref(), self.home);
        let own = self.folder.join(".gradle");
        fs::create_dir_all(&own)?;
        for name in ["caches", "jdks", "init.d", "init.gradle", "init.gradle.kts"] {
            if real.join(name).exists() {
                symlink(real.join(name), own.join(name))?;
            }
        }
        // The wrapper locks a file beside each release, even one that it has unpacked already.
        for release in entries_of(&real.join("wrapper/dists")) {
            for download in entries_of(&release) {
                let Ok(name) = download.strip_prefix(&real) else { continue };
                link_entries(&download, &own.join(name))?;
            }
        }

        let name = "gradle.properties";
        let mut properties = read_regular_file(&own.join(name))
            .or_else(|| read_regular_file(&real.join(name)))
            .unwrap_or_default();
        // `mavenLocal()` reads Maven's settings.
        if self.has_copy_in(".m2") {
            properties += &format!("\nsystemProp.user.home={}\n", self.folder.display());
        }
        fs::write(own.join(name), properties)
    }

    /// Writes the script that has Node read the copies, and says where.
    fn write_redirect(&self) -> io::Result<PathBuf> {
        let mut copies = BTreeMap::new();
        for file in self.hidden {
            let copy = self.folder.join(&file.name);
            copies.insert(file.path.display().to_string(), copy.display().to_string());
        }
        let folder = tempfile::tempdir_in(self.folder)?.keep();
        fs::write(folder.join("copies.json"), serde_json::to_string(&copies)?)?;
        let script = folder.join("redirect.cjs");
        fs::write(&script, include_str!("redirect.cjs"))?;
        Ok(script)
    }
}

/// Gives `stand_in` a link to each entry of `real` that it lacks, but for the lock files.
fn link_entries(real: &Path, stand_in: &Path) -> io::Result<()> {
    fs::create_dir_all(stand_in)?;
    for entry in entries_of(real) {
        let link = stand_in.join(entry.file_name().unwrap_or_default());
        let is_lock = entry.extension().is_some_and(|extension| extension == "lck");
        if !is_lock && link.symlink_metadata().is_err() {
            symlink(&entry, link)?;
        }
    }
    Ok(())
}

fn entries_of(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// A variable of options, with one more after the user's own.
fn with_option(variable: &'static str, option: &str) -> (&'static str, OsString) {
    let mut options = env::var_os(variable).unwrap_or_default();
    options.push(format!(" {option}"));
    (variable, options)
}
