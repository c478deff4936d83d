//! The programs that execute Jupyter notebooks.

use crate::Word;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Program, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("jupyter", Does::Grammar(jupyter)),
    program("jupyter-execute jupyter-run", Does::Grammar(execute)),
    program("jupyter-nbconvert nbconvert jupytext", Does::Grammar(convert)),
    program("papermill", Does::Grammar(papermill)),
];

fn jupyter(reader: &mut Reader<'_>, command: Command<'_>) {
    match command.args.first().map(Word::text) {
        Some("execute" | "run") => execute(reader, command),
        Some("nbconvert") => convert(reader, command),
        _ => program("jupyter", Does::RunsCode).read(reader, command),
    }
}

/// Each notebook runs in its own folder.
fn execute(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run_code(command.name);
    for word in &Args::parse(command.args, "--output -o").operands {
        if word.text().ends_with(".ipynb") {
            let notebook = reader.absolute(word);
            reader.scoped(|reader| {
                let (folder, _) = notebook.text().rsplit_once('/').unwrap_or_default();
                reader.change_directory(&Word::new(format!("{folder}/")));
                code::read_file(reader, "ipython", &notebook, &[]);
            });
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
