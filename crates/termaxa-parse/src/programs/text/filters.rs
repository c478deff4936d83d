//! Programs that read text and print it, whole or changed, and the options by which they write.

use crate::model::word::HOLE;
use crate::programs::args::Args;
use crate::programs::manuals::inspectors;
use crate::programs::table::Does::{Edits, Grammar, Nothing, Parsed, Reads, RunsCode};
use crate::programs::table::{Command, Opt, Program, program};
use crate::reader::{Reader, Source, Stream};
use crate::text::listed;
use crate::{Word, limits};

pub(super) const PROGRAMS: &[Program] = &[
    program("cat gcat", Parsed(cat)),
    program("head tail ghead gtail tac", Parsed(select))
        .valued("-n -c -s --lines --bytes --pid --sleep-interval"),
    program("sort gsort shuf", Grammar(sort)),
    program("uniq", Parsed(uniq)).manual(&inspectors::UNIQ),
    program("cut", Reads).manual(&inspectors::CUT),
    program("tr gtr", Nothing),
    program("gron htmlq pup icdiff h5dump h5ls ncdump", Reads),
    program("mlr", Reads).options(&[("-I", Opt::Instead(Edits))]).subcommands(&[WRITES_PIECES]),
    program("xsv qsv", Reads)
        .options(&[("-o --output", Opt::Writes)])
        .subcommands(&[WRITES_PIECES]),
    program(
        "csvlook csvcut csvstat csvgrep csvsort csvjoin csvjson csvstack csvformat in2csv",
        Reads,
    ),
    program("nl", Reads).manual(&inspectors::NL),
    program(
        "wc rev fold fmt pr expand unexpand paste join comm column colrm col tsort look ptx numfmt \
         od hexdump hexyl strings cmp diff diff3 colordiff diffstat wdiff pv envsubst \
         md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum b3sum cksum sum \
         xxhsum crc32 base32 basenc cloc tokei scc glow mdcat pygmentize",
        Reads,
    ),
    program("base64 gbase64", Reads)
        .valued("-w -b --wrap")
        .options(&[("-o --output", Opt::Writes)]),
    program("iconv sdiff", Reads)
        .valued("-f -t --from-code --to-code")
        .abbreviated()
        .options(&[("-o --output", Opt::Writes)]),
    program("xxd", Parsed(read_then_write))
        .single_dash()
        .valued("-c -g -l -o -s -n -R -cols -groupsize -len -offset -seek -skip -name"),
    program("dos2unix unix2dos mac2unix", Edits)
        .options(&[("-i --info -O --to-stdout", Opt::Instead(Reads))]),
    program("jq gojq jaq", Grammar(jq)),
    program("yq tomlq xq", Parsed(yq))
        .valued("-o -p -I -s --output-format --input-format --indent --from-file --expression"),
    program("xmllint xsltproc", Reads)
        .single_dash()
        .valued("--xpath --schema --encode")
        .options(&[("-o --output", Opt::Writes)]),
    program("sd", Parsed(sd)).valued("-f -n --flags --max-replacements"),
];

/// These name their outputs after the data.
const WRITES_PIECES: Program = program("split partition tee", RunsCode);

/// Reports that these files are read, and gives their text in a row, or else standard input.
fn read_input<'a>(reader: &mut Reader<'_>, files: impl Iterator<Item = &'a Word>) -> Stream {
    let files: Vec<_> = files.collect();
    if files.iter().all(|file| file.text() == "-") {
        return reader.scope.stdin.clone();
    }
    for file in &files {
        if file.text() != "-" {
            reader.read(file);
        }
    }
    let mut text = String::new();
    let mut source = Source::Local;
    for file in files {
        // A pipe's text is at hand, while a file's costs a read from the disk.
        let is_at_hand = file.text() == "-" || file.text().starts_with("/dev/");
        if is_at_hand || (text.len() < limits::SCRIPT_BYTES && reader.looks_closely()) {
            let part = reader.stream_of(file);
            text += &part.text;
            if part.source == Source::Download {
                source = Source::Download;
            }
        } else {
            text.push(HOLE);
        }
    }
    Stream { text: text.into(), source, file: None }
}

