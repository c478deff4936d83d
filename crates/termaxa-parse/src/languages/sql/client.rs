//! The commands of psql, mysql, sqlite3, duckdb and sqlcmd themselves.

use super::{Change, Dialect, Session, sqlite_path};
use crate::model::word::{HOLE, show};
use crate::reader::{Last, Reader};
use crate::text::listed;
use crate::{Cause, Database, SqlOp, Via, Word};

/// Commands that only show something or set how it is shown. So does psql's every `\d…`.
const QUIET: &str = r"\\ \a \C \c \conninfo \copyright \crosstabview \echo \elif \else \encoding \endif \errverbose
    \f \G \gdesc \H \h \help \if \l \list \lo_list \p \print \pset \q \qecho \quit \r \reset \restrict \s \sf \sv \T \t
    \timing \u \unrestrict \unset \warn \watch \x \z \? \. :setvar :on :exit .bail .changes .databases .dbinfo .dump .echo .eqp .exit
    .explain .fullschema .header .headers .help .indexes .indices .lint .maxrows .maxwidth .mode .nullvalue .param .parameter .print
    .quit .recover .schema .separator .sha3sum .show .stats .ta .tab .table .tables .timeout .timer .version .width";

impl Session {
    pub(super) fn command(&mut self, reader: &mut Reader<'_>, line: &str) {
        if let Some(shell) = line.strip_prefix("\\!").or(line.strip_prefix("!!")) {
            return reader.run_shell(shell, Via::Inline);
        }
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (name, rest) = (name.trim_end_matches([';', '+']), rest.trim());
        let words: Vec<_> = words(rest).into_iter().filter(|word| !word.starts_with('-')).collect();
        let last = Word::new(words.last().copied().unwrap_or_default());
        if self.dialect == Dialect::Postgres {
            rest.split('`')
                .skip(1)
                .step_by(2)
                .for_each(|shell| reader.run_shell(shell, Via::Substitution));
        }
        match name.to_ascii_lowercase().as_str() {
            "\\i" | "\\include" | ".read" | "source" | ":r" => self.read_file(reader, &last),
            "\\." if self.dialect == Dialect::MySql => self.read_file(reader, &last),
            "\\ir" | "\\include_relative" => {
                let beside = self.files.last().and_then(|file| file.text().rsplit_once('/'));
                let beside = beside.filter(|_| !last.text().starts_with('/'));
                let file =
                    beside.map_or(last.clone(), |(folder, _)| Word::new(folder).join(last.text()));
                self.read_file(reader, &file);
            }
            ".shell" | ".system" | "system" => reader.run_shell(rest, Via::Inline),
            "\\o" | "\\out" | "\\w" | "\\write" | "\\g" | "\\gx" | ".output" | ".once"
            | ".backup" | ".save" | ".clone" => {
                match rest.trim_matches(['\'', '"']).strip_prefix('|') {
                    Some(shell) => reader.run_shell(shell, Via::Inline),
                    None if ["", "stdout"].contains(&last.text()) || rest.starts_with('(') => {}
                    None => reader.write(&last, None),
                }
            }
            "\\c" | "\\connect" if self.dialect == Dialect::Postgres => {
                for (keyword, value) in ["dbname", "user", "host", "port"].into_iter().zip(&words) {
                    self.set(keyword, Word::new(*value));
                }
            }
            "\\cd" | ".cd" => reader.change_directory(&last),
            "\\set" if let [variable, value @ ..] = &words[..] => {
                let value = if rest.contains('`') { HOLE.to_string() } else { value.concat() };
                self.variables.insert((*variable).to_owned(), value);
            }
            "\\set" | "\\gset" => {}
            "\\copy" => self.copy(reader, rest),
            "\\gexec" => reader.unknown(Cause::Dynamic("`\\gexec` runs a query's result".into())),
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
            _ if listed(QUIET, name) || name.starts_with("\\d") => {
                self.report(reader, Change::read())
            }
            _ => reader.unknown(Cause::Syntax(format!("the client command `{}`", show(name)))),
        }
    }

    /// `\copy`, whose file or program is on this machine.
    fn copy(&mut self, reader: &mut Reader<'_>, rest: &str) {
        let (query, rest) = match rest.strip_prefix('(').and_then(|rest| {
            let end = rest.to_ascii_lowercase().rfind(") to ").or(rest.rfind(')'))?;
            Some(rest.split_at(end))
        }) {
            Some((query, rest)) => (query, rest),
            None => ("SELECT 1", rest),
        };
        self.statement(reader, query);
        let words = words(rest);
        let is = |at: usize, word: &str| {
            words.get(at).is_some_and(|other| other.eq_ignore_ascii_case(word))
        };
        let Some(at) = (0..words.len()).find(|&at| is(at, "from") || is(at, "to")) else {
            return reader.unknown(Cause::Syntax("a `\\copy` with no direction".into()));
        };
        if is(at, "from") {
            self.report(reader, Change::new(SqlOp::Write, words.first()));
        }
        match words[at + 1..] {
            [_, command, ..] if is(at + 1, "program") => reader.run_shell(command, Via::Inline),
            [file, ..] if is(at, "to") && !file.to_ascii_lowercase().contains("stdout") => {
                reader.write(&Word::new(file), None);
            }
            _ => {}
        }
    }
}

/// The arguments of a client command, without their quotes.
fn words(mut text: &str) -> Vec<&str> {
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
