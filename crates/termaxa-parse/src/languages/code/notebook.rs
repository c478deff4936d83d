//! Jupyter notebooks, and R Markdown and Quarto documents. Their code is read as one script.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Code, Language, ipython};
use crate::limits::Limit;
use crate::model::word::{escape, unescape};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, Word, languages};

/// A notebook holds its outputs too, so it may be much longer than a script.
const MAX_NOTEBOOK_BYTES: usize = 64 << 20;
const CHUNK_LANGUAGES: &str = "r python julia bash sh zsh ruby perl node";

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

pub(super) fn is_markdown(file: &Word) -> bool {
    let name = file.text().to_ascii_lowercase();
    name.ends_with(".rmd") || name.ends_with(".qmd")
}

/// Reads what a notebook's kernel would run. One that cannot be parsed is not run either.
pub(super) fn read(reader: &mut Reader<'_>, file: &Word) {
    let Some(bytes) = content_of(reader, file) else { return };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    reader.scope.code_files.push(reader.absolute(file));
    if is_markdown(file) {
        for (language, chunks) in chunks_by_language(&escape(bytes)) {
            read_cells(reader, file, &language, &chunks);
        }
        return;
    }
    let Ok(notebook) = serde_json::from_slice::<Notebook>(bytes) else { return };
    let mut cells = Vec::new();
    for cell in notebook.cells.into_iter().filter(|cell| cell.cell_type == "code") {
        let source = match cell.source {
            Source::Whole(text) => text,
            Source::Lines(lines) => lines.concat(),
        };
        cells.push(escape(source.as_bytes()).into_owned());
    }
    read_cells(reader, file, &notebook.metadata.kernelspec.language.to_lowercase(), &cells);
}

fn read_cells(reader: &mut Reader<'_>, file: &Word, kernel: &str, cells: &[String]) {
    let is_affordable = reader.spend(cells.iter().map(String::len).sum());
    if !is_affordable {
        return;
    }
    let (language, text) = match kernel {
        "bash" | "sh" | "zsh" => return languages::bash::read(reader, &cells.join("\n"), &[]),
        "" | "python" | "python3" => (Language::Python, ipython::to_python(cells)),
        "javascript" | "typescript" => (Language::TypeScript, cells.join("\n")),
        other => (Language::of(other, None), cells.join("\n")),
    };
    Code { language, file: Some(file), args: &[], import: None }.read(reader, &text);
}

/// The chunks of a document that are run. A fence without braces only shows its code.
fn chunks_by_language(document: &str) -> BTreeMap<String, Vec<String>> {
    let mut chunks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut lines = document.lines();
    while let Some(line) = lines.next() {
        let Some(fence) = line.trim_start().strip_prefix("```") else { continue };
        let Some(header) = fence.trim_start_matches(['`', ' ']).strip_prefix('{') else { continue };
        let indent = &line[..line.len() - line.trim_start().len()];
        let body = lines.by_ref().take_while(|line| !line.trim_start().starts_with("```"));
        let body: Vec<_> = body.map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();

        let language = header.split([' ', ',', '}']).next().unwrap_or_default().to_lowercase();
        let is_off = header.replace(' ', "").contains("eval=F")
            || body.iter().any(|line| line.trim() == "#| eval: false");
        if listed(CHUNK_LANGUAGES, &language) && !is_off {
            chunks.entry(language).or_default().push(body.join("\n"));
        }
    }
    chunks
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
