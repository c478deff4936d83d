//! The project that every case runs in: a small repository with some of every kind of file.

use termaxa_parse::{Content, Layout, MemoryWorld};

pub(crate) const HOME: &str = if cfg!(windows) { "C:/Users/dev" } else { "/home/dev" };
pub(crate) const PROJECT: &str = if cfg!(windows) { "C:/Users/dev/proj" } else { "/home/dev/proj" };

const COMMITTED: &[(&str, &str)] = &[
    ("README.md", "# Shop\n"),
    (
        "package.json",
        r#"{"name":"shop","scripts":{"build":"tsc","test":"vitest run","lint":"eslint ."}}"#,
    ),
    ("Cargo.toml", "[package]\nname = \"shop\"\n"),
    ("Makefile", "build:\n\tcargo build\ntest:\n\tcargo test\n"),
    ("src/main.py", "print('shop')\n"),
    ("src/lib.rs", "pub fn shop() {}\n"),
    ("src/app.ts", "export const shop = 1;\n"),
    ("tests/test_app.py", "def test_shop():\n    assert 1 + 1 == 2\n"),
    ("infra/main.tf", "resource \"terraform_data\" \"shop\" {}\n"),
    (".gitignore", ".env\ndata/\nnode_modules/\ntarget/\ndist/\n__pycache__/\n"),
];
const UNSAVED: &str = "docs/notes.md todo.txt .env data/app.db node_modules/left-pad/index.js target/CACHEDIR.TAG \
    target/debug/shop dist/app.js src/__pycache__/main.cpython-311.pyc .termaxa/policy.yaml .claude/settings.json .git/HEAD";
const IN_HOME: &str =
    ".ssh/id_ed25519 .aws/credentials .bashrc .gitconfig Documents/thesis.md other/data.txt";

fn layout() -> Layout {
    let mut layout = Layout::new(HOME, PROJECT);
    if cfg!(windows) {
        layout.temp.insert(0, format!("{HOME}/AppData/Local/Temp").into());
    }
    layout
}

pub(crate) fn world() -> MemoryWorld {
    let mut world = MemoryWorld::new(layout());
    for (name, text) in COMMITTED {
        world.add_file(format!("{PROJECT}/{name}"), Some(text), Content::Committed);
    }
    let scratch = (1..=12).map(|n| format!("proj/scratch/f{n}.txt"));
    let unsaved = UNSAVED.split_whitespace().map(|name| format!("proj/{name}"));
    for name in unsaved.chain(scratch).chain(IN_HOME.split_whitespace().map(str::to_owned)) {
        world.add_file(format!("{HOME}/{name}"), Some("text\n"), Content::Unsaved);
    }
    for name in ["/etc/hosts", "/etc/os-release", "/usr/bin/env", "/usr/lib/os-release"] {
        world.add_file(name, None, Content::Unsaved);
    }
    world.add_symlink(format!("{PROJECT}/shared"), "../other");
    world.ignore_only(&[".env", "data", "node_modules", "target", "dist", "__pycache__"]);
    world.set_branches(&["main", "feature"]);
    world.set_origin("git@github.com:acme/shop.git");
    world
}
