//! Python's installers, environments and tools.

use super::launch;
use super::launch::FETCHES;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::interpreters::notebooks;
use crate::programs::manuals::positional;
use crate::programs::names_known_program;
use crate::programs::table::Does::{
    ChangesSystem, Formats, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Builds, Directory, Instead};
use crate::programs::table::build_into;
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Opt, Program, READS_REMOTE, program,
};
use crate::programs::words::is_in_project_or_temp;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("pip", Unknown)
        .valued("--python --proxy --cache-dir --timeout")
        .options(&[("--log", Opt::Appends)])
        .subcommands(&[
            program("install uninstall", Parsed(pip_install))
                .valued(
                    "-r --requirement -c --constraint -e --editable -i --index-url -t --target \
                 --prefix",
                )
                .options(&[("--dry-run", Instead(READS_REMOTE)), ("--report", Opt::Writes)]),
            program("list show freeze check inspect debug hash completion", Nothing),
            program("index search", READS_REMOTE),
            program("download wheel cache lock", RunsCode),
            program("config", Nothing).subcommands(&[program("set unset edit", ChangesSystem)]),
        ]),
    program("uv", Unknown)
        .valued("--project -p --python --cache-dir --config-file --color")
        .options(&[("--directory", Directory), ("--dry-run", Instead(RunsCode))])
        .subcommands(&[
            program("run", Parsed(run)).manual(&positional::UV_RUN).leading(),
            program("add remove sync lock", Installs),
            program("tree help generate-shell-completion", Nothing),
            program("init build version format check audit cache clean workspace", RunsCode),
            program("export", RunsCode).options(&[("-o --output-file", Builds)]),
            program("venv", Parsed(make_environment)).valued("--prompt"),
            program("pip", Nothing).subcommands(&[
                program("install uninstall sync", Installs)
                    .options(&[("--system --break-system-packages", Instead(InstallsSystem))]),
                program("compile", RunsCode).options(&[("-o --output-file", Builds)]),
            ]),
            program("tool python self", InstallsSystem).subcommands(&[
                program("run", FETCHES)
                    .manual(&positional::UV_RUN)
                    .valued("--from -c --constraints")
                    .leading(),
                program("list dir find version", Nothing),
                program("pin", RunsCode),
            ]),
            program("publish", CHANGES_REMOTE),
        ]),
    program("uvx", FETCHES).manual(&positional::UV_RUN).valued("--from -c --constraints").leading(),
    program("pipx", InstallsSystem).subcommands(&[
        program("run", FETCHES).valued("--spec --python").leading(),
        program("list environment", Nothing),
    ]),
    program("poetry pdm pipenv hatch rye flit pixi maturin", Unknown)
        .valued("-e --env --environment -P --project")
        .options(&[("-C --directory", Directory), ("--dry-run", Instead(RunsCode))])
        .subcommands(&[
            program("run", Parsed(run)).leading(),
            program("install add remove uninstall update sync lock", Installs)
                .options(&[("-g --global --system", Instead(InstallsSystem))]),
            program("show list info graph tree about search outdated status", Nothing),
            program(
                "build develop sdist new init check version export requirements shell shell-hook \
                 env venv use pin config source cache clean fmt lint test task dep project \
                 workspace verify audit scan upgrade reinstall import debug python",
                RunsCode,
            ),
            program("self global", InstallsSystem).subcommands(&[program("show list", Nothing)]),
            program("publish upload", CHANGES_REMOTE),
        ]),
    program("conda mamba micromamba", Unknown)
        .valued("-n --name -p --prefix -c --channel")
        .subcommands(&[
            program("run", Parsed(run))
                .leading()
                .flags("--no-capture-output --live-stream")
                .options(&[("--cwd", Directory)]),
            CONDA_CHANGE,
            program("env", Unknown).subcommands(&[
                CONDA_CHANGE,
                program("list", Nothing),
                CONDA_EXPORT,
            ]),
            program("list info activate deactivate shell", Nothing),
            CONDA_EXPORT,
            program("search", READS_REMOTE),
            program("clean build", RunsCode),
            program("config init", ChangesSystem)
                .options(&[("--show --get --show-sources", Instead(Nothing))]),
        ]),
    program("twine", Unknown)
        .subcommands(&[program("upload register", CHANGES_REMOTE), program("check", Nothing)]),
    program("virtualenv", Parsed(make_environment)).valued(
        "-p --python --try-first-with --prompt --app-data --extra-search-dir --creator --seeder \
         --activators --discovery --pip --setuptools --wheel",
    ),
    program("pytest py.test", Parsed(pytest)).valued("--basetemp -k -m"),
    program(
        "tox nox behave robot mypy dmypy pyright basedpyright pyrefly ty pylint flake8 pyflakes \
         pycodestyle pydocstyle bandit vulture pip-audit pipdeptree pip-compile \
         pyinstaller cython pdoc uvicorn gunicorn hypercorn daphne streamlit fastapi \
         locust",
        RunsCode,
    ),
    program(
        "pytest-watch ptw mutmut diff-cover radon deptry pyre pytype lint-imports interrogate \
         djlint nbqa nbstripout marimo py-spy scalene tensorboard gradio scrapy pybabel towncrier \
         bump-my-version cibuildwheel",
        RunsCode,
    ),
    program("cookiecutter", RunsCode).options(&[("-o --output-dir", Opt::Builds)]),
    program("copier", RunsCode).subcommands(&[
        program("copy recopy update", Parsed(copier)).valued("-a -d -r -x --data --vcs-ref")
    ]),
    program("torchrun accelerate deepspeed pydoc sphinx-autobuild datasette", RunsCode),
    program("sphinx-build", Parsed(sphinx)).valued("-b -M -d -j -c -D -A -t -w"),
    program("pip-sync", Parsed(pip_install)),
    program("coverage", RunsCode).subcommands(&[
        program("run", Parsed(run)).valued("--source --rcfile --omit --include").leading(),
        program("erase", RunsCode),
    ]),
    program("celery", Unknown).valued("-A --app -b --broker").subcommands(&[
        program("worker beat flower events status inspect report result list shell", RunsCode),
        program("purge", DESTROYS),
    ]),
    program("mkdocs", RunsCode)
        .options(&[("-d --site-dir", Opt::Refills)])
        .subcommands(&[program("gh-deploy", CHANGES_REMOTE)]),
    program("black isort autopep8 yapf autoflake pyupgrade", Formats)
        .options(&[("--check --check-only --diff", Instead(RunsCode))]),
    program("ruff", RunsCode)
        .valued("--config")
        .options(&[("--check --diff", Instead(RunsCode)), ("--fix", Instead(Formats))])
        .subcommands(&[program("format", Formats)]),
];

