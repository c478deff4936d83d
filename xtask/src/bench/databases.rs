//! Insuring a PostgreSQL database against `pg_dump`, and the cost of a server that does not answer.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use termaxa_audit::Decision;

use super::Bench;
use super::backups::is_insured;
use super::measure::medians;
use super::table::Target::{self, AtMost};
use super::table::{print_peak, print_row, print_time_ratio};
use crate::{Result, execute};

const MIGRATION: &str = "prisma migrate dev";
const RESET: &str = "prisma migrate reset --force";
/// A table of 100 MB, and a dump of about as much.
const ORDERS: &str = "CREATE TABLE orders AS SELECT n AS id, n % 977 AS customer,
    timestamp '2020-01-01' + n * interval '1 minute' AS placed, n * 0.37 AS total,
    md5(n::text) || '@example.com' AS email, 'Leave it at door ' || n % 53 AS note
    FROM generate_series(1, 825000) n";

/// A server of our own, on a socket in a folder of its own.
struct Server {
    programs: PathBuf,
    folder: TempDir,
}

pub(super) fn run(bench: &Bench) -> Result {
    let server = Server::start()?;
    let url = format!("postgres://bench@/postgres?host={}", server.folder.path().display());
    execute(Command::new("psql").args(["-Xq", &url, "-c", ORDERS, "-c", "VACUUM"]))?;
    let project_of = |url: &str| -> Result<_> {
        let project = bench.project()?;
        project.write(".env", &format!("DATABASE_URL={url}\n"))?;
        Ok(project)
    };

    let [first, again, after, dump] = medians(5, || {
        let project = project_of(&url)?;
        project.flush_to_disk()?;
        let first = project.before(MIGRATION).time()?;
        project.expect_with(Decision::Allow, is_insured)?;
        let after = project.after(MIGRATION).time()?;
        let again = project.before(MIGRATION).time()?;
        if project.termaxa(&["backups"]).succeed()?.matches("pg-dump").count() != 2 {
            return Err("the gate took no dump".into());
        }
        Ok([first, again, after, project.job("pg_dump", &[&url, "--file=../dump.sql"]).time()?])
    })?;
    print_time_ratio("First dump of a 100 MB database / `pg_dump`", [first, dump], AtMost(1.5));
    print_time_ratio("The same again / `pg_dump`", [again, dump], AtMost(1.5));
    print_time_ratio("Its post event / `pg_dump`", [after, dump], Target::None);
    let profile = project_of(&url)?.before(MIGRATION).profile()?;
    print_peak("Peak memory to dump it", profile, AtMost(100.0));

    // This accepts connections, and never answers them.
    let hung = TcpListener::bind("127.0.0.1:0")?;
    let port = hung.local_addr()?.port();
    for (what, url) in [
        ("is down", format!("{url}&port=1")),
        ("hangs", format!("postgres://bench@127.0.0.1:{port}/shop")),
    ] {
        let project = project_of(&url)?;
        let seconds = project.before(RESET).time()?.as_secs_f64();
        project.expect(Decision::Deny)?;
        print_row(&format!("A reset whose server {what}"), "", seconds, " s", AtMost(3.0));
    }
    Ok(())
}

impl Server {
    fn start() -> Result<Self> {
        // Debian keeps the server's programs off the PATH.
        let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let on_path = which::which("initdb").ok().and_then(|it| it.parent().map(Path::to_owned));
        let programs = debian.map(|version| version.path().join("bin")).last().or(on_path);
        let programs = programs.ok_or("the database rows need PostgreSQL's server")?;
        let server = Self { programs, folder: tempfile::tempdir()? };
        if is_root() {
            execute(Command::new("chown").arg("nobody").arg(server.folder.path()))?;
        }
        execute(server.command("initdb").args(["-U", "bench", "-A", "trust", "--no-sync"]))?;
        let options = format!("-c listen_addresses= -k {}", server.folder.path().display());
        execute(server.command("pg_ctl").args(["-o", &options, "-l", "log", "-w", "start"]))?;
        Ok(server)
    }

    /// PostgreSQL refuses to run as root.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new("env");
        if is_root() {
            command.args(["runuser", "-u", "nobody", "--"]);
        }
        command.arg(self.programs.join(program)).current_dir(self.folder.path());
        command.env("PGDATA", self.folder.path().join("data")).stdout(std::process::Stdio::null());
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.command("pg_ctl").args(["-m", "immediate", "-w", "stop"]).status();
    }
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}
