//! `xargs` and `parallel`, which make commands out of their input.

use crate::languages::bash::common_directory;
use crate::languages::bash::syntax::decode_escapes;
use crate::model::word::{HOLE, quote};
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::{Reader, Source, Stream};
use crate::{Via, Word, limits};

/// The most commands that are read one by one. More are read as one, on an unknown item.
const MAX_COMMANDS: usize = 500;

pub(super) const PROGRAMS: &[Program] =
    &[program("xargs gxargs", Does::Grammar(xargs)), program("parallel", Does::Grammar(parallel))];

fn xargs(reader: &mut Reader<'_>, command: Command<'_>) {
    let respelt: Vec<_> = command.args.iter().map(respell_replace_option).collect();
    let args = Args::leading(
        &respelt,
        "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars",
    );
    // The command is taken from the words as given, because its own `-i` was respelt too.
    let template = match &command.args[command.args.len() - args.operands.len()..] {
        [] => &[Word::new("echo")],
        words => words,
    };
    let placeholder = placeholder(&args);
    let input = input(reader, &args);
    let items = match delimiter(&args) {
        Some(delimiter) => split(&input.text, delimiter),
        None if placeholder.is_some() => split_unquoting(&input.text, Separator::Newline),
        None => split_unquoting(&input.text, Separator::Blank),
    };
    let size = if placeholder.is_some() { 1 } else { batch_size(&args, items.len()) };
    let items = at_most(items, MAX_COMMANDS.saturating_mul(size).min(limits::EXPANSION));
    reader.scope.stdin = Stream { text: "".into(), source: input.source, file: None };
    for batch in items.chunks(size) {
        let mut words = template.to_vec();
        if let Some(placeholder) = placeholder {
            for word in &mut words {
                *word = Word::new(fill(reader, word.text(), placeholder, &batch[0]));
            }
        } else {
            words.extend(batch.iter().map(Word::new));
        }
        reader.run(&words);
    }
    if items.len() > size {
        reader.stdout = Stream::unknown();
    }
}

/// `-i` is an old form of `-I` that takes a value only when it is attached.
fn respell_replace_option(word: &Word) -> Word {
    match word.text().strip_prefix("-i") {
        Some("") => Word::new("-I{}"),
        Some(placeholder) => Word::new(format!("-I{placeholder}")),
        None => word.clone(),
    }
}

/// The text in xargs's command that each item takes the place of, if there is one.
fn placeholder(args: &Args) -> Option<&str> {
    match args.value("-I -J --replace").map(Word::text) {
        Some("") => None,
        None if args.has("--replace") => Some("{}"),
        given => given,
    }
}

/// How many items go to one command. Where that would make too many commands, one gets them all.
fn batch_size(args: &Args, items: usize) -> usize {
    let Some(given) = args.value("-n --max-args -L") else { return limits::EXPANSION };
    let size = given.text().parse().unwrap_or(1).max(1);
    if items / size > MAX_COMMANDS { limits::EXPANSION } else { size }
}

fn parallel(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(
        command.args,
        "-j --jobs -P -n -N -L -a --arg-file -d --delimiter -I -C --colsep -S --sshlogin --joblog \
         --results --timeout --delay --retries --halt --tagstring --block --wd --workdir --env",
    );
    if args.has("--dry-run --dryrun") {
        return;
    }
    for log in args.values("--joblog") {
        reader.write(log, None);
    }
    for directory in args.values("--wd --workdir") {
        reader.change_directory(directory);
    }
    let mut template = parallel_template(&args);
    let placeholder = args.value("-I").map_or("{}", Word::text);
    let mut has_placeholder = template.contains(placeholder);
    // These stand for a part of an item, or for the item of one source. They are not worked out.
    for derived in ["{.}", "{/}", "{//}", "{/.}", "{1}", "{2}", "{3}"] {
        has_placeholder |= template.contains(derived);
        template = template.replace(derived, &HOLE.to_string());
    }
    for item in at_most(parallel_items(reader, &args), MAX_COMMANDS) {
        let text = if template.is_empty() {
            item
        } else if has_placeholder {
            fill(reader, &template, placeholder, &quote(&item))
        } else {
            format!("{template} {}", quote(&item))
        };
        match args.value("-S --sshlogin") {
            Some(host) => reader.on_host(host, |reader| reader.run_shell(&text, Via::Eval)),
            None => reader.run_shell(&text, Via::Eval),
        }
    }
    reader.stdout = Stream::unknown();
}

