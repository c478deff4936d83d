//! Python's `argparse`, far enough to tell which paths and switches a script is given.

use super::machine::Machine;
use super::value::{Arguments, Value};
use crate::programs::args::Args;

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

impl Machine<'_, '_> {
    pub(super) fn add_parameter(&mut self, arguments: &Arguments) {
        let names: Vec<_> = arguments.positional.iter().filter_map(Value::known).collect();
        let Some(longest) = names.iter().max_by_key(|name| name.len()) else { return };
        let option = |name| arguments.option(name).and_then(Value::known);
        let is_switch = option("action") == Some("store_true");
        if option("action").is_some() && !is_switch {
            return;
        }
        self.parameters.push(Parameter {
            flags: if longest.starts_with('-') { names.join(" ") } else { String::new() },
            name: option("dest").unwrap_or(longest).trim_start_matches('-').replace('-', "_"),
            is_switch,
            is_list: matches!(option("nargs"), Some("+" | "*")),
            is_path: matches!(arguments.option("type"), Some(Value::Library(name)) if name.ends_with("Path")),
            default: arguments.option("default").cloned().unwrap_or(Value::Missing),
        });
    }

    pub(super) fn parsed_parameters(&mut self) -> Value {
        let parameters = std::mem::take(&mut self.parameters);
        let valued = parameters.iter().filter(|parameter| !parameter.is_switch);
        let valued: Vec<_> = valued.map(|parameter| parameter.flags.as_str()).collect();
        let args = Args::parse(self.code.args, &valued.join(" "));
        // An unknown word may be any option, and argparse takes any prefix of a long one.
        let is_declared =
            |flag: &str| parameters.iter().any(|p| crate::text::listed(&p.flags, flag));
        let is_certain = args.operands.iter().all(|word| word.known().is_some())
            && args.options.iter().all(|(flag, _)| is_declared(flag));
        let mut operands = args.operands.iter();
        let members = parameters.iter().map(|parameter| {
            let given: Vec<_> = match (parameter.flags.as_str(), parameter.is_list) {
                ("", true) => operands.by_ref().collect(),
                ("", false) => operands.next().into_iter().collect(),
                (flags, _) => args.values(flags).collect(),
            };
            let make = if parameter.is_path { Value::path } else { Value::text };
            let value = match given.last() {
                _ if parameter.is_switch && args.has(&parameter.flags) => Value::Bool(true),
                None if !is_certain => Value::one_of([parameter.default.clone(), Value::Unknown]),
                None if let Value::Text(default) = &parameter.default => make(default),
                None => parameter.default.clone(),
                Some(_) if parameter.is_list => {
                    Value::list(given.iter().map(|word| make(word.text())).collect())
                }
                Some(word) => make(word.text()),
            };
            (parameter.name.clone(), value)
        });
        let members = members.collect();
        self.object(members)
    }
}
