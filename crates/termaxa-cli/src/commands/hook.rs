//! `termaxa hook`

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use termaxa_harness::{Answer, Door, Event, PayloadError, Reply, Request, Visit, read_payload};

use crate::gate;

/// Answer one event of an agent: a payload on stdin, a verdict on stdout
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  echo '{"tool_name":"Bash","tool_input":{"command":"rm -rf src"}}' | termaxa hook

`termaxa init` registers this. Set TERMAXA_HOOK_DEBUG to a file to keep the raw payloads."#)]
pub(crate) struct Args {}

pub(crate) fn run() -> ExitCode {
    let request =
        read_payload(io::stdin().lock()).map_err(PayloadError::from).and_then(|payload| {
            let request = Request::from_hook(&payload);
            if !request.as_ref().is_ok_and(|request| request.probe) {
                keep_for_debugging(&payload);
            }
            request
        });
    let reply = match request {
        Ok(request) => {
            refuse_before_the_agent_gives_up();
            let answer = gate::consult(&Visit::from(&request));
            let reply = request.reply(&answer);
            match (deliver(&reply.stdout), answer) {
                // A hold that nobody hears would pass.
                (Err(_), Answer::Ask(reason) | Answer::Deny(reason)) => Reply::refusal(&reason),
                _ => reply,
            }
        }
        Err(PayloadError::Unrecognised { detail, cwd, .. }) => {
            unrecognised(&detail, cwd.as_deref())
        }
        Err(error) => Reply::refusal(&format!("{error}. Split the call into smaller ones.")),
    };
    _ = io::stderr().write_all(reply.stderr.as_bytes());
    ExitCode::from(reply.status)
}

/// Writes to stdout, and fails if nobody can read it. The standard library hides that: it puts
/// `/dev/null` in place of a closed stdout, and ignores a bad descriptor.
#[cfg(unix)]
fn deliver(text: &str) -> io::Result<()> {
    use std::io::IsTerminal;
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;

    let mut stdout = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
    if stdout.metadata()?.file_type().is_char_device() && !stdout.is_terminal() {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    stdout.write_all(text.as_bytes())
}

#[cfg(not(unix))]
fn deliver(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
}

/// A hook that times out passes, so one that is stuck, as on a dead network drive, must speak first.
fn refuse_before_the_agent_gives_up() {
    let limit = gate::DEADLINE + std::time::Duration::from_secs(10);
    _ = std::thread::Builder::new().stack_size(32 << 10).spawn(move || {
        std::thread::sleep(limit);
        let reply = Reply::refusal(&format!(
            "The gate hit its time limit of {} s. Try again.",
            limit.as_secs()
        ));
        _ = io::stderr().write_all(reply.stderr.as_bytes());
        std::process::exit(reply.status.into());
    });
}

fn unrecognised(detail: &str, cwd: Option<&Path>) -> Reply {
    let here = std::env::current_dir().unwrap_or_default();
    let door = Door::Unrecognised(detail.to_owned());
    match gate::consult(&Visit::new(door, Event::Nothing, cwd.unwrap_or(&here))) {
        Answer::Deny(reason) => Reply::refusal(&reason),
        _ => Reply::default(),
    }
}

fn keep_for_debugging(payload: &[u8]) {
    let Some(path) = std::env::var_os("TERMAXA_HOOK_DEBUG") else { return };
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let line = [payload.trim_ascii_end(), b"\n"].concat();
    _ = options.create(true).append(true).open(path).and_then(|mut file| file.write_all(&line));
}
