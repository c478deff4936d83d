//! Converters of documents. Many write beside their input unless they are told where.

use crate::Word;
use crate::model::word::NAME_HOLE;
use crate::programs::args::Args;
use crate::programs::table::Does::{Parsed, Reads, RunsCode};
use crate::programs::table::{Command, Opt, Program, harmless, program};
use crate::programs::words::{base_name, with_new_ending, with_suffix};
use crate::reader::Reader;
use crate::text::listed;

/// The options of Poppler's tools that take a value.
const POPPLER_VALUED: &str = "-f -l -r -rx -ry -x -y -W -H -sz -enc -eol -opw -upw -fixed \
    -colspacing -scale-to -scale-to-x -scale-to-y -jpegopt -tiffcompression -aa -aaVector \
    -freetype -thinlinemode -sep";
const POPPLER_FLAGS: &str = "-q -layout -raw -nopgbrk -nodiag -htmlmeta -bbox -bbox-layout -tsv \
    -png -jpeg -tiff -mono -gray -singlefile -cropbox -all -j -p -list";

pub(super) const PROGRAMS: &[Program] = &[
    program("pdfinfo pdffonts", Reads).single_dash(),
    program("pdftotext", Parsed(pdf_to_text))
        .single_dash()
        .valued(POPPLER_VALUED)
        .flags(POPPLER_FLAGS),
    program("pdftoppm pdfimages", Parsed(write_under_prefix))
        .single_dash()
        .valued(POPPLER_VALUED)
        .flags(POPPLER_FLAGS),
    program("tesseract", Parsed(write_under_prefix)).valued("-l -c --psm --oem --dpi"),
    program("qpdf", RunsCode),
    program("pandoc", Reads).options(&[("-o --output --log --extract-media", Opt::Writes)]),
    program("textutil", Parsed(textutil))
        .single_dash()
        .valued("-convert -cat -output -extension -format -encoding -inputencoding -font -fontsize")
        .flags("-info -stdout -stdin -strip -noload -nostore"),
    program("soffice libreoffice", Parsed(office))
        .valued("--convert-to --outdir")
        .flags("--headless --invisible --norestore --nologo")
        .options(&[harmless("--version")]),
];

fn pdf_to_text(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let Some(input) = args.operands.first() else { return };
    reader.read(input);
    match args.operands.get(1) {
        Some(output) if output.text() != "-" => reader.write(output, None),
        None if input.text() != "-" => reader.write(&with_new_ending(input, ".txt"), None),
        _ => {}
    }
}

/// The second operand is how the names of the outputs start.
fn write_under_prefix(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some(input) = args.operands.first() else { return };
    reader.read(input);
    if let Some(prefix) = args.operands.get(1)
        && !listed("- stdout", prefix.text())
    {
        let is_one_file = command.name == "tesseract" || args.has("-singlefile");
        let separator = if is_one_file { '.' } else { '-' };
        reader.edit(&with_suffix(prefix, &format!("{separator}{NAME_HOLE}")));
    }
}

fn textutil(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    Reads.report(reader, command, args);
    let Some(format) = args.value("-convert -cat") else { return };
    let ending = format!(".{}", args.value("-extension").unwrap_or(format).text());
    if args.has("-stdout") {
        return;
    }
    if let Some(output) = args.value("-output") {
        reader.write(output, None);
    } else if args.has("-cat") {
        reader.write(&Word::new(format!("out{ending}")), None);
    } else {
        for file in args.files() {
            reader.write(&with_new_ending(file, &ending), None);
        }
    }
}

/// It counts as project code, since it may run a document's macros.
fn office(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    let Some(format) = args.value("--convert-to") else { return };
    let ending = format!(".{}", format.text().split(':').next().unwrap_or_default());
    let directory = args.value("--outdir").cloned().unwrap_or_else(|| Word::new("."));
    for file in args.files() {
        reader.write(&with_new_ending(&directory.join(base_name(file)), &ending), None);
    }
}
