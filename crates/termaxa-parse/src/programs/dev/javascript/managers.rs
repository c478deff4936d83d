//! npm, pnpm, Yarn and Bun.

use super::scripts::Package;
use super::{npm_names, scripts, workspaces};
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::dev::launch::FETCHES;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Directory, Instead};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, RUNS_NAMESAKE, packed, program,
};
use crate::programs::words::{extension, joined, without_leading_dashes};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

pub(in crate::programs::dev) const MANAGERS: &[Program] = &[
    program("npm", Grammar(npm)),
    program("pnpm", Parsed(run_by_name))
        .leading()
        .valued("-F --filter --filter-prod --reporter --loglevel --workspace-concurrency")
        .flags(FLAGS)
        .options(&[("-C --dir --prefix", Directory)])
        .subcommands(&[
            program("run run-script", Parsed(run_by_name)).leading(),
            program("exec", Parsed(execute_installed)).leading(),
            program("dlx", FETCHES).valued("--package").leading(),
            program("setup self-update env", InstallsSystem),
            program("recursive multi m", Grammar(pnpm_recursive)),
        ])
        .shared_subcommands(OF_NPM_AND_PNPM),
    YARN,
    program("bun", Parsed(bun))
        .leading()
        .valued(
            "-F --filter -e --eval -p --print -r --preload --env-file --port --config -d \
             --define",
        )
        .flags(FLAGS)
        .options(&[("--cwd", Directory)])
        .subcommands(&[
            program("run", Parsed(bun)).leading(),
            program("x", Parsed(execute)).leading(),
            program("exec", Parsed(shell_line)),
            program("test build init repl pm patch", RunsCode),
            program("create c", Grammar(create)),
            program("upgrade", InstallsSystem),
            INSTALL,
            LOOK_UP,
            PUBLISH,
            LINK,
            AUDIT,
        ]),
    program("npx bunx pnpx", Parsed(execute)).valued(EXECUTE_VALUED).flags(FLAGS).leading(),
    program("corepack", InstallsSystem).subcommands(&[
        program("npm npx pnpm pnpx yarn", RUNS_NAMESAKE),
        program("use up pack prepare", Installs)
            .options(&[("--activate", Instead(InstallsSystem))]),
    ]),
];

const NPM_VALUED: &str = "-w --workspace --registry --loglevel --cache --userconfig --tag --access \
    --otp --omit --include --location --script-shell --prefix -C";
/// Flags of all the managers that often stand before a subcommand or a program.
const FLAGS: &str = "-s -q -y -g -r --silent --quiet --verbose --yes --no --no-install --offline \
    --prefer-offline --global --recursive --workspaces --parallel --stream --if-present --bun";

const NPM: Program = program("npm", Unknown)
    .valued(NPM_VALUED)
    .flags(FLAGS)
    .options(&[("--prefix -C", Directory)])
    .subcommands(&[
        program("run", Parsed(npm_run)),
        program("test start stop restart", Parsed(npm_run)),
        program("version", Parsed(npm_version)),
        program("exec", Parsed(execute)).valued(EXECUTE_VALUED).leading(),
        program("explore", Parsed(explore)),
        program("pack pkg cache shrinkwrap edit install-ci-test", RunsCode),
        program("bugs completion diff docs find-dupes get help-search repo sbom stars", Nothing),
        program("stage trust unstar", CHANGES_REMOTE).subcommands(&[program("list", READS_REMOTE)]),
    ])
    .shared_subcommands(OF_NPM_AND_PNPM);

const EXECUTE_VALUED: &str = "-p --package -c --call -w --workspace --prefix --registry --cache";

const YARN: Program = program("yarn yarnpkg", Parsed(run_by_name))
    .flags(FLAGS)
    .leading()
    .options(&[("--cwd", Directory)])
    .subcommands(&[
        program("run", Parsed(run_by_name)).leading(),
        program("exec", Parsed(execute_installed)).leading(),
        program("dlx", FETCHES).valued("-p --package").leading(),
        program("workspace", Parsed(yarn_workspace)).leading(),
        program("workspaces", Nothing).subcommands(&[
            program("foreach run", Parsed(yarn_foreach))
                .valued("-j --jobs --include --exclude --from")
                .leading(),
            program("focus", Installs),
        ]),
        program("global", InstallsSystem).subcommands(&[program("list bin dir", Nothing)]),
        program("npm", CHANGES_REMOTE).subcommands(&[LOOK_UP, PUBLISH, AUDIT]),
        CREATE,
        INSTALL,
        INSPECT,
        LOOK_UP,
        PUBLISH,
        ADMINISTER,
        SIGN_IN,
        CONFIG,
        LINK,
        AUDIT,
    ]);

