//! Measuring a process.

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

/// What one run of a process cost.
#[derive(Clone, Copy)]
pub(super) struct Profile {
    pub(super) time: Duration,
    /// The most that it had resident.
    pub(super) memory: Bytes,
}

impl Job {
    /// From its start to its exit, whatever its status.
    pub(super) fn time(self) -> Result<Duration> {
        let (time, _) = self.run()?;
        Ok(time)
    }

    /// Its stdout. It must end with status 0.
    pub(super) fn succeed(self) -> Result<String> {
        let name = format!("{:?}", self.command.get_program());
        let (_, Output { status, stdout, stderr }) = self.run()?;
        if !status.success() {
            let said = String::from_utf8_lossy(&stderr);
            return Err(format!("{name} ended with {status}: {}", said.trim_end()).into());
        }
        Ok(String::from_utf8(stdout)?)
    }

    /// Runs it under GNU time, which prints the peak memory in KiB as the last line of stderr.
    pub(super) fn profile(self) -> Result<Profile> {
        let (time, output) = self.under("time", &["--format", "\\n%M"]).run()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let Ok(kibibytes) = stderr.lines().last().unwrap_or_default().parse::<u64>() else {
            return Err("memory is measured with GNU time".into());
        };
        Ok(Profile { time, memory: Bytes(kibibytes * 1024) })
    }

    /// The same process, started by another program.
    fn under(self, program: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(program);
        command.args(arguments).arg(self.command.get_program()).args(self.command.get_args());
        command.env_clear();
        for (key, value) in self.command.get_envs() {
            if let Some(value) = value {
                command.env(key, value);
            }
        }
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
        if let Some(mut stdin) = child.stdin.take() {
            // This fails for a program that does not read its input, which is no fault.
            _ = stdin.write_all(self.stdin.as_bytes());
        }
        let output = child.wait_with_output()?;
        Ok((started.elapsed(), output))
    }
}

/// The median of each time that `round` takes. Taking them in turn spreads other load evenly.
pub(super) fn medians<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[Duration; N]>,
) -> Result<[Duration; N]> {
    let mut times = Vec::new();
    for _ in 0..rounds {
        times.push(round()?);
    }
    let mut medians = [Duration::ZERO; N];
    for (column, median) in medians.iter_mut().enumerate() {
        times.sort_by_key(|row| row[column]);
        *median = times[rounds / 2][column];
    }
    Ok(medians)
}

/// An amount of memory or disk.
#[derive(Clone, Copy)]
pub(super) struct Bytes(pub(super) u64);

impl Bytes {
    pub(super) fn megabytes(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub(super) fn ratio_to(self, baseline: Self) -> f64 {
        self.0 as f64 / baseline.0 as f64
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} MB", self.megabytes())
    }
}
