//! The commands that are built into `cmd.exe`.

use crate::languages::windows::files::{Transfer, each, forced_if, recursive_if, rename, transfer};
use crate::languages::windows::paths::{Search, is_drive, matching, native};
use crate::languages::windows::switches::Switches;
use crate::languages::windows::{Runs, run_program};
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Manner, Word};

/// The builtins that change nothing outside the shell.
const INERT: &str = "cd chdir pushd popd cls color title ver vol pause rem exit goto shift \
    setlocal endlocal prompt break verify chcp date time help";

/// Reports what a builtin or a program does.
pub(super) fn read(reader: &mut Reader<'_>, words: &[Word], runs: Runs) {
    let Some((name, rest)) = words.split_first() else { return };
    let name = name.text().to_lowercase();
    let args = Switches::parse(rest);
    if listed(INERT, &name) || is_drive(&name) || args.has("?") {
        return;
    }
    let operands = &args.operands;
    match name.as_str() {
        "echo" => reader.stdout = Stream::text(&(joined(rest) + "\n")),
        "set" => set(reader, &args, runs),
        "dir" | "tree" => each(reader, operands, Reader::list),
        "type" | "more" | "fc" => each(reader, operands, Reader::read),
        "md" | "mkdir" => each(reader, operands, Reader::make_directory),
        "del" | "erase" => {
            for operand in operands {
                delete_files(reader, operand, &args);
            }
        }
        "rd" | "rmdir" if args.has("s") => {
            let manner = forced_if(args.has("q")) | Manner::Recursive;
            each(reader, operands, |reader, path| reader.delete(path, manner));
        }
        "rd" | "rmdir" => each(reader, operands, Reader::remove_directory),
        "copy" => copy_or_move(reader, operands, Transfer::Copy),
        "move" => copy_or_move(reader, operands, Transfer::Move),
        "ren" | "rename" => {
            if let [sources @ .., new_name] = &operands[..] {
                rename(reader, sources, new_name);
            }
        }
        "mklink" => {
            if let [link, to] = &operands[..] {
                reader.make_symlink(&native(reader, link), &native(reader, to));
            }
        }
        // The lines after a label are read where they stand.
        "call" if args.verb(0).starts_with(':') => {}
        "call" => reader.deeper(|reader| read(reader, rest, runs)),
        "start" => start(reader, rest),
        _ => run_program(reader, words),
    }
}

fn joined(words: &[Word]) -> String {
    words.iter().map(Word::text).collect::<Vec<_>>().join(" ")
}

fn set(reader: &mut Reader<'_>, args: &Switches, runs: Runs) {
    let text = joined(&args.operands);
    let Some((name, value)) = text.split_once('=') else { return };
    // `/a` computes the value, and `/p` prompts for it.
    let is_known = !args.has("a p") && runs == Runs::Always;
    let value = if is_known { Word::new(value) } else { Word::unknown() };
    reader.scope.environment.insert(name.to_uppercase(), value);
}

fn copy_or_move(reader: &mut Reader<'_>, operands: &[Word], how: Transfer) {
    match operands {
        // `copy nul file` empties the file.
        [source, to] if source.text().eq_ignore_ascii_case("nul") => {
            reader.write(&native(reader, to), Some("".into()))
        }
        [_] => transfer(reader, operands, &Word::new("."), how),
        [sources @ .., to] => transfer(reader, sources, to, how),
        [] => {}
    }
}

fn start(reader: &mut Reader<'_>, args: &[Word]) {
    let own = args.iter().take_while(|word| is_switch_or_title(word.text())).count();
    reader.scoped(|reader| {
        reader.scope.manner |= Manner::Background;
        reader.deeper(|reader| read(reader, &args[own..], Runs::Maybe));
    });
}

/// `start` takes a first argument in quotes for the window's title. The quotes are gone by now, so
/// a title is what is empty, or has a space and is no path.
fn is_switch_or_title(text: &str) -> bool {
    let is_title = text.is_empty() || (text.contains(' ') && !text.contains('\\'));
    is_title || text.starts_with('/')
}

/// `del` on a directory deletes the files in it, and with `/s` looks in every directory below.
fn delete_files(reader: &mut Reader<'_>, word: &Word, args: &Switches) {
    let path = native(reader, word);
    let is_directory = reader.is_directory(&path) || path.text().ends_with('/');
    let is_deep = args.has("s");
    let search = if is_deep && !is_directory { Search::AtAnyDepth } else { Search::InDirectory };
    let pattern = if is_directory && !is_deep { path.join("*") } else { path };
    let mut matches = matching(reader, &pattern, search);
    if let Some(longer) = with_longer_extension(&pattern) {
        let mut more = matching(reader, &longer, search);
        more.retain(|path| reader.own_entry(path).is_some());
        matches.extend(more);
    }
    for path in matches {
        let is_tree = reader.is_directory(&path);
        if is_deep || !is_tree {
            reader.delete(&path, recursive_if(is_tree) | forced_if(args.has("q f")));
        }
    }
}

/// A pattern is tried on short names too, so `*.htm` takes `index.html`, which is also `INDEX~1.HTM`.
fn with_longer_extension(pattern: &Word) -> Option<Word> {
    let (_, extension) = pattern.text().rsplit_once("*.")?;
    let is_cut_to_this = extension.len() == 3 && extension.chars().all(char::is_alphanumeric);
    if is_cut_to_this { Some(Word::new(format!("{}?*", pattern.text()))) } else { None }
}