const OF_NPM_AND_PNPM: &[Program] = &[
    CREATE, SET, INSTALL, INSPECT, LOOK_UP, PUBLISH, UNPUBLISH, ADMINISTER, SIGN_IN, CONFIG, LINK,
    AUDIT,
];

const INSTALL: Program = program(
    "install i in add a ci clean-install install-test it update up upgrade uninstall un remove rm \
     r dedupe prune rebuild fetch import",
    Parsed(install),
);
const INSPECT: Program =
    program("ls list ll la why explain root bin prefix fund help query licenses", Nothing);
const LOOK_UP: Program =
    program("view v info show search outdated whoami ping doctor", READS_REMOTE);
const PUBLISH: Program = program("publish deprecate undeprecate", CHANGES_REMOTE)
    .options(&[("--dry-run", Instead(RunsCode))]);
const UNPUBLISH: Program =
    program("unpublish", DESTROYS).options(&[("--dry-run", Instead(Nothing))]);
const ADMINISTER: Program =
    program("dist-tag dist-tags tag owner access team org token profile star", CHANGES_REMOTE)
        .subcommands(&[program("ls list get ls-packages ls-collaborators", READS_REMOTE)]);
const CREATE: Program = program("create init", Grammar(create));
const SET: Program = program("set", Parsed(change_config));
const SIGN_IN: Program = program("login logout adduser", ChangesSystem);
const CONFIG: Program = program("config c", Nothing)
    .subcommands(&[program("set delete unset edit", Parsed(change_config))]);
const LINK: Program = program("link ln unlink", Parsed(link));
const AUDIT: Program = program("audit", READS_REMOTE)
    .options(&[("--fix", Instead(Installs))])
    .subcommands(&[program("fix", Installs)]);

fn npm(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut words = with_booleans_attached(command.args);
    let at = words.len() - Args::leading(&words, NPM_VALUED).operands.len();
    // The first word that names a command is the one, whatever the unknown options before it take.
    for word in words.iter_mut().skip(at).filter(|word| !word.text().starts_with('-')).take(2) {
        if let Some(name) = npm_names::resolve(word.text()) {
            *word = Word::new(name);
            break;
        }
    }
    packed!(NPM).read(reader, Command { args: &words, ..command });
}

/// npm takes a `true` or a `false` after any of its flags for that flag's value.
fn with_booleans_attached(mut words: &[Word]) -> Vec<Word> {
    let mut respelt = Vec::new();
    while let [word, rest @ ..] = words
        && word.text() != "--"
    {
        let is_flag = word.text().starts_with("--") && !word.text().contains('=');
        words = rest;
        match rest {
            [value, after @ ..] if is_flag && listed("true false", value.text()) => {
                respelt.push(Word::new(format!("{}={}", word.text(), value.text())));
                words = after;
            }
            _ => respelt.push(word.clone()),
        }
    }
    respelt.extend_from_slice(words);
    respelt
}

fn pnpm_recursive(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run(&[&["pnpm", "--recursive"].map(Word::new), command.args].concat());
}

/// `npm create vite` runs the package `create-vite`. With no package, it only writes a manifest.
fn create(reader: &mut Reader<'_>, command: Command<'_>) {
    match Args::leading(command.args, "-w --workspace --scope --registry").operands.split_first() {
        Some((name, rest)) => launch::create(reader, &format!("create-{}", name.text()), rest),
        None => reader.run_code(command.name),
    }
}

/// `npm explore PACKAGE -- COMMAND` runs a shell line in an installed package's directory.
fn explore(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    reader.change_directory(&Word::new("node_modules").join(args.operand(0)));
    reader.run_shell(&joined(args.operands_after(1)), Via::Inline);
}

fn is_global(args: &Args) -> bool {
    args.is_on("-g --global") || args.value("--location").is_some_and(|at| at.text() == "global")
}

fn change_config(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_local = args.value("--location").is_some_and(|place| place.text() == "project");
    let does = if is_local { RunsCode } else { ChangesSystem };
    does.report(reader, command, args);
}

/// With no operand, it registers this package with the whole machine.
fn link(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_local = !args.operands.is_empty() && !is_global(args);
    let does = if is_local { Installs } else { InstallsSystem };
    does.report(reader, command, args);
}

/// Given a version to set, it runs the package's `version` script.
fn npm_version(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if !args.operands.is_empty() {
        scripts::run(reader, &selected(reader, args), "version", &[]);
    }
}

fn install(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.is_on("--dry-run") {
        return;
    }
    if is_global(args) {
        return InstallsSystem.report(reader, command, args);
    }
    Installs.report(reader, command, args);
    // Installing all of a package's dependencies also runs its own install scripts.
    let is_whole = args.operands.is_empty() && listed("install i ci yarn", command.last_name());
    if is_whole
        && !args.is_on("--ignore-scripts")
        && let Some(package) = Package::nearest(reader)
    {
        package.run(reader, "install", &[]);
        package.run(reader, "prepare", &[]);
    }
}

