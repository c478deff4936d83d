//! What editors, chats and web pages leave in a policy. The YAML library names none of it.

/// The likely cause of a fault at line `failed`, and the line that it is on. Both count from 1.
pub(super) fn leftover(text: &str, failed: usize) -> Option<(usize, &'static str)> {
    text.split(['\n', '\r']).zip(1..).find_map(|(line, number)| {
        let content = line.trim_start();
        let indent = &line[..line.len() - content.len()];
        // A bad character is often noticed a line early or late, and may be innocent elsewhere.
        let is_near = failed.abs_diff(number) <= 1 && !content.is_empty();
        let advice = if line.starts_with("<<<<<<<") {
            "a merge conflict starts here. Resolve it."
        } else if line.starts_with("```") {
            "this is a Markdown fence. Remove it."
        } else if is_near && indent.contains('\t') {
            "this line is indented with a tab. Use spaces."
        } else if is_near && (!indent.is_ascii() || has_odd_space_after_mark(content)) {
            "this line has a non-breaking or wide space. Use a plain one."
        } else {
            return None;
        };
        Some((number, advice))
    })
}

fn has_odd_space_after_mark(content: &str) -> bool {
    let after = [content.strip_prefix('-'), content.split_once(':').map(|(_, value)| value)];
    let is_odd = |c: char| c.is_whitespace() && !c.is_ascii();
    !content.starts_with('#') && after.into_iter().flatten().any(|rest| rest.starts_with(is_odd))
}
