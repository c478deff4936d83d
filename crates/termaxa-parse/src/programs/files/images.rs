//! Converters and optimisers of images.

use crate::Word;
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Edits, Grammar, Parsed, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::{base_name, numbered, unglob, with_new_ending, with_suffix};
use crate::reader::Reader;
use crate::text::listed;

pub(super) const PROGRAMS: &[Program] = &[
    program("identify", Reads).single_dash(),
    program("magick convert montage", Grammar(magick)),
    program("mogrify", Grammar(|reader, command| mogrify(reader, command.args))),
    program("optipng oxipng", Parsed(optimise)).single_dash().valued("-o -out --out -dir --dir"),
    program("jpegoptim", Parsed(optimise)).valued("-d --dest -m --max -S --size"),
    program("rsvg-convert cwebp dwebp qrencode", Reads).options(&[("-o --output", Opt::Writes)]),
    program("gifsicle", Reads)
        .options(&[("-o --output", Opt::Writes), ("-b --batch", Opt::Instead(Edits))]),
    program("pngquant", Parsed(pngquant))
        .valued("--ext -Q --quality -s --speed")
        .options(&[("-o --output", Opt::Writes)]),
    program("dot", Parsed(dot)).valued("-T -K -G -N -E").options(&[("-o --output", Opt::Writes)]),
    program("exiftool", Parsed(exiftool)).single_dash(),
    program("sips", Parsed(sips)).valued("-g -Z -r -f -o --getProperty --out"),
];

/// The last argument is the output. One such as `info:` or `png:-` names no file to write.
fn magick(reader: &mut Reader<'_>, command: Command<'_>) {
    let [first, .., last] = command.args else { return };
    if first.text() == "mogrify" {
        return mogrify(reader, &command.args[1..]);
    }
    for pair in command.args.windows(2) {
        if listed("-write +write", pair[0].text()) && names_a_file(&pair[1]) {
            reader.write(&image_file(&pair[1]), None);
        }
    }
    if listed("identify -list", first.text()) || !names_a_file(last) {
        reader.read(last);
    } else if first == last {
        reader.edit(&image_file(last));
    } else if let Some(series) = numbered(image_file(last).text()) {
        reader.edit(&series);
    } else {
        reader.write(&image_file(last), None);
    }
}

fn names_a_file(output: &Word) -> bool {
    !output.text().ends_with([':', '-']) && !output.text().starts_with("mpr:")
}

/// The file of `png8:icon.png` or `icon.png[0]`.
fn image_file(word: &Word) -> Word {
    let mut name = word.text();
    // A single letter is a drive.
    if let Some((format, file)) = name.split_once(':')
        && format.len() > 1
        && format.chars().all(|c| c.is_ascii_alphanumeric())
    {
        name = file;
    }
    if name.ends_with(']')
        && let Some((file, _)) = name.rsplit_once('[')
    {
        name = file;
    }
    Word::new(name).written_as(&word.written())
}

/// It changes each image in place, unless it is given another folder or another format.
fn mogrify(reader: &mut Reader<'_>, words: &[Word]) {
    let args = Args::single_dash(words, "-path -format");
    for image in images_among(reader, &args.operands) {
        let mut output = image.clone();
        if let Some(directory) = args.value("-path") {
            output = directory.join(base_name(&image));
        }
        if let Some(format) = args.value("-format") {
            output = with_new_ending(&output, &format!(".{}", format.text()));
        }
        if output == image { reader.edit(&image) } else { reader.write(&output, None) }
    }
}

/// The operands that are images, where others are the values of options that are not listed.
fn images_among(reader: &Reader<'_>, operands: &[Word]) -> Vec<Word> {
    let mut images = Vec::new();
    for (at, word) in operands.iter().enumerate() {
        let is_last = at + 1 == operands.len();
        if reader.entry(word).is_some() {
            images.push(word.clone());
        } else if is_last || word.text().contains("*.") {
            images.push(unglob(word));
        }
    }
    images
}

/// It works in place, unless it is given a file or a folder to write to.
fn optimise(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(output) = args.value("-out --out") {
        reader.write(output, None);
    } else if let Some(directory) = args.value("-dir --dir -d --dest") {
        for file in args.files() {
            reader.write(&directory.join(base_name(file)), None);
        }
    } else {
        Edits.report(reader, command, args);
    }
}

/// Only with `--force` does it write over a file.
fn pngquant(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    Reads.report(reader, command, args);
    if !args.has("-f --force") || args.has("-o --output") {
        return;
    }
    let ending = args.value("--ext").map_or("-fs8.png", Word::text);
    for file in images_among(reader, &args.operands) {
        let output = with_new_ending(&file, ending);
        if output.text() == file.text() { reader.edit(&file) } else { reader.write(&output, None) }
    }
}

/// With `-O`, each output is named after its input.
fn dot(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    Reads.report(reader, command, args);
    if args.has("-O") {
        for file in args.files() {
            reader.edit(&with_suffix(file, &format!(".{NAME_HOLE}")));
        }
    }
}

fn sips(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if let Some(output) = args.value("-o --out") {
        reader.write(output, None);
    } else if args.has("-g --getProperty") {
        Reads.report(reader, command, args);
    } else {
        for image in images_among(reader, &args.operands) {
            reader.edit(&image);
        }
    }
}

/// It writes when a tag is given a value, or copied from another.
fn exiftool(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let mut words = command.args.iter().map(Word::text);
    let sets_tag = words.any(|word| word.starts_with('-') && word.contains(['=', '<']));
    let does = if sets_tag || args.has("-tagsFromFile -TagsFromFile") { Edits } else { Reads };
    does.report(reader, command, args);
    // These replace or remove files beside each image.
    if args.has("-w! -W! -delete_original -delete_original! -restore_original") {
        for image in images_among(reader, &args.operands) {
            if reader.is_directory(&image) {
                reader.edit_within(&image);
            } else {
                reader.edit(&with_new_ending(&image, &format!(".{NAME_HOLE}")));
            }
        }
    }
}
