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
    /// A program or a line, if the tool runs things. To any other it is only a setting.
    Program,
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
    /// A file on this machine that is only read, whatever else the tool does.
    Attachment,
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
    (Role::Program, "program executable exe binary"),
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
        "cwd chdir workdir workingdir workingdirectory repopath projectpath projectroot projectdir \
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
/// The keys of an object that has a path as each of its own keys.
const MAPS_OF_FILES: &str = "files edits changes contents";
/// The words of a key that holds code, as in `codeSnippet` and `script_content`.
const CODE_WORDS: &str = "code script snippet applescript";
/// Text that is written for a person.
const PROSE_ENDINGS: &str =
    "description explanation title reason summary goal intent prompt comment message";
const IDENTIFIER_ENDINGS: &str = "id ids name names key keys number slug url urls";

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

/// The texts that may be code, though their keys have no such role. In a tool that is known to run
/// code, any key will do that is not for prose.
pub(super) fn possible_code(fields: &Object<'_>, is_expected: bool) -> Vec<Argument> {
    let mut arguments = Vec::new();
    for (key, json) in fields.entries() {
        let words = words_of(key);
        let key = words.concat();
        let is_free = matches!(role_of(&key, &words), None | Some(Role::Source | Role::Program));
        let is_prose = words.last().is_some_and(|last| listed(PROSE_ENDINGS, last));
        let may_be_code = is_expected || words.iter().any(|word| listed(CODE_WORDS, word));
        if is_free
            && may_be_code
            && !is_prose
            && let Some(value) = json::string(json)
            && value.contains([' ', '(', '\n'])
        {
            arguments.push(Argument { role: Role::Code, key, value, is_nested: false });
        }
    }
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
                if listed(MAPS_OF_FILES, &key) {
                    arguments.extend(paths_among_keys(&object));
                }
                collect_fields(&object, level + 1, arguments);
            } else if let Some(role) = role
                && let Some(value) = json::scalar(item)
            {
                let is_local_url = role == Role::Identifier && value.starts_with("file://");
                let role = if is_local_url { Role::Attachment } else { role };
                arguments.push(Argument { role, key: key.clone(), value, is_nested: level > 0 });
            }
        }
    }
}

fn paths_among_keys(object: &Object<'_>) -> Vec<Argument> {
    let mut paths = Vec::new();
    for (name, _) in object.entries().filter(|(name, _)| name.contains(['/', '\\', '.'])) {
        let value = name.to_owned();
        paths.push(Argument { role: Role::Path, key: "file".into(), value, is_nested: true });
    }
    paths
}

fn role_of(key: &str, words: &[String]) -> Option<Role> {
    if let Some((role, _)) = ROLES.iter().find(|(_, keys)| listed(keys, key)) {
        return Some(*role);
    }
    let last = words.last()?;
    if listed(PATH_ENDINGS, last) || listed(PATH_ENDINGS, key) {
        Some(Role::Path)
    } else if listed("attachment attachments upload uploads", last) {
        Some(Role::Attachment)
    } else if listed("command cmd cmdline", last) {
        Some(Role::Program)
    } else if listed(IDENTIFIER_ENDINGS, last) {
        Some(Role::Identifier)
    } else {
        None
    }
}
