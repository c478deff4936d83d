//! Environment variables, as Windows usually sets them.

use crate::Word;
use crate::model::word::NAME_HOLE;
use crate::reader::Reader;

/// The value of an environment variable, whose name has no case.
pub(crate) fn environment(reader: &Reader<'_>, name: &str) -> Word {
    let name = name.to_uppercase();
    if let Some(value) = reader.scope.environment.get(&name) {
        return value.clone();
    }
    usual_value(reader, &name).unwrap_or_else(|| Word::inherited(&name))
}

fn usual_value(reader: &Reader<'_>, name: &str) -> Option<Word> {
    let layout = reader.world.layout();
    let home = layout.home.as_ref().map(Word::from_path);
    match name {
        "USERPROFILE" | "HOME" | "HOMEPATH" => home,
        // `HOMEPATH` has the drive already, and the two are used together.
        "HOMEDRIVE" => Some(Word::default()),
        "APPDATA" => Some(home?.join("AppData/Roaming")),
        "LOCALAPPDATA" => Some(home?.join("AppData/Local")),
        "TEMP" | "TMP" => layout.temp.first().map(Word::from_path),
        "CD" => Some(reader.scope.directory.clone()),
        "SYSTEMDRIVE" => Some(Word::new("C:")),
        "SYSTEMROOT" | "WINDIR" => Some(Word::new(r"C:\Windows")),
        "PROGRAMFILES" | "PROGRAMW6432" => Some(Word::new(r"C:\Program Files")),
        "PROGRAMFILES(X86)" => Some(Word::new(r"C:\Program Files (x86)")),
        "PROGRAMDATA" | "ALLUSERSPROFILE" => Some(Word::new(r"C:\ProgramData")),
        "USERNAME" | "COMPUTERNAME" | "RANDOM" | "ERRORLEVEL" => Some(Word::new(NAME_HOLE)),
        _ => None,
    }
}
