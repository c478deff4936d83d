//! Standing between a parent and its child, so that neither can tell.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// The `si_code` of a signal from the terminal, on Linux. The child has had that one already.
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
                let is_for_child = caught.si_signo != SIGCHLD
                    && (caught.si_code != FROM_THE_KERNEL || caught.si_signo == SIGHUP);
                if let Some(signal) =
                    Signal::from_named_raw(caught.si_signo).filter(|_| is_for_child)
                {
                    // A child that has just ended is found on the next turn.
                    _ = kill_process(Pid::from_child(&child), signal);
                }
            }
        }
    }
}

/// Dies of the signal that a child died of, or returns the status that it exited with.
pub fn end_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        _ = signal_hook::low_level::emulate_default_handler(signal);
        // The table of defaults lacks SIGKILL's and SIGPIPE's on some systems.
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}
