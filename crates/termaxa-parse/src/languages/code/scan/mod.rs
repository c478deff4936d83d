//! A conservative reading of Ruby, Perl, PHP and the rest, from their tokens alone: the calls that
//! are recognised by name, with whatever literal arguments follow them.

mod applescript;
mod arguments;
mod perl;
mod tokens;

use tokens::Line;
use tokens::Token::{Mark, Name, Quoted};
pub(crate) use tokens::{Token, tokens};

use super::library::look_up;
use super::op::Op;
use super::tree::Expr;
use super::{Code, Language};
use crate::ResourceOp;
use crate::text::listed;

/// The most tokens that the arguments of one call are looked for in.
const MAX_ARGUMENT_TOKENS: usize = 40;
/// The words after which indented lines run without anybody calling them.
const BLOCK_OPENERS: &str = "if unless else elsif for foreach while begin try each main";
/// The functions that make a temporary file or folder.
const TEMPORARY_PATHS: &str = "MkdirTemp TempDir mktmpdir mktempdir tempdir tempfile tempnam";

/// Functions by their whole dotted name, or by their last part if that starts with `*.`.
const FUNCTIONS: &[(&str, Op)] = &[
    (
        "unlink File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove \
         FileUtils.remove_file os.remove os.Remove file.remove File.rm File.rm! rm",
        Op::Remove,
    ),
    (
        "*.rmtree *.remove_tree *.rm_rf *.rm_rf! *.rm_r *.remove_dir *.remove_entry \
         *.remove_entry_secure *.deleteDirectory *.dir_delete os.RemoveAll",
        Op::DeleteTree,
    ),
    ("File.write IO.write File.binwrite File.truncate file_put_contents truncate", Op::Write),
    // R's writers, which take the data first unless they draw.
    (
        "writeLines writeBin saveRDS dput write.csv write.csv2 write.table write.xlsx write_csv \
         write_tsv write_rds write_json write_parquet write_xlsx fwrite",
        Op::SaveTo,
    ),
    ("ggsave pdf png sink save.image", Op::Save),
    ("File.read IO.read File.readlines file_get_contents readfile readLines", Op::Read),
    ("open fopen File.open File.new io.open", Op::Open),
    ("rename File.rename FileUtils.mv FileUtils.move os.rename file.rename", Op::Move),
    ("unzip untar", Op::Unpack),
    ("*.render *.knit *.quarto_render", Op::Render),
    ("copy FileUtils.cp FileUtils.copy", Op::Copy),
    (
        "system sh exec shell_exec passthru popen proc_open Kernel.system IO.popen os.execute \
         io.popen System.shell Open3.capture2 Open3.capture3 script",
        Op::Shell,
    ),
    ("*.execute *.do *.query *.exec *.statement", Op::Sql),
    ("*.delete_all *.destroy_all *.truncate", Op::Destroy(ResourceOp::Destroy, "database")),
    (
        "*.drop_table *.drop_database *.dropIfExists *.dropAllTables *.flushall *.flushdb",
        Op::Destroy(ResourceOp::Wipe, "database"),
    ),
];

/// The recognised calls of `text`, and its assignments of strings, in order.
pub(super) fn lower(text: &str, code: Code<'_>) -> Expr {
    let language = code.language;
    let text = if language == Language::Perl { &perl::without_patterns(text) } else { text };
    let comment = if language == Language::Go { "//" } else { "#" };
    let tokens = if code.is_inline() {
        tokens(text, comment)
    } else {
        surely_reached(tokens::lines(text, comment))
    };
    let mut found = Vec::new();
    for at in 0..tokens.len() {
        found.extend(lower_at(&tokens, at, language));
    }
    if language == Language::Other {
        found.extend(applescript::orders(&tokens));
    }
    Expr::Block(found)
}

/// Leaves out the indented lines of a file, which may be in a function that is never called,
/// unless they are under a loop, a condition or `main`.
fn surely_reached(lines: Vec<Line<'_>>) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut is_in_running_block = false;
    for line in lines {
        let is_blank = matches!(line.tokens[..], [] | [Mark('\n')]);
        if !line.is_indented && !is_blank {
            is_in_running_block = line.tokens.iter().any(opens_running_block);
        }
        if !line.is_indented || is_in_running_block {
            tokens.extend(line.tokens);
        }
    }
    tokens
}

