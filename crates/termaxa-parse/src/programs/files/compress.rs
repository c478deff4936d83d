//! Compressors. A file that gives way to its compressed twin is renamed: nothing is lost.

use crate::programs::args::Args;
use crate::programs::table::Does::{Parsed, Reads};
use crate::programs::table::{Command, Program, program};
use crate::reader::{Last, Reader};
use crate::{Place, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "gzip gunzip pigz unpigz bzip2 bunzip2 pbzip2 xz unxz lzma unlzma lzip compress uncompress",
        Parsed(compress),
    )
    .valued("-S -T -p -b --suffix --threads"),
    program("zstd unzstd brotli lz4 unlz4", Parsed(compress)).valued("-o -D --output"),
    program("zcat gzcat bzcat xzcat zstdcat lz4cat zless zmore zdiff zcmp", Reads),
];

/// The suffix that a program adds, and whether it keeps its input unless told otherwise.
fn habits(name: &str) -> (&'static str, bool) {
    match name.trim_start_matches("un") {
        "bzip2" | "bunzip2" | "pbzip2" => (".bz2", false),
        "xz" => (".xz", false),
        "lzma" => (".lzma", false),
        "lzip" => (".lz", false),
        "compress" => (".Z", false),
        "zstd" => (".zst", true),
        "brotli" => (".br", true),
        "lz4" => (".lz4", true),
        _ => (".gz", false),
    }
}

fn compress(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let (usual_suffix, usually_keeps) = habits(command.name);
    let suffix = args.value("-S --suffix").map_or(usual_suffix, Word::text);
    let expands = command.name.contains("un") || args.has("-d --decompress --uncompress");
    let keeps = args.has("-k --keep") || usually_keeps && !args.has("--rm -j");
    for file in args.files(0) {
        if args.has("-c -t -l --stdout --to-stdout --test --list") {
            reader.read(file);
            continue;
        } else if reader.is_directory(file) {
            if args.has("-r --recursive") {
                // Every file in it gets another name, so it is as changed as if it were moved.
                reader
                    .rename(file, &Word::new([file.text().trim_end_matches('/'), suffix].concat()));
                reader.edit_within(file);
            }
            continue;
        }
        let twin = Word::new(match (expands, file.text().strip_suffix(".tgz")) {
            (true, Some(stem)) => format!("{stem}.tar"),
            (true, None) => file.text().strip_suffix(suffix).unwrap_or(file.text()).to_owned(),
            (false, _) => [file.text(), suffix].concat(),
        });
        let output = args.value("-o --output").unwrap_or(&twin);
        let is_device = reader.target(output, Last::Follow).place == Place::Device;
        if reader.own_entry(output).is_some() && !args.has("-f --force") && !is_device {
            reader.read(file);
        } else if keeps {
            reader.read(file);
            reader.write(output, None);
        } else {
            reader.rename(file, output);
        }
    }
}
