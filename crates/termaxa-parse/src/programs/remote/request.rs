//! What an HTTP request does, whichever client sends it.

use crate::model::word::show;
use crate::programs::table::place_of;
use crate::reader::{Reader, Stream};
use crate::text::listed;
use crate::{Act, Effect, FileOp, Place, ResourceOp, Step, Via, Word};

#[derive(Default)]
pub(super) struct Request {
    method: Option<Word>,
    /// The body's parts, with a hole for what is not known.
    body: Vec<String>,
    carries_secret: bool,
    /// A proxy or a socket takes it elsewhere than its URL says.
    pub(super) is_rerouted: bool,
}

impl Request {
    pub(super) fn new(method: Option<&Word>) -> Self {
        Self { method: method.cloned(), ..Self::default() }
    }

    pub(super) fn add_text(&mut self, reader: &Reader<'_>, word: &Word) {
        self.carries_secret |= is_substituted(word) && has_read_secret(reader, true);
        self.body.push(word.text().to_owned());
    }

    /// A header may carry one token from a secret file, and not the whole of it.
    pub(super) fn add_header(&mut self, reader: &Reader<'_>, header: &Word) {
        if let Some((name, method)) = header.text().split_once(':')
            && name.to_ascii_lowercase().ends_with("method-override")
        {
            self.method = Some(Word::new(method.trim()));
        }
        let written = header.written();
        let is_whole = !written.contains('|')
            && ["$(cat ", "$(base64 ", "$(<"].iter().any(|mark| written.contains(mark));
        self.carries_secret |= is_whole && has_read_secret(reader, true);
    }

    /// Adds a file's content, or that of standard input for `-`.
    pub(super) fn add_file(&mut self, reader: &mut Reader<'_>, file: &str) {
        if listed("- . /dev/stdin", file) {
            self.carries_secret |= has_read_secret(reader, false);
            return self.body.push(reader.scope.stdin.text.to_string());
        }
        let file = Word::new(file);
        reader.read(&file);
        self.carries_secret |= is_secret(place_of(reader, &file));
        self.body.push(reader.stream_of(&file).text.to_string());
    }

    pub(super) fn send(&self, reader: &mut Reader<'_>, client: &str, url: &Word) {
        reader.stdout = Stream::download();
        if let Some(path) = url.text().strip_prefix("file://") {
            let path = Word::new(path);
            return if self.body.is_empty() {
                reader.read(&path)
            } else {
                reader.write(&path, None)
            };
        }
        let usual = if self.body.is_empty() { "GET" } else { "POST" };
        let method = self
            .method
            .as_ref()
            .map_or(usual.to_owned(), |given| given.text().to_ascii_uppercase());
        let host = host_of(url.text());
        let is_local = is_loopback(host) && !self.is_rerouted;
        let leaks = self.carries_secret
            || !is_local && is_substituted(url) && has_read_secret(reader, true);
        let service = format!("{client} {method}");
        // A URL's user and query may hold a token, and the subject is shown and recorded.
        let address = url.text().split('?').next().unwrap_or_default();
        let address = [Word::new(address.find(host).map_or(address, |at| &address[at..]))];
        if method == "DELETE" || method == "POST" && self.erases(url.text()) {
            reader.resource(ResourceOp::Destroy, &service, &address);
        } else if !leaks
            && (listed("GET HEAD OPTIONS", &method)
                || method == "POST" && self.only_asks(address[0].text()))
        {
            reach(reader, host);
        } else if !leaks && is_local {
            reader.run_code(&format!("{service} {}", address[0].text()));
        } else {
            reader.resource(ResourceOp::Change, &service, &address);
        }
    }

    /// Whether this is how a data store with an HTTP interface is told to delete.
    fn erases(&self, url: &str) -> bool {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let query =
            query.split_once("query=").map(|(_, sql)| sql.replace("%20", " ").replace('+', " "));
        let is_sql = |part: &String| {
            let words: Vec<_> =
                part.split_whitespace().take(2).map(str::to_ascii_lowercase).collect();
            let [verb, noun] = &words[..] else { return false };
            listed("drop truncate delete", verb) && listed("table database from", noun)
        };
        let last = address.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        listed("_delete_by_query delete_series purge wipe truncate drop flushall", last)
            || self.body.iter().chain(&query).any(is_sql)
    }

    /// Whether a POST is a GraphQL query or a search.
    fn only_asks(&self, address: &str) -> bool {
        let last = address.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        listed("_search _msearch _count", last) || last == "graphql" && self.is_graphql_query()
    }

    fn is_graphql_query(&self) -> bool {
        let opens_query = |part: &String| {
            let Some((_, rest)) = part.split_once("query") else { return false };
            let rest = rest.trim_start_matches(['=', '"', ':', ' ', '\n', '\t', '\\']);
            rest.starts_with(|c: char| c.is_ascii_alphabetic() || "{(#".contains(c))
        };
        let mutates = |part: &String| {
            let part = part.replace("\\n", " ");
            part.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "mutation")
        };
        self.body.iter().any(opens_query) && !self.body.iter().any(mutates)
    }

    /// Adds a field whose value may be `@file`, as `name=value`.
    pub(super) fn add_field(&mut self, reader: &mut Reader<'_>, field: &Word) {
        match field.text().split_once('=').filter(|(_, value)| value.starts_with(['@', '<'])) {
            Some((name, file)) => {
                self.add_file(
                    reader,
                    file[1..].split(';').next().unwrap_or_default().trim_matches('"'),
                );
                self.body
                    .last_mut()
                    .into_iter()
                    .for_each(|text| text.insert_str(0, &format!("{name}=")));
            }
            None => self.add_text(reader, field),
        }
    }
}

pub(super) fn reach(reader: &mut Reader<'_>, host: &str) {
    reader.effect(Act::Network { host: show(host).into_owned() });
}

/// The host of a URL, or of `user@host:port`.
pub(super) fn host_of(url: &str) -> &str {
    let rest = url
        .split_once("://")
        .filter(|(scheme, _)| !scheme.contains('/'))
        .map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    match host.strip_prefix('[') {
        Some(address) => address.split(']').next().unwrap_or_default(),
        None => host.split(':').next().unwrap_or_default(),
    }
}

pub(super) fn is_loopback(host: &str) -> bool {
    let is_address =
        host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified());
    is_address || host == "localhost" || host.ends_with(".localhost")
}

fn is_secret(place: Place) -> bool {
    matches!(place, Place::Secret | Place::Credentials)
}

fn is_substituted(word: &Word) -> bool {
    let written = word.written();
    written.contains("$(") || written.contains('`')
}

/// Whether a step close by read a secret or listed the environment, and so may have printed one.
pub(super) fn has_read_secret(reader: &Reader<'_>, in_substitution: bool) -> bool {
    let reads_secret = |step: &Step| {
        let lists_environment =
            matches!(&step.words[..], [only] if listed("env printenv", only.text()));
        let counts = |effect: &&Effect| !in_substitution || effect.via.contains(Via::Substitution);
        step.effects.iter().filter(counts).any(|effect| match &effect.act {
            Act::File { op: FileOp::Read, target } => is_secret(target.place),
            _ => lists_environment,
        })
    };
    reader.recent_steps().take(4).any(reads_secret)
}
