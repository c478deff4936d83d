//! What dumping and loading have in common, whichever engine a server runs.

use std::io::{self, PipeWriter, Read};
use std::path::Path;
use std::process::{Command, Output};
use std::thread;
use std::time::Instant;

use termaxa_preview::server::{Server, mysql};
use termaxa_preview::{Dump, Impact, SpawnError, postgres, spawn};

use super::dump_text::Comparison;
use super::{Consumer, Reading, failed, passwords, postgres_tables, postgres_whole};
use crate::error::Result;
use crate::objects::{Blob, Objects};
use crate::stored::{DatabaseSource, Extent, Outline, ServerSource, StoredPath};

/// Some or all of a database, and a way to its server that has the password.
pub(super) struct OnServer {
    server: Server,
    extent: Extent,
    comparison: Comparison,
}

/// What to store of a dump's origin, and what a person knows it as.
pub(super) fn source_of(
    dump: &Dump,
    impact: &Impact,
    project: &Path,
) -> Option<(DatabaseSource, String)> {
    let (server, extent, name) = match dump {
        Dump::Tables { connection, relations, definitions } => (
            Server::Postgres(connection.clone()),
            Extent::PostgresTables { names: relations.clone(), definitions: *definitions },
            format!("{} in {connection}", relations.join(", ")),
        ),
        Dump::Whole(server) => {
            let is_mysql = matches!(server, Server::MySql(_));
            let extent = if is_mysql { Extent::WholeMySql } else { Extent::WholePostgres };
            (server.clone(), extent, format!("the database {server}"))
        }
        _ => return None,
    };
    let settings = server.settings().clone();
    passwords::note_working(server);
    let call = impact.password_source.clone();
    let call = call.map(|(text, directory)| (text, StoredPath::new(&directory, project)));
    Some((DatabaseSource::Server(ServerSource { settings, extent, call }), name))
}

impl DatabaseSource {
    /// Its server, with no more of a password than this process's variables give.
    pub(super) fn server(&self) -> Option<(Server, Extent)> {
        let (settings, extent) = match self {
            Self::Sqlite(_) => return None,
            Self::Server(source) => (source.settings.clone(), source.extent.clone()),
            Self::FirstPostgres(relations) => {
                let names = relations.names.clone();
                let extent = Extent::PostgresTables { names, definitions: relations.definitions };
                (relations.settings.clone(), extent)
            }
        };
        let server = match extent {
            Extent::WholeMySql => Server::MySql(mysql::Connection::from_settings(settings)),
            _ => Server::Postgres(postgres::Connection::from_settings(settings)),
        };
        Some((server, extent))
    }

    pub(super) fn is_mysql(&self) -> bool {
        matches!(self, Self::Server(ServerSource { extent: Extent::WholeMySql, .. }))
    }

    /// Whether the two are copies of the same thing, so that their digests can be compared.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other, self.server().zip(other.server())) {
            (Self::Server(_), Self::Server(_), Some(((ours, extent), (theirs, other_extent)))) => {
                ours.is_same_database(&theirs) && extent == other_extent
            }
            _ => self == other,
        }
    }

    /// Whether it is the whole of the database that `other` is some or all of.
    pub(super) fn holds_all_of(&self, other: &Self) -> bool {
        let Some(((ours, extent), (theirs, _))) = self.server().zip(other.server()) else {
            return false;
        };
        !matches!(extent, Extent::PostgresTables { .. }) && ours.is_same_database(&theirs)
    }

    /// Whether restoring one of the two may change what the other is a copy of.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let Some(((ours, _), (theirs, _))) = self.server().zip(other.server()) else {
            return false;
        };
        // One server may be reached through its socket and through its port.
        let may_be_one_server = ours.is_local() && theirs.is_local();
        ours.is_same_database(&theirs) || (may_be_one_server && ours.name() == theirs.name())
    }
}

impl OnServer {
    pub(super) fn reach(
        source: &DatabaseSource,
        project: &Path,
        deadline: Instant,
    ) -> Result<Self> {
        let (server, extent) = source.server().ok_or_else(|| failed("it is on no server"))?;
        let (call, comparison) = match source {
            DatabaseSource::Server(source) => (source.call.as_ref(), Comparison::Loose),
            _ => (None, Comparison::Exact),
        };
        Ok(Self { server: passwords::log_in(server, call, project, deadline)?, extent, comparison })
    }

