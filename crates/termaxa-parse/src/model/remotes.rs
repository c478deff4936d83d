//! A repository's remotes, and where a push goes when the command leaves that to git's settings.

use std::collections::BTreeMap;

/// The branches that count as a repository's main line, whichever one its remote names as the default.
const MAIN_LINES: [&str; 12] = [
    "main",
    "master",
    "trunk",
    "dev",
    "develop",
    "development",
    "production",
    "prod",
    "staging",
    "stable",
    "release",
    "gh-pages",
];

/// The settings of git that decide where a push goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remotes {
    settings: BTreeMap<String, Vec<String>>,
    default_branches: Vec<String>,
}

/// Whether a branch's name alone says that other people build on it, or deploy from it.
pub fn is_main_line(branch: &str) -> bool {
    let name = branch.to_ascii_lowercase();
    MAIN_LINES.contains(&name.as_str()) || name.starts_with("release/")
}

/// A branch's short name. Git takes `heads/main` for `refs/heads/main`.
pub fn without_heads(name: &str) -> &str {
    name.strip_prefix("refs/heads/").or(name.strip_prefix("heads/")).unwrap_or(name)
}

impl Remotes {
    /// The sections of git's settings that matter here.
    pub const SECTIONS: [&str; 5] = ["remote", "branch", "push", "url", "submodule"];

    /// Adds a value to a key such as `remote.origin.url`. Only a subsection keeps its case.
    pub fn add_setting(&mut self, key: &str, value: &str) {
        self.settings.entry(key.to_owned()).or_default().push(value.to_owned());
    }

    /// Notes the branch that some remote has as its `HEAD`.
    pub fn add_default_branch(&mut self, branch: &str) {
        self.default_branches.push(branch.to_owned());
    }

    /// Every address that a remote is fetched from or pushed to.
    pub fn addresses(&self) -> Vec<String> {
        let mut addresses = Vec::new();
        for name in self.names() {
            addresses.extend(self.fetch_address(name));
            addresses.extend(self.push_addresses(name));
        }
        addresses.sort();
        addresses.dedup();
        addresses
    }

    /// The remote of a push from `branch` that names none.
    pub fn default_remote(&self, branch: Option<&str>) -> &str {
        self.of_branch(branch, "pushremote")
            .or(self.value("remote.pushdefault"))
            .or(self.of_branch(branch, "remote"))
            .unwrap_or("origin")
    }

    /// The refspecs of a push from `branch` that names none.
    pub fn default_refspecs(&self, remote: &str, branch: Option<&str>) -> Vec<String> {
        let configured = self.of_remote(remote, "push");
        if !configured.is_empty() {
            return configured.to_vec();
        }
        if self.value("push.default") == Some("matching") {
            return vec![":".to_owned()];
        }
        match self.upstream_pushed_to(branch) {
            Some(upstream) => vec![format!("HEAD:{upstream}")],
            None => vec!["HEAD".to_owned()],
        }
    }

    /// The ref that `branch` is pushed to in place of its own name, if the settings say so.
    pub(crate) fn upstream_pushed_to(&self, branch: Option<&str>) -> Option<&str> {
        if self.pushes_to_upstreams() { self.of_branch(branch, "merge") } else { None }
    }

    pub(crate) fn pushes_to_upstreams(&self) -> bool {
        matches!(self.value("push.default"), Some("upstream" | "tracking"))
    }

    /// Whether a push to `remote` may send or change more than the refs that it names.
    pub(crate) fn widens_pushes_to(&self, remote: &str) -> bool {
        let pushes_submodules =
            matches!(self.value("push.recursesubmodules"), Some("on-demand" | "only"));
        pushes_submodules
            || self.is_on("submodule.recurse")
            || self.is_on("push.followtags")
            || self.is_on(&format!("remote.{remote}.mirror"))
            || self.value("push.pushoption").is_some()
            || !self.of_remote(remote, "push").is_empty()
    }

    pub(crate) fn is_main_line(&self, branch: &str) -> bool {
        is_main_line(branch) || self.default_branches.iter().any(|name| name == branch)
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        let keys = self.settings.keys();
        keys.filter_map(|key| key.strip_prefix("remote.")?.strip_suffix(".url")).collect()
    }

    pub(crate) fn fetch_address(&self, remote: &str) -> Option<String> {
        let url = self.of_remote(remote, "url").first()?;
        Some(self.rewritten(url, "insteadof").unwrap_or_else(|| url.clone()))
    }

    /// Where a push to `remote` goes. Like git, this takes a name that is no remote's for an address.
    pub(crate) fn push_addresses(&self, remote: &str) -> Vec<String> {
        let mut addresses = Vec::new();
        for url in self.of_remote(remote, "pushurl") {
            addresses.push(self.rewritten(url, "insteadof").unwrap_or_else(|| url.clone()));
        }
        if !addresses.is_empty() {
            return addresses;
        }
        let mut urls = self.of_remote(remote, "url").to_vec();
        if urls.is_empty() {
            urls.push(remote.to_owned());
        }
        for url in urls {
            let rewritten =
                self.rewritten(&url, "pushinsteadof").or_else(|| self.rewritten(&url, "insteadof"));
            addresses.push(rewritten.unwrap_or(url));
        }
        addresses
    }

    pub(crate) fn of_remote(&self, remote: &str, key: &str) -> &[String] {
        self.values(&format!("remote.{remote}.{key}"))
    }

    /// `url` after the rule `url.BASE.KEY` with the longest matching prefix, if one matches.
    fn rewritten(&self, url: &str, key: &str) -> Option<String> {
        let mut matches = Vec::new();
        for (name, prefixes) in &self.settings {
            let Some(rule) = name.strip_prefix("url.") else { continue };
            let Some((base, rule_key)) = rule.rsplit_once('.') else { continue };
            for prefix in prefixes {
                if rule_key == key
                    && let Some(rest) = url.strip_prefix(prefix)
                {
                    matches.push((base, rest));
                }
            }
        }
        let (base, rest) = matches.into_iter().min_by_key(|(_, rest)| rest.len())?;
        Some(format!("{base}{rest}"))
    }

    fn of_branch(&self, branch: Option<&str>, key: &str) -> Option<&str> {
        self.value(&format!("branch.{}.{key}", branch?))
    }

    fn is_on(&self, key: &str) -> bool {
        let Some(value) = self.value(key) else { return false };
        !["false", "no", "off", "0", ""].contains(&value.to_ascii_lowercase().as_str())
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.values(key).last().map(String::as_str)
    }

    fn values(&self, key: &str) -> &[String] {
        self.settings.get(key).map_or(&[], Vec::as_slice)
    }
}
