//! The grammars that a Cargo feature can leave out.

use tree_sitter::Language;

use crate::reader::Reader;
use crate::{Act, Cause};

pub(super) fn python() -> Option<Language> {
    cfg_select! {
        feature = "python" => Some(tree_sitter_python::LANGUAGE.into()),
        _ => None,
    }
}

pub(super) fn javascript() -> Option<Language> {
    cfg_select! {
        feature = "javascript" => Some(tree_sitter_javascript::LANGUAGE.into()),
        _ => None,
    }
}

pub(super) fn typescript() -> Option<Language> {
    cfg_select! {
        feature = "javascript" => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        _ => None,
    }
}

pub(super) fn powershell() -> Option<Language> {
    cfg_select! {
        feature = "powershell" => Some(tree_sitter_powershell::LANGUAGE.into()),
        _ => None,
    }
}

/// Reports that a text is unreadable without `feature`. Unlike other gaps, this one counts inside
/// project code too, because a full build would have read it.
pub(super) fn report_left_out(reader: &mut Reader<'_>, feature: &str) {
    let cause = Cause::Syntax(format!(
        "code that needs the feature `{feature}`, which this build leaves out"
    ));
    reader.effect(Act::Unknown { cause });
}
