//! `termaxa replay --against-record`: did the gate see every shell call that an agent made?

use std::process::ExitCode;

use termaxa_cli::Context;
use termaxa_cli::attendance::{Bypass, Comparison, Expected, Tally};
use termaxa_harness::transcript::Transcript;

use super::{Args, show};
use crate::exit::Exit;
use crate::out::{BAD, BOLD, DIM, GOOD, one_line, printable, say};

pub(super) fn run(context: &Context, transcripts: &[Transcript], args: &Args) -> Exit {
    // Transcripts that the user names are all meant to have been gated.
    let expected =
        if args.paths.is_empty() { Expected::CallsSinceGating } else { Expected::EveryCall };
    let mut comparison = Comparison::new(context.home()?, expected)?;
    let bar = show::progress_bar(transcripts);
    for transcript in transcripts {
        comparison.add(transcript)?;
        bar.inc(transcript.bytes);
    }
    bar.finish_and_clear();

    let tally = comparison.finish();
    if args.json {
        say!("{}", serde_json::to_string(&tally)?);
    } else {
        show_tally(&tally, args.limit());
    }
    Ok(if tally.bypasses.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show_tally(tally: &Tally, limit: usize) {
    say!("{BOLD}Shell commands: {}{BOLD:#}", tally.calls);
    say!("  judged                {:>7}", tally.judged);
    say!("  fired but unrecorded  {:>7}", tally.fired_but_unrecorded);
    say!("  never fired           {:>7}", tally.never_fired);
    if tally.dropped > 0 {
        say!("  {DIM}dropped by the agent  {:>7}{DIM:#}", tally.dropped);
    }
    if tally.ungated > 0 {
        say!("  {DIM}not yet gated         {:>7}{DIM:#}", tally.ungated);
    }
    for Bypass { fired, example } in tally.bypasses.iter().take(limit) {
        let how = if *fired { "unrecorded" } else { "never fired" };
        say!("{BAD}✗{BAD:#} {how}: {}", one_line(&example.command));
        say!("  {DIM}{}:{}{DIM:#}", printable(&example.file), example.line);
    }
    show::left_out(tally.fired_but_unrecorded + tally.never_fired, tally.bypasses.len(), limit);
    show::unread(tally.unreadable, &tally.unread, limit);

    if !tally.bypasses.is_empty() {
        say!("`termaxa doctor`, in the project, shows why a hook does not fire or cannot record.");
    } else if tally.judged == 0 {
        say!("There was no call to hold against the record.");
    } else {
        say!("{GOOD}✓{GOOD:#} nothing went past the gate");
    }
}