fn opens_running_block(token: &Token<'_>) -> bool {
    matches!(token, Name(name) if listed(BLOCK_OPENERS, last_part(name)))
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// What starts at this token, if it is recognised.
fn lower_at(tokens: &[Token<'_>], at: usize, language: Language) -> Option<Expr> {
    let after = &tokens[at + 1..];
    let after = &after[..after.len().min(MAX_ARGUMENT_TOKENS)];
    match (&tokens[at], after) {
        // Backticks run a command, except in Go, where they are only quotes.
        (Quoted('`', command), _) if language != Language::Go => {
            Some(Expr::Perform(Op::Shell, vec![arguments::string('`', command)]))
        }
        (Name(name), [Mark('='), Quoted(..), ..]) => {
            let value = arguments::lower(arguments::split(&after[1..]).first()?);
            Some(Expr::declare(Expr::Name(name.clone()), value))
        }
        (Name(name), _) if is_given_temporary_path(after) => {
            Some(Expr::declare(Expr::Name(name.clone()), Expr::Perform(Op::Fresh, Vec::new())))
        }
        // PHP's `array_map("unlink", …)`.
        (Name(map), [_, Quoted(_, name), Mark(','), rest @ ..]) if map == "array_map" => {
            call(name, None, rest, language)
        }
        (Name(name), _) => call(name, tokens[..at].last(), after, language),
        _ => None,
    }
}

/// Whether the tokens after a name are like `= Dir.mktmpdir`, or Go's `, err := os.MkdirTemp(…)`.
fn is_given_temporary_path(after: &[Token<'_>]) -> bool {
    let after = match after {
        [Mark(','), Name(_), rest @ ..] => rest,
        all => all,
    };
    match after.strip_prefix(&[Mark(':')]).unwrap_or(after) {
        [Mark('='), Name(function), ..] | [Mark('<'), Mark('-'), Name(function), ..] => {
            listed(TEMPORARY_PATHS, last_part(function))
        }
        _ => false,
    }
}

fn call(
    name: &str,
    before: Option<&Token<'_>>,
    after: &[Token<'_>],
    language: Language,
) -> Option<Expr> {
    let op = meaning(name, before, after)?;
    let given = arguments::split(after);
    match op {
        // PHP's `fwrite` takes a handle and a text.
        Op::Save | Op::SaveTo if language != Language::Other => None,
        Op::Open if language == Language::Perl => perl_open(&given),
        Op::Remove | Op::DeleteTree => Some(deletion(op, &given)),
        // A string has a `truncate` too, which takes a length.
        Op::Destroy(..) if last_part(name) == "truncate" && !given.is_empty() => None,
        _ => {
            // New content that is made from a file's is taken for an edit.
            let keeps_content =
                op == Op::Write && mentions(&given, "File.read file_get_contents FILE_APPEND");
            let values = given.iter().map(|tokens| arguments::lower(tokens)).collect();
            Some(Expr::Perform(if keeps_content { Op::Append } else { op }, values))
        }
    }
}

/// What a name means between these tokens, if it is a recognised function.
fn meaning(name: &str, before: Option<&Token<'_>>, after: &[Token<'_>]) -> Option<Op> {
    let is_call = match name {
        // AppleScript's `do shell script`, and the Terminal's `do script`.
        "script" => matches!(before, Some(Name(word)) if word == "shell" || word == "do"),
        // R's `rm(x)` only removes a variable, whereas Julia's takes a path.
        "rm" => matches!(after, [_, Quoted(..), ..]),
        _ => true,
    };
    let is_assigned_to = after.first() == Some(&Mark('='));
    if !is_call || is_assigned_to {
        return None;
    }
    let is_method = matches!(before, Some(Mark('.' | '>' | ':')));
    if !is_method && let Some(op) = look_up(FUNCTIONS, name) {
        return Some(op);
    }
    look_up(FUNCTIONS, &format!("*.{}", last_part(name)))
}

/// Whether one of `names` is among the arguments' tokens.
fn mentions(given: &[&[Token<'_>]], names: &str) -> bool {
    let mut tokens = given.iter().copied().flatten();
    tokens.any(|token| matches!(token, Name(name) if listed(names, name)))
}

/// `open(handle, ">", path)`, or `open(handle, ">path")`.
fn perl_open(given: &[&[Token<'_>]]) -> Option<Expr> {
    let (signs, path) = match given {
        [_, [Quoted(_, signs)], path] => (*signs, arguments::lower(path)),
        [_, [Quoted(quote, both)]] => {
            let path = both.trim_start_matches(['>', '<', '+', ' ']);
            (*both, arguments::string(*quote, path))
        }
        _ => return None,
    };
    let mode = match signs.as_bytes() {
        [b'>', b'>', ..] => "a",
        [b'>', ..] => "w",
        _ => "r",
    };
    Some(Expr::Perform(Op::Open, vec![path, Expr::text(mode)]))
}

fn deletion(op: Op, given: &[&[Token<'_>]]) -> Expr {
    let is_tree = op == Op::DeleteTree || mentions(given, "recursive");
    let mut paths = vec![given.first().map_or(Expr::Unknown, |first| arguments::lower(first))];
    // After the first, an argument that is not a plain string is more likely an option.
    for argument in given.iter().skip(1) {
        if let [Quoted(quote, path)] = argument {
            paths.push(arguments::string(*quote, path));
        }
    }
    Expr::Perform(if is_tree { Op::DeleteTree } else { Op::Delete }, vec![Expr::List(paths)])
}
