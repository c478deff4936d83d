//! The outputs that a program's entry does not list, told by the names of their options.

use super::Command;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Entry, Word};

/// The names of the long options that say where output goes, in lower case and without dashes.
const OUTPUT_OPTIONS: &str = "out outdir outfile outpath outfolder output outputdir outputdirectory \
    outputfile outputpath outputfolder dest destdir destination destinationdir distdir distpath \
    sitedir builddir buildpath targetdir publishdir reportdir reportfile resultfile exportdir";
/// These name an output in many programs, and something else in many others.
const DOUBTFUL_OPTIONS: &str = "-o -O -out -output";

/// The values of the options whose names say that they are outputs, whichever program has them.
pub(super) fn named_outputs(words: &[Word]) -> Vec<Word> {
    let mut outputs = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let Some(option) = word.text().strip_prefix("--") else { continue };
        let (name, attached) = match option.split_once('=') {
            Some((name, value)) => (name, Some(Word::new(value))),
            None => (option, None),
        };
        if listed(OUTPUT_OPTIONS, &name.replace(['-', '_'], "").to_ascii_lowercase()) {
            outputs.extend(attached.or_else(|| words.get(at + 1).cloned()));
        }
    }
    outputs
}

/// Reports what a program that otherwise only looks is told to write over.
pub(super) fn report_unlisted(reader: &mut Reader<'_>, command: Command<'_>) {
    for output in named_outputs(command.args) {
        // `--output` as often names a format, and a project may have a folder of that name.
        let is_format = listed("json yaml text table csv tsv xml html", output.text());
        if !is_format && reader.entry(&output).is_some() {
            reader.write(&output, None);
        }
    }
    for pair in command.args.windows(2) {
        if listed(DOUBTFUL_OPTIONS, pair[0].text())
            && matches!(reader.entry(&pair[1]), Some(Entry::File { .. }))
        {
            // As project code it passes, and the file is saved first.
            return reader.run_code(command.name);
        }
    }
}
