//! Printing the results as a Markdown table.

use std::time::Duration;

use super::measure::{Bytes, Profile};

/// What a figure should be.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// It is only reported.
    None,
    AtMost(f64),
    AtLeast(f64),
}

pub(super) fn print_heading() {
    println!("| Row | Measured | Figure | Target |\n|---|---|---|---|");
}

pub(super) fn print_time_ratio(what: &str, [ours, baseline]: [Duration; 2], target: Target) {
    let measured = format!("{ours:.2?} / {baseline:.2?}");
    print_row(what, &measured, ours.div_duration_f64(baseline), "×", target);
}

pub(super) fn print_memory_ratio(what: &str, [ours, baseline]: [Bytes; 2], target: Target) {
    print_row(what, &format!("{ours} / {baseline}"), ours.ratio_to(baseline), "×", target);
}

/// Prints a run's peak memory, against a target in megabytes.
pub(super) fn print_peak(what: &str, profile: Profile, target: Target) {
    let measured = format!("in {:.1?}", profile.time);
    print_row(what, &measured, profile.memory.megabytes(), " MB", target);
}

pub(super) fn print_row(what: &str, measured: &str, figure: f64, unit: &str, target: Target) {
    let (target, is_met) = match target {
        Target::None => (String::new(), true),
        Target::AtMost(most) => (format!("≤ {most}{unit}"), figure <= most),
        Target::AtLeast(least) => (format!("≥ {least}{unit}"), figure >= least),
    };
    let decimals = if figure < 100.0 { 2 } else { 0 };
    let verdict = if is_met { "" } else { ", **missed**" };
    println!("| {what} | {measured} | {figure:.decimals$}{unit} | {target}{verdict} |");
}

/// A count, with its thousands set apart.
pub(super) fn grouped(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", grouped(count / 1000), count % 1000)
    }
}
