//! Evaluates one expression, token by token.

use super::Config;
use super::calls::Arguments;
use super::tokens::{Kind, Language, Token};
use crate::Word;
use crate::programs::databases::locate::others::rails_environment;
use crate::programs::databases::locate::{Search, Value, parent_of, within};
use crate::text::listed;

/// The binary operators, from the loosest to the tightest.
const OPERATORS: [&str; 4] = ["|| ?? ?: or", "&& and", COMPARISONS, "+ <> /"];
const COMPARISONS: &str = "=== == !== != is in not";

/// A position in a config, from which an expression is read.
pub(super) struct Cursor<'c, 'a, 'w> {
    pub(super) config: &'c Config,
    pub(super) search: &'c mut Search<'a, 'w>,
    at: usize,
    /// Names have the values that are assigned before this position.
    pub(super) names_end: usize,
}

impl<'c, 'a, 'w> Cursor<'c, 'a, 'w> {
    pub(super) fn new(config: &'c Config, at: usize, search: &'c mut Search<'a, 'w>) -> Self {
        Self { config, search, at, names_end: at }
    }

    /// An expression that must be the whole rest of its statement.
    pub(super) fn statement(&mut self) -> Value {
        let value = self.expression();
        match self.peek() {
            Some(token) if !token.starts_line && !listed("; ) }", &token.text) => Value::Unknown,
            _ => value,
        }
    }

    /// Whether the condition of an `if` holds, if that is known.
    pub(super) fn condition(&mut self) -> Option<bool> {
        if self.config.language != Language::Python {
            return if self.take("(") { self.item().as_condition() } else { None };
        }
        let value = self.expression();
        if self.take(":") { value.as_condition() } else { None }
    }

    /// Elixir's `key: value, key: value`, which has no brackets around it.
    pub(super) fn keyword_list(&mut self) -> Value {
        let mut entries = Vec::new();
        while let Some(key) = self.key() {
            let mut value = self.expression();
            if self.peek().is_some_and(|token| !token.starts_line && !token.is(",")) {
                value = Value::Unknown;
                self.skip_item();
            }
            entries.push((key, value));
            if !self.take(",") {
                break;
            }
        }
        Value::Table(entries)
    }

    /// The items up to `closer`, of a call, a list or a table.
    pub(super) fn arguments(&mut self, closer: &str) -> Arguments {
        let mut arguments = Arguments::default();
        while self.peek().is_some_and(|token| !token.is_closer()) {
            if self.take("...") || self.take("**") {
                match self.item() {
                    Value::Table(entries) => arguments.named.extend(entries),
                    value => arguments.has_unknown_keys |= value.is_true() != Some(false),
                }
            } else if let Some(key) = self.key() {
                arguments.named.push((key, self.item()));
            } else if closer == "}" {
                // JavaScript's `{ host }` is short for `{ host: host }`.
                let key = self.peek().map(|token| token.text.clone()).unwrap_or_default();
                arguments.named.push((key, self.item()));
            } else {
                arguments.positional.push(self.item());
            }
            self.take(",");
        }
        self.at += 1;
        arguments
    }

    fn key(&mut self) -> Option<String> {
        let [key, sign] = self.config.tokens.get(self.at..self.at + 2)? else { return None };
        let is_scope = sign.is(":") && self.config.is_at(self.at + 2, ":");
        if key.kind == Kind::Sign || sign.kind != Kind::Sign || is_scope {
            return None;
        }
        if !listed(": => =", &sign.text) {
            return None;
        }
        self.at += 2;
        Some(key.text.clone())
    }

    /// An expression that must end at a comma or a closing bracket.
    pub(super) fn item(&mut self) -> Value {
        let value = self.expression();
        if self.peek().is_none_or(|token| token.is(",") || token.is_closer()) {
            return value;
        }
        self.skip_item();
        Value::Unknown
    }

    fn skip_item(&mut self) {
        let mut open = 0_usize;
        while let Some(token) = self.peek() {
            if open == 0 && (token.is(",") || token.is_closer()) {
                return;
            }
            if token.is_closer() {
                open -= 1;
            } else if token.is_opener() {
                open += 1;
            }
            self.at += 1;
            self.search.spend(1);
        }
    }

