//! `cargo xtask playground`: builds the page in `examples/playground` into `target/playground/site`.
//!
//! TypeScript is compiled in a copy, to keep `node_modules` out of the repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, cargo, cross, empty_folder, execute, gzip, npm, root, target};

const WASI: &str = "wasm32-wasip1";
/// Where Debian's `wasi-libc` puts the C library.
const WASI_LIBC: &str = "/usr/lib/wasm32-wasi";
/// As much as a program has on Linux, so that a deeply nested command is read alike.
const STACK_BYTES: usize = 8 << 20;
/// The most that a visitor may have to download.
const MAX_BYTES: u64 = 3_000_000;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Then serve it on loopback
    #[arg(long)]
    serve: bool,
    /// The port to serve on
    #[arg(long, default_value_t = 8000, requires = "serve")]
    port: u16,
    /// Then use it in Chromium, and compare it with the native library on every fixture case
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(options: &Options) -> Result {
    let work = target().join("playground");
    let site = work.join("site");
    compile_typescript(&work)?;
    let judge = gzip(&fs::read(build_judge()?)?)?;

    empty_folder(&site)?;
    copy_files(&work.join("web"), &site, &["html", "css", "svg"])?;
    copy_files(&work.join("compiled/web"), &site, &["js"])?;
    fs::write(site.join("judge.wasm.gzip"), judge)?;
    check_size(&site)?;

    if options.check {
        check_in_chromium(&work, &site)?;
    }
    if options.serve {
        let mut server = Command::new("node");
        server.arg(work.join("compiled/tools/serve.js")).arg(&site).arg(options.port.to_string());
        execute(&mut server)?;
    }
    Ok(())
}

fn compile_typescript(work: &Path) -> Result {
    let source = root().join("examples/playground");
    empty_folder(&work.join("compiled"))?;
    copy_files(&source, work, &["json"])?;
    for folder in ["web", "tools"] {
        empty_folder(&work.join(folder))?;
        copy_files(&source.join(folder), &work.join(folder), &["ts", "html", "css", "svg"])?;
    }
    // The npm packages' launcher has its types checked along the way.
    copy_files(&root().join("xtask/src/dist"), &work.join("tools"), &["cjs"])?;
    npm(work, &["install", "--ignore-scripts", "--no-audit", "--no-fund"])?;
    npm(work, &["exec", "--no", "--", "tsc"])
}

fn build_judge() -> Result<PathBuf> {
    let mut build = cross::cargo(WASI, "rustc")?;
    build.args(["--profile", "playground", "--package", "termaxa-playground"]);
    build.args(["--bin", "termaxa-playground", "--"]);
    // Only rustup's standard library comes with a C library.
    if !cross::has_standard_library(WASI)? {
        if !Path::new(WASI_LIBC).is_dir() {
            return Err(format!("run `rustup target add {WASI}`, or install wasi-libc").into());
        }
        build.args(["-C", "link-self-contained=no", "-L", WASI_LIBC, "-C"]);
        build.arg(format!("link-arg={WASI_LIBC}/crt1-command.o"));
    }
    build.arg("-C").arg(format!("link-arg=-zstack-size={STACK_BYTES}"));
    execute(&mut build)?;
    Ok(cross::output().join(WASI).join("playground/termaxa-playground.wasm"))
}

fn check_size(site: &Path) -> Result {
    let mut bytes = 0;
    for file in fs::read_dir(site)? {
        bytes += file?.metadata()?.len();
    }
    if bytes > MAX_BYTES {
        return Err(format!("the site has {bytes} bytes, and may have {MAX_BYTES}").into());
    }
    println!("The site is in {}, and has {bytes} bytes.", site.display());
    Ok(())
}

fn check_in_chromium(work: &Path, site: &Path) -> Result {
    let names = ["google-chrome", "chromium", "chromium-browser"];
    let chromium = names.iter().find_map(|name| which::which(name).ok());
    let chromium = chromium.ok_or("Chromium is not on PATH. Install it.")?;

    // With the whole workspace selected, this reuses what the tests built.
    execute(cargo().args(["build", "--quiet", "--workspace", "--example", "playground-cases"]))?;
    let cases = work.join("cases.jsonl");
    let mut print_cases = Command::new(target().join("debug/examples/playground-cases"));
    execute(print_cases.stdout(fs::File::create(&cases)?))?;

    let mut check = Command::new("node");
    check.arg("--test-reporter=spec").arg(work.join("compiled/tools/check.js"));
    execute(check.env("SITE", site).env("CASES", cases).env("CHROMIUM", chromium))
}

fn copy_files(from: &Path, to: &Path, extensions: &[&str]) -> Result {
    for file in fs::read_dir(from)? {
        let file = file?;
        let path = file.path();
        if extensions.iter().any(|extension| path.extension() == Some(extension.as_ref())) {
            fs::copy(&path, to.join(file.file_name()))?;
        }
    }
    Ok(())
}
