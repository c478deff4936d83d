//! `cargo xtask dist --check`: installs each package with its own tool, offline, and uses it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use super::names::{CHECKSUMS, PACKAGE, PROGRAM};
use super::platform::Platform;
use super::scratch::{Scratch, output_of};
use super::{archive, deb, homebrew, npm, plugin};
use crate::{Result, write_file};

/// One way to install, in a home of its own.
struct Trial<'d> {
    scratch: Scratch,
    dist: &'d Path,
    platform: Platform,
}

pub(super) fn run(dist: &Path, platforms: &[Platform]) -> Result {
    let is_ours = |platform: &&Platform| platform.runs_here() && platform.system.is_linux();
    let Some(&platform) = platforms.iter().find(is_ours) else {
        return Err("--check needs Linux, and a target that runs on it".into());
    };
    output_of(Command::new("sha256sum").args(["--check", CHECKSUMS]).current_dir(dist))?;
    output_of(Command::new("ruby").arg("-wc").arg(dist.join(homebrew::file())))?;

    let trial = || Scratch::new().map(|scratch| Trial { scratch, dist, platform });
    trial()?.archive()?;
    trial()?.wheel()?;
    trial()?.npm()?;
    trial()?.npx()?;
    trial()?.deb()?;
    trial()?.plugin()?;
    println!("The archive, the wheel, npm, npx, the .deb and the plugin each gate a project.");
    Ok(())
}

impl Trial<'_> {
    fn archive(&self) -> Result {
        let file = self.dist.join(archive::file(self.platform));
        output_of(self.command("tar")?.arg("-xf").arg(file))?;
        let folder = self.path(&archive::folder(self.platform));
        self.set_up(&folder.join(PROGRAM), &[])?;
        fs::remove_dir_all(folder)?;
        self.expect_project_gated()
    }

    fn wheel(&self) -> Result {
        // A version manager's shim needs the real home.
        let venv = self.path("venv");
        output_of(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        let mut pip = self.command(venv.join("bin/python"))?;
        pip.args(["-m", "pip", "install", "--no-index", PACKAGE, "--find-links"]);
        output_of(pip.arg(self.dist))?;
        self.set_up(&venv.join("bin").join(PROGRAM), &[])?;
        fs::remove_dir_all(venv)?;
        self.expect_project_gated()
    }

    fn npm(&self) -> Result {
        let mut install = self.command("npm")?;
        install.args(["install", "--offline", "--global", "--prefix"]).arg(self.path(".local"));
        output_of(install.args(self.npm_packages()))?;
        let launcher = self.path(".local/bin").join(PROGRAM);
        self.set_up(&launcher, &[])?;
        fs::remove_file(fs::canonicalize(launcher)?)?;
        self.expect_project_gated()
    }

    fn npx(&self) -> Result {
        let [launcher, binary] = self.npm_packages().map(|file| file.display().to_string());
        let arguments = ["--offline", "--yes", "-p", &launcher, "-p", &binary, PROGRAM];
        self.set_up(Path::new("npx"), &arguments)?;
        fs::remove_dir_all(self.path(".npm"))?;
        self.expect_project_gated()
    }

    fn deb(&self) -> Result {
        let root = self.path("root");
        write_file(&root.join("var/lib/dpkg/status"), "")?;
        let mut dpkg = self.command("dpkg")?;
        // The scratch root holds no libc to depend on.
        dpkg.args(["--force-depends", "--force-not-root", "--log=/dev/null", "--root"]).arg(&root);
        output_of(dpkg.arg("--install").arg(self.dist.join(deb::file(self.platform))))?;
        self.set_up(&root.join("usr/bin").join(PROGRAM), &[])?;
        self.expect_project_gated()
    }

    fn plugin(&self) -> Result {
        let folder = self.path("plugin");
        let file = fs::File::open(self.dist.join(plugin::file(self.platform)))?;
        zip::ZipArchive::new(file)?.extract(&folder)?;
        self.make_project()?;
        self.expect_refusal_from(&folder.join("hooks/hooks.json"))
    }

    fn npm_packages(&self) -> [PathBuf; 2] {
        [self.dist.join(npm::launcher_file()), self.dist.join(npm::file(self.platform))]
    }

    /// A new user's first steps, with the gate started as `program` and `arguments`.
    fn set_up(&self, program: &Path, arguments: &[&str]) -> Result {
        self.make_project()?;
        for step in [&["demo"][..], &["init", "--claude-code"], &["doctor"]] {
            let mut gate = self.command(program)?;
            output_of(gate.args(arguments).args(step).current_dir(self.path("shop")))?;
        }
        Ok(())
    }

    fn make_project(&self) -> Result {
        write_file(&self.path("shop/src/main.py"), "print('shop')\n")?;
        output_of(self.command("git")?.args(["init", "--quiet", "shop"]))?;
        Ok(())
    }

    fn expect_project_gated(&self) -> Result {
        self.expect_refusal_from(&self.path("shop/.claude/settings.json"))
    }

    /// Starts the hook in `config` as Claude Code would.
    fn expect_refusal_from(&self, config: &Path) -> Result {
        let settings: Value = serde_json::from_slice(&fs::read(config)?)?;
        let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": "trial",
            "cwd": self.path("shop"),
            "tool_name": "Bash",
            "tool_input": { "command": "rm -rf src" },
        });
        fs::write(self.path("payload"), payload.to_string())?;
        let mut hook = self.command("sh")?;
        hook.args(["-c", line.ok_or("no hook was registered")?]).current_dir(self.path("shop"));
        hook.env("CLAUDE_PLUGIN_ROOT", self.path("plugin"));
        let output = hook.stdin(fs::File::open(self.path("payload"))?).output()?;
        // A hook whose program is gone refuses too, but only the gate answers in JSON.
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if answer["hookSpecificOutput"]["permissionDecision"] != "deny" {
            return Err(format!("the hook in {} gave {output:?}", config.display()).into());
        }
        Ok(())
    }

    /// With the system's programs and Node on `PATH`, and no Rust.
    fn command(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let node = which::which("node").map_err(|_| "Node is missing. Install it, with npm.")?;
        let mut folders = vec![self.path(".local/bin"), node.with_file_name("")];
        folders.extend(["/usr/bin", "/bin", "/usr/sbin", "/sbin"].map(PathBuf::from));
        let mut command = self.scratch.command(program);
        command.env("PATH", env::join_paths(folders)?);
        Ok(command)
    }

    fn path(&self, in_home: &str) -> PathBuf {
        self.scratch.home().join(in_home)
    }
}
