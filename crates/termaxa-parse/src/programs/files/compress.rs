//! Compressors. Replacing a file by its compressed form loses nothing, so it counts as a rename.

use crate::programs::args::Args;
use crate::programs::table::Does::{Parsed, Reads};
use crate::programs::table::{Command, Program, program};
use crate::programs::words::{base_name, place_of, with_suffix};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Place, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "gzip gunzip pigz unpigz bzip2 bunzip2 pbzip2 xz unxz lzma unlzma lzip compress uncompress",
        Parsed(compress),
    )
    .valued("-S -T -p -b -F --suffix --threads --format"),
    program("zstd unzstd brotli lz4 unlz4", Parsed(compress))
        .valued("-o -D --output --output-dir-flat"),
    program("zcat gzcat bzcat xzcat zstdcat lz4cat", Parsed(print_expanded)),
    program("zless zmore zdiff zcmp", Reads),
];

/// The suffix that a program adds unless it is given another.
fn usual_suffix(program: &str) -> &'static str {
    match program.trim_start_matches("un") {
        "bzip2" | "bunzip2" | "pbzip2" => ".bz2",
        "xz" => ".xz",
        "lzma" => ".lzma",
        "lzip" => ".lz",
        "compress" => ".Z",
        "zstd" => ".zst",
        "brotli" => ".br",
        "lz4" => ".lz4",
        _ => ".gz",
    }
}

fn compress(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let format = args.value("-F --format").map_or(command.name, Word::text);
    let suffix = args.value("-S --suffix").map_or(usual_suffix(format), Word::text);
    let expands = command.name.contains("un") || args.has("-d --decompress --uncompress");
    let prints = args.has("-c --stdout --to-stdout") || args.files().next().is_none();
    if expands && prints {
        return print_expanded(reader, command, args);
    }
    for file in args.files() {
        if args.has("-c -t -l --stdout --to-stdout --test --list") {
            reader.read(file);
        } else if !reader.is_directory(file) {
            let name =
                if expands { expanded_name(file, suffix) } else { with_suffix(file, suffix) };
            convert(reader, command, args, file, &output_for(args, name));
            // The archive itself then says what the file is called.
            if expands && args.has("-N --name") {
                reader.edit_within(&file.join(".."));
            }
        } else if args.has("-r --recursive") {
            // Every file in it gets another name, so it is as changed as if it were moved.
            let directory = Word::new(file.text().trim_end_matches('/'));
            reader.rename(file, &with_suffix(&directory, suffix));
            reader.edit_within(file);
        }
    }
}

/// Notes which file the output comes from, so that an archiver down the pipe can list it.
fn print_expanded(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    Reads.report(reader, command, args);
    reader.stdout.file = match &args.operands[..] {
        [] => reader.scope.stdin.file.clone(),
        [only] => reader.file_behind(only),
        _ => None,
    };
}

/// Where the result goes, given the name that it would usually get.
fn output_for(args: &Args, usual: Word) -> Word {
    match (args.value("-o --output"), args.value("--output-dir-flat")) {
        (Some(file), _) => file.clone(),
        (None, Some(directory)) => directory.join(base_name(&usual)),
        (None, None) => usual,
    }
}

/// A program expands several formats, and knows each by its extension.
fn expanded_name(file: &Word, suffix: &str) -> Word {
    if let Some(stem) = file.text().strip_suffix(suffix) {
        return Word::new(stem);
    }
    let (stem, extension) = file.text().rsplit_once('.').unwrap_or_default();
    if listed("tgz taz tbz tbz2 txz tlz tzst", extension) {
        Word::new(format!("{stem}.tar"))
    } else if listed("gz z Z bz bz2 xz lzma lz zst lz4", extension) {
        Word::new(stem)
    } else {
        file.clone()
    }
}

fn convert(
    reader: &mut Reader<'_>,
    command: Command<'_>,
    args: &Args,
    input: &Word,
    output: &Word,
) {
    let usually_keeps = listed("zstd unzstd brotli lz4 unlz4", command.name);
    let keeps_input = args.has("-k --keep") || (usually_keeps && !args.has("--rm -j"));
    let is_device = place_of(reader, output) == Place::Device;
    // Without force, a compressor refuses to replace a file.
    let refuses = reader.own_entry(output).is_some() && !args.has("-f --force") && !is_device;
    if refuses {
        reader.read(input);
    } else if keeps_input {
        reader.read(input);
        reader.write(output, None);
    } else {
        reader.rename(input, output);
    }
}
