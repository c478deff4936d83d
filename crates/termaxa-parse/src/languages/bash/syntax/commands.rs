//! Lists, pipelines and simple commands.

use std::rc::Rc;

use super::words::Context;
use super::{
    Assigned, Assignment, Chain, Command, Form, List, Parser, Part, Pipeline, Result, Token, When,
    ends_word, name_length,
};
use crate::text::listed;

/// The keywords that end a list.
const CLOSERS: [&str; 8] = ["}", "then", "else", "elif", "fi", "do", "done", "esac"];
/// The builtins whose arguments are parsed as assignments.
const DECLARERS: &str = "declare typeset local export readonly";
/// Longer brackets after a name are not searched for their end, so that parsing stays linear.
const MAX_SUBSCRIPT_BYTES: usize = 256;

impl Parser {
    pub(super) fn list(&mut self) -> Result<List> {
        let mut list = Vec::new();
        self.nested(|parser| parser.list_into(&mut list))?;
        Ok(list)
    }

    /// Appends to `list`, so that the chains before an error are kept.
    pub(super) fn list_into(&mut self, list: &mut List) -> Result<()> {
        loop {
            self.skip_lines()?;
            if self.ends_list() {
                return Ok(());
            }
            let links = self.links()?;
            let background = self.eat_ampersand();
            list.push(Chain { links, background });
            if background || self.sees("\n") {
                continue;
            }
            if self.ends_arm() || !self.eat(";") {
                return Ok(());
            }
        }
    }

    /// The `&` that sends a chain to the background. zsh's `&|` and `&!` also disown it.
    fn eat_ampersand(&mut self) -> bool {
        let spellings: &[_] = if self.is_zsh() { &["&|", "&!", "&"] } else { &["&"] };
        self.eat_one_of(spellings).is_some()
    }

    /// Whether the end of an arm of `case` comes next.
    fn ends_arm(&self) -> bool {
        self.sees(";;") || self.sees(";&") || self.sees(";|")
    }

    fn ends_list(&mut self) -> bool {
        matches!(self.peek(), None | Some(b')'))
            || self.ends_arm()
            || CLOSERS.iter().any(|word| self.sees_keyword(word))
            || (self.is_zsh() && self.sees_keyword("end"))
    }

    pub(super) fn links(&mut self) -> Result<Vec<(When, Pipeline)>> {
        let mut links = vec![(When::Succeeded, self.pipeline()?)];
        loop {
            let when = match self.eat_one_of(&["&&", "||"]) {
                Some("&&") => When::Succeeded,
                Some(_) => When::Failed,
                None => return Ok(links),
            };
            self.skip_lines()?;
            links.push((when, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let mut pipeline = Pipeline { negated: false, commands: Vec::new() };
        let start = self.at;
        loop {
            if self.eat_keyword("!") {
                pipeline.negated = !pipeline.negated;
            } else if !self.eat_time() {
                break;
            }
        }
        self.skip_blanks();
        // `time` and `!` may stand alone.
        if self.at > start && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Ok(pipeline);
        }
        loop {
            pipeline.commands.push(self.command()?);
            self.skip_blanks();
            if self.sees("||") || self.eat_one_of(&["|&", "|"]).is_none() {
                return Ok(pipeline);
            }
            self.skip_lines()?;
        }
    }

    /// The keyword `time`. With an option of GNU time, it is left to be read as that program.
    fn eat_time(&mut self) -> bool {
        let start = self.at;
        if !self.eat_keyword("time") {
            return false;
        }
        self.eat_keyword("-p");
        let are_options_over = self.eat_keyword("--");
        if !are_options_over && self.sees("-") {
            self.at = start;
            return false;
        }
        true
    }

    pub(super) fn command(&mut self) -> Result<Command> {
        self.skip_blanks();
        let start = self.at;
        let Some(form) = self.compound()? else { return self.simple() };
        let mut redirects = Vec::new();
        let mut end = self.at;
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
            end = self.at;
        }
        Ok(Command { form, redirects, span: self.span(start..end) })
    }

    /// A simple command, or the definition of a function, which starts like one.
    fn simple(&mut self) -> Result<Command> {
        if self.ends_list() || self.sees("(") {
            return Err(self.unexpected());
        }
        let start = self.at;
        let mut end = start;
        let mut assignments = Vec::new();
        let mut words = Vec::new();
        let mut redirects = Vec::new();
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.sees_argument() {
                break;
            } else if words.is_empty() {
                match self.assignment()? {
                    Some(assignment) => assignments.push(assignment),
                    None => words.push(self.token()?),
                }
            } else if is_declarer(&words[0]) {
                words.push(self.declaration()?);
            } else {
                words.push(self.token()?);
            }
            end = self.at;
        }
        if end == start {
            return Err(self.unexpected());
        }
        let form = match &words[..] {
            [name] if assignments.is_empty() && self.sees_empty_brackets() => {
                self.function(name.span.text().to_owned())?
            }
            _ => Form::Simple { assignments, words },
        };
        Ok(Command { form, redirects, span: self.span(start..end) })
    }

