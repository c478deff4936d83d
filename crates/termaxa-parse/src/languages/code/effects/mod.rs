//! The effects of library calls.
//!
//! Code on the command line was written for this one run, so all that it does is reported. A script
//! file is project code, and is checkpointed: only what it plainly destroys is.

mod databases;
mod files;
mod network;
mod processes;

pub(super) use network::has_deleting_mutation;

use super::machine::Machine;
use super::op::Op;
use super::value::{Arguments, Value};
use super::{notebook, run_notebook};
use crate::{Database, ResourceOp, Word};

/// The names that libraries give to the file that a function acts on.
const PATH_PARAMETERS: &str = "path file src name filename fname path_or_buf excel_writer";

impl Machine<'_, '_> {
    /// Reports what `op` does, and gives its result.
    pub(super) fn report(&mut self, op: Op, arguments: &Arguments) -> Value {
        let first = arguments.get(0, PATH_PARAMETERS);
        match op {
            Op::Open => self.open(first, arguments.get(1, "mode")),
            Op::Read => self.read(first),
            Op::Write if let Some(mode) = arguments.option("flag flags") => self.open(first, mode),
            Op::Save if first.known().is_some() => {
                let file = Value::text(self.reader.expand_home(&first.word()).text());
                self.open(&file, arguments.option("mode").unwrap_or(&Value::text("w")))
            }
            Op::Http(method) => self.http(method, arguments.get(0, "url")),
            Op::Request => self.request(arguments),
            Op::Sqlite => self.open_sqlite(arguments.get(0, "database filename")),
            Op::Connect(name) => {
                Value::Connection(Some(Database::Other { name: name.to_owned() }.into()))
            }
            _ => {
                self.report_without_result(op, arguments);
                Value::Unknown
            }
        }
    }

    fn report_without_result(&mut self, op: Op, arguments: &Arguments) {
        let first = arguments.get(0, PATH_PARAMETERS);
        let second = arguments.at(1);
        match op {
            Op::Write if arguments.is_on("append") => self.edit(first),
            Op::Write => self.write(first, second.known()),
            Op::Append => self.edit(first),
            Op::SaveTo
                if let file = arguments.get(1, "file con f filename")
                    && file.known().is_some() =>
            {
                if arguments.is_on("append") {
                    self.edit(file)
                } else {
                    self.write(file, None)
                }
            }
            Op::Remove | Op::RemoveDirectory if arguments.is_on("recursive") => {
                self.delete_trees(first)
            }
            Op::Remove | Op::Delete => self.delete_files(first),
            Op::DeleteTree => self.delete_trees(first),
            Op::DeleteMatches => self.delete_matches(first),
            Op::Move => self.rename(first, arguments.get(1, "dst target")),
            Op::Copy => self.copy(first, arguments.get(1, "dst target")),
            Op::Unpack => self.unpack(
                arguments.get(0, "filename file zipfile tarfile"),
                arguments.get(1, "extract_dir path exdir cwd C dir"),
                arguments.option("members files").unwrap_or(&Value::Missing),
            ),
            Op::Render if let Some(document) = arguments.get(0, "input").known() => {
                let document = self.reader.expand_home(&Word::new(document));
                if notebook::is_markdown(&document) {
                    run_notebook(self.reader, &document);
                }
            }
            Op::Chmod => self.chmod(first),
            Op::MakeDirectory if first.known().is_some() => {
                self.reader.make_directory(&first.word())
            }
            Op::ChangeDirectory => self.reader.change_directory(&first.word()),
            Op::Shell | Op::Spawn => self.start_process(op, arguments),
            Op::Exec => self.run_words(second.clone()),
            Op::Like(command) => self.run_like(command, arguments),
            Op::Eval => self.evaluate(first),
            Op::Kill => self.kill(first, second),
            Op::Sql => self.sql(&Database::Other { name: "database".to_owned() }, first),
            Op::Destroy(op, service) => self.destroy(op, service, arguments),
            _ => {}
        }
    }

    fn destroy(&mut self, op: ResourceOp, service: &str, arguments: &Arguments) {
        let named = arguments.named.iter().map(|(_, value)| value);
        let values = arguments.positional.iter().chain(named);
        let names: Vec<_> = values.filter_map(Value::known).map(Word::new).collect();
        self.reader.resource(op, service, &names);
    }
}
