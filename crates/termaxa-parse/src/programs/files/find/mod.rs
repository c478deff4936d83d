//! find, whose expression decides which paths its actions get.
//!
//! `expression` parses the command line into a [`Search`] and its actions, `search` works out which
//! paths reach each action, and this file reports what the actions do with them.

mod expression;
mod fd;
mod search;

use super::listing;
use crate::Word;
use crate::programs::args::Args;
use crate::programs::output::{LineEnd, print_lines};
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::{any_path_in, base_name, has_word};
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Cause, Entry, Manner};
use expression::Expression;
use search::{Hit, Search};

pub(super) const PROGRAMS: &[Program] = &[
    program("find gfind bfs", Grammar(find)),
    program("fd fdfind", Grammar(fd::fd)),
    program("fdupes jdupes", Parsed(listing::list))
        .options(&[("-d --delete", Opt::Instead(Parsed(delete_duplicates)))]),
];

/// The most commands that are read one by one, for one starting point.
const MAX_COMMANDS: usize = 1_000;

enum Action {
    Print(LineEnd),
    /// Prints something other than plain paths.
    Describe,
    Delete,
    Run {
        /// The command, with `{}` where a path goes.
        words: Vec<Word>,
        /// One command gets all of the paths, as with `-exec … +`.
        batches: bool,
        /// The command runs in the directory of each path, as with `-execdir`.
        in_directory: bool,
    },
}

impl Action {
    fn runs_once_per_path(&self) -> bool {
        matches!(self, Self::Run { batches: false, .. })
    }
}

/// The command line is options, then starting points, then the expression.
fn find(reader: &mut Reader<'_>, command: Command<'_>) {
    let (options, rest) =
        split_while(command.args, |word| listed("-H -L -P -E -X -d -s -x -O1 -O2 -O3 --", word));
    let (starts, rest) = split_while(rest, |word| !word.starts_with('-') && !listed("( !", word));
    let Some(Expression { mut search, actions, outputs }) = Expression::parse(rest) else {
        return reader.unknown(Cause::Syntax("a `find` expression that cannot be read".into()));
    };
    search.follows_links |= has_word(options, "-H -L");
    for file in &outputs {
        reader.write(file, None);
    }
    let starts_are_in_file = has_word(rest, "-files0-from -f");
    let usual_start = [if starts_are_in_file { Word::unknown() } else { Word::new(".") }];
    let starts = if starts.is_empty() { &usual_start } else { starts };
    act(reader, &search, starts, &actions);
}

/// The leading words that pass a test, and the rest.
fn split_while(words: &[Word], test: impl Fn(&str) -> bool) -> (&[Word], &[Word]) {
    words.split_at(words.iter().take_while(|word| test(word.text())).count())
}

/// Reports what the actions do with the paths that reach them.
fn act(reader: &mut Reader<'_>, search: &Search, starts: &[Word], actions: &[Action]) {
    let hits = find_hits(reader, search, starts, actions);
    for (number, action) in actions.iter().enumerate() {
        let own_hits = hits.iter().filter(|hit| hit.action == number);
        let paths: Vec<_> = own_hits.map(|hit| hit.path.clone()).collect();
        match action {
            Action::Print(end) if actions.len() == 1 => print_lines(reader, &paths, *end),
            Action::Print(_) | Action::Describe => {}
            Action::Delete if search.test.wants_empty_directories() => {
                for path in &paths {
                    reader.remove_directory(path);
                }
            }
            Action::Delete => {
                for path in &paths {
                    delete(reader, path);
                }
            }
            Action::Run { words, in_directory: true, .. } => {
                for path in &paths {
                    run_beside(reader, words, path);
                }
            }
            Action::Run { words, batches: true, .. } => run(reader, words, &paths),
            Action::Run { words, .. } => {
                for path in &paths {
                    run(reader, words, std::slice::from_ref(path));
                }
            }
        }
    }
    if !matches!(actions, [Action::Print(_)]) {
        reader.stdout = Stream::unknown();
    }
}

fn find_hits(
    reader: &mut Reader<'_>,
    search: &Search,
    starts: &[Word],
    actions: &[Action],
) -> Vec<Hit> {
    let mut tops = starts.to_vec();
    for start in starts {
        reader.list(start);
        // A build folder is not walked, so the links that lead out of it are searched separately.
        if search.follows_links && search.max_depth > 1 {
            tops.extend(reader.links_out_of(start));
        }
    }
    let mut all = Vec::new();
    for start in &tops {
        let hits = search.hits(reader, start);
        let commands = hits.iter().filter(|hit| actions[hit.action].runs_once_per_path()).count();
        if commands > MAX_COMMANDS {
            all.extend(search.approximate_hits(reader, start));
        } else {
            all.extend(hits);
        }
    }
    all
}

/// `-delete` removes a directory only once it is empty. Its files have effects of their own.
fn delete(reader: &mut Reader<'_>, path: &Word) {
    if reader.own_entry(path) != Some(Entry::Directory) {
        reader.delete(path, Manner::Sweeping);
    } else if base_name(path) != "." {
        reader.remove_directory(path);
    }
}

/// Runs a command on a path from the directory that holds it, as `-execdir` does.
fn run_beside(reader: &mut Reader<'_>, template: &[Word], path: &Word) {
    let Some((directory, name)) = path.text().rsplit_once('/') else {
        return run(reader, template, std::slice::from_ref(path));
    };
    reader.scoped(|reader| {
        reader.change_directory(&Word::new(format!("{directory}/")));
        run(reader, template, &[Word::new(format!("./{name}"))]);
    });
}

/// Runs one command, in which each word that holds `{}` is repeated for every path.
fn run(reader: &mut Reader<'_>, template: &[Word], paths: &[Word]) {
    if paths.is_empty() {
        return;
    }
    let mut words = Vec::new();
    for word in template {
        if word.text().contains("{}") {
            words
                .extend(paths.iter().map(|path| Word::new(word.text().replace("{}", path.text()))));
        } else {
            words.push(word.clone());
        }
    }
    reader.run(&words);
}

fn delete_duplicates(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for directory in args.files() {
        reader.delete(&any_path_in(directory), Manner::Recursive);
    }
}
