//! Decides allow, ask or deny for a command, by a readable policy.
