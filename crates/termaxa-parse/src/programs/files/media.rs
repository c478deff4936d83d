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

/// ffmpeg's common options that take no value. Nearly all the others take one.
const FFMPEG_FLAGS: &str = "-y -n -an -vn -sn -dn -shortest -hide_banner -nostdin -nostats -stats";

/// Each word that is no option's value is an output.
fn ffmpeg(reader: &mut Reader<'_>, command: Command<'_>) {
    let last = command.args.iter().rposition(|word| !listed(FFMPEG_FLAGS, word.text()));
    for (at, word) in command.args.iter().enumerate().skip(1) {
        let before = command.args[at - 1].text();
        let is_value = before.starts_with('-') && !listed(FFMPEG_FLAGS, before);
        if before == "-i" {
            reader.read(word);
        } else if !word.text().starts_with('-') && (!is_value || last == Some(at)) {
            // The last word counts in any case, since it may follow a flag that is not listed.
            write_media(reader, command, word);
        }
    }
}

/// Without `-y`, ffmpeg will not overwrite a file.
fn write_media(reader: &mut Reader<'_>, command: Command<'_>, output: &Word) {
    if output.text().contains("://") {
        reader.resource(ResourceOp::Change, "ffmpeg", std::slice::from_ref(output));
    } else if has_word(command.args, "-y") || reader.entry(output).is_none() {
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
