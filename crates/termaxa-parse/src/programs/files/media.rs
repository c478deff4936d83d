//! Converters of images, sound, video and documents.

use crate::ResourceOp;
use crate::programs::args::Args;
use crate::programs::table::Does::{Edits, Grammar, Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::text::filters::read_then_write;
use crate::reader::Reader;
use crate::text::listed;

pub(super) const PROGRAMS: &[Program] = &[
    program("ffprobe identify mediainfo pdfinfo pdffonts", Reads).single_dash(),
    program("ffmpeg", Grammar(ffmpeg)),
    program("magick convert montage", Grammar(magick)),
    program("mogrify optipng oxipng jpegoptim", Edits).single_dash(),
    program("pdftotext pdftoppm", Parsed(read_then_write)).single_dash().valued("-f -l -r"),
    program("pandoc rsvg-convert cwebp dwebp pngquant gifsicle dot qrencode", Reads)
        .options(&[("-o --output", Opt::Writes)]),
    program("exiftool", Parsed(exiftool)).single_dash(),
    program("sips", Parsed(sips)).valued("-g -Z -r -f -o --getProperty --out"),
];

/// Without `-y` it will not overwrite its output.
fn ffmpeg(reader: &mut Reader<'_>, command: Command<'_>) {
    for pair in command.args.windows(2).filter(|pair| pair[0].text() == "-i") {
        reader.read(&pair[1]);
    }
    let [.., before, output] = command.args else { return };
    let (before, output) = if output.text() == "-y" { (output, before) } else { (before, output) };
    let overwrites = command.args.iter().any(|word| word.text() == "-y");
    if before.text() == "-i" || output.text().starts_with('-') {
        return;
    }
    if output.text().contains("://") {
        reader.resource(ResourceOp::Change, "ffmpeg", std::slice::from_ref(output));
    } else if overwrites || reader.entry(output).is_none() {
        reader.write(output, None);
    }
}

fn magick(reader: &mut Reader<'_>, command: Command<'_>) {
    let [first, .., last] = command.args else { return };
    if listed("identify -list", first.text()) || last.text().ends_with([':', '-']) {
        reader.read(last);
    } else if first.text() == "mogrify" || first == last {
        reader.edit(last);
    } else {
        reader.write(last, None);
    }
}

fn sips(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    match args.value("-o --out") {
        Some(output) => reader.write(output, None),
        None if args.has("-g --getProperty") => args.files(0).for_each(|file| reader.read(file)),
        None => args.operands.last().into_iter().for_each(|file| reader.edit(file)),
    }
}

/// It writes when a tag is given a value, or copied from another.
fn exiftool(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let writes = command
        .args
        .iter()
        .any(|word| word.text().starts_with('-') && word.text().contains(['=', '<']));
    if writes || args.has("-tagsFromFile -TagsFromFile") { Edits } else { Reads }
        .report(reader, command, args);
}
