//! The programs that execute notebooks.

use std::collections::VecDeque;

use crate::Word;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::{CHANGES_REMOTE, Command, Does, Opt, Program, packed, program};
use crate::reader::Reader;

/// How many directories are searched for notebooks.
const MOST_SEARCHED: usize = 200;

pub(super) const PROGRAMS: &[Program] = &[
    program("jupyter", Does::Grammar(jupyter)),
    program("jupyter-execute jupyter-run", Does::Grammar(execute)),
    program("jupyter-nbconvert nbconvert jupytext", Does::Grammar(convert)),
    program("papermill", Does::Grammar(papermill)),
    program("quarto", Does::RunsCode).subcommands(&[
        program("render preview serve", Does::Parsed(quarto))
            .valued("-t --to -P --execute-param -M --metadata --profile --port")
            .options(&[("-o --output --output-dir", Opt::Builds)]),
        program("publish", CHANGES_REMOTE),
    ]),
];

fn jupyter(reader: &mut Reader<'_>, command: Command<'_>) {
    match command.args.first().map(Word::text) {
        Some("execute" | "run") => execute(reader, command),
        Some("nbconvert") => convert(reader, command),
        _ => packed!(program("jupyter", Does::RunsCode)).read(reader, command),
    }
}

/// Each notebook runs in its own folder.
fn execute(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run_code(command.name);
    for word in &Args::parse(command.args, "--output -o").operands {
        if word.text().ends_with(".ipynb") {
            code::run_notebook(reader, word);
        }
    }
}

fn convert(reader: &mut Reader<'_>, command: Command<'_>) {
    if Args::parse(command.args, "").has("--execute --ExecutePreprocessor.enabled") {
        execute(reader, command);
    } else {
        reader.run_code(command.name);
    }
}

/// `papermill INPUT OUTPUT` runs where it is started, unless `--cwd` says otherwise.
fn papermill(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run_code(command.name);
    let args = Args::parse(command.args, "--cwd");
    // Some options take two values, so the notebooks are known by their names.
    let mut notebooks = args.operands.iter().filter(|word| word.text().ends_with(".ipynb"));
    let Some(input) = notebooks.next().map(|input| reader.absolute(input)) else { return };
    if let Some(output) = notebooks.next()
        && !output.text().contains("://")
    {
        reader.edit(output);
    }
    if let Some(directory) = args.value("--cwd") {
        reader.change_directory(directory);
    }
    if !args.has("--prepare-only --help-notebook") {
        code::read_file(reader, "ipython", &input, &[]);
    }
}

/// Quarto runs a document's chunks, but a Jupyter notebook's cells only if it is told to.
fn quarto(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if args.has("--no-execute") {
        return;
    }
    for notebook in notebooks_among(reader, &args.operands) {
        if args.has("--execute") || !notebook.text().ends_with(".ipynb") {
            code::run_notebook(reader, &notebook);
        }
    }
}

/// Reads the notebooks that one of pytest's plugins runs as tests.
pub(in crate::programs) fn run_as_tests(reader: &mut Reader<'_>, args: &Args) {
    if !args.has("--nbmake --nbval --nbval-lax") || args.has("--collect-only --co") {
        return;
    }
    for notebook in notebooks_among(reader, &args.operands) {
        if notebook.text().ends_with(".ipynb") {
            code::run_notebook(reader, &notebook);
        }
    }
}

/// The notebooks that are these paths or are under them. No path means the working directory.
fn notebooks_among(reader: &Reader<'_>, paths: &[Word]) -> Vec<Word> {
    let mut pending = VecDeque::from(paths.to_vec());
    if pending.is_empty() {
        pending.push_back(Word::new("."));
    }
    let mut notebooks = Vec::new();
    let mut searched = 0;
    while let Some(path) = pending.pop_front() {
        if code::is_notebook(&path) {
            notebooks.push(path);
        } else if searched < MOST_SEARCHED && reader.is_directory(&path) {
            searched += 1;
            for name in reader.names_in(&path).unwrap_or_default() {
                if !name.text().starts_with('.') && name.text() != "node_modules" {
                    pending.push_back(path.join(name.text()));
                }
            }
        }
    }
    notebooks
}
