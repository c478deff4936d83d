//! What builders and generators have in common: a place for their output, and a way to start a project.

use super::Command;
use super::outputs::named_outputs;
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::words::{extension, place_of};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Entry, Place, Word};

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
