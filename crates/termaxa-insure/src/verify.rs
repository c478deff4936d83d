//! Checks that every backup could be restored.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::head::Head;
use crate::mark::Marks;
use crate::objects::Sweep;
use crate::{BackupId, Store, disk};

/// What [`Store::verify`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many backups are whole.
    pub whole: u64,
    /// Those with something missing, damaged, or encrypted under a key that is not here.
    pub damaged: Vec<BackupId>,
}

impl Store {
    /// Reads every object and checks it against its address. Damaged objects are forgotten, so the
    /// next backup of the same content stores it afresh, which also mends the older backups.
    pub fn verify(&self) -> Result<Verified> {
        let (ids, mut verified) = (self.ids()?, Verified::default());
        if ids.is_empty() {
            return Ok(verified);
        }
        let sweep = Sweep::begin(&self.folder, &self.key, disk::patiently())?;
        let backups: Vec<_> = ids.into_iter().map(|id| (id, self.load(id))).collect();
        let head = Head::stored_roots(self)?;
        let (whole, mut marks) = (sweep.check()?, Marks::default());
        let mut is_whole = |add: &dyn Fn(&mut Marks) -> Result<()>| {
            let before = marks.position();
            add(&mut marks)?;
            let is_whole = !marks.is_damaged && marks.since(before).all(|it| whole.contains(it));
            if !is_whole {
                marks.rewind(before);
            }
            Result::<_>::Ok(is_whole)
        };
        for (id, backup) in backups {
            match backup {
                Ok(None) => {}
                Ok(Some(backup))
                    if is_whole(&|marks| marks.add_backup(&backup, sweep.objects()))? =>
                {
                    verified.whole += 1;
                }
                Ok(Some(_)) | Err(Error::Damaged(_)) => verified.damaged.push(id),
                Err(error) => return Err(error),
            }
        }
        if !is_whole(&|marks| marks.add_roots(&head, sweep.objects()))? {
            disk::remove(&Head::path(self))?;
        }
        Ok(verified)
    }
}
