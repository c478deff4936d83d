//! fd, as the `find` expression that means the same.

use super::search::{Glob, Search, Test};
use super::{Action, act};
use crate::Word;
use crate::programs::args::Args;
use crate::programs::manuals::inspectors;
use crate::programs::output::LineEnd;
use crate::programs::table::Command;
use crate::programs::words::any_path_here;
use crate::reader::Reader;
use crate::text::listed;

/// The placeholders for parts of a path.
const PATH_PARTS: [&str; 4] = ["{.}", "{/}", "{//}", "{/.}"];

pub(super) fn fd(reader: &mut Reader<'_>, command: Command<'_>) {
    let (own, action) = take_command(&with_command_apart(command.args));
    let args = Args::parse_with(&own, inspectors::FD.syntax());
    for directory in args.values("-C --base-directory") {
        reader.change_directory(directory);
    }
    // As find would put it: `SKIPPED -prune -o WANTED ACTION`.
    let test = Test::Any(vec![
        Test::All(vec![skipped(&args), Test::Prune]),
        Test::All(vec![wanted(&args), Test::Act { number: 0, may_fail: false }]),
    ]);

    let max_depth = args.value("-d --max-depth").and_then(|depth| depth.text().parse().ok());
    let search = Search {
        min_depth: 1,
        max_depth: max_depth.unwrap_or(usize::MAX),
        follows_links: args.has("-L --follow"),
        ..Search::new(test)
    };
    let starts = args.files_after(1).chain(args.values("--search-path"));
    let mut starts: Vec<_> = starts.map(|start| start.join("")).collect();
    if starts.is_empty() {
        starts.push(Word::new("."));
    }
    let action = action.unwrap_or(Action::Print(LineEnd::chosen_by(&args, "-0 --print0")));
    act(reader, &search, &starts, &[action]);
}

/// The entries that fd neither reports nor enters.
fn skipped(args: &Args) -> Test {
    let mut tests: Vec<_> = args.values("-E --exclude").map(|glob| named(glob.text())).collect();
    if !args.has("-H -u --hidden --unrestricted") {
        tests.push(named(".*"));
    }
    if !args.has("-I -u --no-ignore --unrestricted") {
        tests.push(Test::Rebuildable);
    }
    Test::Any(tests)
}

fn wanted(args: &Args) -> Test {
    let mut tests = vec![pattern_test(args)];
    let extensions: Vec<_> = args.values("-e --extension").map(extension_test).collect();
    let kinds: Vec<_> = args.values("-t --type").map(kind_test).collect();
    for alternatives in [extensions, kinds] {
        if !alternatives.is_empty() {
            tests.push(Test::Any(alternatives));
        }
    }
    Test::All(tests)
}

fn pattern_test(args: &Args) -> Test {
    if args.has("-p --full-path") {
        return Test::Maybe;
    }
    let pattern = args.operand(0);
    let glob = if args.has("-g --glob") { Some(pattern.to_owned()) } else { as_glob(pattern) };
    match glob {
        Some(glob) if glob != "**" => named(&glob),
        _ => Test::Maybe,
    }
}

fn extension_test(extension: &Word) -> Test {
    named(&format!("*.{}", extension.text().trim_start_matches('.')))
}

fn kind_test(kind: &Word) -> Test {
    match kind.text() {
        "f" | "file" | "x" | "executable" => Test::Kind("f".into()),
        "d" | "dir" | "directory" => Test::Kind("d".into()),
        _ => Test::Maybe,
    }
}

fn named(glob: &str) -> Test {
    Test::Name(Glob::caseless(&Word::new(glob)))
}

/// fd's own arguments, and the command after `-x` or `-X`, which runs up to a `;`.
fn take_command(words: &[Word]) -> (Vec<Word>, Option<Action>) {
    let Some(at) = words.iter().position(is_exec_option) else { return (words.to_vec(), None) };
    let mut parts = words[at + 1..].splitn(2, |word| word.text() == ";");
    let template = parts.next().unwrap_or_default();
    // The option stays, for the flags in its cluster, with a value that stands for the command.
    let own = [&words[..=at], &[Word::default()], parts.next().unwrap_or_default()].concat();

    let mut command: Vec<_> = template.iter().map(with_holes_for_path_parts).collect();
    let has_placeholder = template.iter().any(|word| holds_placeholder(word.text()));
    if !has_placeholder {
        command.push(Word::new("{}"));
    }
    let option = words[at].text();
    let batches = option == "--exec-batch" || option.ends_with('X');
    (own, Some(Action::Run { words: command, batches, in_directory: false }))
}

/// Respells `--exec=rm` and `-xrm` as two words.
fn with_command_apart(words: &[Word]) -> Vec<Word> {
    let mut respelt = words.to_vec();
    for (at, word) in words.iter().enumerate().take_while(|(_, word)| !is_exec_option(word)) {
        for option in ["--exec=", "--exec-batch=", "-x", "-X"] {
            if let Some(program) = word.text().strip_prefix(option) {
                respelt.splice(at..=at, [option.trim_end_matches('='), program].map(Word::new));
                return respelt;
            }
        }
    }
    respelt
}

fn holds_placeholder(text: &str) -> bool {
    text.contains("{}") || PATH_PARTS.iter().any(|placeholder| text.contains(placeholder))
}

/// Whether a word is `-x` or `-X`, in its long form or at the end of a cluster such as `-Hx`.
fn is_exec_option(word: &Word) -> bool {
    if listed("--exec --exec-batch", word.text()) {
        return true;
    }
    let Some(letters) = word.text().strip_prefix('-') else { return false };
    let Some(flags) = letters.strip_suffix(['x', 'X']) else { return false };
    flags.chars().all(|flag| "HIusigFaLp".contains(flag))
}

/// The placeholders for parts of a path are not worked out.
fn with_holes_for_path_parts(word: &Word) -> Word {
    let mut text = word.text().to_owned();
    for placeholder in PATH_PARTS {
        text = text.replace(placeholder, any_path_here().text());
    }
    Word::new(text)
}

/// The glob for a regular expression that is only text, dots and anchors.
fn as_glob(regex: &str) -> Option<String> {
    let start = if regex.starts_with('^') { "" } else { "*" };
    let end = if regex.ends_with('$') { "" } else { "*" };
    let body = regex.strip_prefix('^').unwrap_or(regex);
    let body = body.strip_suffix('$').unwrap_or(body);
    let is_plain =
        body.replace("\\.", "").chars().all(|c| c.is_alphanumeric() || "._- ".contains(c));
    if !is_plain {
        return None;
    }
    // An escaped dot is a dot, and a bare one is any character.
    let parts: Vec<_> = body.split("\\.").map(|part| part.replace('.', "?")).collect();
    Some(format!("{start}{}{end}", parts.join(".")))
}
