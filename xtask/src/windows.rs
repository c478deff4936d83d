//! `cargo xtask windows`: builds for Windows, and runs the tests under Wine.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::cross::{self, MINGW, WINDOWS};
use crate::{Result, execute, root, write_file};

/// Rust's standard library takes its random bytes from a library that Wine 8 does not have.
const RANDOM_BYTES: &str = "
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return RtlGenRandom(data, size);
}";
const RANDOM_LIBRARY: &str = "drive_c/windows/system32/bcryptprimitives.dll";

/// Wine cannot replace a file that another thread has open, as Windows can, and it is too slow for
/// the tests that time huge inputs. The workflow runs these on Windows itself.
const BEYOND_WINE: [&str; 3] = ["racing", "parallel_writers", "huge"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Passed on to each test program, such as the name of a test
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub(crate) fn run(options: &Options) -> Result {
    let wine = Wine::new()?;
    let mut tests = cross::cargo(WINDOWS, "test")?;
    tests.args(["--workspace", "--exclude", "xtask", "--tests", "--no-fail-fast"]);
    tests.arg("--");
    for name in BEYOND_WINE {
        tests.args(["--skip", name]);
    }
    tests.args(&options.arguments).env(cross::setting(WINDOWS, "RUNNER"), "wine");
    // Wine has none of the servers and shells that this would insist on.
    tests.env_remove("TERMAXA_TEST_ALL");
    // Under Wine, insta cannot ask cargo where the snapshots are.
    tests.env("INSTA_WORKSPACE_ROOT", root()).env("INSTA_UPDATE", "no");
    wine.configure(&mut tests);

    wine.start()?;
    let result = execute(&mut tests);
    wine.stop();
    result
}

/// A Windows of the tests' own.
struct Wine {
    prefix: PathBuf,
}

impl Wine {
    fn new() -> Result<Self> {
        if which::which("wine").is_err() {
            return Err("Wine is missing. Install wine and wine64.".into());
        }
        Ok(Self { prefix: cross::output().join("wine") })
    }

    /// Starts its services ahead of the tests. A test that started them would leave them its pipes.
    fn start(&self) -> Result {
        fs::create_dir_all(&self.prefix)?;
        // A run that was interrupted has left its server.
        self.stop();
        if !self.prefix.join(RANDOM_LIBRARY).exists() {
            self.install()?;
        }
        execute(self.quietly("wineserver").arg("--persistent"))?;
        execute(self.quietly("wine").args(["cmd", "/c", "exit"]))
    }

    fn install(&self) -> Result {
        execute(self.quietly("wine").args(["wineboot", "--init"]))?;
        execute(self.quietly("wine").args(["winecfg", "-v", "win10"]))?;
        execute(self.quietly("wineserver").arg("--wait"))?;
        let source = self.prefix.join("random.c");
        write_file(&source, RANDOM_BYTES)?;
        let mut compiler = Command::new(MINGW);
        compiler.args(["-shared", "-o"]).arg(self.prefix.join(RANDOM_LIBRARY));
        execute(compiler.arg(source).arg("-ladvapi32"))
    }

    fn stop(&self) {
        _ = self.quietly("wineserver").arg("--kill").status();
        _ = self.quietly("wineserver").arg("--wait").status();
    }

    fn quietly(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        self.configure(&mut command);
        // Wine links the user's Documents and Desktop to those of this home.
        command.env("HOME", &self.prefix);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn configure(&self, command: &mut Command) {
        command.env("WINEPREFIX", &self.prefix).env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
        // It would offer to download .NET and a browser, and add entries to the desktop's menu.
        command.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=");
        command.env_remove("DISPLAY");
    }
}
