//! Keeping secrets out of what is shown, stored or sent.
//!
//! Each scanner marks spans of a text:
//!
//! | Scanner | Finds |
//! |---|---|
//! | `names` | what follows a telling name |
//! | `layouts` | what stands apart from a telling name, on another line or in a column |
//! | `shapes` | what looks like a secret by itself |
//! | `flags`, `stores` | the arguments by which known programs take a secret |
//! | `inputs` | what is written to a secret file, or piped to a program that reads a password |
//! | `sql` | what an `INSERT` puts in a column with a telling name |
//!
//! A secret can also turn up with nothing around it to give it away, as when a script's variable is
//! expanded into a URL. So a [`Redactor`] first learns from the texts that a call was read from.
//!
//! What a shell would run, such as `$(…)`, is left visible, or a secret would be a place to hide a
//! command.
//!
//! This runs on every hook call, where compiling regular expressions would take longer than all
//! the rest. So the scanners are written by hand, and each takes linear time.

mod bytes;
mod files;
mod flags;
mod inputs;
mod layouts;
mod learned;
mod names;
mod shapes;
mod sql;
mod stores;
mod value;

use std::fmt;
use std::path::Path;

use serde_json::Value;

use self::learned::Learned;
use self::value::Spans;

/// What stands in place of a secret.
pub const MASK: &str = "[redacted]";

/// `text` with its secrets masked. Redact before cutting a text short, since half a secret may not
/// be recognised. For a text about a call, [`Plan::redact`](crate::Plan::redact) finds more.
///
/// ```
/// let shown = termaxa_parse::redact("psql postgres://app:hunter2@db/shop");
/// assert_eq!(shown, "psql postgres://app:[redacted]@db/shop");
/// ```
pub fn redact(text: &str) -> String {
    let mut spans = find_secrets(text);
    let mut learned = Learned::default();
    learned.add(text, &spans);
    learned.scan(text, &mut spans);
    masked(text, spans)
}

/// Masks what [`redact`] does, and also the secrets of other texts, wherever they are quoted.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Redactor {
    learned: Learned,
}

impl Redactor {
    /// Remembers the secrets of a command, or of any text that is not a file's.
    pub fn learn(&mut self, text: &str) {
        self.learned.add(text, &find_secrets(text));
    }

    /// Remembers the secrets in the text of the file at `path`.
    pub fn learn_file(&mut self, path: &Path, text: &str) {
        self.learned.add(text, &files::find_secrets(path, text));
    }

    /// `text` with its own secrets masked, and those that were learned.
    pub fn redact(&self, text: &str) -> String {
        let mut spans = find_secrets(text);
        self.learned.scan(text, &mut spans);
        masked(text, spans)
    }

    /// Like [`redact`](Self::redact), for the text of the file at `path`. Every line keeps its
    /// number, and source code keeps expressions such as `token = lexer.next()`.
    pub fn redact_file(&self, path: &Path, text: &str) -> String {
        let mut spans = files::find_secrets(path, text);
        self.learned.scan(text, &mut spans);
        masked(text, files::split_at_line_ends(text, spans))
    }

    /// Redacts every string inside `json`. Redacting its serialised form could break the syntax.
    pub fn redact_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => {
                for item in items {
                    self.redact_json(item);
                }
            }
            Value::Object(members) => {
                for member in members.values_mut() {
                    self.redact_json(member);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

/// Shows none of what was learned.
impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

fn find_secrets(text: &str) -> Spans {
    let mut spans = Spans::new();
    names::scan(text, &mut spans);
    scan_all_but_names(text, &mut spans);
    spans
}

fn scan_all_but_names(text: &str, spans: &mut Spans) {
    layouts::scan(text, spans);
    shapes::scan(text, spans);
    flags::scan(text, spans);
    stores::scan(text, spans);
    inputs::scan(text, spans);
    sql::scan(text, spans);
}

/// `text` with one mask in place of each group of spans that overlap or touch.
fn masked(text: &str, mut spans: Spans) -> String {
    spans.retain(|span| !span.is_empty());
    spans.sort_by_key(|span| span.start);
    let mut masked = String::new();
    // The text before this offset has been copied or masked.
    let mut done = 0;
    for (index, span) in spans.into_iter().enumerate() {
        let start = text.floor_char_boundary(span.start);
        if index == 0 || start > done {
            masked.push_str(&text[done..start]);
            masked.push_str(MASK);
        }
        done = done.max(text.ceil_char_boundary(span.end));
    }
    masked.push_str(&text[done..]);
    masked
}