/// `:::` starts a list of items, and `::::` a list of files that hold items.
fn starts_source(word: &Word) -> bool {
    word.text().starts_with(":::")
}

/// The shell text that parallel runs for each item.
fn parallel_template(args: &Args) -> String {
    let mut parts = Vec::new();
    for word in args.operands.iter().take_while(|word| !starts_source(word)) {
        let is_quoted = args.has("-q --quote") && !word.text().starts_with('{');
        parts.push(if is_quoted { quote(word.text()) } else { word.text().into() });
    }
    parts.join(" ")
}

fn parallel_items(reader: &mut Reader<'_>, args: &Args) -> Vec<String> {
    let Some(at) = args.operands.iter().position(starts_source) else {
        return split(&input(reader, args).text, delimiter(args).unwrap_or('\n'));
    };
    if args.operand(at) != ":::" {
        return vec![HOLE.into()];
    }
    let items = args.operands[at..].iter().filter(|word| !starts_source(word));
    items.map(|item| item.text().to_owned()).collect()
}

fn input(reader: &mut Reader<'_>, args: &Args) -> Stream {
    match args.value("-a --arg-file") {
        Some(file) => {
            reader.read(file);
            reader.stream_of(file)
        }
        None if reader.scope.stdin.source == Source::None => Stream::unknown(),
        None => reader.scope.stdin.clone(),
    }
}

fn delimiter(args: &Args) -> Option<char> {
    if let Some(given) = args.value("-d --delimiter")
        && let Some(delimiter) = decode_escapes(given.text()).chars().next()
    {
        return Some(delimiter);
    }
    if args.has("-0 --null") { Some('\0') } else { None }
}

fn split(text: &str, delimiter: char) -> Vec<String> {
    text.split(delimiter).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Newline,
    /// A space or a tab, as well as a newline.
    Blank,
}

/// Splits as `xargs` does when it is given no delimiter, minding quotes and backslashes.
fn split_unquoting(text: &str, separator: Separator) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut open_quote = None;
    let mut chars = text.chars().chain(['\n']);
    while let Some(c) = chars.next() {
        let is_blank = matches!(c, ' ' | '\t') && open_quote.is_none();
        // Blanks before an item are dropped, whatever the separator.
        let separates =
            c == '\n' || (is_blank && (separator == Separator::Blank || item.is_empty()));
        if separates {
            if !item.is_empty() {
                items.push(std::mem::take(&mut item));
            }
            open_quote = None;
            continue;
        }
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if c == '\'' || c == '"' => open_quote = Some(c),
            None if c == '\\' => item.extend(chars.next()),
            _ => item.push(c),
        }
    }
    items
}

/// The items, or one that stands for them all. With none, the command is still read once: input
/// that looks empty now may not be when it runs.
fn at_most(items: Vec<String>, most: usize) -> Vec<String> {
    match items.len() {
        0 => vec![String::new()],
        count if count > most => vec![common_directory(&items)],
        _ => items,
    }
}

/// The template with the item in it, or a hole if that would grow past the work that is left.
fn fill(reader: &mut Reader<'_>, template: &str, placeholder: &str, item: &str) -> String {
    let size = template.len() + template.matches(placeholder).count() * item.len();
    let is_affordable = reader.spend(size);
    if is_affordable { template.replace(placeholder, item) } else { HOLE.into() }
}
