//! MongoDB's shell and tools.

use crate::languages::code::scan::{Token, tokens};
use crate::model::word::is_hole;
use crate::programs::args::Args;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Does, Opt, Program, READS_REMOTE, program,
};
use crate::programs::words::extension;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("mongosh mongo", Does::Grammar(shell)),
    program("mongostat mongotop", Does::Nothing),
    program("mongodump", Does::Parsed(dump)).valued("-o --out"),
    program("mongoexport", Does::Nothing).options(&[("-o --out", Opt::Writes)]),
    program("mongorestore mongoimport", CHANGES_REMOTE)
        .valued("--uri -p --password")
        .options(&[("--dryRun", Opt::Instead(READS_REMOTE)), ("--drop", Opt::Instead(DESTROYS))]),
];

/// How the names of methods, commands and aggregation stages start.
const DESTROYING: &str = "drop delete remove findOneAndDelete";
const CHANGING: &str = "insert update replaceOne save bulkWrite create rename findOneAnd \
    findAndModify grant revoke shutdown killOp reconfig stepDown initiate ensureIndex $out \
    $merge";

fn dump(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if args.has("--archive") {
        for file in args.file_values("--archive") {
            reader.write(file, None);
        }
        return;
    }
    let directory = args.value("-o --out").cloned().unwrap_or_else(|| Word::new("dump"));
    if directory.text() != "-" {
        reader.make_directory(&directory);
        reader.edit_within(&directory);
    }
}

fn shell(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(
        command.args,
        "--eval -f --file --host --port -u --username -p --password --authenticationDatabase",
    );
    let scripts = args.operands.iter().filter(|word| listed("js mjs cjs", extension(word)));
    let mut texts: Vec<_> = args.values("--eval").map(|code| Some(code.text().into())).collect();
    texts.extend(scripts.chain(args.values("-f --file")).map(|file| reader.text_of(file)));
    if texts.is_empty() {
        texts.push(Some(reader.scope.stdin.text.clone()));
    }
    reader.resource(ResourceOp::Read, "mongodb", &[]);
    for text in texts {
        match text {
            Some(text) if !text.trim_start().starts_with(is_hole) => script(reader, &text),
            _ => reader.unknown(Cause::Dynamic("the MongoDB script cannot be read".to_owned())),
        }
    }
}

fn script(reader: &mut Reader<'_>, text: &str) {
    let has_commands = text.contains("runCommand") || text.contains("adminCommand");
    for pair in tokens(text, "//").windows(2) {
        let (name, next) = match (&pair[0], &pair[1]) {
            (Token::Name(name), Token::Mark(next)) => (name.as_str(), *next),
            (Token::Quoted(_, name), Token::Mark(next)) => (*name, *next),
            _ => continue,
        };
        let method = name.rsplit('.').next().unwrap_or(name);
        // An operation is named as in `drop()`, `{ drop: "users" }` or `db.users["drop"]`.
        let is_operation = match next {
            '(' => true,
            ':' => has_commands || method.starts_with('$'),
            ']' => method.starts_with("drop") || method.ends_with("Many"),
            _ => false,
        };
        if !is_operation {
            continue;
        }
        if let Some(op) = meaning_of(method) {
            reader.resource(op, "mongodb", &[Word::new(name)]);
        } else if listed("load eval require", method) {
            reader.unknown(Cause::Dynamic(format!("the MongoDB script calls `{method}`")));
        }
    }
}

fn meaning_of(method: &str) -> Option<ResourceOp> {
    let starts_with_any =
        |list: &str| list.split_ascii_whitespace().any(|start| method.starts_with(start));
    // `createdAt` and `updatedAt` are fields.
    let is_field = method.ends_with("At");
    if method == "dropDatabase" {
        Some(ResourceOp::Wipe)
    } else if starts_with_any(DESTROYING) {
        Some(ResourceOp::Destroy)
    } else if starts_with_any(CHANGING) && !is_field {
        Some(ResourceOp::Change)
    } else {
        None
    }
}
