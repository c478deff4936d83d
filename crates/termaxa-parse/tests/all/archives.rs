//! Unpacking names the files that it replaces. The archives are made by the real tar.
#![cfg(unix)]

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use termaxa_parse::{Call, Entry, Kind, Layout, World, disk, read};

struct Disk(Layout);

impl World for Disk {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        disk::entry(path)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        disk::list(directory)
    }

    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        disk::read(path, limit)
    }
}

#[test]
fn unpacking_replaces_the_members_that_are_there() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap();
    let project = home.join("proj");
    let setup = "mkdir -p proj/dots/docs docs && touch .zshrc docs/a.md a.md && cd proj \
        && touch dots/.zshrc dots/docs/a.md dots/new && tar cf a.tar -C dots . && tar czf a.tgz dots \
        && head -c 40 a.tgz > cut.tgz && tar cJf a.txz -C dots . && tar cjf a.tbz -C dots . \
        && tar cPf absolute.tar \"$(cd .. && pwd -P)/a.md\"";
    assert!(Command::new("sh").args(["-c", setup]).current_dir(&home).status().unwrap().success());
    let mut zip = zip::ZipWriter::new(fs::File::create(project.join("a.zip")).unwrap());
    zip.start_file("docs/a.md", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(b"theirs").unwrap();
    zip.finish().unwrap();
    // Many systems have no zstd program for tar to call.
    let tar = fs::File::open(project.join("a.tar")).unwrap();
    let zstd = compress_to_vec(tar, CompressionLevel::Fastest);
    fs::write(project.join("a.tzst"), &zstd).unwrap();
    fs::write(project.join("cut.tzst"), &zstd[..40]).unwrap();
    let xz = fs::read(project.join("a.txz")).unwrap();
    fs::write(project.join("damaged.txz"), [&xz[..24], &[0xff; 2000]].concat()).unwrap();

    let mut layout = Layout::new(&home, &project);
    layout.temp.clear();
    let world = Disk(layout);
    let cases: &[(&str, &[&str])] = &[
        ("tar xf a.tar -C ~", &[".zshrc", "docs/a.md"]),
        ("tar xf a.tar -C ~ ./docs", &["docs/a.md"]),
        ("tar xf a.tar -C ~ --brand-new 3", &[".zshrc", "docs/a.md"]),
        ("tar xkf a.tar -C ~", &[]),
        ("tar xzf a.tgz -C ~", &[]),
        ("tar xzf a.tgz -C ~ --strip-components 1", &[".zshrc", "docs/a.md"]),
        ("tar xzf cut.tgz -C ~", &[]),
        ("tar xf a.txz -C ~", &[".zshrc", "docs/a.md"]),
        ("tar xf damaged.txz -C ~", &[]),
        ("tar xjf a.tbz -C ~", &[".zshrc", "docs/a.md"]),
        ("tar --zstd -xf a.tzst -C ~", &[".zshrc", "docs/a.md"]),
        ("zstd -dc a.tzst | tar x -C ~", &[".zshrc", "docs/a.md"]),
        ("tar xf cut.tzst -C ~", &[]),
        ("tar -x -C ~ < a.tar", &[".zshrc", "docs/a.md"]),
        ("cat a.tar | tar -x -C ~", &[".zshrc", "docs/a.md"]),
        ("xz -dc a.txz | tar xf - -C ~", &[".zshrc", "docs/a.md"]),
        ("cat a.tbz | bunzip2 | (cd && tar x)", &[".zshrc", "docs/a.md"]),
        ("tar xPf absolute.tar", &["a.md"]),
        ("python3 -c \"import shutil; shutil.unpack_archive('a.zip', '..')\"", &["docs/a.md"]),
        ("unzip -o a.zip -d ~", &["docs/a.md"]),
        ("unzip -oj a.zip -d ~", &["a.md"]),
        ("unzip -n a.zip -d ~", &[]),
        ("python3 -m zipfile -e a.zip ..", &["docs/a.md"]),
    ];
    for (command, expected) in cases {
        let plan = read(&Call::shell(*command), &project, &world);
        let replaced = plan.effects().filter(|effect| effect.kind() == Kind::Replace);
        let mut paths: Vec<_> = replaced.filter_map(|effect| effect.target()?.path()).collect();
        paths.sort();
        let expected: Vec<_> = expected.iter().map(|name| home.join(name)).collect();
        assert_eq!(paths, expected, "{command}");
    }
}
