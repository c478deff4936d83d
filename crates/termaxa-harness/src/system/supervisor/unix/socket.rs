//! Where the supervisor's socket is.

use std::env;
use std::path::{Path, PathBuf};

use super::account::own_user_id;

/// The variable that names the socket.
pub const SOCKET_VARIABLE: &str = "TERMAXA_SOCKET";
/// Holds a link to the socket for each supervised account, named by its user id.
pub(super) const ACCOUNT_LINKS: &str = "/etc/termaxa/supervised";
const SOCKET_NAME: &str = "supervise.sock";

/// The socket that this account must consult, if it is supervised, whether or not anything listens.
/// `state` is the account's state folder.
pub fn configured_socket(state: Option<&Path>) -> Option<PathBuf> {
    // The administrator's link comes first, because nothing in the agent's environment can hide it.
    let account_link = Path::new(ACCOUNT_LINKS).join(own_user_id().to_string());
    if is_present(&account_link) {
        return Some(account_link);
    }
    if let Some(socket) = named_by_variable() {
        return Some(socket);
    }
    let usual_places = [in_runtime_folder(), state.map(in_state_folder)];
    usual_places.into_iter().flatten().find(|socket| is_present(socket))
}

/// Where a supervisor listens unless it is told otherwise.
pub fn default_socket(state: &Path) -> PathBuf {
    named_by_variable().or_else(in_runtime_folder).unwrap_or_else(|| in_state_folder(state))
}

/// A dangling link counts: its supervisor is away, and calls must be refused until it is back.
fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn named_by_variable() -> Option<PathBuf> {
    env::var_os(SOCKET_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn in_runtime_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(env::var_os("XDG_RUNTIME_DIR")?);
    if !folder.is_absolute() {
        return None;
    }
    Some(folder.join("termaxa").join(SOCKET_NAME))
}

fn in_state_folder(state: &Path) -> PathBuf {
    state.join("run").join(SOCKET_NAME)
}
