//! Checks that an agent's account cannot get around its supervisor.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, access};

use super::account::own_user_id;
use super::messages::Status;
use super::socket::ACCOUNT_LINKS;
use crate::wiring::Finding;

const SEE_SETUP: &str = "`termaxa init --supervised` shows the set-up";
const STICKY_BIT: u32 = 0o1000;

/// What this account can reach of the supervisor at `socket`, and of its `policy_files`. It asks
/// only about permissions, and changes nothing.
pub fn check_isolation(socket: &Path, status: &Status, policy_files: &[PathBuf]) -> Vec<Finding> {
    if own_user_id() == status.operator {
        return vec![Finding::note(
            "this is the operator's own account: an agent here is kept from the record only by `wrap --sandbox`",
        )];
    }
    let real_socket = socket.canonicalize().unwrap_or_else(|_| socket.to_owned());
    let binary = std::env::current_exe().unwrap_or_default();
    let mut findings = vec![
        forbid(
            can_enter,
            &status.state,
            "reach the record and the backups",
            "run `chmod 700` on it",
        ),
        forbid(can_replace, &real_socket, "replace the socket", SEE_SETUP),
        forbid(can_change, &binary, "replace the gate's binary", SEE_SETUP),
    ];
    for policy in policy_files {
        if policy.exists() && can_change(policy) {
            let text = format!(
                "this account can change {}; the supervisor would ignore that, and then refuse to restart",
                policy.display()
            );
            findings.push(Finding::warning(text, SEE_SETUP));
        }
    }
    if !socket.starts_with(ACCOUNT_LINKS) {
        let text =
            "this account could opt out, since only its own environment or home names the socket";
        findings.push(Finding::warning(text, SEE_SETUP));
    }
    findings
}

/// A problem if this account has the `ability` over `path`.
fn forbid(ability: fn(&Path) -> bool, path: &Path, description: &str, fix: &str) -> Finding {
    if ability(path) {
        Finding::problem(format!("this account can {description}, {}", path.display()), fix)
    } else {
        Finding::ok(format!("this account cannot {description}"))
    }
}

fn can_enter(folder: &Path) -> bool {
    access(folder, Access::EXEC_OK).is_ok() || can_replace(folder)
}

fn can_change(file: &Path) -> bool {
    can_write(file) || can_replace(file)
}

/// Whether this account could rename `path`, or any folder above it, and put its own in its place.
fn can_replace(path: &Path) -> bool {
    path.ancestors().any(can_rename)
}

fn can_rename(entry: &Path) -> bool {
    let Some(folder) = entry.parent() else { return false };
    // An owner can always give itself the permission.
    if is_mine(folder) {
        return true;
    }
    // In a sticky folder, such as /tmp, only an entry's owner may rename it.
    let is_sticky = folder.metadata().is_ok_and(|metadata| metadata.mode() & STICKY_BIT != 0);
    can_write(folder) && (!is_sticky || is_mine(entry))
}

fn can_write(path: &Path) -> bool {
    access(path, Access::WRITE_OK).is_ok()
}

fn is_mine(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.uid() == own_user_id())
}
