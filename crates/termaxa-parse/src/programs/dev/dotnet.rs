//! The .NET SDK, NuGet and Entity Framework.

use crate::programs::databases;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, Installs, InstallsSystem, Nothing, RunsCode,
};
use crate::programs::table::Opt::{Builds, Instead};
use crate::programs::table::{CHANGES_REMOTE, Command, DESTROYS, Program, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("dotnet", RunsCode).subcommands(&[
        program("restore add remove", Installs),
        program("build publish pack", RunsCode).options(&[("-o --output", Builds)]),
        program("tool", RunsCode).subcommands(&[program("install update uninstall", Installs)
            .options(&[("-g --global", Instead(InstallsSystem))])]),
        program("workload", InstallsSystem).subcommands(&[program("list search", Nothing)]),
        program("dev-certs", ChangesSystem),
        program("ef", Grammar(entity_framework)),
        NUGET,
    ]),
    NUGET,
    program("dotnet-ef", Grammar(entity_framework)),
    program("msbuild csc mono", RunsCode),
];

const NUGET: Program = program("nuget", RunsCode)
    .subcommands(&[program("push", CHANGES_REMOTE), program("delete", DESTROYS)]);

fn entity_framework(reader: &mut Reader<'_>, command: Command<'_>) {
    let is_database_task = databases::read_task(reader, "dotnet ef", command.args);
    if !is_database_task {
        reader.run_code(command.name);
    }
}
