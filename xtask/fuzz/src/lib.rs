//! What the fuzz targets share: a small project in memory, and the way from a call to its verdict.

use std::hint::black_box;
use std::path::Path;
use std::sync::LazyLock;

use termaxa_parse::{Call, Content, Layout, MemoryWorld, Shell, World};
use termaxa_policy::Policy;

pub const PROJECT: &str = "/home/dev/proj";

static STARTER: LazyLock<Policy> = LazyLock::new(|| Policy::starter().unwrap());

pub static WORLD: LazyLock<MemoryWorld> = LazyLock::new(|| {
    let mut world = MemoryWorld::new(Layout::new("/home/dev", PROJECT));
    let path = |name| Path::new(PROJECT).join(name);
    for name in ["README.md", "src/main.py", "src/app.ts"] {
        world.add_file(path(name), Some("text\n"), Content::Committed);
    }
    for name in [".env", "todo.txt", "data/app.db", "scratch/f1.txt", "dist/app.js", ".git/HEAD"] {
        world.add_file(path(name), Some("text\n"), Content::Unsaved);
    }
    world.add_symlink(path("shared"), "../other");
    world.add_symlink(path("loop"), "loop");
    world.ignore_only(&[".env", "data", "dist"]);
    world.set_branches(&["main", "feature"]);
    world
});

/// Reads a call, judges it, and words all that the gate would.
pub fn judge(call: &Call, world: &dyn World) {
    let plan = termaxa_parse::read(call, PROJECT.as_ref(), world);
    assert!(plan.steps.iter().all(|step| !step.effects.is_empty()));
    for effect in plan.effects() {
        black_box(effect.to_string());
    }
    black_box(STARTER.judge(&plan).reason());
}

/// Judges `bytes` as a command line of `shell`.
pub fn judge_command(bytes: &[u8], shell: Shell) {
    let command = String::from_utf8_lossy(bytes).into();
    judge(&Call::Shell { command, shell: Some(shell) }, &*WORLD);
}

/// Judges `command` in a project where each of the files `names` holds `bytes`.
pub fn judge_file(bytes: &[u8], names: &[&str], command: &str) {
    let mut world = WORLD.clone();
    let text = String::from_utf8_lossy(bytes);
    for name in names {
        world.add_file(Path::new(PROJECT).join(name), Some(&text), Content::Committed);
    }
    judge(&Call::shell(command), &world);
}
