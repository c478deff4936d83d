//! PowerShell.
//!
//! [`syntax`] cuts a text into statements, pipelines and tokens, and no further, because what a
//! token means depends on what stands before it. The evaluator then reads every statement once:
//!
//! - A [`Value`] is the list of texts that something holds or may hold. Objects are not modelled,
//!   so a file is its path, and only the [`filters`] that go by its name are worked out. The
//!   exception is the [`tables`] that the text writes out.
//! - Every block is read, whatever its condition. What it assigns is added to what a variable held.
//! - [`functions`] are read at each call. One that is never called is read last, with unknown arguments.
//!
//! [`statements`] and [`loops`] read control flow and assignments, [`pipeline`] commands, and
//! [`values`] expressions. What commands do is in [`cmdlets`], [`items`] and [`members`].

mod aliases;
mod cmdlets;
mod encoded;
mod filters;
mod functions;
mod items;
mod loops;
mod members;
mod origin;
mod parameters;
mod pipeline;
mod processes;
mod statements;
mod syntax;
mod tables;
mod tree;
mod values;

use std::collections::BTreeMap;

pub(crate) use aliases::is_cmdlet;
pub(crate) use encoded::decode_command;
pub(crate) use origin::{has_bash_command, has_own_command};

use self::functions::Functions;
use self::tables::Tables;
use super::second_reading;
use super::windows::Runs;
use super::windows::directories::Directories;
use crate::Word;
use crate::reader::Reader;

/// Reads `text` in a new shell that inherits the reader's scope.
pub(crate) fn read(reader: &mut Reader<'_>, text: &str) {
    reader.scoped(|reader| PowerShell::new(reader).whole_text(text));
}

pub(crate) fn is_valid(text: &str) -> bool {
    syntax::parse(text).is_ok()
}

/// Reads a script file that is in `directory`.
pub(crate) fn read_script(reader: &mut Reader<'_>, text: &str, directory: &Word) {
    let mut shell = PowerShell::new(reader);
    shell.variables.insert("psscriptroot".into(), vec![directory.clone()]);
    shell.whole_text(text);
}

/// The texts that a variable or a pipe holds, or may hold.
type Value = Vec<Word>;

fn unknown_value() -> Value {
    vec![Word::unknown()]
}

/// A value as the text that a file or a program gets.
fn lines(value: &[Word]) -> String {
    value.iter().flat_map(|word| [word.text(), "\n"]).collect()
}

/// A value as one text in lower case, to be compared with a keyword.
fn lowercase(value: &[Word]) -> String {
    Word::list(value).to_lowercase()
}

struct PowerShell<'r, 'w> {
    reader: &'r mut Reader<'w>,
    /// By their names in lower case.
    variables: BTreeMap<String, Value>,
    tables: Tables,
    functions: Functions,
    /// What is piped into the command being read. It is `$_` only inside that command's blocks.
    piped: Option<Value>,
    directories: Directories,
    /// Where the process started. `Set-Location` does not move it, and .NET's methods go by it.
    process_directory: Word,
    /// Whether the statement being read is sure to run. One inside a block is not.
    runs: Runs,
    /// Something has been fetched from the network, and may be what a later command is given.
    has_download: bool,
}

impl<'r, 'w> PowerShell<'r, 'w> {
    fn new(reader: &'r mut Reader<'w>) -> Self {
        reader.scope.windows = true;
        Self {
            directories: Directories::new(reader),
            process_directory: reader.scope.directory.clone(),
            reader,
            variables: BTreeMap::new(),
            tables: Tables::default(),
            functions: Functions::default(),
            piped: None,
            runs: Runs::Always,
            has_download: false,
        }
    }

    /// Reads all that this shell is given.
    fn whole_text(&mut self, text: &str) {
        self.text(text);
        self.read_remaining_functions();
    }

    /// Reads text in this shell. Unlike bash, PowerShell runs none of a text with a syntax error.
    fn text(&mut self, text: &str) {
        let is_affordable = self.reader.spend(text.len());
        if !is_affordable {
            return;
        }
        let Some(grammar) = super::optional::powershell() else {
            return super::optional::report_left_out(self.reader, "powershell");
        };
        let parsed = match syntax::parse(text) {
            Ok(parsed) => parsed,
            Err(cause) => return self.reader.unknown(cause),
        };
        self.statements(&parsed.statements);
        if let Some(cause) = second_reading::disagreement(grammar, text, &parsed.inert) {
            self.reader.unknown(cause);
        }
    }
}
