//! The package managers of operating systems.

use super::services::CHANGES_IF_TOLD;
use crate::programs::args::Args;
use crate::programs::table::Does::{InstallsSystem, Nothing, Parsed, RunsCode};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{Command, Program, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("brew", InstallsSystem)
        .options(&[("-n --dry-run --prefix --cellar --cache --repository", Instead(Nothing))])
        .subcommands(&[
            program(
                "list ls info abv search outdated deps uses leaves desc cat config doctor log \
                 shellenv tap-info formulae casks help",
                Nothing,
            ),
            program("audit style test livecheck", RunsCode),
            program("services", CHANGES_IF_TOLD).subcommands(&[program("list info", Nothing)]),
            program("bundle", InstallsSystem).subcommands(&[program("check list", Nothing)]),
        ]),
    program("apt apt-get aptitude apt-mark", InstallsSystem)
        .valued("-o -t -c")
        .options(&[("-s --simulate --dry-run --just-print", Instead(Nothing))])
        .subcommands(&[QUERY]),
    program(
        "dnf yum microdnf zypper apk snap flatpak port pkg winget choco scoop mas",
        InstallsSystem,
    )
    .subcommands(&[QUERY]),
    program("apt-cache dpkg-query", Nothing),
    program("add-apt-repository apt-key softwareupdate", InstallsSystem),
    program("dpkg", InstallsSystem).options(&[(
        "-l --list -L --listfiles -s --status -S --search -c --contents -I --info \
         --print-architecture --get-selections --compare-versions",
        Instead(Nothing),
    )]),
    program("rpm", InstallsSystem)
        .options(&[("-q --query -V --verify -E --eval -K --test", Instead(Nothing))]),
    program("rpmbuild rpmspec dpkg-buildpackage", RunsCode),
    program("pacman yay paru", Parsed(pacman)),
];

const QUERY: Program = program(
    "list ls search se show info policy depends rdepends provides repolist repoquery check-update \
     changelog installed outdated find showhold version help",
    Nothing,
);

fn pacman(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let searches =
        args.has("-S --sync") && args.has("-s -i -l --search --info") && !args.has("-y -u");
    if !searches && !args.has("-Q --query -F --files -T -V -p --print") {
        InstallsSystem.report(reader, command, args);
    }
}
