//! Offers what a person may have meant by a name that is not known.

/// How many sessions, names or paths an error offers.
pub(crate) const OFFERED: usize = 5;

/// Puts first the items whose ids start most like `prefix`.
pub(crate) fn sort_by_likeness<T>(items: &mut [T], prefix: &str, id_of: impl Fn(&T) -> String) {
    items.sort_by_cached_key(|item| {
        let start: String = id_of(item).chars().take(prefix.chars().count()).collect();
        strsim::levenshtein(&start, prefix)
    });
}
