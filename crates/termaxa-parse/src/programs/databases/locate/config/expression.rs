//! Evaluates one expression, token by token.

use super::calls::Arguments;
use super::tokens::{Kind, Language, Token};
use super::{Config, DEEPEST};
use crate::Word;
use crate::programs::databases::locate::{Search, Value, parent_of, within};
use crate::text::listed;

/// The binary operators, from the loosest to the tightest.
const OPERATORS: [&str; 4] = ["|| ?? ?: or", "&& and", "=== == !== !=", "+ <> /"];
const CLOSERS: &str = ") ] }";

/// A position in a config, from which an expression is read.
pub(super) struct Cursor<'c, 'a, 'w> {
    pub(super) config: &'c Config,
    pub(super) search: &'c mut Search<'a, 'w>,
    pub(super) depth: usize,
    at: usize,
    /// Names have the values that are assigned before this position.
    pub(super) names_end: usize,
}

impl<'c, 'a, 'w> Cursor<'c, 'a, 'w> {
    pub(super) fn new(
        config: &'c Config,
        at: usize,
        depth: usize,
        search: &'c mut Search<'a, 'w>,
    ) -> Self {
        Self { config, search, depth, at, names_end: at }
    }

    /// An expression that must be the whole rest of its statement.
    pub(super) fn statement(&mut self) -> Value {
        let value = self.expression();
        match self.peek() {
            Some(token) if !token.starts_line && !listed("; ) }", &token.text) => Value::Unknown,
            _ => value,
        }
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
        while self.peek().is_some_and(|token| !is_closer(token)) {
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
    fn item(&mut self) -> Value {
        let value = self.expression();
        if self.peek().is_none_or(|token| token.is(",") || is_closer(token)) {
            return value;
        }
        self.skip_item();
        Value::Unknown
    }

    fn skip_item(&mut self) {
        let mut open = 0_usize;
        while let Some(token) = self.peek() {
            if open == 0 && (token.is(",") || is_closer(token)) {
                return;
            }
            if is_closer(token) {
                open -= 1;
            } else if token.is("(") || token.is("[") || token.is("{") {
                open += 1;
            }
            self.at += 1;
            self.search.spend(1);
        }
    }

    fn expression(&mut self) -> Value {
        if self.depth > DEEPEST || !self.search.spend(1) {
            return Value::Unknown;
        }
        self.depth += 1;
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
        self.depth -= 1;
        value
    }

    fn binary(&mut self, level: usize) -> Value {
        let Some(operators) = OPERATORS.get(level) else { return self.chain() };
        let mut value = self.binary(level + 1);
        while let Some(token) = self.peek()
            && token.kind != Kind::Text
            && listed(operators, &token.text)
        {
            self.at += 1;
            value = combine(value, &token.text, self.binary(level + 1));
            if !self.search.spend(value.size()) {
                return Value::Unknown;
            }
        }
        value
    }

    /// An operand, with the members, keys and calls that follow it.
    fn chain(&mut self) -> Value {
        while self.take("new") || self.take("await") || self.take("%") {}
        // The last two names so far, as `os` and `getenv`, and the value of the first of them.
        let mut owner = "";
        let mut name = self.peek().map_or("", |token| &token.text);
        let mut receiver = Value::Unknown;
        let mut value = self.operand();
        loop {
            if self.take(".") || self.take("?.") {
                owner = name;
                name = self.next().map_or("", |token| &token.text);
                receiver = value;
                value = self.member(&receiver, name);
            } else if self.take_on_line("[") {
                value = match self.arguments("]").at(0) {
                    Value::Text(key) => self.member(&value, &key),
                    _ => Value::Unknown,
                };
            } else if self.take_on_line("(") {
                let mut arguments = self.arguments(")");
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

    fn skip_type(&mut self) {
        while let Some(token) = self.peek()
            && !token.starts_line
            && (token.kind != Kind::Sign || listed(". < > |", &token.text))
        {
            self.at += 1;
        }
    }

    fn operand(&mut self) -> Value {
        let Some(token) = self.peek().filter(|it| !it.is(",") && !is_closer(it)) else {
            return Value::Unknown;
        };
        self.at += 1;
        match (&token.kind, token.text.as_str()) {
            (Kind::Text, text) => Value::text(text),
            (Kind::Name, name) => self.name(name),
            (_, "(") => self.arguments(")").at(0),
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
        match self.config.lookup(name, self.names_end, self.depth, self.search) {
            Some(value) if self.search.spend(value.size()) => value,
            Some(_) => Value::Unknown,
            None => self.namesake_variable(name),
        }
    }

    fn member(&self, of: &Value, name: &str) -> Value {
        match (of, name) {
            (Value::Environment, _) => self.search.variable(name),
            (Value::Table(_), _) => of.get(name),
            (Value::Text(path), "parent") => Value::text(parent_of(&Word::new(path)).text()),
            (Value::Unknown, "env" | "environ") => Value::Environment,
            (Value::Unknown, _) => self.namesake_variable(name),
            _ => Value::Unknown,
        }
    }

    /// Typed settings, as in `env.DATABASE_URL` or `settings.database_url`, are filled from the
    /// variable of the same name. A plain word such as `user` says too little to go by.
    fn namesake_variable(&self, name: &str) -> Value {
        if !name.contains('_') {
            return Value::Unknown;
        }
        self.search.variable(&name.to_ascii_uppercase()).or(Value::Unknown)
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

fn is_closer(token: &Token) -> bool {
    token.kind == Kind::Sign && listed(CLOSERS, &token.text)
}

fn choose(condition: &Value, if_so: Value, if_not: Value) -> Value {
    match condition.is_true() {
        Some(true) => if_so,
        Some(false) => if_not,
        None => Value::Unknown,
    }
}

fn combine(left: Value, operator: &str, right: Value) -> Value {
    match (operator, &left, &right) {
        ("||" | "??" | "?:" | "or", ..) => left.or(right),
        ("&&" | "and", ..) => choose(&left, right, left.clone()),
        (_, Value::Unknown, _) | (_, _, Value::Unknown) => Value::Unknown,
        ("===" | "==", ..) => Value::Flag(left == right),
        ("!==" | "!=", ..) => Value::Flag(left != right),
        ("/", Value::Text(folder), Value::Text(name)) => {
            Value::text(within(&Word::new(folder), name).text())
        }
        (_, Value::Text(start), Value::Text(end)) => Value::Text(format!("{start}{end}")),
        _ => Value::Unknown,
    }
}
