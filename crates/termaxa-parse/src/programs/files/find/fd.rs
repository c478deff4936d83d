//! fd, as the `find` expression that means the same.

use super::search::{Glob, Search, Test};
use super::{Action, act};
use crate::Word;
use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::table::Command;
use crate::reader::Reader;
use crate::text::listed;

const VALUED: &str = "-e -t -d -E -S -c -j -o -C --extension --type --max-depth --min-depth \
    --exact-depth --exclude --size --changed-within --changed-before --owner --color --threads \
    --base-directory --search-path --max-results --and --format --ignore-file";

pub(super) fn fd(reader: &mut Reader<'_>, command: Command<'_>) {
    let (own, action) = take_command(command.args);
    let args = Args::parse(&own, VALUED);
    args.values("-C --base-directory").for_each(|directory| reader.change_directory(directory));
    let named = |glob: String| Test::Name(Glob::new(&Word::new(glob), true));

    let mut skipped: Vec<_> =
        args.values("-E --exclude").map(|glob| named(glob.text().into())).collect();
    skipped.extend((!args.has("-H -u --hidden --unrestricted")).then(|| named(".*".into())));
    skipped.extend((!args.has("-I -u --no-ignore --unrestricted")).then_some(Test::Rebuildable));

    let any_of =
        |tests: Vec<Test>| if tests.is_empty() { Test::Is(true) } else { Test::Any(tests) };
    let extension = |end: &Word| named(format!("*.{}", end.text().trim_start_matches('.')));
    let kind = |kind: &Word| match kind.text() {
        "f" | "file" | "x" | "executable" => Test::Kind("f".into()),
        "d" | "dir" | "directory" => Test::Kind("d".into()),
        _ => Test::Maybe,
    };
    let pattern = match args.operand(0) {
        _ if args.has("-p --full-path") => None,
        glob if args.has("-g --glob") => Some(glob.to_owned()),
        regex => as_glob(regex),
    };
    let wanted = vec![
        pattern.filter(|glob| glob != "**").map_or(Test::Maybe, named),
        any_of(args.values("-e --extension").map(extension).collect()),
        any_of(args.values("-t --type").map(kind).collect()),
        Test::Act { number: 0, may_fail: false },
    ];
    let test = Test::Any(vec![Test::All(vec![Test::Any(skipped), Test::Prune]), Test::All(wanted)]);

    let max_depth = args.value("-d --max-depth").and_then(|depth| depth.text().parse().ok());
    let search = Search {
        min_depth: 1,
        max_depth: max_depth.unwrap_or(usize::MAX),
        follows_links: args.has("-L --follow"),
        ..Search::new(test)
    };
    let starts = args.files(1).chain(args.values("--search-path"));
    let mut starts: Vec<_> = starts.map(|start| start.join("")).collect();
    if starts.is_empty() {
        starts.push(Word::new("."));
    }
    let action = action.unwrap_or(Action::Print { ends_in_nul: args.has("-0 --print0") });
    act(reader, &search, &starts, &[action]);
}

/// fd's own arguments, and the command after `-x` or `-X`.
fn take_command(words: &[Word]) -> (Vec<Word>, Option<Action>) {
    let is_exec = |word: &Word| {
        let text = word.text();
        let before = text.strip_prefix('-').and_then(|letters| letters.strip_suffix(['x', 'X']));
        listed("--exec --exec-batch", text)
            || before.is_some_and(|letters| letters.chars().all(|c| "HIusigFaLp".contains(c)))
    };
    let Some(at) = words.iter().position(is_exec) else { return (words.to_vec(), None) };
    let mut parts = words[at + 1..].splitn(2, |word| word.text() == ";");
    // Parts of the path are not worked out: `{.}`, `{/}`, `{//}` and `{/.}` are holes.
    let holed =
        |word: &Word| {
            let parts = ["{.}", "{/}", "{//}", "{/.}"].iter();
            Word::new(parts.fold(word.text().to_owned(), |text, part| {
                text.replace(part, &format!("./{HOLE}"))
            }))
        };
    let template = parts.next().unwrap_or_default();
    let mut command: Vec<_> = template.iter().map(holed).collect();
    if command == template && !command.iter().any(|word| word.text().contains("{}")) {
        command.push(Word::new("{}"));
    }
    let batches = words[at].text().ends_with(['X', 'h']);
    let own = [&words[..=at], parts.next().unwrap_or_default()].concat();
    (own, Some(Action::Run { words: command, batches, in_directory: false }))
}

/// The glob for a regular expression that is only text, dots and anchors.
fn as_glob(regex: &str) -> Option<String> {
    let (start, rest) = regex.strip_prefix('^').map_or(("*", regex), |rest| ("", rest));
    let (rest, end) = rest.strip_suffix('$').map_or((rest, "*"), |rest| (rest, ""));
    let text = rest.split("\\.").map(|part| part.replace('.', "?")).collect::<Vec<_>>().join(".");
    let is_plain =
        rest.replace("\\.", "").chars().all(|c| c.is_alphanumeric() || "._- ".contains(c));
    is_plain.then(|| format!("{start}{text}{end}"))
}
