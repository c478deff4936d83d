//! The meanings that a library function can have, whatever its language.

use crate::ResourceOp;

/// What a library function does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Op {
    /// `require`.
    Import,
    /// Gives back its first argument, near enough.
    Same,
    /// `getattr`.
    Member,
    ToText,
    ToPath,
    /// Joins paths. An absolute one starts afresh.
    Join,
    /// Joins paths, absolute or not, as Node's `path.join` does.
    Concatenate,
    Absolute,
    Parent,
    FileName,
    ExpandUser,
    Home,
    WorkingDirectory,
    TempDirectory,
    /// Makes a temporary file or directory.
    Fresh,
    /// Looks up an environment variable.
    Variable,
    /// `new URL(text, base)`.
    Url,
    Glob,
    /// Lists a directory, as names.
    Names,
    /// Lists a directory, as paths.
    Entries,
    /// `os.walk`.
    Walk,
    Enumerate,
    /// Calls its first argument on each item of its second.
    Map,
    /// Calls the functions that it is given.
    Callback,
    /// `shlex.split`.
    SplitWords,
    /// Decodes or unpacks data, whose result nobody can read beforehand.
    Decode,
    /// Opens a file in the mode of its second argument.
    Open,
    Read,
    Write,
    /// Writes the file that its first argument names, if that is a name and not a stream.
    Save,
    /// The same for its second argument.
    SaveTo,
    Append,
    Delete,
    DeleteTree,
    /// Deletes a tree if its options say so.
    Remove,
    /// Removes a directory only if it is empty, unless its options say otherwise.
    RemoveDirectory,
    /// Deletes the trees that globs match.
    DeleteMatches,
    Move,
    Copy,
    /// Unpacks the archive that its first argument names into its second.
    Unpack,
    /// Runs the code in an R Markdown or a Quarto document.
    Render,
    Chmod,
    MakeDirectory,
    ChangeDirectory,
    /// Runs shell text.
    Shell,
    /// Runs a list of words, or a program and a list, or shell text if its options say so.
    Spawn,
    /// Runs the list of words that is its second argument.
    Exec,
    /// Does what this command does with the same arguments.
    Like(&'static str),
    /// Runs code in the same language.
    Eval,
    Kill,
    /// An HTTP request with this method.
    Http(&'static str),
    /// An HTTP request whose arguments give the method.
    Request,
    /// Opens a database file.
    Sqlite,
    /// Connects to a database server.
    Connect(&'static str),
    /// Runs SQL on a database that is not known.
    Sql,
    /// Destroys something in this service.
    Destroy(ResourceOp, &'static str),
}
