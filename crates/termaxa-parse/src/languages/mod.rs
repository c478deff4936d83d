//! The languages in which a command can be written, one folder each.

pub(crate) mod bash;
pub(crate) mod cmd;
pub(crate) mod code;
pub(crate) mod powershell;
pub(crate) mod sql;
pub(crate) mod windows;
