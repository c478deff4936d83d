//! Jupyter notebooks, whose cells of code are read as one script.

use serde::Deserialize;

use super::{Code, Language, ipython};
use crate::limits::Limit;
use crate::model::word::{escape, unescape};
use crate::reader::Reader;
use crate::{Cause, Word, languages};

/// A notebook holds its outputs too, so it may be much longer than a script.
const MAX_NOTEBOOK_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    source: Source,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    kernelspec: Kernel,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Kernel {
    language: String,
}

/// Reads what a notebook's kernel would run. One that cannot be parsed is not run either.
pub(super) fn read(reader: &mut Reader<'_>, file: &Word) {
    let Some(bytes) = content_of(reader, file) else { return };
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let Ok(notebook) = serde_json::from_slice::<Notebook>(json) else { return };
    let mut cells = Vec::new();
    for cell in notebook.cells.into_iter().filter(|cell| cell.cell_type == "code") {
        let source = match cell.source {
            Source::Whole(text) => text,
            Source::Lines(lines) => lines.concat(),
        };
        cells.push(escape(source.as_bytes()).into_owned());
    }
    let is_affordable = reader.spend(cells.iter().map(String::len).sum());
    if !is_affordable {
        return;
    }

    let kernel = notebook.metadata.kernelspec.language.to_lowercase();
    let (language, text) = match kernel.as_str() {
        "bash" | "sh" => return languages::bash::read(reader, &cells.join("\n"), &[]),
        "" | "python" | "python3" => (Language::Python, ipython::to_python(&cells)),
        "javascript" | "typescript" => (Language::TypeScript, cells.join("\n")),
        other => (Language::of(other, None), cells.join("\n")),
    };
    reader.scope.code_files.push(reader.absolute(file));
    Code { language, file: Some(file), args: &[], import: None }.read(reader, &text);
}

fn content_of(reader: &mut Reader<'_>, file: &Word) -> Option<Vec<u8>> {
    if !reader.is_too_long(file) {
        return Some(unescape(&reader.text_of(file)?));
    }
    let bytes = reader.world.read(&reader.path(file)?, MAX_NOTEBOOK_BYTES);
    if bytes.is_none() {
        reader.unknown(Cause::Limit(Limit::ScriptBytes));
    }
    bytes
}
