//! JavaScript's compilers, bundlers, test runners, frameworks and release tools.

use super::scripts::Package;
use super::{scripts, workspaces};
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::table::Does::{Formats, Installs, InstallsSystem, Nothing, Parsed, RunsCode};
use crate::programs::table::Opt::{Builds, Directory, Instead, Runs};
use crate::programs::table::{
    CHANGES_REMOTE, Command, Opt, Program, READS_REMOTE, RUNS_TESTS, program,
};
use crate::reader::Reader;
use crate::{Via, Word};

pub(in crate::programs::dev) const TOOLS: &[Program] = &[
    program(
        "tsc tsgo vue-tsc svelte-check tsup tsdown swc babel esbuild rollup rolldown webpack \
         rspack parcel",
        RunsCode,
    )
    .options(&[(
        "--outDir --outFile --out-dir --outdir --outfile --output-path --dist-dir",
        Builds,
    )]),
    program("jest vitest mocha ava tap jasmine karma cypress vscode-test", RUNS_TESTS),
    program("lighthouse", RunsCode),
    program("vite", RunsCode).options(&[("--outDir", Opt::Refills)]),
    program(
        "next nuxt nuxi astro svelte-kit remix react-router gatsby docusaurus vitepress vuepress eleventy \
         storybook react-scripts react-native vue-cli-service nest electron tauri gulp grunt",
        RunsCode,
    ),
    program("tailwindcss postcss sass lessc terser svgo", RunsCode)
        .options(&[("-o --output", Builds)]),
    program(
        "typedoc knip depcheck madge publint attw orval graphql-codegen openapi-typescript \
         openapi-generator-cli shadcn patch-package husky lint-staged commitlint syncpack ncu \
         npm-check-updates http-server serve wait-on node-gyp",
        RunsCode,
    ),
    program(
        "license-checker size-limit jscpd depcruise ts-prune tsc-alias tsd api-extractor jsdoc \
         jiti unbuild microbundle ncc redocly swagger-cli pa11y axe lhci wdio nightwatch testcafe \
         detox stryker msw wxt web-ext plop hygen yo sort-package-json simple-git-hooks only-allow \
         live-server browser-sync json-server browserslist ionic ember quasar envinfo expo-doctor \
         update-browserslist-db",
        RunsCode,
    ),
    program(
        "degit giget",
        Parsed(|reader, command, args| launch::scaffold(reader, command.name, args, 1)),
    ),
    program("prettier", RunsCode).options(&[("-w --write", Instead(Formats))]),
    program("eslint oxlint stylelint standard xo", RunsCode)
        .options(&[("--fix", Instead(Formats))]),
    program("biome", RunsCode).options(&[("--write --fix --apply", Instead(Formats))]),
    program("oxfmt dprint", Formats),
    program("playwright", RunsCode).subcommands(&[
        program("install", Installs).options(&[("--with-deps", Instead(InstallsSystem))]),
        program("install-deps", InstallsSystem),
    ]),
    program("ng expo", RunsCode).subcommands(&[
        program("prebuild", Parsed(expo_prebuild)),
        program("deploy publish", CHANGES_REMOTE),
    ]),
    program("electron-builder electron-forge", RunsCode)
        .options(&[("-p --publish", Instead(CHANGES_REMOTE))])
        .subcommands(&[program("publish", CHANGES_REMOTE)]),
    program("changeset vsce ovsx jsr", RunsCode)
        .options(&[("--dry-run", Instead(RunsCode))])
        .subcommands(&[
            program("publish unpublish", CHANGES_REMOTE),
            program("show search", READS_REMOTE),
        ]),
    program("semantic-release release-it np gh-pages chromatic", CHANGES_REMOTE)
        .options(&[("--dry-run --preview --noop", Instead(RunsCode))]),
    program("c8 nyc", launch::RUNS_DEPENDENCY)
        .valued("-r --reporter -x --exclude -n --include")
        .leading(),
    program("turbo", Parsed(across_workspace))
        .valued("-F --filter --concurrency --cache-dir --output-logs --log-order --ui --env-mode")
        .options(&[("--cwd", Directory), ("--dry --dry-run", Instead(Nothing))]),
    program("lerna", Parsed(across_workspace))
        .valued("--scope --concurrency --ignore")
        .subcommands(&[
            program("publish", CHANGES_REMOTE),
            program("version", CHANGES_REMOTE).options(&[("--no-push", Instead(RunsCode))]),
            program("exec", Parsed(launch::after_dashes)),
        ]),
    program("nx", Parsed(nx))
        .valued("-t --target --targets -p --projects -c --configuration --base --head")
        .subcommands(&[
            program("release", CHANGES_REMOTE).options(&[("-d --dry-run", Instead(RunsCode))])
        ]),
    program("npm-run-all run-s run-p", Parsed(run_all)),
    program("concurrently", Parsed(concurrently))
        .valued("-n --names -c --prefix-colors -p --prefix -s --success"),
    program("nodemon", Parsed(nodemon))
        .valued("-w --watch -e --ext -i --ignore -d --delay --config")
        .options(&[("-x --exec", Runs)]),
];

/// With `--clean`, it generates the native projects afresh, and any edits to them are lost.
fn expo_prebuild(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if args.has("--clean") {
        reader.overwrite_within(&Word::new("ios"));
        reader.overwrite_within(&Word::new("android"));
    }
}

/// Runs the scripts of these names in each selected package.
fn across_workspace(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    let filters: Vec<_> = args.values("-F --filter --scope").collect();
    let packages = workspaces::members(reader, &filters);
    for task in args.before_dashes() {
        if task.text() != "run" {
            // Turborepo writes one package's task as `web#build`.
            let script = task.text().rsplit('#').next().unwrap_or_default();
            scripts::run(reader, &packages, script, args.after_dashes());
        }
    }
}

/// `nx build web`, `nx run web:build` and `nx run-many -t build`.
fn nx(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    let (project, targets) = match (args.operand(0), args.operand(1)) {
        ("run", both) => both.split_once(':').unwrap_or(("", both)),
        ("run-many" | "affected", _) => {
            ("", args.value("-t --target --targets").map_or("", Word::text))
        }
        (target, project) => (project, target),
    };
    let filter = Word::new(if project.is_empty() { "*" } else { project });
    let packages = workspaces::members(reader, &[&filter]);
    for target in targets.split_terminator(',') {
        scripts::run(reader, &packages, target, &[]);
    }
}

fn run_all(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for pattern in &args.operands {
        run_scripts_like(reader, pattern.text());
    }
}

fn run_scripts_like(reader: &mut Reader<'_>, pattern: &str) {
    let Some(package) = Package::nearest(reader) else { return };
    for name in package.scripts_like(pattern.split(' ').next().unwrap_or_default()) {
        package.run(reader, name, &[]);
    }
}

fn concurrently(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for line in &args.operands {
        match line.text().split_once(':') {
            Some(("npm" | "pnpm" | "yarn" | "bun", pattern)) => run_scripts_like(reader, pattern),
            _ => reader.run_shell(line.text(), Via::Inline),
        }
    }
}

fn nodemon(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    match args.operands.split_first() {
        Some((file, rest)) if !args.has("-x --exec") => code::read_file(reader, "node", file, rest),
        _ => reader.run_code(command.name),
    }
}
