//! The Go toolchain and the tools around it.

use super::launch;
use crate::Word;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Formats, Installs, InstallsSystem, Nothing, Parsed, RunsCode,
};
use crate::programs::table::Opt::{Builds, Directory, Instead};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, program};
use crate::programs::{judge_by_name, names_known_program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("go", RunsCode).single_dash().options(&[("-C", Directory)]).subcommands(&[
        program("build test", RunsCode).options(&[("-o", Builds)]),
        program("run tool", Parsed(run)).valued("-tags -ldflags -gcflags -mod -modfile").leading(),
        program("get mod work", Installs).options(&[("-o", Builds)]),
        program("install", InstallsSystem),
        program("version doc help", Nothing),
        program("env", Nothing).options(&[("-w -u", Instead(ChangesSystem))]),
    ]),
    program("gofmt gofumpt goimports golines", RunsCode)
        .single_dash()
        .options(&[("-w", Instead(Formats))]),
    program(
        "golangci-lint staticcheck govulncheck gosec revive gopls gotestsum ginkgo dlv air mockgen \
         mockery sqlc swag templ stringer benchstat tinygo errcheck deadcode wire gqlgen oapi-codegen \
         controller-gen",
        RunsCode,
    ),
    program("goreleaser", CHANGES_REMOTE)
        .options(&[("--snapshot", Instead(RunsCode))])
        .subcommands(&[program("build check init healthcheck", RunsCode)]),
];

/// A module that is run by its address is read as the program that it builds, if that is known.
fn run(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    let Some((package, rest)) = args.operands.split_first() else { return };
    let name = Word::new(launch::package_of(package.text()).rsplit('/').next().unwrap_or_default());
    if package.text().ends_with(".go") {
        code::read_file(reader, "go", package, rest);
    } else if !package.text().starts_with(['.', '/']) && names_known_program(&name) {
        reader.run(&[&[name], rest].concat());
    } else {
        judge_by_name(reader, name.text(), rest);
    }
}
