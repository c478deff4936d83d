//! The cmdlets for files.

use super::parameters::Parameters;
use super::{Value, lines};
use crate::languages::bash::pattern::Pattern;
use crate::languages::windows::files::{each, manner, redirect, rename, transfer};
use crate::languages::windows::paths::{matching, native};
use crate::reader::Reader;
use crate::{Act, Word};

const PATH: &str = "path literalpath filepath";

/// Reports what a cmdlet for files does, and gives what it outputs. `None` is any other cmdlet.
pub(super) fn read(
    reader: &mut Reader<'_>,
    cmdlet: &str,
    args: &mut Parameters,
    input: Option<&[Word]>,
) -> Option<Value> {
    let piped = || input.map(<[Word]>::to_vec);
    let unknown = || vec![Word::unknown()];
    match cmdlet {
        "get-childitem" | "get-item" | "resolve-path" | "convert-path" => {
            let paths = args.take(PATH).or_else(piped).unwrap_or_else(|| vec![Word::new(".")]);
            each(reader, &paths, Reader::list);
            let filters = args.take("filter include");
            let lists = cmdlet == "get-childitem";
            return Some(
                paths
                    .iter()
                    .flat_map(|path| find(reader, path, filters.as_deref(), args, lists))
                    .collect(),
            );
        }
        "get-content" | "import-csv" | "get-filehash" | "select-string" => {
            if cmdlet == "select-string" {
                args.take("pattern");
            }
            let paths = args.take(PATH).or_else(|| piped().filter(|_| cmdlet != "select-string"));
            each(reader, &paths.unwrap_or_default(), Reader::read);
            return Some(unknown());
        }
        "remove-item" => {
            let mut paths = args.take(PATH).or_else(piped).unwrap_or_else(unknown);
            paths.extend(args.rest());
            let filters = args.get("filter include");
            for path in &paths {
                if !is_file_system(reader, cmdlet, path) {
                    continue;
                }
                for path in find(reader, path, filters.as_deref(), args, filters.is_some()) {
                    let is_file = matches!(reader.entry(&path), Some(crate::Entry::File { .. }));
                    reader
                        .delete(&path, manner(args.has("recurse") && !is_file, args.has("force")));
                }
            }
        }
        "copy-item" | "move-item" | "rename-item" => {
            let sources =
                args.get(PATH).or_else(piped).or_else(|| args.take(PATH)).unwrap_or_else(unknown);
            for to in args.take("destination newname").unwrap_or_else(|| vec![Word::new(".")]) {
                if cmdlet == "rename-item" {
                    rename(reader, &sources, &to);
                } else {
                    transfer(reader, &sources, &to, cmdlet == "move-item");
                }
            }
        }
        "new-item" | "new-directory" => return Some(create(reader, cmdlet, args)),
        "set-content" | "add-content" | "clear-content" | "out-file" | "tee-object"
        | "export-csv" | "export-clixml" => {
            let paths = args
                .take(PATH)
                .or_else(|| piped().filter(|_| cmdlet.ends_with("content")))
                .unwrap_or_default();
            let text = args.take("value inputobject").or_else(piped).map(|value| lines(&value));
            let operator =
                if cmdlet == "add-content" || args.has("append noclobber") { ">>" } else { ">" };
            for path in paths {
                if is_file_system(reader, cmdlet, &path) {
                    each(reader, &[path], |reader, path| {
                        redirect(reader, operator, path, text.as_deref())
                    });
                }
            }
            return Some(piped().filter(|_| cmdlet == "tee-object").unwrap_or_default());
        }
        "compress-archive" | "expand-archive" => {
            each(reader, &args.take(PATH).or_else(piped).unwrap_or_default(), Reader::read_tree);
            let to =
                args.take("destination destinationpath").unwrap_or_else(|| vec![Word::new(".")]);
            each(reader, &to, |reader, to| match cmdlet {
                "expand-archive" => reader.edit_within(to),
                _ if args.has("force") => reader.write(to, None),
                _ => reader.edit(to),
            });
        }
        "set-acl" => {
            each(reader, &args.take(PATH).or_else(piped).unwrap_or_default(), |reader, path| {
                reader.chmod(path, manner(false, false))
            })
        }
        _ => return None,
    }
    Some(Vec::new())
}

/// Whether a path is a file's. One in the registry or the certificate store is reported here.
fn is_file_system(reader: &mut Reader<'_>, cmdlet: &str, path: &Word) -> bool {
    let drive =
        path.text().split_once(':').map(|(drive, _)| drive.to_lowercase()).unwrap_or_default();
    if drive.starts_with("hk") || ["registry", "cert", "wsman"].contains(&&*drive) {
        reader.effect(Act::System { what: format!("{cmdlet} {path}") });
        return false;
    }
    !["env", "variable", "alias", "function"].contains(&&*drive)
}

/// The items that a path, its filters and `-Recurse` select. With `lists`, a directory stands for what is in it.
fn find(
    reader: &mut Reader<'_>,
    path: &Word,
    filters: Option<&[Word]>,
    args: &Parameters,
    lists: bool,
) -> Value {
    let path = native(reader, path);
    let is_deep = lists && args.has("recurse depth");
    let is_pattern = path.text().contains(['*', '?']);
    let is_file = matches!(reader.entry(&path), Some(crate::Entry::File { .. }));
    let mut found = match filters {
        _ if !lists || is_file => matching(reader, &path, false),
        None if is_pattern => matching(reader, &path, is_deep),
        None => matching(reader, &path.join("*"), false),
        Some(filters) => {
            let top = Word::new(
                path.text()
                    .strip_suffix('*')
                    .map_or(path.text(), |top| if top.is_empty() { "." } else { top }),
            );
            filters
                .iter()
                .flat_map(|filter| matching(reader, &top.join(filter.text()), is_deep))
                .collect()
        }
    };
    for excluded in args.get("exclude").unwrap_or_default() {
        let Some(pattern) = Pattern::new(&excluded.text().to_lowercase()) else { continue };
        found.retain(|path| {
            pattern
                .matches(reader, &path.text().rsplit('/').next().unwrap_or_default().to_lowercase())
                != Some(true)
        });
    }
    found
}

fn create(reader: &mut Reader<'_>, cmdlet: &str, args: &mut Parameters) -> Value {
    let kind = Word::list(&args.get("itemtype").unwrap_or_default()).to_lowercase();
    let name = args.get("name").and_then(|names| names.into_iter().next());
    let paths = args.take(PATH).unwrap_or_else(|| vec![Word::new(".")]);
    let value = args.get("value").unwrap_or_default();
    let mut made = Vec::new();
    for path in paths {
        if !is_file_system(reader, cmdlet, &path) {
            continue;
        }
        let path = native(
            reader,
            &name.as_ref().map_or_else(|| path.clone(), |name| path.join(name.text())),
        );
        match value.first() {
            _ if cmdlet == "new-directory" || kind.starts_with('d') => {
                reader.make_directory(&path);
                reader.mark_present(&path);
            }
            Some(to) if kind.starts_with(['s', 'j']) => {
                reader.make_symlink(&path, &native(reader, to))
            }
            // Without `-Force` it fails on a file that exists.
            _ if args.has("force") || reader.entry(&path).is_none() => {
                reader.write(&path, Some(lines(&value).into()))
            }
            _ => {}
        }
        made.push(path);
    }
    made
}
