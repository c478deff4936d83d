//! Shows on a terminal that long work is going on. Nothing is written to a pipe or a file.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::style::TemplateError;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use termaxa_insure::Progress;

/// What is said while a restore is being planned.
pub(crate) const PLANNING: &str = "comparing with the disk";

/// Work that is over sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Does `work`, which must not print, with a spinner beside `doing` if it takes long.
pub(crate) fn spinning<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    // Nothing is ever sent. The spinner stops when `working` is dropped.
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let is_working_after =
                |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !is_working_after(PATIENCE) {
                return;
            }
            let spinner = ProgressBar::new_spinner().with_message(doing);
            spinner.tick();
            while is_working_after(TICK) {
                spinner.tick();
            }
            spinner.finish_and_clear();
        });
        let result = work();
        drop(working);
        result
    })
}

/// A bar for the bytes that a checkpoint reads. It clears itself when it is dropped.
pub(crate) struct SavingBar(ProgressBar);

impl SavingBar {
    pub(crate) fn new(doing: &'static str) -> Result<Self, TemplateError> {
        let style = ProgressStyle::with_template(
            "{msg} {wide_bar} {decimal_bytes} of {decimal_total_bytes}",
        )?;
        let bar = ProgressBar::no_length().with_style(style).with_message(doing);
        Ok(Self(bar.with_finish(ProgressFinish::AndClear)))
    }

    pub(crate) fn show(&self, progress: Progress) {
        self.0.set_length(progress.total);
        self.0.set_position(progress.done);
    }
}
