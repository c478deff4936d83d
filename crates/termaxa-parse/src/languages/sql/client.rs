//! The commands of psql, mysql, sqlite3, duckdb and sqlcmd themselves.

use super::change::Change;
use super::session::Session;
use super::{Dialect, sqlite_path};
use crate::model::word::{HOLE, is_absolute, show};
use crate::reader::{Last, Reader};
use crate::text::listed;
use crate::{Cause, Database, SqlOp, Via, Word};

/// Commands that only show something or set how it is shown. So does psql's every `\d…`.
const QUIET: &str = r"\\ \a \C \c \conninfo \copyright \crosstabview \echo \elif \else \encoding
    \endif \errverbose \f \G \gdesc \H \h \help \if \l \list \lo_list \p \print \pset \q \qecho
    \quit \r \reset \restrict \s \sf \sv \T \t \timing \u \unrestrict \unset \W \warn \watch \x \z \?
    \. :setvar :on :exit .bail .changes .databases .dbinfo .dump .echo .eqp .exit .explain
    .fullschema .header .headers .help .indexes .indices .lint .maxrows .maxwidth .mode .nullvalue
    .param .parameter .print .quit .recover .schema .separator .sha3sum .show .stats .ta .tab
    .table .tables .timeout .timer .version .width";

impl Session {
    /// Reads one command of the client, such as `\i file` or `.shell ls`.
    pub(super) fn command(&mut self, reader: &mut Reader<'_>, line: &str) {
        if let Some(shell) = line.strip_prefix("\\!").or(line.strip_prefix("!!")) {
            return reader.run_shell(shell, Via::Inline);
        }
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = name.trim_end_matches([';', '+']);
        let rest = rest.trim();
        let mut operands = arguments(rest);
        operands.retain(|word| !word.starts_with('-'));
        let last = Word::new(operands.last().copied().unwrap_or_default());

        // psql gives whatever is between backticks to a shell.
        if self.dialect == Dialect::Postgres {
            for shell in rest.split('`').skip(1).step_by(2) {
                reader.run_shell(shell, Via::Substitution);
            }
        }
        // After a backslash, case matters: psql's `\c` connects, and its `\C` sets a title.
        let keyword =
            if name.starts_with('\\') { name.to_owned() } else { name.to_ascii_lowercase() };
        match keyword.as_str() {
            "\\i" | "\\include" | ".read" | "source" | ":r" => self.read_file(reader, &last),
            "\\." if self.dialect == Dialect::MySql => self.read_file(reader, &last),
            "\\ir" | "\\include_relative" => {
                self.read_file(reader, &self.beside_current_file(last))
            }
            ".shell" | ".system" | "system" => reader.run_shell(rest, Via::Inline),
            "\\o" | "\\out" | "\\w" | "\\write" | "\\g" | "\\gx" | ".output" | ".once"
            | ".backup" | ".save" | ".clone" => send_output(reader, rest, &last),
            "\\c" | "\\connect" if self.dialect == Dialect::Postgres => {
                for (keyword, value) in ["dbname", "user", "host", "port"].into_iter().zip(operands)
                {
                    self.set(keyword, Word::new(value));
                }
            }
            "\\u" | "\\r" if self.dialect == Dialect::MySql && !rest.is_empty() => {
                self.set("dbname", last)
            }
            "\\cd" | ".cd" => reader.change_directory(&last),
            "\\set" if let [variable, value @ ..] = &operands[..] => {
                let value = if rest.contains('`') { HOLE.to_string() } else { value.concat() };
                self.variables.insert((*variable).to_owned(), value);
            }
            "\\set" | "\\gset" => {}
            "\\copy" | "\\COPY" => self.copy(reader, rest),
            "\\gexec" => self
                .report_unknown(reader, Cause::Dynamic("`\\gexec` runs a query's result".into())),
            ".open" => {
                let file = sqlite_path(last.text())
                    .map(|path| reader.target(&Word::new(path), Last::Follow));
                if rest.contains("-new") {
                    reader.write(&last, None);
                }
                self.database = file.map(|file| Database::Sqlite { file });
            }
            ".import" => self.report(reader, Change::new(SqlOp::Write, [last.text()])),
            ".restore" => {
                if let Some(Database::Sqlite { file }) = &self.database {
                    reader.write(&file.path().map_or_else(Word::unknown, Word::from_path), None);
                }
            }
            _ => self.other_command(reader, name),
        }
    }

    fn other_command(&self, reader: &mut Reader<'_>, name: &str) {
        if listed(QUIET, name) || name.starts_with("\\d") {
            self.report(reader, Change::read());
        } else {
            self.report_unknown(
                reader,
                Cause::Syntax(format!("the client command `{}`", show(name))),
            );
        }
    }

    /// A relative path, taken from the folder of the file being read.
    fn beside_current_file(&self, path: Word) -> Word {
        match self.files.last().and_then(|file| file.text().rsplit_once('/')) {
            Some((folder, _)) if !is_absolute(path.text()) => Word::new(folder).join(path.text()),
            _ => path,
        }
    }

    /// `\copy`, whose file or program is on this machine.
    fn copy(&mut self, reader: &mut Reader<'_>, text: &str) {
        // Copying a plain table still counts as a read.
        let (query, rest) = split_query(text).unwrap_or(("SELECT 1", text));
        self.statement(reader, query);

        let words = arguments(rest);
        let is_direction = |word: &&str| listed("from to", &word.to_ascii_lowercase());
        let Some(direction) = words.iter().position(is_direction) else {
            return reader.unknown(Cause::Syntax("a `\\copy` with no direction".into()));
        };
        let is_import = words[direction].eq_ignore_ascii_case("from");
        if is_import {
            self.report(reader, Change::new(SqlOp::Write, words.first()));
        }
        match words[direction + 1..] {
            [keyword, command, ..] if keyword.eq_ignore_ascii_case("program") => {
                reader.run_shell(command, Via::Inline)
            }
            [file, ..] if !is_import && !file.to_ascii_lowercase().contains("stdout") => {
                reader.write(&reader.expand_home(&Word::new(file)), None);
            }
            _ => {}
        }
    }
}

/// Reads a command that sends results to a file, or to a shell command after `|`.
fn send_output(reader: &mut Reader<'_>, arguments: &str, file: &Word) {
    if let Some(shell) = arguments.trim_matches(['\'', '"']).strip_prefix('|') {
        return reader.run_shell(shell, Via::Inline);
    }
    // The brackets of `\g (format=csv)` hold options.
    let names_file = !matches!(file.text(), "" | "stdout") && !arguments.starts_with('(');
    if names_file {
        reader.write(&reader.expand_home(file), None);
    }
}

/// The query of `(SELECT …) TO file`, and the rest.
fn split_query(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('(')?;
    let end = text.to_ascii_lowercase().rfind(") to ").or(text.rfind(')'))?;
    Some(text.split_at(end))
}

/// The arguments of a client command, without their quotes.
fn arguments(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let (word, rest) = match first {
            '\'' | '"' => text[1..].split_once(first).unwrap_or((&text[1..], "")),
            _ => text.split_once(char::is_whitespace).unwrap_or((text, "")),
        };
        words.push(word.trim_end_matches(';'));
        text = rest.trim_start();
    }
    words
}
