//! Policy text that waits for the user to accept it.

use std::fmt;
use std::path::PathBuf;

/// A difference between a work tree's policy and the accepted one. It shows as a notice to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waiting {
    /// The policy file.
    pub path: PathBuf,
    /// The file's fingerprint now. It has none if it has gone.
    pub fingerprint: Option<String>,
    pub(super) difference: Difference,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Difference {
    /// Nobody has accepted a policy in this folder.
    New,
    /// The file has changed or gone, and the accepted text rules.
    Changed,
    /// The file has changed or gone, and the accepted text is not at hand, so the starter rules.
    ChangedWithNoCopy,
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        let in_force = match self.difference {
            Difference::New => {
                return write!(
                    f,
                    "{path} is not accepted, so it can only tighten. If it is your team's, read it \
                     and run `termaxa init`, or `termaxa policy accept` to wire nothing."
                );
            }
            Difference::Changed => "The accepted policy stays in force",
            Difference::ChangedWithNoCopy => "No copy of that was kept, so the starter is in force",
        };
        match self.fingerprint {
            Some(_) => write!(
                f,
                "{path} has changed since you accepted it. {in_force}, and the change can only \
                 tighten it until you run `termaxa policy accept`."
            ),
            None => write!(
                f,
                "{path} has gone since you accepted it. {in_force}. If you meant to remove it, run \
                 `termaxa policy accept`."
            ),
        }
    }
}
