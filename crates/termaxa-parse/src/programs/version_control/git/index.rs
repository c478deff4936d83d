//! The subcommands that put files in the index, from where a commit and a push take them to others.

use super::change_locally;
use crate::programs::args::Args;
use crate::programs::table::Does::Parsed;
use crate::programs::table::{Command, Program, program};
use crate::programs::words::{base_name, place_of};
use crate::reader::Reader;
use crate::text::matches_wildcard;
use crate::{Entry, Place, ResourceOp, Word};

pub(super) const SUBCOMMANDS: &[Program] = &[program("add stage update-index", Parsed(add))
    .flags("--force --dry-run --all")
    .abbreviated()];

/// The most names that are looked at for secrets under one pathspec.
const MOST_NAMES: usize = 2_000;

fn add(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    change_locally(reader, command);
    if args.has("-n --dry-run") {
        return;
    }
    // `update-index` knows nothing of ignored files.
    let is_forced = args.has("-f --force --add");
    let mut pathspecs = args.operands.clone();
    if pathspecs.is_empty() && args.has("-A --all") {
        pathspecs.push(Word::new("."));
    }
    for pathspec in &pathspecs {
        let files = if is_forced { files_under(reader, pathspec) } else { vec![pathspec.clone()] };
        for file in files {
            let Some(path) = reader.path(&file) else { continue };
            let is_secret = matches!(place_of(reader, &file), Place::Secret | Place::Credentials);
            if !is_secret || reader.entry(&file).is_none() || reader.world.is_tracked(&path) {
                continue;
            }
            if is_forced || !reader.world.is_ignored(&path) {
                reader.resource(ResourceOp::Change, "git add of the secret file", &[file]);
            }
        }
    }
}

/// The files that a pathspec takes, nearest first, outside git's own folder and build output.
fn files_under(reader: &mut Reader<'_>, pathspec: &Word) -> Vec<Word> {
    let is_pattern = pathspec.text().contains('*');
    let mut found = vec![if is_pattern { Word::new(".") } else { pathspec.clone() }];
    let mut next = 0;
    while next < found.len() && found.len() < MOST_NAMES {
        let path = found[next].clone();
        next += 1;
        let is_searched = reader.own_entry(&path) == Some(Entry::Directory)
            && base_name(&path) != ".git"
            && place_of(reader, &path) != Place::Rebuildable;
        if is_searched {
            let names = reader.names_in(&path).unwrap_or_default();
            found.extend(names.iter().map(|name| path.join(name.text())));
        }
    }
    found.truncate(MOST_NAMES);
    reader.spend(found.len());
    if is_pattern {
        found
            .retain(|path| matches_wildcard(pathspec.text(), path.text().trim_start_matches("./")));
    }
    found
}
