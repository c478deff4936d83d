//! Standing between a parent and its child, so that neither can tell.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// The `si_code` of a signal from the terminal, on Linux.
const FROM_THE_KERNEL: i32 = 0x80;

/// Passes this process's signals on to a child. Make it before the child, so that none is missed.
#[derive(Debug)]
pub struct Relay(SignalsInfo<WithRawSiginfo>);

impl Relay {
    /// Starts to catch signals.
    pub fn new() -> io::Result<Self> {
        SignalsInfo::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2]).map(Self)
    }

    /// Waits until `child` has ended.
    pub fn wait(mut self, mut child: Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for caught in self.0.wait() {
                if is_for_child(caught.si_signo, caught.si_code)
                    && let Some(signal) = Signal::from_named_raw(caught.si_signo)
                {
                    // This fails only if the child has just ended, which the next turn finds.
                    _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }
}

fn is_for_child(signal: i32, code: i32) -> bool {
    match signal {
        // We catch this only to wake up when the child ends.
        SIGCHLD => false,
        // The kernel may send a hang-up to the session's leader alone.
        SIGHUP => true,
        // The terminal signals the whole process group, so the child has had a Ctrl-C already.
        _ => code != FROM_THE_KERNEL,
    }
}

/// Dies of the signal that a child died of, or returns the status that it exited with.
pub fn end_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        _ = signal_hook::low_level::emulate_default_handler(signal);
        // We are still alive if signal-hook does not know the signal's default, as with SIGKILL and
        // SIGPIPE on some systems. A shell reports such a death in this way.
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}
