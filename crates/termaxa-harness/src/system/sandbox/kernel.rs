//! The calls to Landlock.

use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

/// The first that covers truncation, without which any file could be emptied.
const LEAST: ABI = ABI::V3;

pub(super) fn scopes_signals() -> bool {
    strict().scope(Scope::Signal).and_then(Ruleset::create).is_ok()
}

fn strict() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

pub(super) fn confine(readable: &[PathBuf], writable: &[PathBuf]) -> Result<(), String> {
    let restrict = || {
        // Listing a folder stays free: it could not be granted for one that holds a key.
        let all = AccessFs::from_all(LEAST) & !AccessFs::ReadDir;
        let read = AccessFs::ReadFile | AccessFs::Execute;
        let write = all & !(AccessFs::MakeBlock | AccessFs::MakeChar);
        let mut ruleset = strict().handle_access(all)?;
        if scopes_signals() {
            ruleset = ruleset.scope(Scope::Signal)?;
        }
        let reads = readable.iter().filter_map(|path| rule(path, read));
        let writes = writable.iter().filter_map(|path| rule(path, write));
        ruleset.create()?.add_rules(reads.chain(writes).map(Ok::<_, RulesetError>))?.restrict_self()
    };
    match restrict().map_err(|error| error.to_string())? {
        status if status.ruleset == RulesetStatus::FullyEnforced && status.no_new_privs => Ok(()),
        status => Err(format!("Landlock reports {:?}", status.ruleset)),
    }
}

/// A path that has gone, or has become a link, grants nothing.
fn rule(path: &PathBuf, access: BitFlags<AccessFs>) -> Option<PathBeneath<std::os::fd::OwnedFd>> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let opened = rustix::fs::open(path, flags, Mode::empty()).ok()?;
    let access = match FileType::from_raw_mode(rustix::fs::fstat(&opened).ok()?.st_mode) {
        FileType::Directory => access,
        FileType::RegularFile | FileType::CharacterDevice => access & AccessFs::from_file(LEAST),
        _ => return None,
    };
    Some(PathBeneath::new(opened, access))
}
