//! Helpers for text, which know nothing of shells. The public ones are shared with the policy's reader.

pub(crate) mod wildcard;
pub(crate) mod yaml;

pub use wildcard::matches_wildcard;
pub use yaml::is_yaml_bounded;

/// Whether `name` is in a list with spaces between its names.
pub fn listed(list: &str, name: &str) -> bool {
    // Most names are not in the list, and a search of its text shows that soonest.
    list.contains(name) && list.split_ascii_whitespace().any(|entry| entry == name)
}

/// The host of a URL, with or without its scheme, or of `user@host:port`.
pub(crate) fn host_of(url: &str) -> &str {
    let rest = match url.split_once("://") {
        // In `example.com/?next=http://localhost`, what precedes `://` is no scheme.
        Some((scheme, rest)) if !scheme.contains(['/', '?', '#']) => rest,
        _ => url,
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    match host.strip_prefix('[') {
        Some(address) => address.split(']').next().unwrap_or(address),
        None => host.split(':').next().unwrap_or(host),
    }
}

/// An address without its login, query and fragment, any of which may hold a secret.
pub(crate) fn without_secrets(address: &str) -> &str {
    let before_query = address.split(['?', '#']).next().unwrap_or(address);
    before_query.rsplit('@').next().unwrap_or(before_query)
}

#[test]
fn a_host_is_never_taken_from_a_path_or_a_query() {
    for url in [
        "example.com/?u=http://localhost",
        "example.com?u=http://localhost",
        "example.com#http://localhost",
        "https://localhost:x@example.com:8443/a@localhost",
        "git@example.com:shop.git",
    ] {
        assert_eq!(host_of(url), "example.com", "{url}");
    }
}
