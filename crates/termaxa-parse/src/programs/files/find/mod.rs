//! find, whose expression decides which paths its actions get.

mod fd;
mod search;

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::output::print_lines;
use crate::programs::table::Does::{Grammar, Parsed};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::base_name;
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Cause, Entry, Manner, Word, limits};
use search::{Glob, Search, Test};

pub(super) const PROGRAMS: &[Program] = &[
    program("find gfind bfs", Grammar(find)),
    program("fd fdfind", Grammar(fd::fd)),
    program(
        "fdupes jdupes",
        Parsed(|reader, _, args| args.files(0).for_each(|path| reader.list(path))),
    )
    .options(&[("-d --delete", Opt::Instead(Parsed(delete_duplicates)))]),
];

/// The most commands that are read one by one, for one action.
const COMMANDS: usize = 1_000;

const TESTS_WITH_VALUE: &str = "-amin -anewer -atime -Bmin -Bnewer -Btime -cmin -cnewer -context \
    -ctime -flags -fstype -gid -group -ilname -inum -iregex -links -lname -mmin -mnewer -mtime \
    -perm -regex -samefile -size -uid -used -user -xtype -xattrname";

enum Action {
    Print {
        ends_in_nul: bool,
    },
    /// Prints something other than plain paths.
    Describe,
    Delete,
    Run {
        words: Vec<Word>,
        batches: bool,
        in_directory: bool,
    },
}

fn find(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_option = |word: &&Word| listed("-H -L -P -E -X -d -s -x -O1 -O2 -O3 --", word.text());
    let (options, rest) = command.args.split_at(command.args.iter().take_while(is_option).count());
    let is_start = |word: &&Word| !word.text().starts_with('-') && !listed("( !", word.text());
    let (starts, rest) = rest.split_at(rest.iter().take_while(is_start).count());
    let mut parser = Parser::new(rest);
    parser.search.follows_links = options.iter().any(|option| listed("-H -L", option.text()));
    let Some((search, actions)) = parser.finish(reader) else {
        return reader.unknown(Cause::Syntax("a `find` expression that cannot be read".into()));
    };
    let from_file = rest.iter().any(|word| listed("-files0-from -f", word.text()));
    let default = [if from_file { Word::unknown() } else { Word::new(".") }];
    act(reader, &search, if starts.is_empty() { &default } else { starts }, &actions);
}

/// Reports what the actions do with the paths that reach them.
fn act(reader: &mut Reader<'_>, search: &Search, starts: &[Word], actions: &[Action]) {
    let mut hits = Vec::new();
    for start in starts {
        reader.list(start);
        let mut found = search.hits(reader, start);
        let is_run = |(number, _): &&(usize, Word)| {
            matches!(actions[*number], Action::Run { batches: false, .. })
        };
        if found.iter().filter(is_run).count() > COMMANDS {
            found = search.outline(reader, start);
        }
        hits.extend(found);
    }
    for (number, action) in actions.iter().enumerate() {
        let paths = hits.iter().filter(|hit| hit.0 == number).map(|hit| hit.1.clone());
        let paths: Vec<_> = paths.collect();
        match action {
            Action::Print { ends_in_nul } if actions.len() == 1 => {
                print_lines(reader, &paths, *ends_in_nul);
            }
            Action::Print { .. } | Action::Describe => {}
            Action::Delete if search.test.wants_empty_directories() => {
                paths.iter().for_each(|path| reader.remove_directory(path));
            }
            Action::Delete => paths.iter().for_each(|path| sweep(reader, path)),
            Action::Run { words, batches: true, in_directory: false } => run(reader, words, &paths),
            Action::Run { words, in_directory, .. } => {
                paths.iter().for_each(|path| run_on(reader, words, path, *in_directory));
            }
        }
    }
    if !matches!(actions, [Action::Print { .. }]) {
        reader.stdout = Stream::unknown();
    }
}

/// `-delete` removes a directory only once it is empty. Its files have effects of their own.
fn sweep(reader: &mut Reader<'_>, path: &Word) {
    if reader.own_entry(path) != Some(Entry::Directory) {
        reader.delete(path, Manner::Sweeping);
    } else if base_name(path) != "." {
        reader.remove_directory(path);
    }
}

fn run_on(reader: &mut Reader<'_>, words: &[Word], path: &Word, in_directory: bool) {
    reader.scoped(|reader| match path.text().rsplit_once('/').filter(|_| in_directory) {
        Some((directory, name)) => {
            reader.change_directory(&Word::new(format!("{directory}/")));
            run(reader, words, &[Word::new(format!("./{name}"))]);
        }
        None => run(reader, words, std::slice::from_ref(path)),
    });
}

