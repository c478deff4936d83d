//! One program starting another. This is where the reader calls back into programs and languages.

use super::Reader;
use super::stream::{Source, Stream};
use crate::languages::{bash, candidates, cmd};
use crate::model::word::HOLE;
use crate::{Shell, Via, Word, programs};

impl Reader<'_> {
    /// Reads an argument vector that the current step runs, as a step of its own.
    pub(crate) fn run(&mut self, words: &[Word]) {
        let Some(first) = words.first() else { return };
        let program = programs::usual_name(first);
        let text = words.iter().map(Word::text).collect::<Vec<_>>().join(" ");
        self.through(Via::Wrapper, |reader| {
            reader.step(&text, words, program.as_deref(), |reader| reader.read_program(words));
        });
    }

    /// Reports on the current step what an argument vector does, and leaves its output in `stdout`.
    pub(crate) fn read_program(&mut self, words: &[Word]) {
        self.stdout = Stream::unknown();
        programs::read_environment(self, words);
        programs::read(self, words);
        // In `curl … | gunzip | sh`, what reaches the shell is still the download.
        if self.scope.stdin.source == Source::Download && self.stdout.text.contains(HOLE) {
            self.stdout.source = Source::Download;
        }
    }

    /// Reads shell text that the current step runs in a new shell.
    pub(crate) fn run_shell(&mut self, text: &str, via: Via) {
        self.through(via, |reader| {
            bash::read(reader, text, &[]);
            // Bash drops the backslashes of the paths that cmd would be given.
            let has_windows_path = via == Via::Script
                && text.contains('\\')
                && reader.is_on_this_machine()
                && reader.world.layout().shells.contains(&Shell::PowerShell);
            if !reader.is_exhausted() && (has_windows_path || candidates::is_only_for_cmd(text)) {
                cmd::read(reader, text);
            }
        });
    }
}
