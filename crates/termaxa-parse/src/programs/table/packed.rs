//! Entries as they are at run time. [`packer`](super::packer) says why they differ from those written.

use std::ops::Range;

use super::{Does, Opt};
use crate::text::listed;

pub(in crate::programs) struct Table {
    /// Every list of names, end to end.
    pub(in crate::programs) text: &'static [u8],
    /// Each program's row is followed by those of its subcommands.
    pub(in crate::programs) rows: &'static [Row],
    pub(in crate::programs) options: &'static [OptionRow],
    /// The only pointers that are left.
    pub(in crate::programs) functions: &'static [Does],
}

/// A [`Program`](super::Program), with its manual's options among its own.
#[derive(Clone, Copy)]
pub(in crate::programs) struct Row {
    pub(super) names: Span,
    pub(super) does: Stored<Does>,
    pub(super) valued: Span,
    pub(super) flags: Span,
    pub(super) has_manual: bool,
    pub(super) abbreviates: bool,
    pub(super) single_dash: bool,
    pub(super) command_at: Option<usize>,
    pub(super) options: Span,
    /// The first row that is not one of its subcommands, nor one of theirs.
    pub(super) end: usize,
}

#[derive(Clone, Copy)]
pub(in crate::programs) struct OptionRow {
    pub(super) names: Span,
    pub(super) meaning: Stored<Opt>,
}

/// A value, or the position in [`Table::functions`] of the function that it holds.
#[derive(Clone, Copy)]
pub(super) enum Stored<T> {
    Plain(T),
    Function(usize),
}

/// A part of one of a table's lists.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

/// A program or a subcommand in a table.
#[derive(Clone, Copy)]
pub(in crate::programs) struct PackedProgram {
    table: &'static Table,
    at: usize,
}

impl Table {
    pub(in crate::programs) const fn program_at(&'static self, at: usize) -> PackedProgram {
        PackedProgram { table: self, at }
    }

    /// Its programs, without their subcommands.
    pub(in crate::programs) fn programs(&'static self) -> impl Iterator<Item = PackedProgram> {
        self.programs_in(0..self.rows.len())
    }

    pub(in crate::programs) fn find(&'static self, name: &str) -> Option<PackedProgram> {
        self.programs().find(|program| listed(program.names(), name))
    }

    fn programs_in(&'static self, mut rows: Range<usize>) -> impl Iterator<Item = PackedProgram> {
        std::iter::from_fn(move || {
            let program = self.program_at(rows.next()?);
            rows.start = program.end();
            Some(program)
        })
    }

    const fn text(&self, span: Span) -> &'static str {
        let (up_to_end, _) = self.text.split_at(span.end as usize);
        let (_, bytes) = up_to_end.split_at(span.start as usize);
        match str::from_utf8(bytes) {
            Ok(text) => text,
            // A span is made of whole strings, so this is never reached.
            Err(_) => "",
        }
    }
}

impl PackedProgram {
    pub(super) const fn row(self) -> &'static Row {
        &self.table.rows[self.at]
    }

    pub(in crate::programs) const fn names(self) -> &'static str {
        self.table.text(self.row().names)
    }

    /// Where the next program of its table is.
    pub(in crate::programs) const fn end(self) -> usize {
        self.row().end
    }

    pub(super) fn does(self) -> Does {
        match self.row().does {
            Stored::Plain(does) => does,
            Stored::Function(at) => self.table.functions[at],
        }
    }

    pub(super) fn valued(self) -> &'static str {
        self.table.text(self.row().valued)
    }

    pub(super) fn flags(self) -> &'static str {
        self.table.text(self.row().flags)
    }

    pub(super) fn options(self) -> impl Iterator<Item = (&'static str, Opt)> {
        let Span { start, end } = self.row().options;
        self.table.options[start as usize..end as usize].iter().map(move |option| {
            let meaning = match option.meaning {
                Stored::Plain(meaning) => meaning,
                Stored::Function(at) => Opt::Instead(self.table.functions[at]),
            };
            (self.table.text(option.names), meaning)
        })
    }

    pub(super) fn subcommands(self) -> impl Iterator<Item = Self> {
        self.table.programs_in(self.at + 1..self.end())
    }

    pub(super) fn has_subcommands(self) -> bool {
        self.subcommands().next().is_some()
    }
}

impl Row {
    pub(super) const BLANK: Self = Self {
        names: Span::EMPTY,
        does: Stored::Plain(Does::Nothing),
        valued: Span::EMPTY,
        flags: Span::EMPTY,
        has_manual: false,
        abbreviates: false,
        single_dash: false,
        command_at: None,
        options: Span::EMPTY,
        end: 0,
    };
}

impl OptionRow {
    pub(super) const BLANK: Self = Self { names: Span::EMPTY, meaning: Stored::Plain(Opt::Reads) };
}

impl Span {
    const EMPTY: Self = Self::new(0, 0);

    pub(super) const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }
}