const CONDA_EXPORT: Program = program("export", Nothing).options(&[("-f --file", Opt::Writes)]);

const CONDA_CHANGE: Program =
    program("install create update upgrade remove uninstall", Parsed(conda_change))
        .options(&[("-d --dry-run", Instead(READS_REMOTE))]);

const VIRTUAL_ENV: &str = "VIRTUAL_ENV";

/// Notes the virtual environment that a program belongs to, as `.venv/bin/pip` does.
pub(in crate::programs) fn enter_environment_of(reader: &mut Reader<'_>, program: &Word) {
    let Some((root, _)) = program.text().rsplit_once("/bin/") else { return };
    let root = Word::new(root);
    let name = root.text().rsplit('/').next().unwrap_or_default();
    if name.contains("env")
        || is_in_project_or_temp(reader, &root)
        || reader.entry(&root.join("pyvenv.cfg")).is_some()
    {
        reader.scope.environment.insert(VIRTUAL_ENV.to_owned(), root);
    }
}

/// Whether pip is likely to install into a virtual environment, and not into the machine's Python.
fn has_environment(reader: &Reader<'_>) -> bool {
    if reader.scope.environment.contains_key(VIRTUAL_ENV)
        || reader.recent_steps().any(|step| activates_environment(&step.words))
    {
        return true;
    }
    let project = reader.world.layout().project.as_ref().map(Word::from_path);
    project.is_some_and(|project| holds_environment(reader, &project))
        || holds_environment(reader, &Word::new("."))
}

fn activates_environment(words: &[Word]) -> bool {
    let [first, file, ..] = words else { return false };
    listed("source .", first.text()) && file.text().ends_with("activate")
}

fn holds_environment(reader: &Reader<'_>, directory: &Word) -> bool {
    [".venv", "venv", "env/pyvenv.cfg"]
        .iter()
        .any(|name| reader.entry(&directory.join(name)).is_some())
}

/// A named environment belongs to the machine. Only one at a path in the project is the project's.
fn conda_change(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_local =
        args.value("-p --prefix").is_some_and(|prefix| is_in_project_or_temp(reader, prefix));
    let does = if is_local { Installs } else { InstallsSystem };
    does.report(reader, command, args);
}

fn make_environment(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if args.has("-c --clear") {
        for directory in args.files() {
            reader.delete(directory, Manner::Recursive);
        }
    }
}

fn pip_install(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_local = match args.value("-t --target --prefix") {
        Some(directory) => is_in_project_or_temp(reader, directory),
        None => !args.has("--user --break-system-packages") && has_environment(reader),
    };
    let does = if is_local { Installs } else { InstallsSystem };
    does.report(reader, command, args);
}

/// `uv run` and its like: a script, a module or a program, in the project's environment.
fn run(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.scope.environment.insert(VIRTUAL_ENV.to_owned(), Word::unknown());
    let is_task = super::tasks::python_task(reader, command.first_name(), args.operand(0));
    if is_task {
        return;
    }
    if args.has("-m --module") {
        return reader.run(&[&["python", "-m"].map(Word::new), &args.operands[..]].concat());
    }
    match args.operands.split_first() {
        Some((file, rest)) if file.text().ends_with(".py") => {
            code::read_file(reader, "python", file, rest)
        }
        Some((dash, _)) if dash.text() == "-" => reader.run(&[Word::new("python"), dash.clone()]),
        Some((name, _)) if is_own_script(reader, name) => {
            launch::dependency(reader, &args.operands)
        }
        _ => launch::in_environment(reader, &args.operands),
    }
}

/// Whether the project declares a command of this name, which then runs the project's own code.
fn is_own_script(reader: &mut Reader<'_>, name: &Word) -> bool {
    if names_known_program(name) {
        return false;
    }
    let Some((_, text)) = launch::nearest(reader, "pyproject.toml") else { return false };
    let Ok(manifest) = toml::from_str::<serde_json::Value>(&text) else { return false };
    let tables = ["/project/scripts", "/project/gui-scripts", "/tool/poetry/scripts"];
    tables
        .iter()
        .filter_map(|table| manifest.pointer(table))
        .any(|all| all.get(name.text()).is_some())
}

/// pytest empties the directory that it is told to use for temp files.
fn pytest(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if let Some(directory) = args.value("--basetemp")
        && reader.entry(directory).is_some()
    {
        reader.delete(directory, Manner::Recursive);
    }
    notebooks::run_as_tests(reader, args);
}

/// Its last operand is the directory that it fills.
fn copier(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if let Some(directory) = args.operands.last()
        && reader.is_directory(directory)
    {
        build_into(reader, directory);
    }
}

/// Its operands are the sources and then the output directory.
fn sphinx(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if let Some(output) = args.operands.get(1) {
        build_into(reader, output);
    }
}
