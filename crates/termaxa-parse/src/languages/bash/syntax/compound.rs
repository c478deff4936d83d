//! Commands that hold other commands.

use super::words::Context;
use super::{Arm, Form, List, Parser, Part, Result, Token, name_length};

/// The keywords that start a compound command.
const OPENERS: [&str; 10] =
    ["{", "if", "while", "until", "for", "select", "case", "[[", "function", "coproc"];

impl Parser {
    /// The compound command that starts here, if one does.
    pub(super) fn compound(&mut self) -> Result<Option<Form>> {
        if self.is_zsh()
            && let Some(form) = self.zsh_compound()?
        {
            return Ok(Some(form));
        }
        if self.sees_arithmetic("((") {
            return Ok(Some(Form::Arithmetic(self.arithmetic("((")?)));
        }
        if self.eat("(") {
            let list = self.list()?;
            self.expect(")")?;
            return Ok(Some(Form::Subshell(list)));
        }
        let Some(keyword) = OPENERS.into_iter().find(|keyword| self.sees_keyword(keyword)) else {
            return Ok(None);
        };
        self.expect(keyword)?;
        let form = match keyword {
            "{" => Form::Group(self.list_until("}")?),
            "if" => self.branches()?,
            "while" | "until" => {
                let condition = self.list_until("do")?;
                let body = self.list_until("done")?;
                Form::While { until: keyword == "until", condition, body }
            }
            "for" | "select" => self.iteration()?,
            "case" => self.case()?,
            "[[" => self.test()?,
            "function" => {
                let name = self.token()?.span.text().to_owned();
                self.function(name)?
            }
            _ => self.coprocess()?,
        };
        Ok(Some(form))
    }

    pub(super) fn list_until(&mut self, keyword: &str) -> Result<List> {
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

    fn iteration(&mut self) -> Result<Form> {
        self.skip_blanks();
        if self.sees("((") {
            return Ok(Form::Count { header: self.arithmetic("((")?, body: self.loop_body()? });
        }
        let name = self.token()?.span.text().to_owned();
        self.skip_lines()?;
        let words = if self.eat_keyword("in") { Some(self.tokens()?) } else { None };
        Ok(Form::For { names: vec![name], words, body: self.loop_body()? })
    }

    pub(super) fn tokens(&mut self) -> Result<Vec<Token>> {
        let mut tokens = Vec::new();
        while self.sees_argument() {
            tokens.push(self.token()?);
        }
        Ok(tokens)
    }

    fn loop_body(&mut self) -> Result<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Result<Form> {
        let subject = self.token()?;
        self.skip_lines()?;
        let closer = if self.is_zsh() && self.sees_keyword("{") { "}" } else { "esac" };
        self.expect_keyword(if closer == "}" { "{" } else { "in" })?;
        let mut arms = Vec::new();
        self.skip_lines()?;
        while !self.eat_keyword(closer) {
            arms.push(self.arm(closer)?);
            self.skip_lines()?;
        }
        Ok(Form::Case { subject, arms })
    }

    fn arm(&mut self, closer: &str) -> Result<Arm> {
        self.eat("(");
        let mut patterns = vec![self.token()?];
        self.skip_blanks();
        while self.eat("|") {
            patterns.push(self.token()?);
            self.skip_blanks();
        }
        self.expect(")")?;
        let body = self.list()?;
        let tests_on = if self.is_zsh() { ";|" } else { ";;&" };
        let terminator = self.eat_one_of(&[tests_on, ";&", ";;"]);
        // Only the last arm may go without one.
        if terminator.is_none() && !self.sees_keyword(closer) {
            return Err(self.missing(closer));
        }
        Ok(Arm { patterns, body, falls_through: matches!(terminator, Some(";;&" | ";|" | ";&")) })
    }

    /// What follows `[[`. Its operators become tokens too.
    fn test(&mut self) -> Result<Form> {
        let mut tokens: Vec<Token> = Vec::new();
        self.skip_lines()?;
        while !self.eat_keyword("]]") {
            let start = self.at;
            let parts = if tokens.last().and_then(Token::bare) == Some("=~") {
                self.parts(Context::Regex)?
            } else if self.sees_word() || self.sees_zsh_pattern_after(tokens.last()) {
                self.parts(Context::Word)?
            } else if let Some(operator) = self.eat_one_of(&["&&", "||", "(", ")", "<", ">"]) {
                vec![Part::Bare(operator.to_owned())]
            } else {
                return Err(self.missing("]]"));
            };
            tokens.push(Token { parts, span: self.span(start..self.at) });
            self.skip_lines()?;
        }
        Ok(Form::Test(tokens))
    }

    fn coprocess(&mut self) -> Result<Form> {
        self.skip_blanks();
        let start = self.at;
        self.at += name_length(self.rest());
        self.skip_blanks();
        // The first word is the coprocess's name only if a compound command follows it.
        let is_named = self.sees("(")
            || ["{", "while", "until", "for", "if", "case"]
                .iter()
                .any(|word| self.sees_keyword(word));
        if !is_named {
            self.at = start;
        }
        Ok(Form::Coprocess(Box::new(self.nested(Self::command)?)))
    }
}
