//! Whether zsh does with a text just what bash does, so that one reading is enough.
//!
//! The answer errs towards "no", which only costs a second reading.

use super::builtins::{differs_in_zsh, is_builtin};
use super::syntax::{
    Assigned, Assignment, Command, Form, List, Open, Parameter, Part, Pipeline, Redirect,
    Redirection, Token,
};
use crate::text::listed;

/// The builtins that give variables a value.
const ASSIGNING: &str = "declare typeset local export readonly read set printf getopts";

/// Whether zsh reads alike the text that bash has parsed as `list`.
pub(crate) fn is_portable(list: &List) -> bool {
    let mut survey = Survey::default();
    survey.list(list);
    // The two shells split and index a value differently, which matters only if it is known.
    let expands_known_value = survey.assigns && survey.expands;
    !survey.differs && !expands_known_value
}

#[derive(Default)]
struct Survey {
    assigns: bool,
    expands: bool,
    differs: bool,
}

impl Survey {
    fn list(&mut self, list: &List) {
        for chain in list {
            // zsh sends only the last link to the background.
            self.differs |= chain.background && chain.links.len() > 1;
            for (_, pipeline) in &chain.links {
                self.pipeline(pipeline);
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        if let [before @ .., last] = &pipeline.commands[..]
            && !before.is_empty()
        {
            // zsh runs the last command in the shell itself, and pipes what it also redirects.
            self.differs |= !is_program(last);
            self.differs |= before.iter().any(Command::redirects_output_to_file);
        }
        for command in &pipeline.commands {
            self.command(command);
        }
    }

    fn command(&mut self, command: &Command) {
        self.redirects(&command.redirects);
        match &command.form {
            Form::Simple { assignments, words } => {
                self.simple(assignments, words);
                // With no command, zsh copies its input to its output.
                self.differs |= words.is_empty() && !command.redirects.is_empty();
            }
            Form::Group(list) | Form::Subshell(list) => self.list(list),
            Form::If { branches, otherwise } => {
                for (condition, body) in branches {
                    self.list(condition);
                    self.list(body);
                }
                self.list(otherwise);
            }
            Form::Test(tokens) => self.tokens(tokens),
            _ => self.differs = true,
        }
    }

    fn simple(&mut self, assignments: &[Assignment], words: &[Token]) {
        for assignment in assignments {
            self.assignment(assignment);
        }
        self.tokens(words);
        let Some(first) = words.first() else { return };
        let Some(name) = first.bare() else {
            self.differs = true;
            return;
        };
        self.assigns |= listed(ASSIGNING, name);
        self.differs |= differs_in_zsh(name) || name.starts_with('{');
        // zsh's `echo` decodes backslashes, and its `cd old new` edits the directory's name.
        match name {
            "echo" => self.differs |= words.iter().any(|word| word.span.text().contains('\\')),
            "cd" => self.differs |= words.len() > 2,
            _ => {}
        }
    }

    fn assignment(&mut self, assignment: &Assignment) {
        self.assigns = true;
        // zsh looks in the working directory first, and has the same list as an array.
        self.differs |= assignment.name.eq_ignore_ascii_case("cdpath");
        self.parts(assignment.index.as_deref().unwrap_or_default());
        match &assignment.value {
            Assigned::Text(parts) => self.parts(parts),
            Assigned::Array(tokens) => self.tokens(tokens),
        }
    }

    fn redirects(&mut self, redirects: &[Redirect]) {
        self.differs |= redirects.iter().filter(|redirect| redirect.is_input()).count() > 1;
        for redirect in redirects {
            match &redirect.stream {
                Redirection::File(open, token) => {
                    let written = token.span.text();
                    // To zsh these are `>!`, and a pattern such as `<1-9>`.
                    let is_range = *open == Open::Read && written.contains('-');
                    self.differs |= written.starts_with('!') || is_range;
                    self.parts(&token.parts);
                }
                Redirection::HereString(token) => self.parts(&token.parts),
                Redirection::Heredoc(body) => self.parts(body.get().map_or(&[], Vec::as_slice)),
            }
        }
    }

    fn tokens(&mut self, tokens: &[Token]) {
        for token in tokens {
            let written = token.span.text();
            let names_program = written.strip_prefix('=').is_some_and(starts_with_letter);
            self.differs |=
                names_program || written.strip_prefix('~').is_some_and(starts_with_letter);
            self.parts(&token.parts);
        }
    }

    fn parts(&mut self, parts: &[Part]) {
        let mut follows_parameter = false;
        for part in parts {
            match part {
                Part::Bare(text) => {
                    self.differs |= text.contains('(') || text.contains("**");
                    self.differs |= holds_zsh_parameter(text);
                    self.differs |= follows_parameter && continues_parameter(text);
                }
                Part::Quoted(_) => {}
                Part::Double(inner) => self.double_quotes(inner),
                Part::Parameter(parameter) => self.parameter(parameter),
                Part::Substitution(list) | Part::Process { list, .. } => self.list(list),
                Part::Arithmetic(inner) => self.parts(inner),
                Part::Assignment(assignment) => self.assignment(assignment),
            }
            follows_parameter = matches!(part, Part::Parameter(_));
        }
    }

    fn double_quotes(&mut self, parts: &[Part]) {
        for pair in parts.windows(2) {
            if let [Part::Parameter(_), Part::Quoted(text)] = pair {
                self.differs |= continues_parameter(text);
            }
        }
        for part in parts {
            if let Part::Quoted(text) = part {
                self.differs |= holds_zsh_parameter(text);
            }
        }
        self.parts(parts);
    }

    fn parameter(&mut self, parameter: &Parameter) {
        self.expands = true;
        let is_plain = parameter.operator.is_empty() && parameter.operand.is_empty();
        self.differs |= !is_plain || parameter.index.is_some() || parameter.name == "#";
    }
}

/// Whether a command starts a program, and so cannot change the shell.
fn is_program(command: &Command) -> bool {
    let Form::Simple { words, .. } = &command.form else { return false };
    words.first().and_then(Token::bare).is_some_and(|name| !is_builtin(name))
}

fn starts_with_letter(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// Whether zsh takes text after `$name` for a subscript or a modifier.
fn continues_parameter(text: &str) -> bool {
    text.starts_with('[') || text.strip_prefix(':').is_some_and(starts_with_letter)
}

/// Whether text in which bash sees only a dollar sign is a parameter to zsh.
fn holds_zsh_parameter(text: &str) -> bool {
    text.split('$').skip(1).any(|after| after.starts_with(['=', '~', '^', '+']))
}
