//! `xargs` and `parallel`, which make commands out of their input.

use crate::languages::bash::syntax::decode_escapes;
use crate::model::word::{HOLE, quote};
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::{Reader, Source, Stream};
use crate::{Via, Word, limits};

/// The most commands that are read one by one. More are read as one, on an unknown item.
const RUNS: usize = 500;

pub(super) const PROGRAMS: &[Program] =
    &[program("xargs gxargs", Does::Grammar(xargs)), program("parallel", Does::Grammar(parallel))];

fn xargs(reader: &mut Reader<'_>, command: Command<'_>) {
    // `-i` takes a value only when it is attached.
    let respell = |word: &Word| match word.text().strip_prefix("-i") {
        Some(mark) => Word::new(format!("-I{}", if mark.is_empty() { "{}" } else { mark })),
        None => word.clone(),
    };
    let respelt: Vec<_> = command.args.iter().map(respell).collect();
    let args = Args::leading(
        &respelt,
        "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars",
    );
    let template = match &command.args[command.args.len() - args.operands.len()..] {
        [] => &[Word::new("echo")],
        words => words,
    };
    let mark = args
        .value("-I -J --replace")
        .map(Word::text)
        .or(args.has("--replace").then_some("{}"))
        .filter(|mark| !mark.is_empty());
    let input = input(reader, &args);
    let items = match delimiter(&args) {
        Some(delimiter) => split(&input.text, delimiter),
        None => unquote(&input.text, mark.is_none()),
    };
    let size = match args.value("-n --max-args -L") {
        _ if mark.is_some() => 1,
        Some(size) => size.text().parse().unwrap_or(1).max(1),
        None => limits::EXPANSION,
    };
    let size = if items.len() / size > RUNS && mark.is_none() { limits::EXPANSION } else { size };
    let items = at_most(items, RUNS.saturating_mul(size).min(limits::EXPANSION));
    reader.scope.stdin = Stream { text: "".into(), source: input.source };
    for batch in items.chunks(size) {
        let words: Vec<_> = match mark {
            Some(mark) => template
                .iter()
                .map(|word| fill(reader, word.text(), mark, &batch[0]))
                .map(Word::new)
                .collect(),
            None => template.iter().cloned().chain(batch.iter().map(Word::new)).collect(),
        };
        reader.run(&words);
    }
    if items.len() > size {
        reader.stdout = Stream::unknown();
    }
}

fn parallel(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(
        command.args,
        "-j --jobs -P -n -N -L -a --arg-file -d --delimiter -I -C --colsep -S --sshlogin \
        --joblog --results --timeout --delay --retries --halt --tagstring --block --wd --workdir --env",
    );
    if args.has("--dry-run --dryrun") {
        return;
    }
    args.values("--joblog").for_each(|log| reader.write(log, None));
    args.values("--wd --workdir").for_each(|directory| reader.change_directory(directory));
    let mut groups = args.operands.split(|word| word.text().starts_with(":::"));
    let spell = |word: &Word| {
        if args.has("-q --quote") && !word.text().starts_with('{') {
            quote(word.text()).into_owned()
        } else {
            word.text().to_owned()
        }
    };
    let template =
        groups.next().unwrap_or_default().iter().map(spell).collect::<Vec<_>>().join(" ");
    let items =
        match args.operands.iter().find(|word| word.text().starts_with(":::")).map(Word::text) {
            None => split(&input(reader, &args).text, delimiter(&args).unwrap_or('\n')),
            Some(":::") => groups.flatten().map(|word| word.text().to_owned()).collect(),
            Some(_) => vec![HOLE.into()],
        };
    let mark = args.value("-I").map_or("{}", Word::text);
    let derived = ["{.}", "{/}", "{//}", "{/.}", "{1}", "{2}", "{3}"];
    let has_mark = derived.iter().chain([&mark]).any(|mark| template.contains(mark));
    let template =
        derived.iter().fold(template, |text, mark| text.replace(mark, &HOLE.to_string()));
    for item in at_most(items, RUNS) {
        let text = match () {
            () if template.is_empty() => item,
            () if has_mark => fill(reader, &template, mark, &quote(&item)),
            () => format!("{template} {}", quote(&item)),
        };
        match args.value("-S --sshlogin") {
            Some(host) => reader.on_host(host, |reader| reader.run_shell(&text, Via::Eval)),
            None => reader.run_shell(&text, Via::Eval),
        }
    }
    reader.stdout = Stream::unknown();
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
    let given = args.value("-d --delimiter").map(|word| decode_escapes(word.text()));
    given.and_then(|text| text.chars().next()).or(args.has("-0 --null").then_some('\0'))
}

fn split(text: &str, delimiter: char) -> Vec<String> {
    text.split(delimiter).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Splits as `xargs` does by default: at newlines and maybe blanks, minding quotes and backslashes.
fn unquote(text: &str, at_blanks: bool) -> Vec<String> {
    let (mut items, mut item, mut open) = (Vec::new(), String::new(), None);
    let mut chars = text.chars().chain(['\n']);
    while let Some(c) = chars.next() {
        match (c, open) {
            ('\n', _) | (' ' | '\t', None) if c == '\n' || at_blanks || item.is_empty() => {
                items.extend((!item.is_empty()).then(|| std::mem::take(&mut item)));
                open = None;
            }
            ('\'' | '"', None) => open = Some(c),
            ('\\', None) => item.extend(chars.next()),
            _ if open == Some(c) => open = None,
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
        count if count > most => vec![crate::languages::bash::common_directory(&items)],
        _ => items,
    }
}

fn fill(reader: &mut Reader<'_>, template: &str, mark: &str, item: &str) -> String {
    let is_affordable = reader.spend(template.len() + template.matches(mark).count() * item.len());
    if is_affordable { template.replace(mark, item) } else { HOLE.into() }
}
