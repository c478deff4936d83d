//! What the keys of a tool's arguments say that their values are.

use termaxa_parse::Call;
use termaxa_parse::text::listed;

use super::name::words_of;
use crate::agents::json::{self, Object};

/// How deep in lists and objects an argument is looked for.
const MOST_LEVELS: usize = 5;

/// What an argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Command,
    /// The words that follow a command.
    CommandArguments,
    /// What is typed into a running program.
    Keys,
    Code,
    Language,
    Sql,
    Query,
    Patch,
    /// Which of several things the tool does.
    Action,
    /// The directory that the tool works in.
    Directory,
    /// Another machine, or a container.
    Host,
    /// A place in a service, such as a repository or a bucket. Paths lie inside it.
    Service,
    /// A path on this machine, even in a tool that works on a service.
    LocalPath,
    DatabaseFile,
    Output,
    Source,
    Destination,
    Path,
    /// Tells one thing from another.
    Identifier,
}

/// Keys are in lower case, without separators.
const ROLES: &[(Role, &str)] = &[
    (Role::Command, "command cmd commands commandline shellcommand clicommand bashcommand"),
    (Role::CommandArguments, "args argv arguments"),
    (Role::Keys, "input stdin keys keystrokes text"),
    (Role::Code, "code script snippet sourcecode cellsource pythoncode expression"),
    (Role::Language, "language lang runtime interpreter shell"),
    (Role::Sql, "sql sqlquery sqlstatement sqlstatements ddl"),
    (Role::Query, "query queries statement statements"),
    (Role::Patch, "patch patchtext diff"),
    (Role::Action, "action method operation op"),
    (
        Role::Directory,
        "cwd workdir workingdir workingdirectory repopath projectpath projectroot projectdir \
         workspaceroot workspacefolder rootpath",
    ),
    (
        Role::Host,
        "host hostname hostalias container containerid containername pod podname sandboxid",
    ),
    (Role::Service, "owner repo repository projectid projectkey bucket bucketname driveid teamid"),
    (Role::LocalPath, "localpath localfile localfilepath"),
    (Role::DatabaseFile, "dbpath dbfile databasepath databasefile"),
    (
        Role::Output,
        "output outputpath outputfile outputfilepath outfile outpath savepath saveas saveto \
         downloadpath outputdir outputdirectory outdir",
    ),
    (Role::Source, "source src from oldpath sourcepath srcpath sourcefile frompath"),
    (
        Role::Destination,
        "destination dest dst to target newpath destinationpath destpath dstpath targetpath topath",
    ),
];
/// The last word of a key that holds a path, as in `notebook_path` and `targetFile`.
const PATH_ENDINGS: &str =
    "path paths file files filename filepath dir directory folder pathinproject uri";
const IDENTIFIER_ENDINGS: &str = "id ids name names key keys number slug url";

/// One text or number that a tool is given.
pub(super) struct Argument {
    pub(super) role: Role,
    /// In lower case, without separators.
    pub(super) key: String,
    pub(super) value: String,
    /// Whether it is inside another object.
    pub(super) is_nested: bool,
}

/// The arguments that have a role. No other value is decoded, so a file's content costs nothing.
pub(super) fn collect(fields: &Object<'_>) -> Vec<Argument> {
    let mut arguments = Vec::new();
    collect_fields(fields, 0, &mut arguments);
    arguments
}

fn collect_fields(fields: &Object<'_>, level: usize, arguments: &mut Vec<Argument>) {
    if level > MOST_LEVELS {
        return;
    }
    for (key, json) in fields.entries() {
        let words = words_of(key);
        let key = words.concat();
        let role = role_of(&key, &words);
        // A list under `commands` holds lines, but one under `command` holds the words of one.
        if listed("command cmd", &key)
            && let Some(words) = json::strings(json)
        {
            let value = Call::argv(&words).to_string();
            arguments.push(Argument { role: Role::Command, key, value, is_nested: level > 0 });
            continue;
        }
        for item in json::items(json).unwrap_or_else(|| vec![json]) {
            if let Some(object) = Object::parse(item) {
                collect_fields(&object, level + 1, arguments);
            } else if let Some(role) = role
                && let Some(value) = json::scalar(item)
            {
                arguments.push(Argument { role, key: key.clone(), value, is_nested: level > 0 });
            }
        }
    }
}

fn role_of(key: &str, words: &[String]) -> Option<Role> {
    if let Some((role, _)) = ROLES.iter().find(|(_, keys)| listed(keys, key)) {
        return Some(*role);
    }
    let last = words.last()?;
    if listed(PATH_ENDINGS, last) || listed(PATH_ENDINGS, key) {
        Some(Role::Path)
    } else if listed(IDENTIFIER_ENDINGS, last) {
        Some(Role::Identifier)
    } else {
        None
    }
}
