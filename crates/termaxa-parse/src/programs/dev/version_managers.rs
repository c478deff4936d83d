//! Version managers. Choosing a version for the project is local, and for the machine it is not.

use super::{launch, tasks};
use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Installs, InstallsSystem, Nothing, Parsed, RunsCode,
};
use crate::programs::table::Opt::{Directory, Instead, Runs};
use crate::programs::table::{Command, Program, harmless, program};
use crate::programs::task_names::read_or_judge;
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("mise", Parsed(tasks::mise))
        .valued("-E --env -j --jobs")
        .options(&[("-C --cd", Directory)])
        .leading()
        .subcommands(&[
            program(
                "run r watch",
                Parsed(|reader, command, args| read_or_judge(reader, command, args, tasks::mise)),
            )
            .leading(),
            program("exec x", Parsed(mise_exec)).options(&[("-c --command", Runs)]),
            program("install i use u upgrade up", Installs)
                .options(&[("-g --global", Instead(InstallsSystem))]),
            program("uninstall prune implode self-update", InstallsSystem)
                .options(&[("-n --dry-run", Instead(Nothing))]),
            program("plugins plugin", Nothing).subcommands(&[program(
                "install add uninstall remove update link",
                InstallsSystem,
            )]),
            program("settings", Nothing).subcommands(&[program("set add unset", ChangesSystem)]),
            INSPECT,
        ]),
    program("asdf nvm fnm volta pyenv rbenv nodenv goenv jenv rvm sdk tfenv ghcup", InstallsSystem)
        .options(&[harmless("-l -L --list --list-all")])
        .subcommands(&[
            INSPECT,
            program("use shell local set pin rehash reshim", RunsCode)
                .options(&[("-u --home --default", Instead(InstallsSystem))]),
            program("exec run", Parsed(exec)).valued("--using --node").leading(),
            program("plugin", InstallsSystem).subcommands(&[INSPECT]),
        ]),
    program("pkgx", launch::FETCHES).leading(),
];

const INSPECT: Program = program(
    "ls list ls-remote list-remote list-all current which where version versions latest outdated \
     doctor info env init activate prefix root registry search help",
    Nothing,
);

fn mise_exec(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    launch::in_environment(reader, args.after_dashes());
}

/// `nvm exec 20 npm test` names a version first, and `pyenv exec pytest` does not.
fn exec(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let is_version =
        args.operand(0).trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    let command_at = if is_version { 1 } else { 0 };
    launch::in_environment(reader, args.operands_after(command_at));
}
