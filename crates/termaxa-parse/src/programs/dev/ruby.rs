//! Ruby's package managers and tools. Rails and Rake are in `databases/`.

use super::launch::launcher;
use crate::programs::table::Does::{Formats, Installs, InstallsSystem, Nothing, RunsCode, Unknown};
use crate::programs::table::Opt::{Instead, Refills};
use crate::programs::table::{CHANGES_REMOTE, DESTROYS, Program, READS_REMOTE, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("bundle bundler", Installs).subcommands(&[
        launcher("exec e"),
        program("list show info check platform version help", Nothing),
        program("outdated", READS_REMOTE),
        // With force, it removes every gem of the machine that this bundle does not use.
        program("clean", Installs)
            .options(&[("--dry-run", Instead(Nothing)), ("--force", Instead(InstallsSystem))]),
    ]),
    program("gem", Unknown).subcommands(&[
        program("install i uninstall update cleanup pristine", InstallsSystem),
        program("list info which env environment contents specification dependency", Nothing),
        program("search outdated", READS_REMOTE),
        program("build unpack fetch", RunsCode),
        program("push owner", CHANGES_REMOTE),
        program("yank", DESTROYS),
    ]),
    program("rspec cucumber brakeman srb steep yard puma rackup sidekiq foreman", RunsCode),
    program("erb_lint erblint reek tapioca bundle-audit bundler-audit", RunsCode),
    program("jekyll", RunsCode).options(&[("-d --destination", Refills)]),
    program("rubocop standardrb", RunsCode)
        .options(&[("-a -A --autocorrect --fix", Instead(Formats))]),
];
