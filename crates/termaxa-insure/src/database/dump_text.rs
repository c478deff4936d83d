//! The text that `pg_dump` writes: its lines, and a digest of what it says.

use siphasher::sip128::SipHasher13;

use crate::stored::Digest;

/// A longer row is handed on in pieces, so that memory stays bounded.
const LONGEST_PIECE: usize = 1 << 20;

/// Which dumps count as the same. Comments, the one-time key and the order of rows never matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    /// As the first release compared, whose digests are on users' disks.
    Exact,
    /// The server spells an expression anew when a dump is loaded, with other brackets and casts.
    /// Those do not matter either.
    Loose,
}

/// One line, with its line break.
pub(super) enum Line<'a> {
    /// Some or all of a statement or a comment.
    Sql(&'a [u8]),
    /// A row, some of a long one, or the mark after the last.
    Row(&'a [u8]),
}

/// Cuts a dump into lines, however its bytes arrive.
pub(super) struct Lines {
    line: Vec<u8>,
    is_among_rows: bool,
    longest_piece: usize,
}

impl Lines {
    pub(super) fn new() -> Self {
        Self { line: Vec::new(), is_among_rows: false, longest_piece: LONGEST_PIECE }
    }

    pub(super) fn feed(&mut self, mut bytes: &[u8], mut visit: impl FnMut(Line<'_>)) {
        while !bytes.is_empty() {
            let room =
                if self.is_among_rows { self.longest_piece - self.line.len() } else { usize::MAX };
            let window = &bytes[..room.min(bytes.len())];
            let end = memchr::memchr(b'\n', window).map(|at| at + 1);
            let (piece, rest) = bytes.split_at(end.unwrap_or(window.len()));
            self.line.extend_from_slice(piece);
            bytes = rest;
            if end.is_none() && piece.len() < room {
                return;
            }
            let text = self.line.trim_ascii_end();
            if self.is_among_rows {
                visit(Line::Row(&self.line));
                self.is_among_rows = text != b"\\.";
            } else {
                visit(Line::Sql(&self.line));
                self.is_among_rows = text.starts_with(b"COPY ") && text.ends_with(b" FROM stdin;");
            }
            self.line.clear();
        }
    }
}

/// Works out a dump's digest as it goes by.
pub(super) struct Digester {
    lines: Lines,
    sum: Sum,
}

/// A sum of the lines' hashes is the same in any order. Each is hashed with what it belongs to.
struct Sum {
    comparison: Comparison,
    total: u128,
    /// The latest line of SQL, which for a row is its `COPY`.
    statement: Vec<u8>,
    /// Keyed by the object or the table that is being dumped.
    hasher: SipHasher13,
}

impl Digester {
    pub(super) fn new(comparison: Comparison) -> Self {
        let mut lines = Lines::new();
        if comparison == Comparison::Exact {
            lines.longest_piece = usize::MAX;
        }
        let sum = Sum { comparison, total: 0, statement: Vec::new(), hasher: SipHasher13::new() };
        Self { lines, sum }
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        self.lines.feed(bytes, |line| match self.sum.comparison {
            Comparison::Exact => self.sum.add_exactly(line),
            Comparison::Loose => self.sum.add_loosely(line),
        });
    }

    pub(super) fn finish(self) -> Digest {
        blake3::hash(&self.sum.total.to_le_bytes()).into()
    }
}

impl Sum {
    fn add_loosely(&mut self, line: Line<'_>) {
        let hash = match line {
            Line::Row(row) => self.hasher.hash(row),
            Line::Sql(sql)
                if sql.starts_with(b"-- Name: ") || sql.starts_with(b"-- Data for Name: ") =>
            {
                self.hasher = SipHasher13::new_with_key(&SipHasher13::new().hash(sql).as_bytes());
                return;
            }
            Line::Sql(sql)
                if is_noise(sql) || sql.trim_ascii().is_empty() || is_about_public(sql) =>
            {
                return;
            }
            Line::Sql(sql) => {
                let text =
                    String::from_utf8_lossy(sql).replace("::text[]", "").replace("::text", "");
                self.hasher.hash(text.replace(['(', ')'], "").as_bytes())
            }
        };
        self.total = self.total.wrapping_add(hash.as_u128());
    }

    fn add_exactly(&mut self, line: Line<'_>) {
        let without_break = |line: &[u8]| line.strip_suffix(b"\n").unwrap_or(line).to_vec();
        let mut hasher = blake3::Hasher::new();
        match line {
            Line::Sql(sql) if is_noise(sql) => return,
            Line::Sql(sql) => {
                self.statement = without_break(sql);
                hasher.update(&self.statement)
            }
            Line::Row(row) => hasher.update(&self.statement).update(&without_break(row)),
        };
        let mut hash = [0; 16];
        hasher.finalize_xof().fill(&mut hash);
        self.total = self.total.wrapping_add(u128::from_le_bytes(hash));
    }
}

fn is_noise(sql: &[u8]) -> bool {
    sql.starts_with(b"--") || sql.starts_with(b"\\")
}

/// What `pg_dump` says of the schema `public` depends on its version and on that schema's history. So
/// a whole dump ends with statements of our own for it, and these are passed over.
pub(super) fn is_about_public(sql: &[u8]) -> bool {
    let sql = String::from_utf8_lossy(sql.trim_ascii_end());
    let starts = ["CREATE SCHEMA public;", "ALTER SCHEMA public ", "COMMENT ON SCHEMA public "];
    let is_privilege = sql.starts_with("GRANT ") || sql.starts_with("REVOKE ");
    let is_about_it = starts.iter().any(|start| sql.starts_with(start))
        || (is_privilege && sql.contains(" ON SCHEMA public "));
    is_about_it && sql.ends_with(';')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(text: &str, piece: usize) -> Digest {
        let mut digester = Digester::new(Comparison::Loose);
        for bytes in text.as_bytes().chunks(piece) {
            digester.feed(bytes);
        }
        digester.finish()
    }

    fn table(name: &str, rows: &str) -> String {
        format!("-- Data for Name: {name}\nCOPY {name} (a) FROM stdin;\n{rows}\\.\n")
    }

    #[test]
    fn a_digest_goes_by_what_each_table_holds() {
        let long = "x".repeat(2 * LONGEST_PIECE + 5);
        let dump = table("a", &format!("1\n-- 2\n{long}\n")) + &table("b", "3\n");
        let wanted = digest(&dump, usize::MAX);
        assert_eq!(digest(&dump, 4099), wanted);
        assert_eq!(digest(&dump.replace("1\n-- 2\n", "-- 2\n1\n"), 4099), wanted);
        assert_ne!(digest(&dump.replace("-- 2", "-- 4"), 4099), wanted);
        let swapped = table("a", &format!("3\n-- 2\n{long}\n")) + &table("b", "1\n");
        assert_ne!(digest(&swapped, 4099), wanted);
    }
}
