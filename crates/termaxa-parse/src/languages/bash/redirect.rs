//! Redirects: what a command reads, and the files that its output lands in.

use std::mem;

use super::Shell;
use super::one_of::OneOf;
use super::outcome::Outcome;
use super::syntax::{Command, Open, Redirect, Redirection};
use crate::Word;
use crate::model::word::{HOLE, NAME_HOLE};
use crate::reader::{Reader, Source, Stream, cost};

/// Past this, more output is only known to exist.
const MAX_PRINTED_BYTES: usize = 64 << 10;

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
    /// To the file at this index of `files`.
    File(usize),
    /// To another descriptor, as in `>&2`.
    Elsewhere,
}

impl Redirects {
    pub(super) fn diverts_output(&self) -> bool {
        self.stdout != Stdout::Inherited
    }

    /// Reports the effects on the current step, given what the command printed.
    pub(super) fn report(&self, reader: &mut Reader<'_>, printed: &Stream) {
        if let Some(input) = &self.stdin {
            reader.note_input(&input.text);
        }
        for (at, (open, file)) in self.files.iter().enumerate() {
            let gets_output = self.stdout == Stdout::File(at);
            let mut text = None;
            if gets_output && is_wholly_unknown(printed) {
                reader.mark_generated(file);
            } else if gets_output {
                text = Some(printed.text.clone());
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
            if gets_output && printed.source == Source::Download {
                reader.mark_downloaded(file);
            }
        }
    }
}

impl Shell<'_, '_> {
    pub(super) fn redirects(&mut self, redirects: &[Redirect]) -> Redirects {
        let mut expanded = Redirects::default();
        for Redirect { descriptor, stream } in redirects {
            let mut input = None;
            match stream {
                Redirection::HereString(token) => {
                    let line = self.joined(&token.parts).text + "\n";
                    input = Some(Stream::text(&line));
                }
                Redirection::Heredoc(body) => {
                    let parts = body.get().map(Vec::as_slice).unwrap_or_default();
                    input = Some(Stream::text(&self.joined(parts).text));
                }
                Redirection::File(open, token) => {
                    for file in self.words(std::slice::from_ref(token)) {
                        input = self.open(&mut expanded, *descriptor, *open, file);
                    }
                }
            }
            let is_stdin = matches!(descriptor, None | Some(0));
            if is_stdin && input.is_some() {
                // zsh reads all of its inputs in turn, and bash only the last.
                expanded.stdin = match (&expanded.stdin, input) {
                    (Some(earlier), Some(more)) if self.is_zsh() => {
                        Some(concatenate(earlier, &more))
                    }
                    (_, input) => input,
                };
            }
        }
        expanded
    }

    /// Adds one file to `redirects`, and gives what can be read from it.
    fn open(
        &mut self,
        redirects: &mut Redirects,
        descriptor: Option<u32>,
        open: Open,
        file: Word,
    ) -> Option<Stream> {
        let is_input = matches!(open, Open::Read | Open::CopyInput | Open::Update);
        let is_stdout = match descriptor {
            Some(number) => number == 1,
            None => !is_input,
        };
        // `>&word` writes a file, unless the word is a descriptor.
        let copies_descriptor =
            open == Open::CopyInput || (open == Open::CopyOutput && is_descriptor(&file));
        if copies_descriptor {
            let copies_stdout = file.text() == "1";
            if is_stdout && !copies_stdout {
                redirects.stdout = Stdout::Elsewhere;
            }
            if !is_stdout && copies_stdout && !redirects.diverts_output() {
                redirects.keeps_copy = true;
            }
            return if is_input { Some(Stream::unknown()) } else { None };
        }
        if is_stdout && file.text() != "/dev/stdout" {
            redirects.stdout = Stdout::File(redirects.files.len());
        }
        let mut input = None;
        if is_input {
            let stream = self.reader.stream_of(&file);
            input = Some(Stream { file: self.reader.file_behind(&file), ..stream });
        }
        redirects.files.push((open, file));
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
        let (outcome, printed) = self.with_redirects(&redirects, read);
        if !redirects.files.is_empty() {
            self.reader.scope.directory = directory;
            self.reader
                .step(command.span.text(), &[], None, |reader| redirects.report(reader, &printed));
        }
        outcome
    }

    /// Reads with the input and output of `redirects`, and gives the output that they divert.
    pub(super) fn with_redirects(
        &mut self,
        redirects: &Redirects,
        read: impl FnOnce(&mut Self) -> Outcome,
    ) -> (Outcome, Stream) {
        let mut outer_stdin = None;
        if let Some(stdin) = &redirects.stdin {
            outer_stdin = Some(mem::replace(&mut self.reader.scope.stdin, stdin.clone()));
        }
        if redirects.keeps_copy && redirects.diverts_output() {
            self.print(&Stream::unknown());
        }
        let result = if redirects.diverts_output() {
            self.divert_output(read)
        } else {
            (read(self), Stream::unknown())
        };
        if let Some(stdin) = outer_stdin {
            self.reader.scope.stdin = stdin;
        }
        result
    }

    /// Reads with an output of its own, and gives what was printed to it.
    fn divert_output(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> (Outcome, Stream) {
        let outer_output = mem::replace(&mut self.state.output, OneOf::just(Stream::text("")));
        let was_captured = self.is_captured;
        self.is_captured = true;
        let mut outcome = read(self);
        self.is_captured = was_captured;
        let diverted = outcome.clone().printed();
        for end in outcome.states() {
            end.output = outer_output.clone();
        }
        (outcome, diverted)
    }

    /// Adds to the shell's output.
    pub(super) fn print(&mut self, more: &Stream) {
        if !self.is_captured || more.text.is_empty() {
            return;
        }
        self.state.output = self.state.output.map(|printed| {
            if printed.text.is_empty() {
                return more.clone();
            }
            let both = concatenate(printed, more);
            self.reader.spend(both.text.len() / cost::BYTES_COPIED);
            both
        });
    }
}

fn concatenate(printed: &Stream, more: &Stream) -> Stream {
    let source = if more.source == Source::Download { Source::Download } else { printed.source };
    let is_exact = printed.text.len() <= MAX_PRINTED_BYTES && !is_wholly_unknown(more);
    let text = if is_exact {
        format!("{}{}", printed.text, more.text).into()
    } else if printed.text.ends_with(HOLE) {
        printed.text.clone()
    } else {
        format!("{}{HOLE}", printed.text).into()
    };
    Stream { text, source, file: None }
}

fn is_wholly_unknown(stream: &Stream) -> bool {
    stream.text.chars().eq([HOLE])
}

/// Whether a word is a descriptor's number, or the `-` that closes one.
fn is_descriptor(word: &Word) -> bool {
    word.text().chars().all(|c| c.is_ascii_digit() || c == '-' || c == NAME_HOLE)
}
