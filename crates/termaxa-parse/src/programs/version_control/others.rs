//! Version control other than git. Nothing here can be previewed, so whatever discards is asked about.

use crate::programs::table::Does::{Nothing, RunsCode, Unknown};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, DESTROYS, Program, READS_REMOTE, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("jj", Unknown).valued("-R --repository --at-op --color --config").subcommands(&[
        program("status st log diff show evolog interdiff root version", Nothing),
        program("new describe desc commit ci edit next prev squash split rebase absorb", RunsCode),
        program("abandon restore undo", DESTROYS),
        program("op operation file bookmark b workspace config", Unknown).subcommands(&[
            program("log list show diff annotate root get", Nothing),
            program("create set track", RunsCode),
        ]),
        program("git", Unknown).subcommands(&[
            program("fetch clone init import export", RunsCode),
            program("push", CHANGES_REMOTE).options(&[("--dry-run", Instead(READS_REMOTE))]),
        ]),
    ]),
    program("hg sl", Unknown).valued("-R --repository --cwd").subcommands(&[
        program(
            "status st log diff annotate blame summary id root heads branches files grep smartlog",
            Nothing,
        ),
        program("add addremove commit ci pull clone init shelve unshelve merge", RunsCode),
        program("update up checkout co goto", RunsCode)
            .options(&[("-C --clean", Instead(DESTROYS))]),
        program("revert purge clean strip rollback", DESTROYS),
        program("push", CHANGES_REMOTE),
    ]),
    program("svn", Unknown).subcommands(&[
        program("status st log diff di info list ls cat blame", READS_REMOTE),
        program("add update up checkout co", RunsCode),
        program("revert delete del remove rm", DESTROYS),
        program("commit ci import", CHANGES_REMOTE),
    ]),
];