    pub(super) fn sees_empty_brackets(&self) -> bool {
        let inside = self.rest().strip_prefix('(');
        inside.is_some_and(|inside| inside.trim_start_matches([' ', '\t']).starts_with(')'))
    }

    /// An argument of `declare` or its kin.
    fn declaration(&mut self) -> Result<Token> {
        let start = self.at;
        let Some(assignment) = self.assignment()? else { return self.token() };
        let parts = vec![Part::Assignment(Box::new(assignment))];
        Ok(Token { parts, span: self.span(start..self.at) })
    }

    /// What follows a function's name.
    pub(super) fn function(&mut self, name: String) -> Result<Form> {
        self.skip_blanks();
        let start = self.at;
        if self.eat("(") {
            self.skip_blanks();
            // In `function f (ls)`, the bracket starts the body.
            if !self.eat(")") {
                self.at = start;
            }
        }
        self.skip_lines()?;
        let start = self.at;
        let body = self.nested(Self::command)?;
        if matches!(body.form, Form::Simple { .. }) && !self.is_zsh() {
            self.at = start;
            return Err(self.unexpected());
        }
        Ok(Form::Function { name, body: Rc::new(body) })
    }

    pub(super) fn sees_word(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.sees("<(") || self.sees(">(")
    }

    /// Whether another word of a command comes next. In zsh a pattern may start with a bracket,
    /// and a lone `}` closes its group even with no `;` before it.
    pub(super) fn sees_argument(&mut self) -> bool {
        if self.sees_word() {
            return !self.is_zsh() || !self.sees_keyword("}");
        }
        self.sees_zsh_group() || self.numeric_range_length().is_some()
    }

    /// The assignment that starts here, if one does.
    fn assignment(&mut self) -> Result<Option<Assignment>> {
        let (name, after) = self.rest().split_at(name_length(self.rest()));
        let operator = &after[subscript_length(after)..];
        let has_operator = operator.starts_with('=') || operator.starts_with("+=");
        if name.is_empty() || !has_operator {
            return Ok(None);
        }
        let name = name.to_owned();
        self.at += name.len();
        let index = self.subscript()?;
        let appends = self.eat("+");
        self.expect("=")?;
        let value = if self.eat("(") {
            Assigned::Array(self.array_items()?)
        } else {
            Assigned::Text(self.parts(Context::Word)?)
        };
        Ok(Some(Assignment { name, index, appends, value }))
    }

    /// The `[…]` that starts here, if one does.
    pub(super) fn subscript(&mut self) -> Result<Option<Vec<Part>>> {
        if !self.eat("[") {
            return Ok(None);
        }
        self.enclosed(Context::Subscript, "]").map(Some)
    }

    /// What follows the `(` of an array.
    pub(super) fn array_items(&mut self) -> Result<Vec<Token>> {
        let mut items = Vec::new();
        self.skip_lines()?;
        while self.sees_argument() {
            items.push(self.token()?);
            self.skip_lines()?;
        }
        self.expect(")")?;
        if !self.is_zsh() && self.peek().is_some_and(|byte| !ends_word(byte)) {
            return Err(self.unexpected());
        }
        Ok(items)
    }
}

fn is_declarer(name: &Token) -> bool {
    name.bare().is_some_and(|name| listed(DECLARERS, name))
}

/// The length of the `[…]` that `text` starts with, or 0.
fn subscript_length(text: &str) -> usize {
    if !text.starts_with('[') {
        return 0;
    }
    let mut open_brackets = 0;
    for (at, byte) in text.bytes().take(MAX_SUBSCRIPT_BYTES).enumerate() {
        match byte {
            b'[' => open_brackets += 1,
            b']' if open_brackets == 1 => return at + 1,
            b']' => open_brackets -= 1,
            _ => {}
        }
    }
    0
}
