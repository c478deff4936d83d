//! What an HTTP request does, whichever client sends it.

use super::queries;
use crate::programs::effects::contact;
use crate::programs::tokens;
use crate::programs::words::{has_word, place_of};
use crate::reader::{Reader, Stream};
use crate::text::{host_of, listed};
use crate::{Act, Effect, FileOp, Place, ResourceOp, Via, Word};

#[derive(Default)]
pub(super) struct Request {
    method: Option<Word>,
    /// The body's parts, with a hole for what is not known.
    body: Vec<String>,
    carries_secret: bool,
    /// The programs whose credentials it carries.
    issuers: Vec<String>,
    /// A proxy or a socket takes it elsewhere than its URL says.
    pub(super) is_rerouted: bool,
}

impl Request {
    pub(super) fn new(method: Option<&Word>) -> Self {
        Self { method: method.cloned(), ..Self::default() }
    }

    pub(super) fn add_text(&mut self, reader: &Reader<'_>, word: &Word) {
        self.carries_secret |= is_substituted(word) && substitution_read_secret(reader);
        self.body.push(word.text().to_owned());
    }

    /// Notes the credentials that other programs have put anywhere in the client's arguments.
    pub(super) fn add_tokens(&mut self, words: &[Word]) {
        self.issuers.extend(tokens::issuers_in(words));
    }

    /// A header may carry one token from a secret file, which is how APIs are called. All of the
    /// file in a header is a leak.
    pub(super) fn add_header(&mut self, reader: &Reader<'_>, header: &Word) {
        if let Some((name, method)) = header.text().split_once(':')
            && name.to_ascii_lowercase().ends_with("method-override")
        {
            self.method = Some(Word::new(method.trim()));
        }
        let written = header.written();
        let is_whole = !written.contains('|')
            && ["$(cat ", "$(base64 ", "$(<"].iter().any(|mark| written.contains(mark));
        self.carries_secret |= is_whole && substitution_read_secret(reader);
    }

    /// Adds a file's content, or that of standard input for `-`.
    pub(super) fn add_file(&mut self, reader: &mut Reader<'_>, file: &str) {
        if listed("- . /dev/stdin", file) {
            self.carries_secret |= has_read_secret(reader);
            return self.body.push(reader.scope.stdin.text.to_string());
        }
        let file = Word::new(file);
        reader.read(&file);
        self.carries_secret |= is_secret(place_of(reader, &file));
        self.body.push(reader.stream_of(&file).text.to_string());
    }

    /// Adds a form's field, as `name=value`. The value may name a file: `@FILE;type=text/plain`.
    pub(super) fn add_field(&mut self, reader: &mut Reader<'_>, field: &Word) {
        let (name, value) = field.text().split_once('=').unwrap_or_default();
        let Some(file) = value.strip_prefix(['@', '<']) else {
            return self.add_text(reader, field);
        };
        self.add_file(reader, file.split(';').next().unwrap_or_default().trim_matches('"'));
        if let Some(content) = self.body.last_mut() {
            content.insert_str(0, &format!("{name}="));
        }
    }

    /// Reports what the request does at `url`. `client` is the program that sends it.
    pub(super) fn send(&self, reader: &mut Reader<'_>, client: &str, url: &Word) {
        reader.stdout = Stream::download();
        if let Some(path) = url.text().strip_prefix("file://") {
            if self.body.is_empty() {
                reader.read(&Word::new(path));
            } else {
                reader.write(&Word::new(path), None);
            }
            return;
        }
        let method = self.method();
        let service = format!("{client} {method}");
        let host = host_of(url.text());
        let address = without_user_and_query(url.text());

        let is_local = is_loopback(host) && !self.is_rerouted;
        let has_secret_in_url = is_substituted(url) && substitution_read_secret(reader);
        let has_stray_token =
            self.issuers.iter().any(|issuer| !tokens::may_belong_at(issuer, host));
        let leaks = self.carries_secret || ((has_secret_in_url || has_stray_token) && !is_local);
        let deletes = method == "DELETE" || self.erases(&method, url.text());
        let only_reads =
            listed("GET HEAD OPTIONS", &method) || (method == "POST" && self.only_asks(address));
        if deletes {
            reader.resource(ResourceOp::Destroy, &service, &[Word::new(address)]);
        } else if only_reads && !leaks {
            contact(reader, host);
        } else if is_local && !leaks {
            // A server on this machine is most likely the project's own.
            reader.run_code(&format!("{service} {address}"));
        } else {
            reader.resource(ResourceOp::Change, &service, &[Word::new(address)]);
        }
    }

    fn method(&self) -> String {
        match &self.method {
            Some(given) => given.text().to_ascii_uppercase(),
            None if self.body.is_empty() => "GET".to_owned(),
            None => "POST".to_owned(),
        }
    }

    /// Whether this is how a data store with an HTTP interface is told to delete.
    fn erases(&self, method: &str, url: &str) -> bool {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let endpoint = last_segment(address);
        let takes_queries = listed("sql query exec execute", endpoint);
        // On any other page, a GET with SQL in it is a search for those words.
        if method == "GET" && !takes_queries {
            return false;
        }
        let erasing_endpoints = "_delete_by_query delete_series purge wipe truncate drop flushall";
        let mut parts = self.body.iter().map(String::as_str).chain([query]);
        (method == "POST" && listed(erasing_endpoints, endpoint))
            || parts.any(|part| queries::destroys(part, endpoint))
    }

    /// Whether a POST is a GraphQL query or a search.
    fn only_asks(&self, address: &str) -> bool {
        match last_segment(address) {
            "_search" | "_msearch" | "_count" => true,
            "graphql" => {
                self.body.iter().any(|part| opens_graphql_query(part))
                    && !self.body.iter().any(|part| has_graphql_mutation(part))
            }
            _ => false,
        }
    }
}

/// A URL's user and query may hold a token, and an effect's subject is shown and recorded.
fn without_user_and_query(url: &str) -> &str {
    let address = url.split('?').next().unwrap_or_default();
    address.find(host_of(url)).map_or(address, |at| &address[at..])
}

fn last_segment(address: &str) -> &str {
    address.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

fn opens_graphql_query(text: &str) -> bool {
    let Some((_, rest)) = text.split_once("query") else { return false };
    let rest = rest.trim_start_matches(['=', '"', ':', ' ', '\n', '\t', '\\']);
    rest.starts_with(|c: char| c.is_ascii_alphabetic() || "{(#".contains(c))
}

fn has_graphql_mutation(text: &str) -> bool {
    let text = text.replace("\\n", " ");
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "mutation")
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
pub(super) fn has_read_secret(reader: &Reader<'_>) -> bool {
    !recent_secret_reads(reader).is_empty()
}

/// The same as [`has_read_secret`], for the steps inside a `$(…)` alone.
fn substitution_read_secret(reader: &Reader<'_>) -> bool {
    recent_secret_reads(reader).iter().any(|effect| effect.via.contains(Via::Substitution))
}

fn recent_secret_reads<'a>(reader: &'a Reader<'_>) -> Vec<&'a Effect> {
    const NEARBY_STEPS: usize = 4;
    let mut reads = Vec::new();
    for step in reader.recent_steps().take(NEARBY_STEPS) {
        let lists_environment = step.words.len() == 1 && has_word(&step.words, "env printenv");
        for effect in &step.effects {
            let reads_secret = match &effect.act {
                Act::File { op: FileOp::Read, target } => is_secret(target.place),
                _ => lists_environment,
            };
            if reads_secret {
                reads.push(effect);
            }
        }
    }
    reads
}
