//! Version control other than git. What it discards cannot be listed, so its work tree is saved whole.

use crate::programs::args::Args;
use crate::programs::table::Does::{Grammar, Nothing, RunsCode, Unknown};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Does, PackedProgram, Program, READS_REMOTE, packed, program,
};
use crate::reader::Reader;
use crate::{Act, GitChange, GitOp};

pub(super) const PROGRAMS: &[Program] = &[
    program("jj", Grammar(|reader, command| read_in_repository(packed!(JJ), reader, command))),
    program("hg sl", Grammar(|reader, command| read_in_repository(packed!(HG), reader, command))),
    program("svn", Unknown).subcommands(&[
        program("status st log diff di info list ls cat blame", READS_REMOTE),
        program("add update up checkout co", RunsCode),
        program("revert", DISCARDS),
        program("delete del remove rm", DESTROYS),
        program("commit ci import", CHANGES_REMOTE),
    ]),
];

const JJ: Program =
    program("jj", Unknown).valued("-R --repository --at-op --color --config").subcommands(&[
        program("status st log diff show evolog interdiff root version", Nothing),
        program("new describe desc commit ci edit next prev squash split rebase absorb", RunsCode),
        program("abandon restore undo", DISCARDS),
        program("op operation file bookmark b tag workspace config", Unknown).subcommands(&[
            program("log list show diff annotate root get", Nothing),
            program("create set move advance rename track untrack add", RunsCode),
        ]),
        program("git", Unknown).subcommands(&[
            program("fetch clone init import export", RunsCode),
            program("remote", Unknown)
                .subcommands(&[program("list", Nothing), program("add", RunsCode)]),
            program("push", CHANGES_REMOTE).options(&[("--dry-run", Instead(READS_REMOTE))]),
        ]),
    ]);

const HG: Program = program("hg sl", Unknown).valued("-R --repository --cwd").subcommands(&[
    program(
        "status st log diff annotate blame summary id root heads branches files grep smartlog",
        Nothing,
    ),
    program("add addremove commit ci pull clone init shelve unshelve merge", RunsCode),
    program("update up checkout co goto", RunsCode).options(&[("-C --clean", Instead(DISCARDS))]),
    program("revert purge clean strip rollback", DISCARDS),
    program("push", CHANGES_REMOTE),
    program("bookmarks bookmark tags branch paths", RunsCode)
        .options(&[("-d --delete", Instead(DESTROYS))]),
]);

const DISCARDS: Does = Grammar(discard);

/// These options may stand before the subcommand or after it.
fn read_in_repository(program: PackedProgram, reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "-R --repository --cwd");
    for directory in args.values("--cwd").chain(args.values("-R --repository")) {
        reader.change_directory(directory);
    }
    program.read(reader, command);
}

fn discard(reader: &mut Reader<'_>, command: Command<'_>) {
    let op = GitOp::DiscardInOther { what: command.name.to_owned() };
    reader.effect(Act::Git(GitChange { directory: reader.here(), named: None, op }));
}
