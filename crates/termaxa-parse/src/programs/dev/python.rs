//! Python's installers, environments and tools.

use super::launch;
use super::launch::{FETCHES, launcher};
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Formats, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Builds, Directory, Instead};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Opt, Program, READS_REMOTE, program,
};
use crate::programs::words::is_in_project_or_temp;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Manner, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("pip", Unknown).valued("--python --log --proxy --cache-dir --timeout").subcommands(&[
        program("install uninstall", Parsed(pip_install))
            .valued(
                "-r --requirement -c --constraint -e --editable -i --index-url -t --target \
                 --prefix",
            )
            .options(&[("--dry-run", Instead(READS_REMOTE))]),
        program("list show freeze check inspect debug hash completion", Nothing),
        program("index search", READS_REMOTE),
        program("download wheel cache lock", RunsCode),
        program("config", Nothing).subcommands(&[program("set unset edit", ChangesSystem)]),
    ]),
    program("uv", RunsCode)
        .valued("--project -p --python --cache-dir --config-file --color")
        .options(&[("--directory", Directory), ("--dry-run", Instead(RunsCode))])
        .subcommands(&[
            program("run", Parsed(run)).valued(UV_VALUED).leading(),
            program("add remove sync lock", Installs),
            program("tree help", Nothing),
            program("venv", Parsed(uv_venv)).valued("--prompt"),
            program("pip", Nothing).subcommands(&[
                program("install uninstall sync", Installs)
                    .options(&[("--system --break-system-packages", Instead(InstallsSystem))]),
                program("compile", RunsCode).options(&[("-o --output-file", Builds)]),
            ]),
            program("tool python self", InstallsSystem).subcommands(&[
                program("run", FETCHES).valued(UV_VALUED).leading(),
                program("list dir find version", Nothing),
                program("pin", RunsCode),
            ]),
            program("publish", CHANGES_REMOTE),
        ]),
    program("uvx", FETCHES).valued(UV_VALUED).leading(),
    program("pipx", InstallsSystem).subcommands(&[
        program("run", FETCHES).valued("--spec --python").leading(),
        program("list environment", Nothing),
    ]),
    program("poetry pdm pipenv hatch rye flit pixi maturin", RunsCode)
        .valued("-e --env --environment -P --project")
        .options(&[("-C --directory", Directory), ("--dry-run", Instead(RunsCode))])
        .subcommands(&[
            program("run", Parsed(run)).leading(),
            program("install add remove uninstall update sync lock", Installs)
                .options(&[("-g --global --system", Instead(InstallsSystem))]),
            program("show list info graph", Nothing),
            program("self global", InstallsSystem).subcommands(&[program("show list", Nothing)]),
            program("publish upload", CHANGES_REMOTE),
        ]),
    program("conda mamba micromamba", Unknown)
        .valued("-n --name -p --prefix -c --channel")
        .subcommands(&[
            launcher("run").options(&[("--cwd", Directory)]),
            CONDA_CHANGE,
            program("env", Unknown).subcommands(&[CONDA_CHANGE, program("list export", Nothing)]),
            program("list info activate deactivate shell export", Nothing),
            program("search", READS_REMOTE),
            program("clean build", RunsCode),
            program("config init", ChangesSystem)
                .options(&[("--show --get --show-sources", Instead(Nothing))]),
        ]),
    program("twine", Unknown)
        .subcommands(&[program("upload register", CHANGES_REMOTE), program("check", Nothing)]),
    program("pytest py.test", Parsed(pytest)).valued("--basetemp -k -m"),
    program(
        "tox nox behave robot mypy dmypy pyright basedpyright pyrefly ty pylint flake8 pyflakes \
         pycodestyle pydocstyle bandit vulture pip-audit pipdeptree pip-compile virtualenv \
         pyinstaller cython sphinx-build pdoc uvicorn gunicorn hypercorn daphne streamlit fastapi \
         jupyter jupytext papermill locust cookiecutter",
        RunsCode,
    ),
    program(
        "pytest-watch ptw mutmut diff-cover radon deptry pyre pytype lint-imports interrogate \
         djlint nbqa nbstripout marimo py-spy scalene tensorboard gradio scrapy pybabel towncrier \
         bump-my-version cibuildwheel copier",
        RunsCode,
    ),
    program("torchrun accelerate deepspeed pydoc nbconvert sphinx-autobuild datasette", RunsCode),
    program("pip-sync", Parsed(pip_install)),
    program("coverage", RunsCode).subcommands(&[program("run", Parsed(run))
        .valued("--source --rcfile --omit --include")
        .leading()]),
    program("celery", RunsCode)
        .valued("-A --app -b --broker")
        .subcommands(&[program("purge", DESTROYS)]),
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

const UV_VALUED: &str = "-w --with --with-editable --with-requirements --from --extra --group \
    --only-group --no-group --package --env-file --index --index-url --default-index -p \
    --python";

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

fn uv_venv(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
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
    match args.operands.split_first() {
        Some((file, rest)) if file.text().ends_with(".py") => {
            code::read_file(reader, "python", file, rest)
        }
        Some((dash, _)) if dash.text() == "-" => reader.run(&[Word::new("python"), dash.clone()]),
        _ => launch::dependency(reader, &args.operands),
    }
}

/// pytest empties the directory that it is told to use for temp files.
fn pytest(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if let Some(directory) = args.value("--basetemp")
        && reader.entry(directory).is_some()
    {
        reader.delete(directory, Manner::Recursive);
    }
}
