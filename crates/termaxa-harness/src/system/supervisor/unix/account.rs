//! User ids: our own, a named account's, and that of whoever is on a socket.

use std::io;
use std::os::unix::net::UnixStream;

use nix::unistd::User;

use super::error::SupervisorError;

/// The user id that this process acts as.
pub fn own_user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// The user id of an account that is given by name or by number.
pub fn user_id(account: &str) -> Result<u32, SupervisorError> {
    if let Ok(number) = account.parse() {
        return Ok(number);
    }
    match User::from_name(account) {
        Ok(Some(user)) => Ok(user.uid.as_raw()),
        Ok(None) | Err(_) => Err(SupervisorError::UnknownAccount(account.to_owned())),
    }
}

/// The user id at the other end of `stream`, which the kernel vouches for.
#[cfg(target_os = "linux")]
pub(super) fn peer_user_id(stream: &UnixStream) -> io::Result<u32> {
    Ok(rustix::net::sockopt::socket_peercred(stream)?.uid.as_raw())
}

/// The user id at the other end of `stream`, which the kernel vouches for.
#[cfg(not(target_os = "linux"))]
pub(super) fn peer_user_id(stream: &UnixStream) -> io::Result<u32> {
    let (user, _group) = nix::unistd::getpeereid(stream)?;
    Ok(user.as_raw())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_is_found_by_name_or_by_number() {
        assert_eq!(user_id("root").unwrap(), 0);
        assert_eq!(user_id("4242").unwrap(), 4242);
        assert!(matches!(user_id("no such account"), Err(SupervisorError::UnknownAccount(_))));
    }
}