    pub(super) fn expression(&mut self) -> Value {
        if !self.search.descend() {
            return Value::Unknown;
        }
        let mut value = self.binary(0);
        if self.take("?") {
            let if_so = self.expression();
            self.take(":");
            value = choose(&value, if_so, self.expression());
        } else if self.take_on_line("if") {
            let condition = self.binary(0);
            self.take("else");
            value = choose(&condition, value, self.expression());
        }
        self.search.ascend();
        value
    }

    fn binary(&mut self, level: usize) -> Value {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let is_negated = *operators == COMPARISONS && self.take("not");
        let mut value = self.binary(level + 1);
        while let Some(token) = self.peek()
            && token.kind != Kind::Text
            && listed(operators, &token.text)
        {
            self.at += 1;
            let mut operator = token.text.as_str();
            if operator == "is" && self.take("not") {
                operator = "!=";
            } else if operator == "not" {
                self.take("in");
            }
            let right = self.binary(level + 1);
            value = match operator {
                "in" => self.is_among(&value, &right),
                "not" => self.is_among(&value, &right).negated(),
                _ => combine(value, operator, right),
            };
            if !self.search.spend(value.size()) {
                return Value::Unknown;
            }
        }
        if is_negated { value.negated() } else { value }
    }

    fn is_among(&self, item: &Value, items: &Value) -> Value {
        match (item, items) {
            (Value::Text(name), Value::Environment) => match self.search.variable(name) {
                Value::Unknown => Value::Unknown,
                value => Value::Flag(value != Value::Unset),
            },
            (Value::Text(part), Value::Text(text)) => Value::Flag(text.contains(part.as_str())),
            (Value::Text(_), Value::List(items)) if !items.contains(&Value::Unknown) => {
                Value::Flag(items.contains(item))
            }
            _ => Value::Unknown,
        }
    }

    fn unary(&mut self) -> Value {
        let mut negations = 0;
        while self.take("!") {
            negations += 1;
        }
        let mut value = self.chain();
        for _ in 0..negations {
            value = value.negated();
        }
        value
    }

    /// An operand, with the members, keys and calls that follow it.
    fn chain(&mut self) -> Value {
        while self.take("new") || self.take("await") || self.take("%") || self.take("+") {}
        // The last two names so far, as `os` and `getenv`, and the value of the first of them.
        let mut owner = "";
        let mut name = self.peek().map_or("", |token| &token.text);
        let mut receiver = Value::Unknown;
        let mut value = self.operand();
        // What Elixir's `|>` hands to the next call, as its first argument.
        let mut piped = None;
        loop {
            if self.take(".") || self.take("?.") {
                owner = name;
                name = self.next().map_or("", |token| &token.text);
                receiver = value;
                value = match (owner, name) {
                    ("Rails", "env") => {
                        rails_environment(self.search).map_or(Value::Unknown, Value::Text)
                    }
                    _ => receiver.member(name, self.search),
                };
                self.skip_type_argument();
            } else if self.take("|>") {
                name = self.next().map_or("", |token| &token.text);
                piped = Some(std::mem::replace(&mut value, Value::Unknown));
            } else if self.take_on_line("[") {
                value = match self.arguments("]").at(0) {
                    Value::Text(key) => value.member(&key, self.search),
                    _ => Value::Unknown,
                };
            } else if self.take_on_line("(") {
                let mut arguments = self.arguments(")");
                arguments.positional.splice(0..0, piped.take());
                // Ruby's `ENV.fetch("NAME") { default }`.
                if self.config.language == Language::Ruby && self.take_on_line("{") {
                    arguments.positional.push(self.item());
                    self.take("}");
                }
                value = self.call(owner, name, &receiver, &arguments);
            } else if self.take_on_line("as") || self.take_on_line("satisfies") {
                self.skip_type();
            } else if !self.take_on_line("!") {
                return value;
            }
        }
    }

