//! Composer, and PHP's tools.

use super::launch::launcher;
use super::tasks;
use crate::programs::table::Does::{Formats, Installs, InstallsSystem, Nothing, Parsed, RunsCode};
use crate::programs::table::Opt::Directory;
use crate::programs::table::{Program, READS_REMOTE, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("composer composer.phar", Parsed(tasks::composer))
        .options(&[("-d --working-dir", Directory)])
        .subcommands(&[
            program(
                "install i update u require remove reinstall dump-autoload create-project",
                Installs,
            ),
            program("show info why depends validate licenses", Nothing),
            program("outdated search audit", READS_REMOTE),
            program("global self-update", InstallsSystem).subcommands(&[program("show", Nothing)]),
            launcher("exec"),
        ]),
    program("phpunit pest phpstan psalm phpcs behat", RunsCode),
    program("php-cs-fixer phpcbf pint rector", Formats),
];
