//! Secret managers.

use super::verbs::BY_VERB;
use crate::Via;
use crate::programs::args::Args;
use crate::programs::table::Does::{Edits, Nothing, Parsed, Reveals, RunsCode, Wraps};
use crate::programs::table::Opt::{Instead, Runs, Writes};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, READS_REMOTE, WIPES, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("doppler infisical", BY_VERB)
        .valued("-p --project -c --config -t --token --env --path")
        .subcommands(&[
            RUN,
            program("setup init", RunsCode),
            program("configs environments configure", READS_REMOTE).subcommands(&[program(
                "create update set unset delete clone rename tokens reset",
                CHANGES_REMOTE,
            )]),
            program("export", Reveals),
            program("secrets", Reveals)
                .options(&[("--only-names", Instead(READS_REMOTE))])
                .subcommands(&[program("set delete upload", CHANGES_REMOTE)]),
        ]),
    program("op bw", BY_VERB).valued("--account --vault --env-file").subcommands(&[
        RUN,
        program("read get inject", Reveals),
        program("item document", BY_VERB).subcommands(&[program("get", Reveals)]),
    ]),
    program("vault bao", BY_VERB).single_dash().subcommands(&[
        program("read", Reveals),
        program("kv", BY_VERB)
            .subcommands(&[program("get", Reveals), program("delete", CHANGES_REMOTE)]),
        program("secrets", BY_VERB).subcommands(&[program("disable", WIPES)]),
    ]),
    program("aws-vault chamber", BY_VERB)
        .subcommands(&[program("exec", Parsed(run_with_profile)), program("read export", Reveals)]),
    program("sops", Edits)
        .options(&[
            ("--output", Writes),
            ("-i --in-place", Instead(Edits)),
            ("-d --decrypt", Instead(Reveals)),
            ("-e --encrypt", Instead(Nothing)),
        ])
        .subcommands(&[
            program("decrypt", Reveals),
            program(
                "exec-env exec-file",
                Parsed(|reader, _, args| reader.run_shell(args.operand(1), Via::Inline)),
            ),
        ]),
];

/// Runs a command with secrets in its environment.
const RUN: Program = program("run", Wraps(0)).options(&[("--command", Runs)]);

/// The command follows `--`, or else the profile's name.
fn run_with_profile(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.run(args.operands_after(args.dash_dash.unwrap_or(1)));
}
