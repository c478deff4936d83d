//! Commands that hold other commands.

use super::words::Context;
use super::{Arm, Form, List, Parser, Part, Result, Token, name_length};

impl Parser {
    /// The compound command that starts here, if one does.
    pub(super) fn compound(&mut self) -> Result<Option<Form>> {
        Ok(Some(match () {
            () if self.sees_arithmetic("((") => Form::Arithmetic(self.arithmetic("((")?),
            () if self.eat("(") => {
                let list = self.list()?;
                self.expect(")")?;
                Form::Subshell(list)
            }
            () if self.eat_keyword("{") => Form::Group(self.list_until("}")?),
            () if self.eat_keyword("if") => self.branches()?,
            () if self.eat_keyword("while") => self.repetition(false)?,
            () if self.eat_keyword("until") => self.repetition(true)?,
            () if self.eat_keyword("for") || self.eat_keyword("select") => self.iteration()?,
            () if self.eat_keyword("case") => self.case()?,
            () if self.eat_keyword("[[") => self.test()?,
            () if self.eat_keyword("function") => {
                let name = self.token()?.span.text().to_owned();
                self.function(name)?
            }
            () if self.eat_keyword("coproc") => self.coprocess()?,
            () => return Ok(None),
        }))
    }

    fn list_until(&mut self, keyword: &str) -> Result<List> {
        let list = self.list()?;
        self.expect_keyword(keyword)?;
        Ok(list)
    }

    fn branches(&mut self) -> Result<Form> {
        let mut branches = vec![(self.list_until("then")?, self.list()?)];
        while self.eat_keyword("elif") {
            branches.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { Vec::new() };
        self.expect_keyword("fi")?;
        Ok(Form::If { branches, otherwise })
    }

    fn repetition(&mut self, until: bool) -> Result<Form> {
        Ok(Form::While { until, condition: self.list_until("do")?, body: self.list_until("done")? })
    }

    fn iteration(&mut self) -> Result<Form> {
        self.blanks();
        if self.sees("((") {
            return Ok(Form::Count { header: self.arithmetic("((")?, body: self.loop_body()? });
        }
        let name = self.token()?.span.text().to_owned();
        self.lines()?;
        // zsh also writes `for x (a b) command`.
        let is_short = self.eat("(");
        let mut words = None;
        if is_short || self.eat_keyword("in") {
            let words = words.insert(Vec::new());
            while self.sees_word() {
                words.push(self.token()?);
            }
        }
        if is_short {
            self.expect(")")?;
            self.blanks();
            if !self.sees(";") && !self.sees_keyword("do") {
                return Ok(Form::For { name, words, body: self.list()? });
            }
        }
        Ok(Form::For { name, words, body: self.loop_body()? })
    }

    fn loop_body(&mut self) -> Result<List> {
        self.blanks();
        self.eat(";");
        self.lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Result<Form> {
        let subject = self.token()?;
        self.lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        while !self.lines().map(|()| self.eat_keyword("esac"))? {
            self.eat("(");
            let mut patterns = vec![self.token()?];
            self.blanks();
            while self.eat("|") {
                patterns.push(self.token()?);
                self.blanks();
            }
            self.expect(")")?;
            let body = self.list()?;
            let falls_through = self.eat(";;&") || self.eat(";&");
            if !(falls_through || self.eat(";;") || self.sees_keyword("esac")) {
                return Err(self.missing("esac"));
            }
            arms.push(Arm { patterns, body, falls_through });
        }
        Ok(Form::Case { subject, arms })
    }

    fn test(&mut self) -> Result<Form> {
        let mut tokens: Vec<Token> = Vec::new();
        while !self.lines().map(|()| self.eat_keyword("]]"))? {
            let start = self.at;
            let parts = if tokens.last().and_then(Token::bare) == Some("=~") {
                self.parts(Context::Regex)?
            } else if self.sees_word() {
                self.parts(Context::Word)?
            } else {
                let operator = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|op| self.eat(op));
                vec![Part::Bare(operator.ok_or_else(|| self.missing("]]"))?.to_owned())]
            };
            tokens.push(Token { parts, span: self.span(start..self.at) });
        }
        Ok(Form::Test(tokens))
    }

    fn coprocess(&mut self) -> Result<Form> {
        self.blanks();
        let start = self.at;
        self.at += name_length(self.rest());
        self.blanks();
        let is_named = self.sees("(")
            || ["{", "while", "until", "for", "if", "case"].iter().any(|w| self.sees_keyword(w));
        if !is_named {
            self.at = start;
        }
        Ok(Form::Coprocess(Box::new(self.nested(Self::command)?)))
    }
}
