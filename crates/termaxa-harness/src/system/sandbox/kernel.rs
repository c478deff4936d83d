//! The calls to Landlock.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, RestrictionStatus,
    Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};

/// The first version that covers truncation, without which any file could be emptied.
const REQUIRED_ABI: ABI = ABI::V3;

pub(super) fn can_scope_signals() -> bool {
    strict_ruleset().scope(Scope::Signal).and_then(Ruleset::create).is_ok()
}

/// Confines the calling thread. The error says why it is not confined in full.
pub(super) fn confine(readable: &[PathBuf], writable: &[PathBuf]) -> Result<(), String> {
    let status = restrict(readable, writable).map_err(|error| error.to_string())?;
    if status.ruleset != RulesetStatus::FullyEnforced || !status.no_new_privs {
        return Err(format!("Landlock reports {:?}", status.ruleset));
    }
    Ok(())
}

/// By default the crate leaves out what the kernel lacks. We would rather start nothing.
fn strict_ruleset() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn restrict(readable: &[PathBuf], writable: &[PathBuf]) -> Result<RestrictionStatus, RulesetError> {
    // Listing a folder stays free everywhere. A grant covers a whole tree, so listing could not
    // otherwise be granted for a folder that holds a key, such as the home.
    let handled = AccessFs::from_all(REQUIRED_ABI) & !AccessFs::ReadDir;
    let read = AccessFs::ReadFile | AccessFs::Execute;
    let write = handled & !(AccessFs::MakeBlock | AccessFs::MakeChar);

    let mut ruleset = strict_ruleset().handle_access(handled)?;
    if can_scope_signals() {
        ruleset = ruleset.scope(Scope::Signal)?;
    }
    let mut ruleset = ruleset.create()?;
    for (paths, access) in [(readable, read), (writable, write)] {
        for path in paths {
            if let Some(rule) = rule(path, access) {
                ruleset = ruleset.add_rule(rule)?;
            }
        }
    }
    ruleset.restrict_self()
}

/// A path that has gone, or has become a link, grants nothing.
fn rule(path: &Path, access: BitFlags<AccessFs>) -> Option<PathBeneath<OwnedFd>> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let opened = rustix::fs::open(path, flags, Mode::empty()).ok()?;
    let access = match FileType::from_raw_mode(rustix::fs::fstat(&opened).ok()?.st_mode) {
        FileType::Directory => access,
        // The kernel refuses a rule that gives a file a folder's rights.
        FileType::RegularFile | FileType::CharacterDevice => {
            access & AccessFs::from_file(REQUIRED_ABI)
        }
        _ => return None,
    };
    Some(PathBeneath::new(opened, access))
}