/// The packages that the options select: some of a workspace's, or else the nearest.
fn selected(reader: &Reader<'_>, args: &Args) -> Vec<Package> {
    let filters: Vec<_> = args.values("-w --workspace -F --filter --filter-prod").collect();
    if !filters.is_empty() || args.has("-r --recursive --workspaces") {
        workspaces::members(reader, &filters)
    } else if args.has("-w --workspace-root") {
        workspaces::root(reader).into_iter().collect()
    } else {
        Package::nearest(reader).into_iter().collect()
    }
}

fn npm_run(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let (name, rest) = match (command.last_name(), args.operands.split_first()) {
        (name @ ("test" | "start" | "stop" | "restart"), _) => (name, &args.operands[..]),
        (_, Some((name, rest))) => (name.text(), rest),
        (_, None) => return,
    };
    scripts::run(reader, &selected(reader, args), name, rest);
}

/// `pnpm x` and `yarn x`: the script of that name, or else an installed program.
fn run_by_name(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.is_empty() && command.name == "yarn" && !args.has("-v") {
        return install(reader, command, args);
    }
    script_or_program(reader, &selected(reader, args), &args.operands);
}

fn script_or_program(reader: &mut Reader<'_>, packages: &[Package], words: &[Word]) {
    let Some((name, rest)) = words.split_first() else { return };
    let is_script = scripts::run(reader, packages, name.text(), without_leading_dashes(rest));
    if is_script {
        return;
    }
    // With no manifest to read, `pnpm test` is far likelier a script than a program.
    if !listed(scripts::USUAL_NAMES, name.text()) {
        in_packages(reader, packages, |reader| launch::dependency(reader, words));
    }
}

/// Reads once in each selected package, or here if none is known.
fn in_packages(reader: &mut Reader<'_>, packages: &[Package], read: impl Fn(&mut Reader<'_>)) {
    if packages.is_empty() {
        read(reader);
    }
    for package in packages {
        reader.scoped(|reader| {
            reader.change_directory(&package.directory);
            read(reader);
        });
    }
}

fn execute_installed(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.has("-c --shell-mode") {
        return shell_line(reader, command, args);
    }
    let packages =
        if args.has("-F --filter -r --recursive") { selected(reader, args) } else { vec![] };
    in_packages(reader, &packages, |reader| launch::dependency(reader, &args.operands));
}

fn shell_line(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.run_shell(&joined(&args.operands), Via::Inline);
}

/// `npx`: an installed program if there is one, or else a fetched one.
fn execute(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if let Some(line) = args.value("-c --call") {
        return reader.run_shell(line.text(), Via::Inline);
    }
    let mut words = args.operands.clone();
    if words.get(1).is_some_and(|word| word.text() == "--") {
        words.remove(1);
    }
    let Some(first) = words.first_mut() else { return };
    if first.text().starts_with(['.', '/']) {
        launch::dependency(reader, &words);
    } else if args.has("--no --no-install --offline") || is_installed(reader, first.text()) {
        *first = Word::new(launch::program_of(first.text()));
        launch::dependency(reader, &words);
    } else {
        launch::fetched(reader, &words);
    }
}

fn is_installed(reader: &Reader<'_>, spec: &str) -> bool {
    let name = launch::package_of(spec);
    launch::ancestors(reader).iter().any(|directory| {
        reader.entry(&directory.join("node_modules/.bin").join(name)).is_some()
            || Package::at(reader, directory).is_some_and(|package| package.depends_on(name))
    })
}

fn bun(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if let Some(source) = args.value("-e --eval -p --print") {
        return code::read_inline(reader, "bun", source, &args.operands);
    }
    let Some((first, rest)) = args.operands.split_first() else { return };
    if first.text() == "-" {
        reader.run(&[Word::new("node"), first.clone()]);
    } else if listed("js mjs cjs jsx ts mts cts tsx", extension(first)) {
        code::read_file(reader, "bun", first, rest);
    } else {
        script_or_program(reader, &selected(reader, args), &args.operands);
    }
}

fn yarn_workspace(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let Some((name, rest)) = args.operands.split_first() else { return };
    in_packages(reader, &workspaces::members(reader, &[name]), |reader| run_yarn(reader, rest));
}

fn yarn_foreach(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let filters: Vec<_> = args.values("--include --from").collect();
    in_packages(reader, &workspaces::members(reader, &filters), |reader| {
        run_yarn(reader, &args.operands);
    });
}

fn run_yarn(reader: &mut Reader<'_>, args: &[Word]) {
    packed!(YARN).read(reader, Command { name: "yarn", args });
}
