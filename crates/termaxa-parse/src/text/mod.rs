//! Helpers for text, which know nothing of shells. The public ones are shared with the policy's reader.

pub(crate) mod wildcard;
pub(crate) mod yaml;

pub use wildcard::matches_wildcard;
pub use yaml::is_yaml_bounded;

/// Whether `name` is in a list with spaces between its names.
pub(crate) fn listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == name)
}

/// The host of a URL, with or without its scheme.
pub(crate) fn host_of(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    match host.strip_prefix('[') {
        Some(address) => address.split(']').next().unwrap_or(address),
        None => host.split(':').next().unwrap_or(host),
    }
}
