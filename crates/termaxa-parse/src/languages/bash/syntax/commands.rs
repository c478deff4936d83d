//! Lists, pipelines and simple commands.

use std::rc::Rc;

use super::words::Context;
use super::{
    Assigned, Assignment, Chain, Command, Form, List, Parser, Part, Pipeline, Result, Token, When,
    ends_word, name_length,
};
use crate::text::listed;

const CLOSERS: [&str; 8] = ["}", "then", "else", "elif", "fi", "do", "done", "esac"];
/// The builtins whose arguments are parsed as assignments.
const DECLARERS: &str = "declare typeset local export readonly";

impl Parser {
    pub(super) fn list(&mut self) -> Result<List> {
        let mut list = Vec::new();
        self.nested(|parser| parser.list_into(&mut list))?;
        Ok(list)
    }

    pub(super) fn list_into(&mut self, list: &mut List) -> Result<()> {
        loop {
            self.lines()?;
            if self.ends_list() {
                return Ok(());
            }
            let links = self.links()?;
            // `&|` and `&!` are zsh's.
            let background = self.eat("&|") || self.eat_keyword("&!") || self.eat("&");
            list.push(Chain { links, background });
            if !(background || self.sees("\n") || !self.ends_arm() && self.eat(";")) {
                return Ok(());
            }
        }
    }

    fn ends_arm(&self) -> bool {
        self.sees(";;") || self.sees(";&")
    }

    fn ends_list(&mut self) -> bool {
        matches!(self.peek(), None | Some(b')'))
            || self.ends_arm()
            || CLOSERS.iter().any(|word| self.sees_keyword(word))
    }

    fn links(&mut self) -> Result<Vec<(When, Pipeline)>> {
        let mut links = vec![(When::Succeeded, self.pipeline()?)];
        loop {
            let when = match () {
                () if self.eat("&&") => When::Succeeded,
                () if self.eat("||") => When::Failed,
                () => return Ok(links),
            };
            self.lines()?;
            links.push((when, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let mut pipeline = Pipeline { negated: false, commands: Vec::new() };
        let start = self.at;
        loop {
            if self.eat_keyword("!") {
                pipeline.negated ^= true;
            } else if !self.eat_time() {
                break;
            }
        }
        self.blanks();
        if self.at > start && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Ok(pipeline);
        }
        loop {
            pipeline.commands.push(self.command()?);
            self.blanks();
            if self.sees("||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(pipeline);
            }
            self.lines()?;
        }
    }

    /// The keyword `time`. With an option of GNU time, it is left to be read as that program.
    fn eat_time(&mut self) -> bool {
        let start = self.at;
        if !self.eat_keyword("time") {
            return false;
        }
        self.eat_keyword("-p");
        if !self.eat_keyword("--") && self.sees("-") {
            self.at = start;
        }
        self.at > start
    }

    pub(super) fn command(&mut self) -> Result<Command> {
        self.blanks();
        let start = self.at;
        let Some(form) = self.compound()? else { return self.simple() };
        let (mut redirects, mut end) = (Vec::new(), self.at);
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
            end = self.at;
        }
        Ok(Command { form, redirects, span: self.span(start..end) })
    }

    fn simple(&mut self) -> Result<Command> {
        if self.ends_list() {
            return Err(self.unexpected());
        }
        let (start, mut end) = (self.at, self.at);
        let (mut assignments, mut words, mut redirects) = (vec![], Vec::<Token>::new(), vec![]);
        let mut declares = false;
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.sees_word() {
                break;
            } else if let from = self.at
                && (words.is_empty() || declares)
                && let Some(assignment) = self.assignment()?
            {
                if declares {
                    let parts = vec![Part::Assignment(Box::new(assignment))];
                    words.push(Token { parts, span: self.span(from..self.at) });
                } else {
                    assignments.push(assignment);
                }
            } else {
                let word = self.token()?;
                declares |= words.is_empty() && word.bare().is_some_and(|w| listed(DECLARERS, w));
                words.push(word);
            }
            end = self.at;
        }
        if end == start {
            return Err(self.unexpected());
        }
        let form = match &words[..] {
            [name] if assignments.is_empty() && self.sees("(") => {
                self.function(name.span.text().to_owned())?
            }
            _ => Form::Simple { assignments, words },
        };
        Ok(Command { form, redirects, span: self.span(start..end) })
    }

    /// What follows a function's name.
    pub(super) fn function(&mut self, name: String) -> Result<Form> {
        self.blanks();
        let start = self.at;
        if self.eat("(") {
            self.blanks();
            if !self.eat(")") {
                self.at = start;
            }
        }
        self.lines()?;
        let start = self.at;
        let body = self.nested(Self::command)?;
        if matches!(body.form, Form::Simple { .. }) {
            self.at = start;
            return Err(self.unexpected());
        }
        Ok(Form::Function { name, body: Rc::new(body) })
    }

    pub(super) fn sees_word(&mut self) -> bool {
        self.blanks();
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.sees("<(") || self.sees(">(")
    }

    fn assignment(&mut self) -> Result<Option<Assignment>> {
        let (name, after) = self.rest().split_at(name_length(self.rest()));
        let subscript = subscript_length(after);
        let operator = &after[subscript..];
        if name.is_empty() || !(operator.starts_with('=') || operator.starts_with("+=")) {
            return Ok(None);
        }
        let name = name.to_owned();
        self.at += name.len();
        let index =
            if self.eat("[") { Some(self.enclosed(Context::Subscript, "]")?) } else { None };
        let appends = self.eat("+");
        self.expect("=")?;
        let value = if self.eat("(") {
            let mut items = Vec::new();
            while self.lines().map(|()| self.sees_word())? {
                items.push(self.token()?);
            }
            self.expect(")")?;
            if self.peek().is_some_and(|byte| !ends_word(byte)) {
                return Err(self.unexpected());
            }
            Assigned::Array(items)
        } else {
            Assigned::Text(self.parts(Context::Word)?)
        };
        Ok(Some(Assignment { name, index, appends, value }))
    }
}

/// The length of the `[…]` that `text` starts with, or 0.
fn subscript_length(text: &str) -> usize {
    const LONGEST: usize = 256;
    if !text.starts_with('[') {
        return 0;
    }
    let mut open = 0;
    let close = text.bytes().take(LONGEST).position(|byte| {
        open += i32::from(byte == b'[') - i32::from(byte == b']');
        open == 0
    });
    close.map_or(0, |at| at + 1)
}
