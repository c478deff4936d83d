//! The package managers and tools of Ruby, PHP, Elixir, Swift, Dart, Haskell and others.

use super::launch::{self, launcher};
use super::tasks;
use crate::programs::databases;
use crate::programs::table::Does::{
    ChangesSystem, Formats, Grammar, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Directory, Instead};
use crate::programs::table::{CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("bundle bundler", Installs).subcommands(&[
        launcher("exec e"),
        program("list show info check platform version help", Nothing),
        program("outdated", READS_REMOTE),
    ]),
    program("gem", Unknown).subcommands(&[
        program("install i uninstall update cleanup pristine", InstallsSystem),
        program("list info which env environment contents specification dependency", Nothing),
        program("search outdated", READS_REMOTE),
        program("build unpack fetch", RunsCode),
        program("push owner", CHANGES_REMOTE),
        program("yank", DESTROYS),
    ]),
    program("rspec cucumber brakeman srb steep yard jekyll puma rackup sidekiq foreman", RunsCode),
    program("rubocop standardrb", RunsCode)
        .options(&[("-a -A --autocorrect --fix", Instead(Formats))]),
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
    program("mix", Grammar(mix)),
    program("elixirc iex erl erlc dialyzer", RunsCode),
    program("rebar3 gleam", RunsCode).subcommands(&[program("publish hex", CHANGES_REMOTE)]),
    program("swift", RunsCode).subcommands(&[program("package-registry", CHANGES_REMOTE)]),
    program(
        "swiftlint swiftformat swift-format xcodebuild xcodegen xcbeautify tuist carthage",
        RunsCode,
    ),
    program("xcrun", Parsed(|reader, _, args| launch::dependency(reader, &args.operands)))
        .single_dash()
        .valued("--sdk -sdk --toolchain")
        .leading()
        .subcommands(&[
            program("simctl", RunsCode).subcommands(&[program("erase delete", DESTROYS)]),
            program("altool notarytool", CHANGES_REMOTE),
        ]),
    program("xcode-select", ChangesSystem).options(&[("-p --print-path -v", Instead(Nothing))]),
    program("pod", Installs).subcommands(&[program("trunk", CHANGES_REMOTE)]),
    program("fastlane", CHANGES_REMOTE)
        .subcommands(&[program("lanes list test tests scan gym build snapshot", RunsCode)]),
    program("dart flutter", RunsCode).subcommands(&[
        program("upgrade downgrade", InstallsSystem),
        program("pub", Installs).subcommands(&[
            program("publish", CHANGES_REMOTE).options(&[("-n --dry-run", Instead(RunsCode))]),
            program("global", InstallsSystem),
            program("run", RunsCode),
        ]),
    ]),
    program("cabal stack dune nimble", RunsCode).subcommands(&[
        program("install", InstallsSystem),
        program("upload publish", CHANGES_REMOTE),
        launcher("exec"),
    ]),
    program("opam luarocks", InstallsSystem).subcommands(&[
        program("list show env search path", Nothing),
        program("upload publish", CHANGES_REMOTE),
        launcher("exec"),
    ]),
    program(
        "ghc runghc hlint ormolu fourmolu ocaml ocamlformat nim crystal elm zig busted \
             luacheck stylua prove",
        RunsCode,
    ),
    program("odin ghci sbcl racket guile raku perltidy godot solc anvil", RunsCode),
    program("hardhat truffle anchor", Unknown).subcommands(&[
        program("compile build test clean coverage node", RunsCode),
        program("run deploy migrate ignition", CHANGES_REMOTE),
    ]),
    program("forge", RunsCode).options(&[("--broadcast", Instead(CHANGES_REMOTE))]),
];

const MIX: Program = program("mix", RunsCode).subcommands(&[
    program("deps.get deps.update deps.unlock deps.clean", Installs),
    program("archive.install escript.install local.hex local.rebar", InstallsSystem),
    program("hex.publish hex.retire hex.owner", CHANGES_REMOTE)
        .options(&[("--dry-run", Instead(RunsCode))]),
]);

fn mix(reader: &mut Reader<'_>, command: Command<'_>) {
    if !databases::read_task(reader, "mix", command.args) {
        MIX.read(reader, command);
    }
}
