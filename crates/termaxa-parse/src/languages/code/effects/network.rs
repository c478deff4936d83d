//! The HTTP requests that code makes.

use crate::languages::code::machine::Machine;
use crate::languages::code::value::{Arguments, Origin, Value};
use crate::model::word::{is_hole, show};
use crate::text::{host_of, listed, without_secrets};
use crate::{Act, ResourceOp, Word};

const LOCAL_HOSTS: &str = "localhost 127.0.0.1 0.0.0.0 ::1";
const DELETING: [&str; 5] = ["delete", "destroy", "remove", "purge", "terminate"];

impl Machine<'_, '_> {
    /// `fetch(url, options)`, `requests.request(method, url)` and `urllib`'s `Request`.
    pub(super) fn request(&mut self, arguments: &Arguments) -> Value {
        let leading_method = arguments.at(0).known().filter(|first| is_method(first));
        let url_position = if leading_method.is_some() { 1 } else { 0 };
        let url = arguments.get(url_position, "url hostname host");
        let named_method = arguments.option("method").and_then(Value::known);
        let usual_method = if arguments.is_on("data") { "POST" } else { "GET" };
        let method = named_method.or(leading_method).unwrap_or(usual_method);
        self.http(&method.to_ascii_uppercase(), url)
    }

    /// Reports a request, and gives its response.
    pub(super) fn http(&mut self, method: &str, url: &Value) -> Value {
        let text = url.to_text();
        let host = host_of(&text);
        let is_unclear_in_script = !self.code.is_inline() && host.contains(is_hole);
        // In `urlopen(Request(…))`, the inner call has been reported already.
        let is_reported = matches!(url, Value::Opaque(_)) && method == "GET";
        if !is_unclear_in_script && !is_reported {
            match self.change_made_by(method, &text) {
                Some(op) => {
                    let address = Word::new(without_secrets(&text));
                    self.reader.resource(op, &format!("http {method}"), &[address]);
                }
                None => self.reader.effect(Act::Network { host: show(host).into_owned() }),
            }
        }
        Value::Opaque(Origin::Download)
    }

    fn change_made_by(&self, method: &str, url: &str) -> Option<ResourceOp> {
        let is_local = listed(LOCAL_HOSTS, host_of(url));
        let is_query = url.ends_with("/graphql") && self.has_only_queries;
        let may_delete = url.contains("graphql") && self.has_deleting_mutation && !is_local;
        match method {
            "DELETE" => Some(ResourceOp::Destroy),
            "POST" if may_delete => Some(ResourceOp::Destroy),
            // A script's POST is as likely a query as a change.
            "POST" if is_query || !self.code.is_inline() => None,
            "PUT" | "PATCH" | "POST" if !is_local => Some(ResourceOp::Change),
            _ => None,
        }
    }
}

/// Whether code holds a GraphQL mutation with a first field such as `volumeDelete` or `remove_user`.
pub(in crate::languages::code) fn has_deleting_mutation(code: &str) -> bool {
    for rest in code.split("mutation").skip(1) {
        let Some((_, body)) = rest.split_once('{') else { continue };
        let field = body.split(['(', '{', '}']).next().unwrap_or_default().to_ascii_lowercase();
        if DELETING.iter().any(|verb| field.contains(verb)) {
            return true;
        }
    }
    false
}

fn is_method(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic())
}
