//! The build tools of Elixir, Erlang and Gleam.

use crate::programs::databases;
use crate::programs::table::Does::{Grammar, Installs, InstallsSystem, RunsCode};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, Program, packed, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("mix", Grammar(mix)),
    program("elixirc iex erl erlc dialyzer", RunsCode),
    program("rebar3 gleam", RunsCode).subcommands(&[program("publish hex", CHANGES_REMOTE)]),
];

const MIX: Program = program("mix", RunsCode).subcommands(&[
    program("deps.get deps.update deps.unlock deps.clean", Installs),
    program("archive.install escript.install local.hex local.rebar", InstallsSystem),
    program("hex.publish hex.retire hex.owner", CHANGES_REMOTE)
        .options(&[("--dry-run", Instead(RunsCode))]),
]);

fn mix(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_database_task = databases::read_task(reader, "mix", command.args);
    if !is_database_task {
        packed!(MIX).read(reader, command);
    }
}
