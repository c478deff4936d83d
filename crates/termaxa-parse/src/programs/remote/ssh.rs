//! Remote shells and raw connections.

use super::request::{has_read_secret, is_loopback};
use crate::model::word::show;
use crate::programs::args::Args;
use crate::programs::effects::contact;
use crate::programs::table::Does::{Grammar, Parsed, Wraps};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, Program, READS_REMOTE, program};
use crate::programs::words::joined;
use crate::reader::{Reader, Source, Stream};
use crate::text::{host_of, listed};
use crate::{Act, Kind, Manner, ResourceOp, Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("ssh autossh mosh", Grammar(ssh)),
    program("sshpass", Wraps(0)).valued("-p -f -d -P"),
    program("ssh-copy-id sshfs", CHANGES_REMOTE).options(&[("-n", Instead(READS_REMOTE))]),
    program("nc ncat netcat telnet", Parsed(netcat))
        .valued("-w -p -s -i -q -x -X -G -e -c --exec --sh-exec"),
    program("socat", CHANGES_REMOTE),
    // These open this machine to the internet.
    program("ngrok cloudflared localtunnel", CHANGES_REMOTE)
        .subcommands(&[program("version help diagnose", READS_REMOTE)]),
];

const SSH_VALUED: &str = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";

fn ssh(reader: &mut Reader<'_>, command: Command<'_>) {
    // ssh takes options both before the destination and after it.
    let before = Args::leading(command.args, SSH_VALUED);
    let Some((destination, rest)) = before.operands.split_first() else { return };
    let after = Args::leading(rest, SSH_VALUED);
    let has = |names| before.has(names) || after.has(names);
    for option in before.values("-o").chain(after.values("-o")) {
        if let Some((key, line)) = option.text().split_once(['=', ' '])
            && listed("proxycommand localcommand", &key.to_ascii_lowercase())
        {
            reader.run_shell(line, Via::Inline);
        }
    }
    for log in before.values("-E").chain(after.values("-E")) {
        reader.append(log, None);
    }
    let host = Word::new(host_of(destination.text()));
    contact(reader, host.text());
    if has("-R") {
        reader.resource(ResourceOp::Change, "ssh -R", std::slice::from_ref(&host));
    }
    let only_connects = has("-N -G -O -W") || destination.text().starts_with("git@");
    if !after.operands.is_empty() {
        run_on_server(reader, command.name, &host, &joined(&after.operands));
    } else if !only_connects {
        login(reader, command.name, &host);
    }
    reader.stdout = Stream::download();
}

/// A remote shell with no command runs what is fed to it, or else whatever is typed later.
pub(super) fn login(reader: &mut Reader<'_>, service: &str, host: &Word) {
    if reader.scope.stdin.source != Source::None {
        return on_server(reader, service, host, |reader| reader.run(&[Word::new("sh")]));
    }
    let act = Act::Resource {
        op: ResourceOp::Change,
        service: show(service).into_owned(),
        name: host.to_string(),
    };
    reader.effect_in(act, Manner::Interactive);
}

/// Reads shell text that runs on a server.
pub(super) fn run_on_server(reader: &mut Reader<'_>, service: &str, host: &Word, text: &str) {
    on_server(reader, service, host, |reader| reader.run_shell(text, Via::Inline));
}

/// Reads what runs on a server. No checkpoint reaches there, so all but reading is a remote change.
pub(crate) fn on_server(
    reader: &mut Reader<'_>,
    service: &str,
    host: &Word,
    read: impl FnOnce(&mut Reader<'_>),
) {
    let reading = Kind::Nothing | Kind::Read | Kind::Network | Kind::RemoteRead | Kind::SqlRead;
    let mut changes = false;
    // Every effect is kept. This only looks at them.
    reader.revising(
        |reader| reader.on_host(host, read),
        |effect| {
            changes |=
                !reading.contains(effect.kind()) || effect.manner.contains(Manner::Interactive);
            true
        },
    );
    let op = if changes { ResourceOp::Change } else { ResourceOp::Read };
    reader.resource(op, service, std::slice::from_ref(host));
}

fn netcat(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let host = args.operand(0);
    let sends = reader.scope.stdin.source != Source::None
        && !reader.scope.stdin.text.trim().is_empty()
        && !args.has("-z");
    let is_local = is_loopback(host) || args.has("-l --listen");
    let sends_out = sends && (!is_local || has_read_secret(reader));
    let runs_program = args.has("-e -c --exec --sh-exec");
    if sends_out || runs_program {
        reader.resource(ResourceOp::Change, command.name, &args.operands);
    } else if sends {
        reader.run_code(command.name);
    } else {
        contact(reader, host);
    }
    reader.stdout = Stream::download();
}