fn run(reader: &mut Reader<'_>, words: &[Word], paths: &[Word]) {
    let fill = |word: &Word| match word.text().contains("{}") {
        true => {
            paths.iter().map(|path| Word::new(word.text().replace("{}", path.text()))).collect()
        }
        false => vec![word.clone()],
    };
    if !paths.is_empty() {
        reader.run(&words.iter().flat_map(fill).collect::<Vec<_>>());
    }
}

fn delete_duplicates(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    args.files(0).for_each(|top| reader.delete(&top.join(&HOLE.to_string()), Manner::Recursive));
}

struct Parser<'a> {
    rest: &'a [Word],
    search: Search,
    actions: Vec<Action>,
    outputs: Vec<&'a Word>,
}

impl<'a> Parser<'a> {
    fn new(rest: &'a [Word]) -> Self {
        Self { rest, search: Search::new(Test::Is(true)), actions: Vec::new(), outputs: Vec::new() }
    }

    fn finish(mut self, reader: &mut Reader<'_>) -> Option<(Search, Vec<Action>)> {
        let mut test = self.alternatives(0).filter(|_| self.rest.is_empty())?;
        self.outputs.iter().for_each(|file| reader.write(file, None));
        if self.actions.is_empty() {
            test = Test::All(vec![test, self.action(Action::Print { ends_in_nul: false })]);
        }
        Some((Search { test, ..self.search }, self.actions))
    }

    fn next(&mut self) -> Option<&'a Word> {
        self.rest.split_off_first()
    }

    fn eat(&mut self, names: &str) -> bool {
        self.is_at(names) && self.next().is_some()
    }

    fn is_at(&self, names: &str) -> bool {
        self.rest.first().is_some_and(|word| listed(names, word.text()))
    }

    fn alternatives(&mut self, depth: usize) -> Option<Test> {
        let mut alternatives = Vec::new();
        loop {
            let mut all = Vec::new();
            while !self.rest.is_empty() && !self.is_at("-o -or , )") {
                if !self.eat("-a -and") {
                    all.push(self.primary(depth)?);
                }
            }
            // What follows a comma runs either way, as if what precedes it were false.
            all.extend(self.is_at(",").then_some(Test::Is(false)));
            alternatives.push(Test::All(all));
            if !self.eat("-o -or ,") {
                return Some(Test::Any(alternatives));
            }
        }
    }

    fn primary(&mut self, depth: usize) -> Option<Test> {
        let name = self.next().filter(|_| depth < limits::NESTING)?.text();
        Some(match name {
            "!" | "-not" => Test::Not(Box::new(self.primary(depth + 1)?)),
            "(" => self.alternatives(depth + 1).filter(|_| self.eat(")"))?,
            "-name" | "-iname" => Test::Name(Glob::new(self.next()?, name == "-iname")),
            "-path" | "-wholename" | "-ipath" | "-iwholename" => {
                Test::Path(Glob::new(self.next()?, name.starts_with("-i")))
            }
            "-type" => self.next()?.known().map_or(Test::Maybe, |kinds| Test::Kind(kinds.into())),
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-true" | "-false" => Test::Is(name == "-true"),
            "-print" | "-print0" => self.action(Action::Print { ends_in_nul: name == "-print0" }),
            "-delete" => {
                self.search.depth_first = true;
                self.action(Action::Delete)
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" => self.command(name.ends_with("dir")),
            "-ls" | "-printf" | "-fls" | "-fprint" | "-fprint0" | "-fprintf" => {
                let output = name.starts_with("-f").then(|| self.next()).flatten();
                self.outputs.extend(output);
                if name.ends_with("printf") {
                    self.next();
                }
                self.action(Action::Describe)
            }
            _ => self.setting(name),
        })
    }

    fn setting(&mut self, name: &str) -> Test {
        let mut number = || self.rest.split_off_first()?.text().parse().ok();
        match name {
            "-maxdepth" => self.search.max_depth = number().unwrap_or(usize::MAX),
            "-mindepth" => self.search.min_depth = number().unwrap_or(0),
            "-regextype" | "-files0-from" => _ = number(),
            "-follow" => self.search.follows_links = true,
            "-depth" | "-d" => self.search.depth_first = true,
            _ if listed(TESTS_WITH_VALUE, name) || name.starts_with("-newer") => {
                number();
                return Test::Maybe;
            }
            _ => return Test::Maybe,
        }
        Test::Is(true)
    }

    fn command(&mut self, in_directory: bool) -> Test {
        let mut words: Vec<Word> = Vec::new();
        let mut batches = false;
        while let Some(word) = self.next().filter(|word| word.text() != ";") {
            batches = word.text() == "+" && words.last().is_some_and(|last| last.text() == "{}");
            if batches {
                break;
            }
            words.push(word.clone());
        }
        self.action(Action::Run { words, batches, in_directory })
    }

    fn action(&mut self, action: Action) -> Test {
        let may_fail = matches!(action, Action::Run { batches: false, .. } | Action::Delete);
        self.actions.push(action);
        Test::Act { number: self.actions.len() - 1, may_fail }
    }
}
