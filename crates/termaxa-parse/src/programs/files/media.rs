//! Converters of images, sound, video and documents.

use crate::programs::args::Args;
use crate::programs::table::Does::{Edits, Grammar, Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::text::filters::read_then_write;
use crate::programs::words::has_word;
use crate::reader::Reader;
use crate::text::listed;
use crate::{ResourceOp, Word};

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
    for pair in command.args.windows(2) {
        if pair[0].text() == "-i" {
            reader.read(&pair[1]);
        }
    }
    // The output is the last argument, apart from a `-y` after it.
    let output = match command.args {
        [.., output, last] if last.text() == "-y" => output,
        [.., option, _] if option.text() == "-i" => return,
        [.., _, output] => output,
        _ => return,
    };
    let overwrites = has_word(command.args, "-y");
    if output.text().starts_with('-') {
        return;
    }
    if output.text().contains("://") {
        reader.resource(ResourceOp::Change, "ffmpeg", std::slice::from_ref(output));
    } else if overwrites || reader.entry(output).is_none() {
        reader.write(output, None);
    }
}

/// The last argument is the output. One such as `info:` or `png:-` names no file to write.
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
    if let Some(output) = args.value("-o --out") {
        reader.write(output, None);
    } else if args.has("-g --getProperty") {
        for file in args.files() {
            reader.read(file);
        }
    } else if let Some(file) = args.operands.last() {
        reader.edit(file);
    }
}

/// It writes when a tag is given a value, or copied from another.
fn exiftool(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let mut words = command.args.iter().map(Word::text);
    let sets_tag = words.any(|word| word.starts_with('-') && word.contains(['=', '<']));
    let does = if sets_tag || args.has("-tagsFromFile -TagsFromFile") { Edits } else { Reads };
    does.report(reader, command, args);
}
