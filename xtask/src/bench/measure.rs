//! Timing a process, and printing a row of the table.

use std::fmt;
use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// A process that is yet to be started, with its input.
pub(super) struct Job {
    pub(super) command: Command,
    pub(super) stdin: String,
}

impl Job {
    /// From its start to its exit, whatever its status.
    pub(super) fn time(self) -> Result<Duration> {
        Ok(self.run()?.0)
    }

    /// Its stdout. It must end with status 0.
    pub(super) fn succeed(self) -> Result<String> {
        let name = format!("{:?}", self.command.get_program());
        let Output { status, stdout, stderr } = self.run()?.1;
        if !status.success() {
            let said = String::from_utf8_lossy(&stderr);
            return Err(format!("{name} ended with {status}: {}", said.trim_end()).into());
        }
        Ok(String::from_utf8(stdout)?)
    }

    /// Its time, and the most memory that it had resident, by GNU time.
    pub(super) fn profile(self) -> Result<(Duration, Bytes)> {
        let (time, output) = self.under("time", &["--format", "\\n%M"]).run()?;
        let last_line =
            String::from_utf8_lossy(&output.stderr).lines().last().map(str::parse::<u64>);
        let kibibytes =
            last_line.and_then(|number| number.ok()).ok_or("memory is measured with GNU time")?;
        Ok((time, Bytes(kibibytes << 10)))
    }

    /// The same process, started by another program.
    fn under(self, program: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(program);
        command.args(arguments).arg(self.command.get_program()).args(self.command.get_args());
        command
            .env_clear()
            .envs(self.command.get_envs().filter_map(|(key, value)| Some((key, value?))));
        if let Some(directory) = self.command.get_current_dir() {
            command.current_dir(directory);
        }
        Self { command, ..self }
    }

    fn run(mut self) -> Result<(Duration, Output)> {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = Instant::now();
        let mut child = self.command.spawn().map_err(|error| {
            format!("cannot start `{}`: {error}", self.command.get_program().display())
        })?;
        // A program need not read its input.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(self.stdin.as_bytes()));
        let output = child.wait_with_output()?;
        Ok((started.elapsed(), output))
    }
}

/// The median of each time that `round` takes. Taking them in turn spreads other load evenly.
pub(super) fn medians<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[Duration; N]>,
) -> Result<[Duration; N]> {
    let mut times = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|column| {
        times.select_nth_unstable_by_key(rounds / 2, |row| row[column]).1[column]
    }))
}

/// An amount of memory or disk.
#[derive(Clone, Copy)]
pub(super) struct Bytes(pub(super) u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} MB", self.0 as f64 / 1e6)
    }
}

/// What a figure should be.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// It is only reported.
    None,
    AtMost(f64),
    AtLeast(f64),
}

pub(super) fn heading() {
    println!("| Row | Measured | Figure | Target |\n|---|---|---|---|");
}

pub(super) fn time_ratio(what: &str, [ours, baseline]: [Duration; 2], target: Target) {
    let measured = format!("{ours:.2?} / {baseline:.2?}");
    row(what, &measured, ours.div_duration_f64(baseline), "×", target);
}

pub(super) fn memory_ratio(what: &str, [ours, baseline]: [Bytes; 2], target: Target) {
    row(what, &format!("{ours} / {baseline}"), ours.0 as f64 / baseline.0 as f64, "×", target);
}

pub(super) fn peak(what: &str, (time, memory): (Duration, Bytes), megabytes: f64) {
    row(what, &format!("in {time:.1?}"), memory.0 as f64 / 1e6, " MB", Target::AtMost(megabytes));
}

pub(super) fn row(what: &str, measured: &str, figure: f64, unit: &str, target: Target) {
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
