//! zsh's compound commands. Most have a short form, in which the body follows with no keywords.

use crate::languages::bash::syntax::{Chain, Form, List, Parser, Result, Token, name_length};

/// The keywords whose commands zsh parses in its own way.
const OPENERS: [&str; 7] = ["if", "while", "until", "for", "foreach", "select", "repeat"];

impl Parser {
    /// The compound command that starts here, unless bash would parse it alike.
    pub(crate) fn zsh_compound(&mut self) -> Result<Option<Form>> {
        if self.eat("()") || self.eat_nameless_function() {
            self.skip_lines()?;
            let body = Box::new(self.nested(Self::command)?);
            return Ok(Some(Form::Anonymous { body, args: self.tokens()? }));
        }
        if self.eat("{") {
            return self.zsh_group().map(Some);
        }
        let Some(keyword) = OPENERS.into_iter().find(|keyword| self.sees_keyword(keyword)) else {
            return Ok(None);
        };
        self.expect(keyword)?;
        let form = match keyword {
            "if" => self.zsh_branches()?,
            "while" | "until" => {
                let condition = self.list()?;
                Form::While { until: keyword == "until", condition, body: self.zsh_loop_body()? }
            }
            "repeat" => Form::Count { header: self.token()?.parts, body: self.zsh_loop_body()? },
            "foreach" => {
                let names = self.loop_names();
                let words = self.loop_words()?;
                self.skip_blanks();
                self.eat(";");
                Form::For { names, words, body: self.list_until("end")? }
            }
            _ => self.zsh_iteration()?,
        };
        Ok(Some(form))
    }

    /// The `function` of `function { … }`.
    fn eat_nameless_function(&mut self) -> bool {
        let Some(rest) = self.rest().strip_prefix("function ") else { return false };
        rest.trim_start_matches(' ').starts_with('{') && self.eat("function")
    }

    fn zsh_group(&mut self) -> Result<Form> {
        let body = self.list_until("}")?;
        if !self.eat_keyword("always") {
            return Ok(Form::Group(body));
        }
        self.skip_lines()?;
        self.expect("{")?;
        Ok(Form::Always { body, cleanup: self.list_until("}")? })
    }

    fn zsh_branches(&mut self) -> Result<Form> {
        let mut branches = Vec::new();
        let mut needs_fi;
        loop {
            let condition = self.list()?;
            needs_fi = self.eat_keyword("then");
            let body = if needs_fi { self.list()? } else { self.short_body()? };
            branches.push((condition, body));
            if !self.eat_keyword("elif") {
                break;
            }
        }
        let mut otherwise = Vec::new();
        if self.eat_keyword("else") {
            self.skip_lines()?;
            needs_fi |= !self.sees("{");
            otherwise = if needs_fi { self.list()? } else { self.short_body()? };
        }
        if needs_fi {
            self.expect_keyword("fi")?;
        }
        Ok(Form::If { branches, otherwise })
    }

    fn zsh_iteration(&mut self) -> Result<Form> {
        self.skip_blanks();
        if self.sees("((") {
            return Ok(Form::Count { header: self.arithmetic("((")?, body: self.zsh_loop_body()? });
        }
        let names = self.loop_names();
        if names.is_empty() {
            return Err(self.unexpected());
        }
        Ok(Form::For { names, words: self.loop_words()?, body: self.zsh_loop_body()? })
    }

    fn loop_names(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        loop {
            self.skip_blanks();
            let length = name_length(self.rest());
            let is_keyword = self.sees_keyword("in") || self.sees_keyword("do");
            if length == 0 || (is_keyword && !names.is_empty()) {
                return names;
            }
            names.push(self.rest()[..length].to_owned());
            self.at += length;
        }
    }

    /// `in a b` or `(a b)`, if either comes next.
    fn loop_words(&mut self) -> Result<Option<Vec<Token>>> {
        self.skip_lines()?;
        if self.eat_keyword("in") {
            return self.tokens().map(Some);
        }
        if !self.eat("(") {
            return Ok(None);
        }
        self.array_items().map(Some)
    }

    fn zsh_loop_body(&mut self) -> Result<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("do") { self.list_until("done") } else { self.short_body() }
    }

    /// A body in braces, or else one chain.
    fn short_body(&mut self) -> Result<List> {
        self.skip_blanks();
        if self.eat("{") {
            return self.list_until("}");
        }
        Ok(vec![Chain { links: self.nested(Self::links)?, background: false }])
    }
}
