//! Python's `argparse`, far enough to tell which paths and switches a script is given.

use std::collections::BTreeMap;

use super::machine::Machine;
use super::value::{Arguments, Value};
use crate::Word;
use crate::programs::args::Args;
use crate::text::listed;

/// One `add_argument` call.
pub(super) struct Parameter {
    /// Its spellings with spaces between, or `""` if it is positional.
    flags: String,
    name: String,
    is_switch: bool,
    is_list: bool,
    is_path: bool,
    default: Value,
}

impl Parameter {
    /// Its value, given the words that the command line has for it.
    fn value(&self, given: &[&Word]) -> Option<Value> {
        let last = given.last()?;
        if self.is_list {
            return Some(Value::list(given.iter().map(|word| self.convert(word.text())).collect()));
        }
        Some(self.convert(last.text()))
    }

    /// argparse converts a default too, if it is text.
    fn converted_default(&self) -> Value {
        match &self.default {
            Value::Text(text) => self.convert(text),
            other => other.clone(),
        }
    }

    fn convert(&self, text: &str) -> Value {
        if self.is_path { Value::path(text) } else { Value::text(text) }
    }
}

impl Machine<'_, '_> {
    /// Reads `add_argument`.
    pub(super) fn add_parameter(&mut self, arguments: &Arguments) {
        let names: Vec<_> = arguments.positional.iter().filter_map(Value::known).collect();
        let Some(longest) = names.iter().max_by_key(|name| name.len()) else { return };
        let is_switch = match arguments.option("action").and_then(Value::known) {
            None => false,
            Some("store_true") => true,
            Some(_) => return,
        };
        let name = arguments.option("dest").and_then(Value::known).unwrap_or(longest);
        let count = arguments.option("nargs").and_then(Value::known);
        let kind = arguments.option("type");
        self.parameters.push(Parameter {
            flags: if longest.starts_with('-') { names.join(" ") } else { String::new() },
            name: name.trim_start_matches('-').replace('-', "_"),
            is_switch,
            is_list: matches!(count, Some("+" | "*")),
            is_path: matches!(kind, Some(Value::Library(name)) if name.ends_with("Path")),
            default: arguments.option("default").cloned().unwrap_or(Value::Missing),
        });
    }

    /// Reads `parse_args`, and gives the object that it returns.
    pub(super) fn parsed_parameters(&mut self) -> Value {
        let parameters = std::mem::take(&mut self.parameters);
        let valued = parameters.iter().filter(|parameter| !parameter.is_switch);
        let valued: Vec<_> = valued.map(|parameter| parameter.flags.as_str()).collect();
        let args = Args::parse(self.code.args, &valued.join(" "));
        let is_understood = is_understood(&args, &parameters);

        let mut operands = args.operands.iter();
        let mut members = BTreeMap::new();
        for parameter in &parameters {
            let given: Vec<_> = if !parameter.flags.is_empty() {
                args.values(&parameter.flags).collect()
            } else if parameter.is_list {
                operands.by_ref().collect()
            } else {
                operands.next().into_iter().collect()
            };
            let value = if parameter.is_switch && args.has(&parameter.flags) {
                Value::Bool(true)
            } else if let Some(value) = parameter.value(&given) {
                value
            } else if is_understood {
                parameter.converted_default()
            } else {
                Value::one_of([parameter.default.clone(), Value::Unknown])
            };
            members.insert(parameter.name.clone(), value);
        }
        self.object(members)
    }
}

/// Whether a parameter that seems to be absent surely is. An unknown word may be any option, and an
/// undeclared option may be the start of a long one.
fn is_understood(args: &Args, parameters: &[Parameter]) -> bool {
    let mut flags = args.options.iter().map(|(flag, _)| flag);
    args.operands.iter().all(|word| word.known().is_some())
        && flags.all(|flag| parameters.iter().any(|parameter| listed(&parameter.flags, flag)))
}
