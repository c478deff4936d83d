//! Hands a backup's copies of databases over as files.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{At, Result};
use crate::objects::{Blob, Objects};
use crate::stored::{DatabaseBackup, DatabaseSource, Part};
use crate::{Backup, Store, disk, sys};

/// One file of an export.
struct Export {
    path: PathBuf,
    /// What it is a copy of.
    what: String,
    data: Blob,
}

impl Store {
    /// Writes each of a backup's dumps, and each copy of a SQLite database, to a new file in
    /// `folder`. Returns each file with what it is a copy of. It reaches no server.
    pub fn export_databases(
        &self,
        backup: &Backup,
        folder: &Path,
    ) -> Result<Vec<(PathBuf, String)>> {
        let objects = self.objects(disk::patiently())?;
        let mut written = Vec::new();
        for Export { path, what, data } in self.exports(backup, folder, &objects)? {
            sys::private_folder().recursive(true).create(folder).at(folder)?;
            let mut file = sys::private_file().create_new(true).open(&path).at(&path)?;
            objects.stream(data, |bytes| file.write_all(bytes).at(&path))?;
            written.push((path, what));
        }
        Ok(written)
    }

    /// What [`Self::export_databases`] would return. Nothing is written.
    pub fn plan_export(&self, backup: &Backup, folder: &Path) -> Result<Vec<(PathBuf, String)>> {
        let exports = self.exports(backup, folder, &self.objects(disk::patiently())?)?;
        Ok(exports.into_iter().map(|export| (export.path, export.what)).collect())
    }

    fn exports(
        &self,
        backup: &Backup,
        folder: &Path,
        objects: &Objects<'_>,
    ) -> Result<Vec<Export>> {
        let mut exports = Vec::new();
        for part in &backup.parts {
            let (data, what, name) = match part {
                Part::Database(database) => {
                    let copy: DatabaseBackup = objects.value(database.state)?;
                    (database.data, copy.name, file_name(&copy.source, &self.project))
                }
                Part::Supplied { what, data: Some(data) } => {
                    (*data, what.clone(), "dump".to_owned())
                }
                Part::Git(_) | Part::Supplied { data: None, .. } => continue,
            };
            let path = folder.join(format!("{}-{}-{name}", backup.id, exports.len() + 1));
            exports.push(Export { path, what, data });
        }
        Ok(exports)
    }
}

fn file_name(source: &DatabaseSource, project: &Path) -> String {
    let name = match (source, source.server()) {
        (DatabaseSource::Sqlite(path), _) => {
            path.path(project).file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        (_, server) => format!("{}.sql", server.as_ref().map_or("", |(server, _)| server.name())),
    };
    name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_")
}
