//! What editors, chats and web pages leave in a policy. The YAML library names none of it.

/// The line of the likely cause of a fault at `failed_line`, and what to do. Lines count from 1.
pub(super) fn leftover(text: &str, failed_line: usize) -> Option<(usize, &'static str)> {
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        if line.starts_with("<<<<<<<") {
            return Some((number, "a merge conflict starts here. Resolve it."));
        }
        if line.starts_with("```") {
            return Some((number, "this is a Markdown fence. Remove it."));
        }
        // A bad character is often noticed a line early or late, and may be innocent elsewhere.
        if failed_line.abs_diff(number) <= 1
            && let Some(advice) = bad_whitespace(line)
        {
            return Some((number, advice));
        }
    }
    None
}

fn bad_whitespace(line: &str) -> Option<&'static str> {
    let content = line.trim_start();
    let indent = &line[..line.len() - content.len()];
    if content.is_empty() {
        None
    } else if indent.contains('\t') {
        Some("this line is indented with a tab. Use spaces.")
    } else if indent.contains(is_odd_space) || has_odd_space_after_mark(content) {
        Some("this line has a non-breaking or wide space. Use a plain one.")
    } else {
        None
    }
}

/// YAML takes `-` and `:` for marks only when a plain space follows them.
fn has_odd_space_after_mark(content: &str) -> bool {
    if content.starts_with('#') {
        return false;
    }
    let after_dash = content.strip_prefix('-').unwrap_or_default();
    let (_, after_colon) = content.split_once(':').unwrap_or_default();
    after_dash.starts_with(is_odd_space) || after_colon.starts_with(is_odd_space)
}

fn is_odd_space(c: char) -> bool {
    c.is_whitespace() && !c.is_ascii()
}
