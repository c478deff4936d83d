//! The two pattern languages: `match` over a step's text, and `match_path` over a path.

use termaxa_parse::Anchors;
use termaxa_parse::text::matches_wildcard;

/// Whether `a` and `A` differ.
#[derive(Clone, Copy)]
pub(crate) enum Case {
    Sensitive,
    Ignored,
}

/// Whether `pattern` matches all of `text`. `*` is any text, and runs of whitespace count as one space.
pub(crate) fn matches_text(pattern: &str, text: &str, case: Case) -> bool {
    // A policy may have hundreds of patterns, and most are told from a text by their first letter.
    if let Some(wanted) = pattern.trim_start().bytes().next()
        && let Some(found) = text.trim_start().bytes().next()
        && wanted.is_ascii_alphabetic()
        && !wanted.eq_ignore_ascii_case(&found)
    {
        return false;
    }
    matches_wildcard(&normalise(pattern, case), &normalise(text, case))
}

/// A pattern or a text, as the two are compared.
pub(crate) fn normalise(text: &str, case: Case) -> String {
    let spaced = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match case {
        Case::Sensitive => spaced,
        Case::Ignored => spaced.to_lowercase(),
    }
}

/// Whether a path pattern starts at the project's top, `.`, or at the home, `~`.
pub(crate) fn is_anchored(pattern: &str) -> bool {
    matches!(pattern.split(['/', '\\']).next(), Some("." | "~"))
}

/// Whether a path pattern says where it starts. One that does not matches nothing.
pub(crate) fn has_a_start(pattern: &str) -> bool {
    is_anchored(pattern) || pattern.starts_with(['/', '\\', '*']) || pattern.contains(':')
}

/// The names of a path on this machine with which `pattern` is compared.
pub(crate) fn names_for(pattern: &str, path: &str, anchors: &Anchors) -> Vec<String> {
    if is_anchored(pattern) { anchors.names_of(path.as_ref()) } else { vec![path.to_owned()] }
}

/// The patterns for the folders that lead to a match of `pattern`, which is the last of them.
pub(crate) fn starts_of_path(pattern: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    for (at, _) in pattern.match_indices(['/', '\\']) {
        starts.push(&pattern[..=at]);
    }
    starts.push(pattern);
    starts
}

/// Whether a `match` pattern holds more than one command, which no step's text does.
pub fn spans_steps(pattern: &str) -> bool {
    [" && ", " || ", " | ", "; "].iter().any(|operator| pattern.contains(operator))
}

/// Whether `pattern` matches all of `path`, ignoring ASCII case. A lone `*` spans any number of components.
pub(crate) fn matches_path(pattern: &str, path: &str) -> bool {
    if !has_a_start(pattern) {
        return false;
    }
    let pattern = pattern.to_ascii_lowercase();
    let path = path.to_ascii_lowercase();
    let names: Vec<_> = components(&path).collect();
    // Each number of the path's components that the pattern so far can match, in rising order.
    // Keeping them all, and not trying one at a time, keeps many stars from taking exponential time.
    let mut matched = vec![0];
    for wanted in components(&pattern) {
        let Some(&fewest) = matched.first() else { return false };
        if wanted == "*" {
            matched = (fewest..=names.len()).collect();
        } else {
            matched = matched
                .into_iter()
                .filter(|&count| count < names.len() && matches_wildcard(wanted, names[count]))
                .map(|count| count + 1)
                .collect();
        }
    }
    matched.contains(&names.len())
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_patterns_match_the_whole_step() {
        for (pattern, text, matches) in [
            ("git status*", "GIT   status -s", true),
            ("git push*--force*", "git push origin --force", true),
            ("*find* -delete*", "find . -name x-delete", false),
            ("ls", "ls -l", false),
            ("a*a", "a", false),
        ] {
            assert_eq!(matches_text(pattern, text, Case::Ignored), matches, "{pattern} on {text}");
        }
        assert!(!matches_text("git branch -D*", "git branch -d topic", Case::Sensitive));
    }

    #[test]
    fn path_patterns_match_by_component() {
        for (pattern, path, matches) in [
            ("*/.env", "/home/dev/proj/.ENV", true),
            ("*/.env", "/home/dev/proj/x.env", false),
            ("*/keys/*", "/home/dev/keys", true),
            ("*/a/*/b", "/a/b/a/x/y/b", true),
            ("/etc/*.conf", "/etc/nginx/a.conf", false),
            ("/etc/*", "/var/etc", false),
            (r"*\data\*.db", "/p/data/a.db", true),
            ("home/dev", "/home/dev", false),
        ] {
            assert_eq!(matches_path(pattern, path), matches, "{pattern} on {path}");
        }
    }
}