    pub(super) fn read(&self, deadline: Instant, consume: Consumer<'_>) -> Result<Reading> {
        match (&self.server, self.tables()) {
            (_, Some(tables)) => tables.read(self.comparison, deadline, consume),
            (Server::Postgres(connection), _) => {
                postgres_whole::read(connection, deadline, consume)
            }
            (Server::MySql(connection), _) => super::mysql::read(connection, deadline, consume),
        }
    }

    /// Finds out now what would stop a load later.
    pub(super) fn check(&self, dumped: &Outline) -> Result<()> {
        self.tables().map_or(Ok(()), |tables| tables.script(dumped).map(drop))
    }

    /// Puts a dump in place of what is there.
    pub(super) fn load(&self, dumped: &Outline, dump: Blob, objects: &Objects<'_>) -> Result<()> {
        match (&self.server, self.tables()) {
            (_, Some(tables)) => tables.load(dumped, dump, objects),
            (Server::Postgres(connection), _) => {
                postgres_whole::load(connection, dumped, dump, objects)
            }
            (Server::MySql(connection), _) => super::mysql::load(connection, dump, objects),
        }
    }

    fn tables(&self) -> Option<postgres_tables::Tables<'_>> {
        match (&self.server, &self.extent) {
            (Server::Postgres(connection), Extent::PostgresTables { names, definitions }) => {
                Some(postgres_tables::Tables { connection, names, definitions: *definitions })
            }
            _ => None,
        }
    }
}

/// Shows `observe` every byte on its way to whoever reads.
pub(super) struct Observed<R, F> {
    pub(super) source: R,
    pub(super) observe: F,
}

impl<R: Read, F: FnMut(&[u8])> Read for Observed<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        (self.observe)(&buffer[..length]);
        Ok(length)
    }
}

/// Consumes what `produce` writes, while the server is still at work on the rest.
pub(super) fn stream(
    produce: impl FnOnce(&PipeWriter) -> Result<()> + Send,
    consume: Consumer<'_>,
) -> Result<()> {
    let (output, input) = io::pipe().map_err(failed)?;
    thread::scope(|scope| {
        let tool = scope.spawn(move || produce(&input));
        // The pipe is closed before the tool is waited for, or a consumer that fails would stall it.
        let consumed = consume(&mut io::BufReader::with_capacity(64 << 10, output));
        let produced = tool.join().map_err(|_| failed("the dump could not be waited for"))?;
        consumed.and(produced)
    })
}

/// Runs a program to its end, with its output going into `pipe`.
pub(super) fn run_into(
    pipe: &PipeWriter,
    program: &str,
    input: &[u8],
    deadline: Instant,
    configure: impl FnOnce(&mut Command),
) -> Result<()> {
    let pipe = pipe.try_clone().map_err(failed)?;
    let ended = spawn(program, input, deadline, |command| {
        configure(command);
        command.stdout(pipe);
    });
    check(program, ended)
}

/// Runs a client to its end.
pub(super) fn run(
    program: &str,
    deadline: Instant,
    configure: impl FnOnce(&mut Command),
) -> Result<()> {
    check(program, spawn(program, b"", deadline, configure))
}

fn check(program: &str, ended: std::result::Result<Output, SpawnError>) -> Result<()> {
    let output = ended.map_err(failed)?;
    if output.status.success() {
        return Ok(());
    }
    let reason = first_error(&String::from_utf8_lossy(&output.stderr));
    Err(failed(format!("{program} failed: {reason}")))
}

/// The first error among a program's messages, with the line of detail after it.
fn first_error(messages: &str) -> String {
    let is_chatter =
        |line: &&str| line.contains("NOTICE") || line.to_lowercase().contains("warning");
    let lines: Vec<_> = messages.lines().filter(|line| !is_chatter(line)).collect();
    let first = lines.iter().position(|line| line.to_lowercase().contains("error")).unwrap_or(0);
    let mut reason = Vec::new();
    for line in lines.iter().skip(first).take(2) {
        reason.push(line.rsplit("ERROR:").next().unwrap_or(line).trim());
    }
    reason.join("; ")
}
