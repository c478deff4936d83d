//! The library functions that are recognised, and what each means.

use super::op::Op;
use crate::ResourceOp;
use crate::text::listed;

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
            ("unpack_archive", Op::Unpack),
        ],
    ),
    ("tar", &[("x extract", Op::Unpack)]),
    ("extract-zip decompress", &[(".", Op::Unpack)]),
    ("py7zr rarfile adm-zip", &[(". SevenZipFile RarFile", Op::Open)]),
    (
        "io codecs builtins gzip bz2 lzma tarfile zipfile aiofiles",
        &[("open ZipFile TarFile", Op::Open)],
    ),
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
            ("emptyDir", Op::DeleteTree),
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
        "execute executemany executescript exec_driver_sql sql query raw $executeRaw \
         $executeRawUnsafe",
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

/// Functions that save to a file in many libraries, and how the names of more such start.
const SAVING: &str = "save export output imwrite imsave writeFile writeFileSync toFile";
const SAVING_PREFIXES: [&str; 7] =
    ["save_", "saveAs", "saveTo", "to_", "write_", "export_", "dump_"];

/// The steps on the way to a function that do not change which one it is.
const TRANSPARENT: &str =
    "default promises posix globalThis global Session session AsyncClient ClientSession create";

/// A piece of every name above that has an effect. Code with none of them is not parsed.
const HINTS: &str = "open read write Write rm remove unlink rename replace truncate ch system kill \
    copy cp move subprocess child_process exec eval Function spawn Command $ fetch request http \
    axios got ky superagent del empty append output sql pg postgres query raw drop flush terminate \
    rimraf Bun trash shelljs git to_ save dump Zip destroy prune purge sync \
    unpack extract decompress tar.x .export( .export_ toFile";

/// A quick test that is true of all code with a recognised effect, and of much other code.
pub(super) fn may_have_effects(text: &str) -> bool {
    HINTS.split_ascii_whitespace().any(|hint| text.contains(hint))
}

/// The meaning of a function, by its dotted name.
pub(super) fn find(name: &str) -> Option<Op> {
    let name = name.strip_suffix("Sync").unwrap_or(name);
    match name.rsplit_once('.') {
        Some((module, function)) => find_in_module(module, function),
        None => find_in_module("", name).or_else(|| find_in_module(name, ".")),
    }
}

fn find_in_module(module: &str, function: &str) -> Option<Op> {
    for (modules, functions) in MODULES {
        let is_module = *modules == module || listed(modules, module);
        if is_module && let Some(op) = look_up(functions, function) {
            return Some(op);
        }
    }
    None
}

/// The meaning of `name` in a table whose rows each list several names.
pub(super) fn look_up(table: &[(&str, Op)], name: &str) -> Option<Op> {
    table.iter().find(|(names, _)| listed(names, name)).map(|(_, op)| *op)
}

/// The meaning of a method on a receiver that is not recognised.
pub(super) fn find_method(receiver: &str, name: &str) -> Option<Op> {
    match name {
        // Django's `Model.objects.delete()`, and SQLAlchemy's `query.delete()`.
        "delete" if receiver.split('.').any(|step| matches!(step, "objects" | "query")) => {
            Some(Op::Destroy(ResourceOp::Destroy, "database"))
        }
        "drop" if receiver.split('.').any(|step| step == "MongoClient") => {
            Some(Op::Destroy(ResourceOp::Destroy, "mongodb"))
        }
        _ => look_up(METHODS, name),
    }
}

pub(super) fn sounds_like_saving(function: &str) -> bool {
    listed(SAVING, function) || SAVING_PREFIXES.iter().any(|prefix| function.starts_with(prefix))
}

/// The dotted name of `name` within `parent`.
pub(super) fn within(parent: &str, name: &str) -> String {
    match (parent, name) {
        ("globalThis" | "global", _) => name.to_owned(),
        ("httpx", "Client") => parent.to_owned(),
        // `verbose()` gives the module back. The suffix keeps that call from being `sqlite3()`.
        ("sqlite3", "verbose") => "sqlite3.module".to_owned(),
        (_, step) if listed(TRANSPARENT, step) => parent.to_owned(),
        _ => format!("{}.{name}", parent.trim_end_matches(".module")),
    }
}

/// The name under which a JavaScript module is listed.
pub(super) fn module_name(specifier: &str) -> &str {
    let name = specifier.split_once(':').map_or(specifier, |(_, name)| name);
    let name = name.trim_start_matches("@std/");
    match name.trim_end_matches("/promises").trim_end_matches("/promise") {
        "fs-extra" | "graceful-fs" => "fs",
        name => name,
    }
}
