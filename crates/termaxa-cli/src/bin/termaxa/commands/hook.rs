//! `termaxa hook`

use std::fs::File;
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, thread};

use termaxa_cli::{consult, consult_entry, gate};
use termaxa_harness::wiring::Reach;
use termaxa_harness::{
    Answer, Caller, EntryPoint, Event, GateRequest, PayloadError, Reply, Request, read_payload,
};

/// When a hook gives up: after the gate's own deadline, and before the agent's.
const TIME_LIMIT: Duration = gate::DEADLINE.saturating_add(Duration::from_secs(10));
const WATCHDOG_STACK_BYTES: usize = 256 << 10;

/// What the agent sent. The watchdog and the panic hook need it to know what a failure may do.
static PAYLOAD: OnceLock<Vec<u8>> = OnceLock::new();

/// Answer one event of an agent: a payload on stdin, a verdict on stdout
#[derive(clap::Args)]
#[command(after_help = r#"Example:
  echo '{"tool_name":"Bash","tool_input":{"command":"rm -rf src"}}' | termaxa hook

`termaxa init` registers this. Set TERMAXA_HOOK_DEBUG to a file to keep the raw payloads."#)]
pub(crate) struct Args {
    /// Answer only in projects that are gated for this agent, or `everywhere`, and only once for an event
    #[arg(long, value_name = "AGENT")]
    wired: Option<String>,
}

impl Args {
    /// The hook starts for every tool call, so its usual arguments are read with no parser.
    pub(crate) fn read_quickly() -> Option<Self> {
        let mut words: Vec<_> = env::args_os().skip(1).collect();
        if cfg!(windows) {
            // An entry there has a part for each shell, of which these stray words are left.
            words.retain(|word| {
                !word.as_encoded_bytes().starts_with(b"&") && word != "'" && word != "#"
            });
        }
        match &words[..] {
            [hook] if hook == "hook" => Some(Self { wired: None }),
            [hook, option, agent] if hook == "hook" && option == Reach::OPTION => {
                Some(Self { wired: Some(agent.to_str()?.to_owned()) })
            }
            _ => None,
        }
    }

    pub(crate) fn run(self) -> ExitCode {
        let wired = self.wired.or_else(|| env::var(Reach::VARIABLE).ok());
        run(wired.as_deref().map(Reach::named))
    }
}

fn run(reach: Option<Reach>) -> ExitCode {
    panic::set_hook(Box::new(give_up_on_panic));
    let reply = match read_request() {
        Ok(request) => request.reply(&answer(reach, &request.clone().into())),
        Err(PayloadError::Unrecognised { detail, cwd, .. }) => {
            answer_unrecognised(reach, detail, cwd)
        }
        Err(error) => failure(&format!("{error}. Split the call into smaller ones.")),
    };
    ExitCode::from(send(reply))
}

fn read_request() -> Result<Request, PayloadError> {
    let payload = read_payload(io::stdin().lock())?;
    let payload = PAYLOAD.get_or_init(|| payload);
    start_watchdog();
    let request = Request::from_hook(payload);
    let is_probe = request.as_ref().is_ok_and(Request::is_probe);
    if !is_probe {
        _ = keep_for_debugging(payload);
    }
    request
}

fn answer(reach: Option<Reach>, request: &GateRequest) -> Answer {
    match reach {
        Some(reach) => consult_entry(reach, request, payload()),
        None => consult(request),
    }
}

fn answer_unrecognised(reach: Option<Reach>, detail: String, cwd: Option<PathBuf>) -> Reply {
    let cwd = cwd.unwrap_or_else(|| env::current_dir().unwrap_or_default());
    let request = GateRequest::new(Caller::new(EntryPoint::Hook), Event::Unrecognised(detail), cwd);
    match answer(reach, &request) {
        Answer::Deny(reason) => failure(&reason),
        _ => Reply::default(),
    }
}

fn failure(reason: &str) -> Reply {
    Reply::for_failure(payload(), reason)
}

fn payload() -> &'static [u8] {
    PAYLOAD.get().map(Vec::as_slice).unwrap_or_default()
}

/// Writes the reply, and returns the status to exit with.
fn send(mut reply: Reply) -> u8 {
    if write_stdout(&reply.stdout).is_err() {
        reply = reply.without_stdout();
    }
    _ = io::stderr().write_all(reply.stderr.as_bytes());
    reply.status
}

/// Ends the process from any thread, refusing the call if there is one.
fn give_up(reason: &str) -> ! {
    process::exit(send(failure(reason)).into())
}

fn give_up_on_panic(panic: &PanicHookInfo<'_>) {
    give_up(&format!(
        "internal error, so nothing is allowed: {panic}\nPlease report it, with the command."
    ));
}

/// Writes to stdout, and fails if nobody can read it. The standard library hides that: it puts
/// `/dev/null` in place of a closed stdout, and ignores a bad descriptor.
#[cfg(unix)]
fn write_stdout(text: &str) -> io::Result<()> {
    use std::io::IsTerminal;
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;

    let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let is_null_device = stdout.metadata()?.file_type().is_char_device() && !stdout.is_terminal();
    if is_null_device {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    stdout.write_all(text.as_bytes())
}

#[cfg(not(unix))]
fn write_stdout(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// An agent runs the call if its hook times out. So a hook that is stuck, as on a dead network
/// drive, must refuse before then.
fn start_watchdog() {
    _ = thread::Builder::new().stack_size(WATCHDOG_STACK_BYTES).spawn(|| {
        thread::sleep(TIME_LIMIT);
        let seconds = TIME_LIMIT.as_secs();
        give_up(&format!("The gate hit its time limit of {seconds} s. Try again."));
    });
}

/// Appends the payload to the file that `TERMAXA_HOOK_DEBUG` names, if it names one.
fn keep_for_debugging(payload: &[u8]) -> io::Result<()> {
    let Some(path) = env::var_os("TERMAXA_HOOK_DEBUG") else { return Ok(()) };
    let mut options = File::options();
    options.create(true).append(true);
    // A raw payload is not redacted, so only its owner may read the file.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let line = [payload.trim_ascii_end(), b"\n"].concat();
    options.open(path)?.write_all(&line)
}
