//! The library functions that are recognised, and what each means.

use crate::ResourceOp;
use crate::text::listed;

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
    Variable,
    Url,
    Glob,
    /// Lists a directory, as names.
    Names,
    /// Lists a directory, as paths.
    Entries,
    Walk,
    Enumerate,
    /// Calls its first argument on each item of its second.
    Map,
    /// Calls the functions that it is given.
    Callback,
    SplitWords,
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
    EmptyDirectory,
    Move,
    Copy,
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
    Eval,
    Kill,
    /// An HTTP request with this method.
    Http(&'static str),
    /// An HTTP request whose arguments give the method.
    Request,
    Sqlite,
    /// Connects to a database server.
    Connect(&'static str),
    /// Runs SQL on a database that is not known.
    Sql,
    /// Destroys something in this service.
    Destroy(ResourceOp, &'static str),
}

/// Each module, with its functions. Globals are in the module `""`, and a module that is itself a
/// function has the function `.`. Node's `Sync` suffix is left off.
const MODULES: &[(&str, &[(&str, Op)])] = &[
    (
        "",
        &[
            ("require import __import__", Op::Import),
            ("sorted list tuple set reversed iter Set", Op::Same),
            ("getattr", Op::Member),
            ("str String", Op::ToText),
            ("enumerate", Op::Enumerate),
            ("map", Op::Map),
            ("setTimeout setImmediate queueMicrotask Promise", Op::Callback),
            ("open", Op::Open),
            ("exec eval Function", Op::Eval),
            ("compile", Op::Same),
            ("atob", Op::Decode),
            ("URL", Op::Url),
            ("fetch", Op::Request),
            ("$", Op::Shell),
        ],
    ),
    (
        "os",
        &[
            ("remove unlink", Op::Delete),
            ("rename renames replace", Op::Move),
            ("truncate", Op::Write),
            ("chmod chown", Op::Chmod),
            ("chdir", Op::ChangeDirectory),
            ("mkdir makedirs", Op::MakeDirectory),
            ("system popen", Op::Shell),
            ("execv execvp execve execvpe", Op::Exec),
            ("kill killpg", Op::Kill),
            ("getcwd", Op::WorkingDirectory),
            ("getenv", Op::Variable),
            ("listdir", Op::Names),
            ("scandir", Op::Entries),
            ("walk", Op::Walk),
            ("fspath", Op::ToText),
            ("homedir", Op::Home),
            ("tmpdir", Op::TempDirectory),
        ],
    ),
    ("os.environ Deno.env", &[("get", Op::Variable)]),
    (
        "os.path",
        &[
            ("join", Op::Join),
            ("abspath realpath", Op::Absolute),
            ("normpath relpath", Op::Same),
            ("dirname", Op::Parent),
            ("basename", Op::FileName),
            ("expanduser expandvars", Op::ExpandUser),
        ],
    ),
    ("pathlib", &[("Path PurePath PosixPath", Op::ToPath)]),
    ("pathlib.Path", &[("home", Op::Home), ("cwd", Op::WorkingDirectory), ("unlink", Op::Delete)]),
    (
        "shutil",
        &[
            ("rmtree", Op::DeleteTree),
            ("move", Op::Move),
            ("copy copy2 copyfile", Op::Copy),
            ("copytree", Op::Like("cp -RT")),
            ("chown", Op::Chmod),
        ],
    ),
    ("io codecs builtins gzip bz2 lzma tarfile zipfile aiofiles", &[("open ZipFile", Op::Open)]),
    ("glob fast-glob globby", &[(". glob iglob globby sync", Op::Glob)]),
    (
        "tempfile",
        &[
            ("mkdtemp mktemp mkstemp TemporaryDirectory NamedTemporaryFile", Op::Fresh),
            ("gettempdir", Op::TempDirectory),
        ],
    ),
    (
        "subprocess",
        &[
            ("run call check_call check_output Popen", Op::Spawn),
            ("getoutput getstatusoutput", Op::Shell),
        ],
    ),
    ("asyncio", &[("create_subprocess_shell", Op::Shell), ("create_subprocess_exec", Op::Spawn)]),
    ("shlex", &[("split", Op::SplitWords), ("quote", Op::Same)]),
    ("torch joblib", &[("save dump", Op::SaveTo)]),
    ("numpy", &[("save savez", Op::Save)]),
    ("send2trash", &[("send2trash", Op::DeleteTree)]),
    ("shelljs", &[("rm", Op::Like("rm")), ("mv", Op::Like("mv")), ("cp", Op::Like("cp"))]),
    ("importlib", &[("import_module", Op::Import)]),
    (
        "threading multiprocessing typer fire atexit",
        &[("Thread Process run Fire register", Op::Callback)],
    ),
    (
        "base64 zlib marshal codecs bytes",
        &[("b64decode decompress loads decode fromhex", Op::Decode)],
    ),
    (
        "tqdm textwrap sqlalchemy util Promise Array",
        &[("tqdm dedent text promisify all from", Op::Same)],
    ),
    (
        "requests httpx aiohttp axios got ky superagent",
        &[
            ("get head", Op::Http("GET")),
            ("post", Op::Http("POST")),
            ("put", Op::Http("PUT")),
            ("patch", Op::Http("PATCH")),
            ("delete del", Op::Http("DELETE")),
            (". request", Op::Request),
        ],
    ),
    ("urllib.request", &[("urlretrieve", Op::SaveTo)]),
    ("urllib.request http https node-fetch", &[(". Request urlopen request get", Op::Request)]),
    ("sqlite3 aiosqlite sqlite better-sqlite3 duckdb", &[(". connect Database", Op::Sqlite)]),
    ("psycopg psycopg2 asyncpg pg postgres", &[(". connect Client Pool", Op::Connect("postgres"))]),
    (
        "pymysql MySQLdb mysql.connector mysql mysql2",
        &[("connect createConnection createPool", Op::Connect("mysql"))],
    ),
    (
        "fs",
        &[
            ("readFile createReadStream readJson", Op::Read),
            ("writeFile createWriteStream truncate outputFile writeJson outputJson", Op::Write),
            ("appendFile", Op::Append),
            ("open", Op::Open),
            ("unlink", Op::Delete),
            ("rm", Op::Remove),
            ("rmdir", Op::RemoveDirectory),
            ("remove", Op::DeleteTree),
            ("emptyDir", Op::EmptyDirectory),
            ("rename move", Op::Move),
            ("copyFile cp copy", Op::Copy),
            ("chmod chown", Op::Chmod),
            ("readdir", Op::Names),
            ("mkdir ensureDir", Op::MakeDirectory),
            ("glob", Op::Glob),
            ("mkdtemp", Op::Fresh),
            ("realpath", Op::Absolute),
        ],
    ),
    (
        "path",
        &[
            ("join", Op::Concatenate),
            ("resolve", Op::Absolute),
            ("normalize", Op::Same),
            ("dirname", Op::Parent),
            ("basename", Op::FileName),
        ],
    ),
    ("url", &[("fileURLToPath", Op::Same), ("URL", Op::Url)]),
    ("module", &[("createRequire", Op::Import)]),
    (
        "process Deno",
        &[("cwd", Op::WorkingDirectory), ("chdir", Op::ChangeDirectory), ("kill", Op::Kill)],
    ),
    ("child_process", &[("exec", Op::Shell), ("spawn execFile", Op::Spawn)]),
    (
        "execa zx shelljs Bun bun",
        &[("$ execaCommand exec", Op::Shell), (". execa spawn", Op::Spawn)],
    ),
    ("rimraf del", &[(". rimraf sync deleteAsync delete", Op::DeleteMatches)]),
    ("Bun", &[("write", Op::Write), ("file", Op::Read)]),
    ("Buffer", &[("from", Op::Decode)]),
    (
        "Deno",
        &[
            ("readTextFile readFile", Op::Read),
            ("writeTextFile writeFile truncate", Op::Write),
            ("remove", Op::Remove),
            ("rename", Op::Move),
            ("copyFile", Op::Copy),
            ("readDir", Op::Names),
            ("makeTempDir makeTempFile", Op::Fresh),
            ("Command", Op::Spawn),
        ],
    ),
];

/// Methods whose names leave no doubt, whatever they are called on.
const METHODS: &[(&str, Op)] = &[
    (
        "execute executemany executescript exec_driver_sql sql query raw $executeRaw $executeRawUnsafe",
        Op::Sql,
    ),
    (
        "dropDatabase drop_database drop_all dropAllTables",
        Op::Destroy(ResourceOp::Wipe, "database"),
    ),
    ("to_csv to_json to_excel to_parquet to_pickle to_feather savefig savetxt", Op::Save),
    ("read_csv read_json read_excel read_parquet read_pickle", Op::Read),
    ("flushall flushdb flushAll flushDb", Op::Destroy(ResourceOp::Wipe, "redis")),
    (
        "deleteMany delete_many drop_collection dropCollection",
        Op::Destroy(ResourceOp::Destroy, "database"),
    ),
    (
        "delete_bucket delete_db_instance delete_db_cluster delete_table",
        Op::Destroy(ResourceOp::Wipe, "cloud"),
    ),
    (
        "delete_object delete_objects delete_stack terminate_instances",
        Op::Destroy(ResourceOp::Destroy, "cloud"),
    ),
];

/// The steps on the way to a function that do not change which one it is.
const TRANSPARENT: &str =
    "default promises posix globalThis global Session session AsyncClient ClientSession create";

/// A piece of every name above that has an effect. Code with none of them is not parsed.
const HINTS: &str = "open read write Write rm remove unlink rename replace truncate ch system kill copy cp move \
    subprocess child_process exec eval Function spawn Command $ fetch request http axios got ky superagent \
    del empty append output sql pg postgres query raw drop flush terminate rimraf Bun trash shelljs git to_ save dump Zip destroy prune purge sync";

pub(super) fn may_have_effects(text: &str) -> bool {
    HINTS.split_ascii_whitespace().any(|hint| text.contains(hint))
}

/// The meaning of a function, by its dotted name.
pub(super) fn find(name: &str) -> Option<Op> {
    let name = name.strip_suffix("Sync").unwrap_or(name);
    let in_module = |module: &str, function: &str| {
        let is_module = |names: &str| names == module || listed(names, module);
        let functions = MODULES.iter().filter(|entry| is_module(entry.0)).flat_map(|entry| entry.1);
        functions.into_iter().find(|(names, _)| listed(names, function)).map(|(_, op)| *op)
    };
    match name.rsplit_once('.') {
        Some((module, function)) => in_module(module, function),
        None => in_module("", name).or_else(|| in_module(name, ".")),
    }
}

/// The meaning of a method on a receiver that is not recognised.
pub(super) fn find_method(receiver: &str, name: &str) -> Option<Op> {
    let through = |step| receiver.split('.').any(|part| part == step);
    match name {
        "delete" if through("objects") || through("query") => {
            Some(Op::Destroy(ResourceOp::Destroy, "database"))
        }
        "drop" if through("MongoClient") => Some(Op::Destroy(ResourceOp::Destroy, "mongodb")),
        _ => METHODS.iter().find(|(names, _)| listed(names, name)).map(|(_, op)| *op),
    }
}

/// The dotted name of `name` within `parent`.
pub(super) fn within(parent: &str, name: &str) -> String {
    match (parent, name) {
        ("globalThis" | "global", _) => name.to_owned(),
        ("httpx", "Client") => parent.to_owned(),
        ("sqlite3", "verbose") => "sqlite3.module".to_owned(),
        _ if listed(TRANSPARENT, name) => parent.to_owned(),
        _ => format!("{}.{name}", parent.trim_end_matches(".module")),
    }
}

/// The name under which a JavaScript module is listed.
pub(super) fn module_name(specifier: &str) -> &str {
    let name = specifier.split_once(':').map_or(specifier, |(_, name)| name);
    match name
        .trim_start_matches("@std/")
        .trim_end_matches("/promises")
        .trim_end_matches("/promise")
    {
        "fs-extra" | "graceful-fs" => "fs",
        name => name,
    }
}