fn cat(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let input = read_input(reader, args.operands.iter());
    if args.options.is_empty() {
        reader.stdout = input;
        if let [only] = &args.operands[..] {
            reader.stdout.file = reader.file_behind(only);
        }
    }
}

/// A filter that only drops or reorders lines prints, at most, all of its input.
fn select(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let files = args.operands.iter().filter(|file| !file.text().starts_with('+'));
    let input = read_input(reader, files);
    if !args.has("-c --bytes") {
        reader.stdout = input;
    }
}

fn sort(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = if command.name == "shuf" {
        let valued = "-o -n -i --output --head-count --input-range --random-source";
        Args::abbreviated(command.args, valued, "")
    } else {
        Args::parse_with(command.args, inspectors::SORT.syntax())
    };
    for program in args.values("--compress-program") {
        reader.run(std::slice::from_ref(program));
    }
    let input = match command.name {
        "shuf" if args.has("-e -i --echo --input-range") => Stream::unknown(),
        _ => read_input(reader, args.operands.iter()),
    };
    let drops_lines = command.name == "shuf" && args.has("-n --head-count");
    match args.value("-o --output") {
        // Sorting a file into itself keeps its lines.
        Some(file) if args.operands.contains(file) && !drops_lines => reader.edit(file),
        Some(file) => reader.write(file, None),
        None => reader.stdout = input,
    }
}

fn uniq(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let input = read_input(reader, args.operands.iter().take(1));
    for file in args.files_after(1) {
        reader.write(file, None);
    }
    if !args.has("-c --count") {
        reader.stdout = input;
    }
}

/// For a program whose second operand is its output.
fn read_then_write(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if let Some(input) = args.operands.first() {
        reader.read(input);
    }
    if let Some(output) = args.files_after(1).next() {
        reader.write(output, None);
    }
}

fn jq(reader: &mut Reader<'_>, command: Command<'_>) {
    let mut rest = Vec::new();
    let mut words = command.args.iter();
    // These options take two words: a variable's name, and then its value or its file.
    while let Some(word) = words.next() {
        match word.text() {
            "--arg" | "--argjson" => {
                words.nth(1);
            }
            "--slurpfile" | "--rawfile" => {
                if let Some(file) = words.nth(1) {
                    reader.read(file);
                }
            }
            _ => rest.push(word.clone()),
        }
    }
    let args = Args::parse(&rest, "-L --indent");
    if args.has("-i --in-place") {
        for file in args.files_after(1) {
            reader.edit(file);
        }
    } else if !args.has("--args --jsonargs") {
        let has_filter_operand = !args.has("-f --from-file");
        let first_file = if has_filter_operand { 1 } else { 0 };
        for file in args.files_after(first_file) {
            reader.read(file);
        }
    }
}

fn yq(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let has_verb = listed("e eval ea eval-all", args.operand(0));
    let mut first_file = if has_verb { 1 } else { 0 };
    // The expression may be left out, so an operand that names a file is not one.
    if !args.has("--from-file --expression")
        && let Some(first) = args.operands.get(first_file)
        && (reader.entry(first).is_none() || reader.is_directory(first))
    {
        first_file += 1;
    }
    for file in args.files_after(first_file) {
        if args.has("-i --inplace --in-place") {
            reader.edit(file);
        } else {
            reader.read(file);
        }
    }
    if args.has("-s --split-exp") {
        reader.edit_within(&Word::new("."));
    }
}

/// Its first two operands are the pattern and the replacement.
fn sd(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    for file in args.files_after(2) {
        if args.has("-p --preview") {
            reader.read(file);
        } else {
            reader.edit(file);
        }
    }
}
