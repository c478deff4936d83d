//! Redirects: what a command reads, and the files that its output lands in.

use super::Shell;
use super::state::{OneOf, Outcome, State};
use super::syntax::{Command, Open, Redirect, Redirection};
use crate::Word;
use crate::model::word::HOLE;
use crate::reader::{Reader, Source, Stream};

/// Past this, more output is only known to exist.
const PRINTED_BYTES: usize = 64 << 10;

/// A command's redirects, expanded.
#[derive(Default)]
pub(super) struct Redirects {
    pub(super) stdin: Option<Stream>,
    pub(super) files: Vec<(Open, Word)>,
    stdout: Stdout,
    /// Another descriptor leads to the original output, as in `2>&1 >file`.
    keeps_copy: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stdout {
    #[default]
    Inherited,
    /// To this one of the files.
    File(usize),
    Elsewhere,
}

impl Redirects {
    pub(super) fn diverts_output(&self) -> bool {
        self.stdout != Stdout::Inherited
    }

    /// Reports the effects on the current step, given what the command printed.
    pub(super) fn report(&self, reader: &mut Reader<'_>, printed: &Stream) {
        for (at, (open, file)) in self.files.iter().enumerate() {
            let printed = (self.stdout == Stdout::File(at)).then_some(printed);
            let text = printed.map(|out| out.text.clone()).filter(|text| !text.chars().eq([HOLE]));
            if printed.is_some() && text.is_none() {
                reader.mark_generated(file);
            }
            match open {
                Open::Read | Open::CopyInput => reader.read(file),
                Open::Write | Open::CopyOutput => reader.write(file, text),
                Open::Append => reader.append(file, text.as_deref()),
                Open::Update => {
                    reader.read(file);
                    reader.edit(file);
                }
            }
            if printed.is_some_and(|out| out.source == Source::Download) {
                reader.mark_downloaded(file);
            }
        }
    }
}

impl Shell<'_, '_> {
    pub(super) fn redirects(&mut self, redirects: &[Redirect]) -> Redirects {
        let mut expanded = Redirects::default();
        for Redirect { descriptor, stream } in redirects {
            let input = match stream {
                Redirection::HereString(token) => {
                    Some(Stream::text(&(self.joined(&token.parts).text + "\n")))
                }
                Redirection::Heredoc(body) => {
                    Some(Stream::text(&self.joined(body.get().map_or(&[], Vec::as_slice)).text))
                }
                Redirection::File(open, token) => {
                    let files = self.words(std::slice::from_ref(token));
                    files
                        .into_iter()
                        .fold(None, |_, file| self.open(&mut expanded, *descriptor, *open, file))
                }
            };
            if descriptor.unwrap_or(0) == 0 && input.is_some() {
                expanded.stdin = input;
            }
        }
        expanded
    }

    /// Adds one file, and gives what can be read from it.
    fn open(
        &mut self,
        all: &mut Redirects,
        descriptor: Option<u32>,
        open: Open,
        file: Word,
    ) -> Option<Stream> {
        let is_input = matches!(open, Open::Read | Open::CopyInput | Open::Update);
        let is_stdout = descriptor.map_or(!is_input, |number| number == 1);
        let is_descriptor = file
            .text()
            .chars()
            .all(|c| c.is_ascii_digit() || c == '-' || c == crate::model::word::NAME_HOLE);
        if open == Open::CopyInput || open == Open::CopyOutput && is_descriptor {
            all.keeps_copy |= !is_stdout && file.text() == "1" && !all.diverts_output();
            if is_stdout && file.text() != "1" {
                all.stdout = Stdout::Elsewhere;
            }
            return is_input.then(Stream::unknown);
        }
        if is_stdout && file.text() != "/dev/stdout" {
            all.stdout = Stdout::File(all.files.len());
        }
        let input = is_input.then(|| self.reader.stream_of(&file));
        all.files.push((open, file));
        input
    }

    /// Reads a compound command under its redirects, which make a step of their own.
    pub(super) fn redirected(
        &mut self,
        command: &Command,
        read: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let redirects = self.redirects(&command.redirects);
        let directory = self.reader.scope.directory.clone();
        let (outcome, printed) = self.under(&redirects, read);
        if !redirects.files.is_empty() {
            self.reader.scope.directory = directory;
            self.reader
                .step(command.span.text(), &[], None, |reader| redirects.report(reader, &printed));
        }
        outcome
    }

    /// Reads with the input and output of `redirects`, and gives the output that they divert.
    pub(super) fn under(
        &mut self,
        redirects: &Redirects,
        read: impl FnOnce(&mut Self) -> Outcome,
    ) -> (Outcome, Stream) {
        let stdin =
            redirects.stdin.clone().map(|new| std::mem::replace(&mut self.reader.scope.stdin, new));
        if redirects.keeps_copy && redirects.diverts_output() {
            self.print(&Stream::unknown());
        }
        let outer = redirects.diverts_output().then(|| {
            let printed = std::mem::replace(&mut self.state.output, OneOf::just(Stream::text("")));
            (printed, std::mem::replace(&mut self.is_captured, true))
        });
        let mut outcome = read(self);
        if let Some(stdin) = stdin {
            self.reader.scope.stdin = stdin;
        }
        let Some((printed, was_captured)) = outer else { return (outcome, Stream::unknown()) };
        self.is_captured = was_captured;
        let diverted =
            outcome.clone().merged().map_or_else(Stream::unknown, |end| end.output.blurred());
        outcome.states().for_each(|end: &mut State| end.output = printed.clone());
        (outcome, diverted)
    }

    pub(super) fn print(&mut self, more: &Stream) {
        if !self.is_captured || more.text.is_empty() {
            return;
        }
        self.state.output = self.state.output.map(|printed| {
            if printed.text.is_empty() {
                return more.clone();
            }
            let source = if more.source == Source::Download { more.source } else { printed.source };
            let is_vague = printed.text.len() > PRINTED_BYTES || more.text.chars().eq([HOLE]);
            let text = match is_vague {
                true if printed.text.ends_with(HOLE) => printed.text.clone(),
                true => format!("{}{HOLE}", printed.text).into(),
                false => format!("{}{}", printed.text, more.text).into(),
            };
            self.reader.spend(text.len() / 16);
            Stream { text, source }
        });
    }
}
