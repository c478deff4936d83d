//! The fixed words of the record.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Defines an enum whose variants are stored and shown under the same names, each written once.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Every name that the record uses for one.
            pub const NAMES: &[&str] = &[$($text),*];

            /// Its name in the record.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named! {
    /// Which part of the gate wrote a record.
    Source {
        /// An agent's call, before it ran.
        Hook = "hook",
        /// `termaxa run`, or a shell under `termaxa wrap`.
        Run = "run",
        /// `termaxa check`. Nothing ran.
        Check = "check",
        /// An agent's call, after it ran.
        Post = "post",
        /// The circuit breaker.
        Breaker = "breaker",
        /// An approval, given or taken back.
        Approval = "approval",
        /// A rollback, an undo or a ripcord pull.
        Restore = "restore",
        /// The start or end of an agent's session.
        Session = "session",
        /// The policy file.
        Policy = "policy",
    }
}

named! {
    /// What was decided, or what happened.
    Decision {
        /// The call may run.
        Allow = "allow",
        /// A person must approve the call.
        Ask = "ask",
        /// The call must not run.
        Deny = "deny",
        /// The call has run.
        Executed = "executed",
        /// The breaker began to hold an intent.
        Tripped = "tripped",
        /// The breaker released an intent.
        Resumed = "resumed",
        /// The user approved a command or a program.
        Approved = "approved",
        /// The user took an approval back.
        Revoked = "revoked",
        /// A backup was put back.
        Restored = "restored",
        /// A payload was in no known dialect.
        Unrecognised = "unrecognised",
        /// A session began.
        Started = "started",
        /// The user gave a prompt, whose first words stand for the command.
        Prompted = "prompted",
        /// A session ended.
        Ended = "ended",
        /// The policy changed during an agent's command.
        Changed = "changed",
        /// The user vouched for the policy.
        Accepted = "accepted",
    }
}

named! {
    /// What stood between a call and a loss.
    RecordedCoverage {
        /// It was denied even in observe mode.
        Floor = "floor",
        /// A copy was taken first.
        Insured = "insured",
        /// It was understood, and nothing could be copied.
        KnownUninsured = "known-uninsured",
        /// The gate could not read what it changes.
        Unknown = "unknown",
    }
}

named! {
    /// Whether the gate was acting on its verdicts.
    RecordedMode {
        /// It was.
        Enforce = "enforce",
        /// It only recorded them, and stopped nothing but what the floor denies.
        Observe = "observe",
    }
}
