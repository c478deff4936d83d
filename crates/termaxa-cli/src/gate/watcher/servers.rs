//! Tells when rows have been written on the database servers that a backup has dumps from.

use std::time::{Duration, Instant};

use termaxa_preview::server::Server;
use termaxa_preview::{Dump, Impact};

/// Each look is a connection, so servers are asked less often than the disk.
const REST: Duration = Duration::from_secs(1);

pub(super) struct Servers {
    /// Each with what it said at the last look.
    watched: Vec<(Server, Option<String>)>,
    last_look: Instant,
}

/// The servers of an impact's dumps. One on another machine is not asked again and again.
pub(super) fn local_servers(impact: &Impact) -> Vec<Server> {
    let mut servers = Vec::new();
    for dump in &impact.dumps {
        match dump {
            Dump::Tables { connection, .. } => servers.push(Server::Postgres(connection.clone())),
            Dump::Whole(server) => servers.push(server.clone()),
            _ => {}
        }
    }
    servers.retain(Server::is_local);
    servers
}

impl Servers {
    pub(super) fn watch(servers: Vec<Server>) -> Self {
        let mut watched = Vec::new();
        for server in servers {
            let activity = server.activity().ok();
            watched.push((server, activity));
        }
        Self { watched, last_look: Instant::now() }
    }

    /// Whether anything has been written since the last look.
    pub(super) fn have_changed(&mut self) -> bool {
        if self.last_look.elapsed() < REST {
            return false;
        }
        let mut have_changed = false;
        for (server, last) in &mut self.watched {
            let Ok(activity) = server.activity() else { continue };
            have_changed |= last.as_ref() != Some(&activity);
            *last = Some(activity);
        }
        self.last_look = Instant::now();
        have_changed
    }
}
