//! Code from the network, which nobody can read beforehand.

use crate::reader::Reader;
use crate::{Act, Cause, Via};

/// Reports that `who` runs code from the network, which counts even inside a script.
pub(crate) fn run_download(reader: &mut Reader<'_>, who: &str) {
    let cause = Cause::Dynamic(format!("{who} runs downloaded code"));
    reader.through(Via::Download, |reader| reader.effect(Act::Unknown { cause }));
}
