//! Packs entries into a table while the gate is compiled.
//!
//! The gate is a new process for every command, and at each start the loader copies and patches
//! every page of constants that holds a pointer. An entry as it is written is nearly all pointers.
//! A packed one has positions in their place, and costs nothing until it is used.
//!
//! A `const fn` cannot use iterators, which is why the loops below take slices apart by hand.

use super::packed::{OptionRow, Row, Span, Stored};
use super::{Does, Opt, Program};

/// The `&'static Table` of a constant list of families, each of which is a list of groups.
macro_rules! packed_table {
    ($families:expr) => {{
        use $crate::programs::table::packed::Table;
        use $crate::programs::table::packer::Packer;

        const COUNTED: Packer<0, 0, 0, 0> = Packer::pack($families);
        const PACKED: Packer<
            { COUNTED.text.len },
            { COUNTED.rows.len },
            { COUNTED.options.len },
            { COUNTED.functions.len },
        > = Packer::pack($families);
        // The braces copy each list out, so that those without pointers are stored apart.
        static PACKED_TABLE: Table = Table {
            text: &{ PACKED.text.items },
            rows: &{ PACKED.rows.items },
            options: &{ PACKED.options.items },
            functions: &{ PACKED.functions.items },
        };
        &PACKED_TABLE
    }};
}

/// One constant [`Program`], in the form that can read a command line.
macro_rules! packed {
    ($program:expr) => {
        $crate::programs::table::packed_table!(&[&[&[$program]]]).program_at(0)
    };
}

pub(in crate::programs) use {packed, packed_table};

/// The lists of a table that is being filled. With no room in them, it finds how much they need.
pub(in crate::programs) struct Packer<
    const TEXT: usize,
    const ROWS: usize,
    const OPTIONS: usize,
    const FUNCTIONS: usize,
> {
    pub(in crate::programs) text: List<u8, TEXT>,
    pub(in crate::programs) rows: List<Row, ROWS>,
    pub(in crate::programs) options: List<OptionRow, OPTIONS>,
    pub(in crate::programs) functions: List<Does, FUNCTIONS>,
}

/// A list that counts what it is given, and keeps what it has room for.
pub(in crate::programs) struct List<T, const ROOM: usize> {
    pub(in crate::programs) items: [T; ROOM],
    pub(in crate::programs) len: usize,
}

impl<const TEXT: usize, const ROWS: usize, const OPTIONS: usize, const FUNCTIONS: usize>
    Packer<TEXT, ROWS, OPTIONS, FUNCTIONS>
{
    pub(in crate::programs) const fn pack(mut families: &[&[&[Program]]]) -> Self {
        let mut packer = Self {
            text: List::filled_with(0),
            rows: List::filled_with(Row::BLANK),
            options: List::filled_with(OptionRow::BLANK),
            functions: List::filled_with(Does::Nothing),
        };
        while let [groups, rest @ ..] = families {
            packer.add_groups(groups);
            families = rest;
        }
        packer
    }

    const fn add_groups(&mut self, mut groups: &[&[Program]]) {
        while let [programs, rest @ ..] = groups {
            self.add_programs(programs);
            groups = rest;
        }
    }

    const fn add_programs(&mut self, mut programs: &[Program]) {
        while let [program, rest @ ..] = programs {
            self.add_program(program);
            programs = rest;
        }
    }

    const fn add_program(&mut self, program: &Program) {
        // Its row comes before those of its subcommands, but has to say where they end.
        let at = self.rows.push(Row::BLANK);
        self.add_groups(&[program.subcommands, program.shared_subcommands]);
        let (more_valued, more_flags) = match program.manual {
            Some(manual) => (manual.valued, manual.flags),
            None => ("", ""),
        };
        let row = Row {
            names: self.add_text(program.names),
            does: match self.add_function(program.does) {
                Some(position) => Stored::Function(position),
                None => Stored::Plain(program.does),
            },
            valued: self.add_joined(program.valued, more_valued),
            flags: self.add_joined(program.flags, more_flags),
            has_manual: program.manual.is_some(),
            abbreviates: program.abbreviates,
            single_dash: program.single_dash,
            command_at: program.command_at,
            options: self.add_options(program.options),
            end: self.rows.len,
        };
        self.rows.write(at, &[row]);
    }

    const fn add_options(&mut self, mut options: &[(&str, Opt)]) -> Span {
        let start = self.options.len;
        while let [(names, meaning), rest @ ..] = options {
            let function = match meaning {
                Opt::Instead(does) => self.add_function(*does),
                _ => None,
            };
            let meaning = match function {
                Some(position) => Stored::Function(position),
                None => Stored::Plain(*meaning),
            };
            let names = self.add_text(names);
            self.options.push(OptionRow { names, meaning });
            options = rest;
        }
        Span::new(start, self.options.len)
    }

    /// Where `does` has been put, if it is a function.
    const fn add_function(&mut self, does: Does) -> Option<usize> {
        match does {
            Does::Grammar(_) | Does::Parsed(_) => Some(self.functions.push(does)),
            _ => None,
        }
    }

    const fn add_text(&mut self, text: &str) -> Span {
        let start = self.text.len;
        self.text.extend(text.as_bytes());
        Span::new(start, self.text.len)
    }

    /// Adds two lists of names as one.
    const fn add_joined(&mut self, first: &str, second: &str) -> Span {
        let start = self.text.len;
        self.add_text(first);
        if !second.is_empty() {
            self.add_text(" ");
            self.add_text(second);
        }
        Span::new(start, self.text.len)
    }
}

impl<T: Copy, const ROOM: usize> List<T, ROOM> {
    const fn filled_with(blank: T) -> Self {
        Self { items: [blank; ROOM], len: 0 }
    }

    /// Adds an item, and gives its position.
    const fn push(&mut self, item: T) -> usize {
        self.extend(&[item]);
        self.len - 1
    }

    const fn extend(&mut self, items: &[T]) {
        self.write(self.len, items);
        self.len += items.len();
    }

    const fn write(&mut self, at: usize, items: &[T]) {
        if at + items.len() <= ROOM {
            let (_, rest) = self.items.split_at_mut(at);
            let (place, _) = rest.split_at_mut(items.len());
            place.copy_from_slice(items);
        }
    }
}
