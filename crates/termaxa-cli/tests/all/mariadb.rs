//! A throwaway MariaDB server that listens on a unix socket.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::scratch::{Scratch, can_run};

/// Debian keeps it off an ordinary user's PATH.
const SERVER: &str = "/usr/sbin/mariadbd";
/// The password of `app`, who has every right on `shop` and no other.
pub(crate) const PASSWORD: &str = "p@ss/w:rd#9?x";

pub(crate) struct MariaDb {
    server: Child,
    folder: tempfile::TempDir,
}

impl MariaDb {
    /// A server with the empty database `shop`, and a project whose `mariadb` reaches it as `app`.
    pub(crate) fn start() -> Option<(Self, Scratch)> {
        if !can_run(Path::new(SERVER).exists(), "MariaDB") {
            return None;
        }
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
        let path = folder.path().display();
        let mut options = vec!["--no-defaults".to_owned(), format!("--datadir={path}/data")];
        // A server that starts deletes the temporary tables that it finds, even another's.
        options.push(format!("--tmpdir={path}"));
        options.extend(
            ["--innodb-log-file-size=4M", "--innodb-flush-method=nosync"].map(String::from),
        );
        if rustix::process::geteuid().is_root() {
            options.push("--user=root".to_owned());
        }
        let installed =
            Command::new("mariadb-install-db").args(&options).arg("--skip-test-db").output();
        assert!(installed.as_ref().unwrap().status.success(), "{installed:?}");
        let setup = format!(
            "CREATE DATABASE shop CHARACTER SET utf8mb4;\nCREATE USER app@localhost IDENTIFIED BY '{PASSWORD}';\n\
             GRANT ALL ON shop.* TO app@localhost;\n"
        );
        fs::write(folder.path().join("setup.sql"), setup).unwrap();
        let server = Command::new(SERVER)
            .args(&options)
            .args(["--skip-networking", &format!("--socket={path}/socket")])
            .arg(format!("--init-file={path}/setup.sql"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let server = Self { server, folder };

        let scratch = Scratch::new();
        let options = format!(
            "[client]\nsocket={}\nuser=app\ndefault-character-set=utf8mb4\npassword=\"{PASSWORD}\"\n",
            server.socket()
        );
        scratch.write("../.my.cnf", &options);
        for _ in 0..600 {
            if scratch.sh("mariadb shop -e 'SELECT 1'").status == 0 {
                return Some((server, scratch));
            }
            thread::sleep(Duration::from_millis(100));
        }
        panic!("MariaDB did not start");
    }

    pub(crate) fn socket(&self) -> String {
        self.folder.path().join("socket").display().to_string()
    }
}

impl Drop for MariaDb {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
