//! What builders and generators have in common: a place for their output, and a way to start a project.

use super::Command;
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::words::{extension, place_of};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Entry, Place, Word};

/// The names of the long options that say where output goes, in lower case and without dashes.
const OUTPUT_OPTIONS: &str = "out outdir outfile outpath outfolder output outputdir outputdirectory \
    outputfile outputpath outputfolder dest destdir destination destinationdir distdir distpath \
    sitedir builddir buildpath targetdir publishdir reportdir exportdir";

/// Reports that a project tool runs, and what it is told to write over.
pub(super) fn run(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for output in named_outputs(command.args) {
        // The program's own entry may say more, and has then reported this already.
        let is_reported = args.options.iter().any(|(_, value)| value.as_ref() == Some(&output))
            && reader.effects_so_far().iter().any(|effect| effect.target().is_some());
        if !is_reported && reader.entry(&output).is_some() {
            build_into(reader, &output);
        }
    }
    if let Some(directory) = forced_new_project(command, args)
        && reader.is_directory(directory)
    {
        reader.overwrite_within(directory);
    }
}

/// The values of the options whose names say that they are outputs, whichever program has them.
fn named_outputs(words: &[Word]) -> Vec<Word> {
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

/// The directory of `TOOL new DIRECTORY --force` and its like.
fn forced_new_project<'a>(command: Command<'_>, args: &'a Args) -> Option<&'a Word> {
    let verbs = "new init create";
    let operands = if listed(verbs, command.last_name()) {
        &args.operands[..]
    } else if listed(verbs, args.operand(0)) {
        args.operands_after(1)
    } else {
        return None;
    };
    if args.is_on("--force --overwrite") { operands.last() } else { None }
}

/// Whether a change that project code makes here needs no effect of its own.
pub(in crate::programs) fn is_checkpointed(place: Place) -> bool {
    matches!(
        place,
        Place::Project | Place::WholeProject | Place::Rebuildable | Place::Temp | Place::Unresolved
    )
}

/// Reports a build's output where it lands beyond the project, or on a source file by mistake.
pub(in crate::programs) fn build_into(reader: &mut Reader<'_>, output: &Word) {
    let is_source = listed("c cc cpp h hpp go rs py swift java", extension(output));
    if is_checkpointed(place_of(reader, output)) && !is_source {
        return;
    }
    if reader.entry(output) == Some(Entry::Directory) {
        reader.edit(&output.join(&NAME_HOLE.to_string()));
    } else {
        reader.write(output, None);
    }
}
