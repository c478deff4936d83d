//! How each agent turns the path that a model wrote into the one that it opens.

use percent_encoding::percent_decode_str;

use crate::Agent;

/// The paths that `written` may open. There are two if the choice depends on what exists.
pub(super) fn opened_by(agent: Agent, written: &str) -> Vec<String> {
    match agent {
        Agent::Pi => {
            // Pi drops the `@` that models copy from file mentions.
            let path = written.strip_prefix('@').unwrap_or(written).replace(is_odd_space, " ");
            vec![without_file_scheme(&path)]
        }
        Agent::Gemini => {
            let path = written.replace('\0', "");
            let path = from_file_url(&path).unwrap_or_else(|| percent_decoded(&path));
            match path.strip_prefix('@') {
                Some(mentioned) => vec![mentioned.trim_start_matches(['/', '\\']).into(), path],
                None => vec![path],
            }
        }
        Agent::VsCode | Agent::Cursor => vec![without_file_scheme(written)],
        Agent::ClaudeCode | Agent::Codex | Agent::Copilot | Agent::OpenCode => vec![written.into()],
    }
}

/// The path in a `file:` URL, and any other text as it is.
pub(in crate::agents) fn without_file_scheme(text: &str) -> String {
    from_file_url(text).unwrap_or_else(|| without_slash_before_drive(text).into())
}

fn from_file_url(text: &str) -> Option<String> {
    let rest = text.strip_prefix("file://")?;
    let path = percent_decoded(rest.strip_prefix("localhost").unwrap_or(rest));
    Some(without_slash_before_drive(&path).into())
}

/// A URL has `/C:/proj` for `C:/proj`.
fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', b'A'..=b'Z' | b'a'..=b'z', b':', ..] if cfg!(windows) => &path[1..],
        _ => path,
    }
}

fn percent_decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().map_or_else(|_| text.into(), String::from)
}

fn is_odd_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}
