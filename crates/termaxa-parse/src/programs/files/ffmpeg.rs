//! ffmpeg, whose outputs are the words that are no option's value.

use crate::programs::table::Does::{Grammar, Reads};
use crate::programs::table::{Command, Opt, Program, program};
use crate::programs::words::{extension, has_word, numbered};
use crate::reader::{Reader, Source};
use crate::text::listed;
use crate::{ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("ffmpeg", Grammar(ffmpeg)),
    program("ffprobe", Reads).single_dash().options(&[("-o", Opt::Writes)]),
    program("mediainfo", Reads).single_dash().options(&[("--LogFile --logfile", Opt::Writes)]),
];

/// The options that take no value. Each has a twin that starts with `-no`.
const FLAGS: &str = "y n an vn sn dn shortest hide_banner stdin stats report re copyts start_at_zero \
    copyinkf autorotate autoscale accurate_seek bitexact xerror benchmark benchmark_all debug_ts \
    dump hex vstats psnr ignore_unknown copy_unknown recast_media fix_sub_duration find_stream_info \
    force_fps auto_conversion_filters";

fn ffmpeg(reader: &mut Reader<'_>, command: Command<'_>) {
    let last = command.args.iter().rposition(|word| !is_flag(word.text()));
    for (at, word) in command.args.iter().enumerate().skip(1) {
        let before = command.args[at - 1].text();
        let is_value = before.starts_with('-') && before != "-" && !is_flag(before);
        // The last word may follow a flag that is newer than the list.
        let is_last_file = last == Some(at) && looks_like_file(word);
        if before == "-i" {
            reader.read(word);
        } else if listed("-progress -vstats_file", before) {
            if !is_pipe(word) && !word.text().contains("://") {
                reader.write(word, None);
            }
        } else if !word.text().starts_with('-') && (!is_value || is_last_file) {
            write_output(reader, command, word);
        }
    }
}

fn is_flag(word: &str) -> bool {
    let Some(name) = word.strip_prefix('-') else { return false };
    listed(FLAGS, name) || name.strip_prefix("no").is_some_and(|name| listed(FLAGS, name))
}

fn is_pipe(word: &Word) -> bool {
    word.text() == "-" || word.text().starts_with("pipe:")
}

fn looks_like_file(word: &Word) -> bool {
    !word.text().contains('=') && extension(word).contains(|c: char| c.is_ascii_alphabetic())
}

fn write_output(reader: &mut Reader<'_>, command: Command<'_>, output: &Word) {
    if is_pipe(output) {
        return;
    }
    if output.text().contains("://") {
        return reader.resource(ResourceOp::Change, "ffmpeg", std::slice::from_ref(output));
    }
    let file = output.text().strip_prefix("file:").map_or_else(|| output.clone(), Word::new);
    if let Some(series) = numbered(file.text()) {
        // It never asks about the files of a series.
        reader.edit(&series);
    } else if reader.entry(&file).is_none() || may_overwrite(reader, command) {
        reader.write(&file, None);
    }
}

/// Without `-y` it asks first, and its input may say yes.
fn may_overwrite(reader: &Reader<'_>, command: Command<'_>) -> bool {
    let uses_pipe = command.args.iter().any(is_pipe);
    let may_be_answered = reader.scope.stdin.source != Source::None
        && !uses_pipe
        && !has_word(command.args, "-n -nostdin");
    has_word(command.args, "-y") || may_be_answered
}
