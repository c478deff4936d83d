//! An archive whose members are listed before it is unpacked.

#![no_main]

use std::ffi::OsString;
use std::path::Path;

use termaxa_fuzz::{WORLD, judge};
use termaxa_parse::{Call, Entry, Layout, World};

/// The usual project, in which every file holds these bytes.
struct Archives<'a>(&'a [u8]);

impl World for Archives<'_> {
    fn layout(&self) -> &Layout {
        WORLD.layout()
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        WORLD.entry(path)
    }

    fn list(&self, directory: &Path) -> Option<Vec<OsString>> {
        WORLD.list(directory)
    }

    fn read(&self, _path: &Path, _limit: usize) -> Option<Vec<u8>> {
        Some(self.0.to_vec())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    judge(&Call::shell("tar -xf todo.txt --strip-components=1 -C src"), &Archives(bytes));
});