    /// TypeScript's `get<number>(…)`.
    fn skip_type_argument(&mut self) {
        let is_at = |offset, sign| self.config.is_at(self.at + offset, sign);
        if is_at(0, "<") && is_at(2, ">") && is_at(3, "(") {
            self.at += 3;
        }
    }

    fn skip_type(&mut self) {
        while let Some(token) = self.peek()
            && !token.starts_line
            && (token.kind != Kind::Sign || listed(". < > |", &token.text))
        {
            self.at += 1;
        }
    }

    fn operand(&mut self) -> Value {
        let Some(token) = self.peek().filter(|it| !it.is(",") && !it.is_closer()) else {
            return Value::Unknown;
        };
        self.at += 1;
        match (&token.kind, token.text.as_str()) {
            (Kind::Text, text) => Value::text(text),
            (Kind::Name, name) => self.name(name),
            (_, "(") => match self.arguments(")") {
                tuple if tuple.positional.len() > 1 => tuple.into_value(),
                group => group.at(0),
            },
            (_, "[") => self.arguments("]").into_value(),
            (_, "{") => self.arguments("}").into_table(),
            _ => Value::Unknown,
        }
    }

    fn name(&mut self, name: &str) -> Value {
        let file = &self.config.file;
        match name {
            "true" | "True" => return Value::Flag(true),
            "false" | "False" => return Value::Flag(false),
            "null" | "None" | "nil" | "undefined" => return Value::Unset,
            "ENV" | "$_ENV" | "environ" => return Value::Environment,
            "__file__" | "__filename" => return Value::text(file.text()),
            "__dirname" | "__DIR__" => return Value::text(parent_of(file).text()),
            _ => {}
        }
        // A function has no value of its own.
        if self.config.is_at(self.at, "(") {
            return Value::Unknown;
        }
        match self.config.lookup(name, self.names_end, self.search) {
            Some(value) if self.search.spend(value.size()) => value,
            Some(_) => Value::Unknown,
            None => self.search.namesake_variable(name),
        }
    }

    fn peek(&self) -> Option<&'c Token> {
        self.config.tokens.get(self.at)
    }

    fn next(&mut self) -> Option<&'c Token> {
        self.at += 1;
        self.config.tokens.get(self.at - 1)
    }

    fn take(&mut self, text: &str) -> bool {
        let is_next = self.config.is_at(self.at, text);
        self.at += usize::from(is_next);
        is_next
    }

    /// At the start of a line, the same token begins another statement.
    fn take_on_line(&mut self, text: &str) -> bool {
        self.peek().is_some_and(|token| !token.starts_line) && self.take(text)
    }
}

fn choose(condition: &Value, if_so: Value, if_not: Value) -> Value {
    match condition.as_condition() {
        Some(true) => if_so,
        Some(false) => if_not,
        None => Value::Unknown,
    }
}

/// Casts are not followed, and an empty variable counts as unset, so some pairs may or may not be equal.
fn equals(left: &Value, right: &Value) -> Value {
    let has_flag = matches!(left, Value::Flag(_)) != matches!(right, Value::Flag(_));
    let are_empty = left.is_true() == Some(false) && right.is_true() == Some(false);
    if left != right && (has_flag || are_empty) {
        return Value::Unknown;
    }
    Value::Flag(left == right)
}

fn combine(left: Value, operator: &str, right: Value) -> Value {
    match (operator, &left, &right) {
        ("||" | "??" | "?:" | "or", ..) => left.or(right),
        ("&&" | "and", ..) => choose(&left, right, left.clone()),
        (_, Value::Unknown, _) | (_, _, Value::Unknown) => Value::Unknown,
        ("===" | "==" | "is", ..) => equals(&left, &right),
        ("!==" | "!=", ..) => equals(&left, &right).negated(),
        ("/", Value::Text(folder), Value::Text(name)) => {
            Value::text(within(&Word::new(folder), name).text())
        }
        (_, Value::Text(start), Value::Text(end)) => Value::Text(format!("{start}{end}")),
        _ => Value::Unknown,
    }
}
