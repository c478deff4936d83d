//! The commands that are built into `cmd.exe`.

use crate::languages::windows::files::{each, manner, rename, transfer};
use crate::languages::windows::paths::{matching, native};
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Manner, Word};

const INERT: &str = "cd chdir pushd popd cls color title ver vol pause rem exit goto shift setlocal endlocal \
    prompt break verify chcp date time help";

/// Arguments as Windows programs take them: `/switch`, `/switch:value` and operands.
pub(crate) struct Switches {
    switches: Vec<String>,
    pub(crate) operands: Vec<Word>,
}

impl Switches {
    pub(crate) fn parse(args: &[Word]) -> Self {
        // Git Bash needs `//s`, so that it does not take the switch for a path.
        let switch = |word: &Word| {
            let name = word
                .text()
                .strip_prefix("//")
                .or(word.text().strip_prefix('/'))?
                .split(':')
                .next()?;
            (!name.is_empty() && !name.contains(['/', '\\', '*']) && word.known().is_some())
                .then(|| name.to_lowercase())
        };
        let operands = args.iter().filter(|word| switch(word).is_none()).cloned().collect();
        Self { switches: args.iter().filter_map(switch).collect(), operands }
    }

    pub(crate) fn has(&self, names: &str) -> bool {
        self.switches.iter().any(|switch| listed(names, switch))
    }

    /// An operand in lower case, or `""`.
    pub(crate) fn verb(&self, index: usize) -> String {
        self.operands.get(index).map(|word| word.text().to_lowercase()).unwrap_or_default()
    }
}

pub(crate) fn is_drive(name: &str) -> bool {
    matches!(name.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic())
}

/// Reports what a builtin or a program does.
pub(crate) fn read(reader: &mut Reader<'_>, words: &[Word], may_be_skipped: bool) {
    let Some((name, rest)) = words.split_first() else { return };
    let args = Switches::parse(rest);
    let joined = || rest.iter().map(Word::text).collect::<Vec<_>>().join(" ");
    match name.text().to_lowercase().as_str() {
        name if listed(INERT, name) || is_drive(name) || args.has("?") => {}
        "echo" => reader.stdout = Stream::text(&(joined() + "\n")),
        "set" => {
            let text = args.operands.iter().map(Word::text).collect::<Vec<_>>().join(" ");
            if let Some((name, value)) = text.split_once('=') {
                let is_known = !args.has("a p") && !may_be_skipped;
                reader.scope.environment.insert(
                    name.to_uppercase(),
                    if is_known { Word::new(value) } else { Word::unknown() },
                );
            }
        }
        "dir" | "tree" => each(reader, &args.operands, Reader::list),
        "type" | "more" | "fc" => each(reader, &args.operands, Reader::read),
        "md" | "mkdir" => each(reader, &args.operands, Reader::make_directory),
        "del" | "erase" => args.operands.iter().for_each(|word| delete_files(reader, word, &args)),
        "rd" | "rmdir" if args.has("s") => each(reader, &args.operands, |reader, path| {
            reader.delete(path, manner(true, args.has("q")))
        }),
        "rd" | "rmdir" => each(reader, &args.operands, Reader::remove_directory),
        name @ ("copy" | "move") => match &args.operands[..] {
            [source, to] if source.text().eq_ignore_ascii_case("nul") => {
                reader.write(&native(reader, to), Some("".into()))
            }
            [source] => {
                transfer(reader, std::slice::from_ref(source), &Word::new("."), name == "move")
            }
            [sources @ .., to] => transfer(reader, sources, to, name == "move"),
            [] => {}
        },
        "ren" | "rename" => args
            .operands
            .split_last()
            .into_iter()
            .for_each(|(name, sources)| rename(reader, sources, name)),
        "mklink" => {
            if let [link, to] = &args.operands[..] {
                reader.make_symlink(&native(reader, link), &native(reader, to));
            }
        }
        "call" if args.verb(0).starts_with(':') => {}
        "call" => reader.deeper(|reader| read(reader, rest, may_be_skipped)),
        "start" => reader.scoped(|reader| {
            reader.scope.manner |= Manner::Background;
            // A first argument in quotes is the window's title.
            let is_skipped = |word: &&Word| {
                word.text().is_empty()
                    || word.text().starts_with('/')
                    || word.text().contains(' ') && !word.text().contains('\\')
            };
            let own = rest.iter().take_while(is_skipped).count();
            reader.deeper(|reader| read(reader, &rest[own..], true));
        }),
        _ => crate::languages::windows::run_program(reader, words),
    }
}

/// `del` on a directory deletes the files in it, and with `/s` looks in every directory below.
fn delete_files(reader: &mut Reader<'_>, word: &Word, args: &Switches) {
    let path = native(reader, word);
    let is_directory = reader.is_directory(&path) || path.text().ends_with('/');
    let is_deep = args.has("s");
    let pattern = if is_directory && !is_deep { path.join("*") } else { path };
    for path in matching(reader, &pattern, is_deep && !is_directory) {
        let is_tree = reader.is_directory(&path);
        if is_deep || !is_tree {
            reader.delete(&path, manner(is_tree, args.has("q f")));
        }
    }
}
