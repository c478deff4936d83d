//! A throwaway PostgreSQL cluster that listens on a unix socket, and logs every statement.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::scratch::{BINARY, Scratch, can_run};

/// PostgreSQL refuses to run as root, so then it runs as `nobody`.
const NOBODY: u32 = 65534;
pub(crate) const PASSWORD: &str = "correct-horse";

pub(crate) struct Cluster {
    programs: PathBuf,
    folder: tempfile::TempDir,
}

impl Cluster {
    /// A cluster with the database `shop`, made by `sql`, and a project whose `psql` reaches it.
    pub(crate) fn start(sql: &str) -> Option<(Self, Scratch)> {
        let programs = programs();
        if !can_run(programs.is_some(), "PostgreSQL") {
            return None;
        }
        let cluster = Self { programs: programs?, folder: tempfile::tempdir_in("/tmp").unwrap() };
        let socket = cluster.socket();
        fs::set_permissions(&socket, fs::Permissions::from_mode(0o777)).unwrap();
        fs::write(cluster.path("password"), PASSWORD).unwrap();
        cluster.run(
            "initdb",
            &["-U", "tester", "-A", "md5", "--pwfile=password", "-E", "UTF8", "--no-sync"],
        );
        let options = format!(
            "-c listen_addresses='' -k '{socket}' -c fsync=off -c autovacuum=off -c log_statement=all"
        );
        cluster.run("pg_ctl", &["-o", &options, "-l", "log", "-w", "start"]);

        let mut scratch =
            Scratch::with_policy("default: ask\nrules: [{ effect: wipe, action: deny }]\n");
        let gate = Path::new(BINARY).parent().unwrap().display();
        let usual = std::env::var("PATH").unwrap();
        let path = format!("{gate}:{}:{usual}", cluster.programs.display());
        let variables =
            [("PATH", &*path), ("PGHOST", &socket), ("PGUSER", "tester"), ("PGPASSWORD", PASSWORD)];
        scratch.env.extend(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
        scratch.write("../schema.sql", sql);
        scratch.sh("createdb shop && psql -Xq -v ON_ERROR_STOP=1 shop -f ../schema.sql").ok();
        Some((cluster, scratch))
    }

    pub(crate) fn socket(&self) -> String {
        self.folder.path().display().to_string()
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.env_clear().env("PGDATA", self.path("data")).current_dir(self.folder.path());
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {output:?}");
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.command("pg_ctl").args(["-m", "immediate", "-w", "stop"]).output();
    }
}

/// The folder of the server's programs, which Debian keeps off the PATH.
fn programs() -> Option<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let on_path: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let mut folders = debian.map(|version| version.path().join("bin")).chain(on_path);
    folders.find(|folder| ["initdb", "psql"].iter().all(|name| Path::exists(&folder.join(name))))
}
