//! The two pattern languages: `match` over a step's text, and `match_path` over a path.

use termaxa_parse::text::matches_wildcard;

/// Whether `pattern` matches all of `text`. `*` is any text, and runs of whitespace count as one space.
pub(crate) fn text(pattern: &str, text: &str, case_sensitive: bool) -> bool {
    let normal = |text: &str| {
        let spaced = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if case_sensitive { spaced } else { spaced.to_lowercase() }
    };
    let starts_apart = match (pattern.trim_start().bytes().next(), text.trim_start().bytes().next())
    {
        (Some(ours), Some(theirs)) => {
            ours.is_ascii_alphabetic() && !ours.eq_ignore_ascii_case(&theirs)
        }
        _ => false,
    };
    !starts_apart && matches_wildcard(&normal(pattern), &normal(text))
}

/// Whether `pattern` matches all of `path`, ignoring ASCII case. A lone `*` spans any number of components.
pub(crate) fn path(pattern: &str, path: &str) -> bool {
    let (pattern, path) = (pattern.to_ascii_lowercase(), path.to_ascii_lowercase());
    let parts = components(&path);
    // `reached[n]`: the pattern so far matches the first n components.
    let mut reached: Vec<bool> = (0..=parts.len()).map(|n| n == 0).collect();
    if !pattern.starts_with(['/', '\\', '*']) && !pattern.contains(':') {
        return false;
    }
    for wanted in components(&pattern) {
        let first = reached.iter().position(|&reached| reached).unwrap_or(usize::MAX);
        let extends = |n: usize| n > 0 && reached[n - 1] && matches_wildcard(wanted, parts[n - 1]);
        reached = (0..=parts.len())
            .map(|n| if wanted == "*" { n >= first } else { extends(n) })
            .collect();
    }
    reached[parts.len()]
}

fn components(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_patterns_match_the_whole_step() {
        for (pattern, text, matches) in [
            ("git status*", "GIT   status -s", true),
            ("git push*--force*", "git push origin --force", true),
            ("*find* -delete*", "find . -name x-delete", false),
            ("ls", "ls -l", false),
            ("a*a", "a", false),
        ] {
            assert_eq!(super::text(pattern, text, false), matches, "{pattern} on {text}");
        }
    }

    #[test]
    fn path_patterns_match_by_component() {
        for (pattern, path, matches) in [
            ("*/.env", "/home/dev/proj/.ENV", true),
            ("*/.env", "/home/dev/proj/x.env", false),
            ("*/keys/*", "/home/dev/keys", true),
            ("/etc/*.conf", "/etc/nginx/a.conf", false),
            (r"*\data\*.db", "/p/data/a.db", true),
            ("home/dev", "/home/dev", false),
        ] {
            assert_eq!(super::path(pattern, path), matches, "{pattern} on {path}");
        }
    }
}
