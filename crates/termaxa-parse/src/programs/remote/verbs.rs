//! The grammar that cloud and hosting CLIs share: nouns, and then a verb.

use super::downloads;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does};
use crate::programs::verbs::{CHANGING, DESTROYING, READING};
use crate::reader::Reader;
use crate::text::listed;
use crate::{Cause, ResourceOp, Word};

/// Reads a command by its verb. A verb that is not known counts as a change.
pub(in crate::programs) const BY_VERB: Does = Does::Parsed(by_verb);

/// What a command lists when it ends with one of these and has no verb.
const LISTINGS: &str = "apps services releases addons domains regions config ps pg versions \
    history deployments projects orgs teams builds events variables vars me doctor ping top \
    balance pipelines images pods stats";
/// What shows something wherever it stands, unless a verb says otherwise.
const REPORTS: &str = "logs log status info";
const NOUNS_LIKE_VERBS: &str = "ssh-key ssh-keys deploy-key deploy-keys deploy-token";
/// What holds data, or holds all that does.
const STORES: &str = "db database databases sql pg postgres postgresql mysql mariadb redis mongo \
    kv d1 r2 bucket buckets table tables dataset datasets volume volumes disk disks snapshot \
    snapshots backup backups cluster clusters project projects firestore datastore spanner \
    bigtable alloydb filestore cosmosdb storage keyvault vault stack stacks namespace addons \
    topic topics store stores aks catalog catalogs schemas pool";
/// Parts of a store that can go without its data.
const PARTS_OF_STORES: &str = "user users rule rules policy binding tag tags label labels key keys \
    object index indexes cors lifecycle domain member item firewall config context node";

fn by_verb(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // Among other options, `-h` is more likely a host.
    if args.has("-h") && args.operands.len() <= 2 && args.options.len() == 1 {
        return;
    }
    let words: Vec<_> = leading_operands(command, args).flat_map(|word| word.split(':')).collect();
    if words.is_empty() {
        return;
    }
    let is_dry = args.is_on("--dry-run --dryrun --what-if --validate-only --preview");
    if args.operands.first().is_some_and(|first| first.known().is_none()) {
        let what = format!("what `{}` does is decided at run time", command.name);
        return reader.unknown(Cause::Dynamic(what));
    }
    let op = if is_dry { ResourceOp::Read } else { classify(command.name, &words) };
    reader.resource(op, command.name, &args.operands);
    if op == ResourceOp::Read && !is_dry {
        downloads::report(reader, command, &words);
    }
}

/// The operands before the options that follow them, whose values would otherwise pass for verbs.
fn leading_operands<'a>(command: Command<'a>, args: &'a Args) -> impl Iterator<Item = &'a str> {
    let words = command.args.iter().skip_while(|word| Some(*word) != args.operands.first());
    words.map(Word::text).take_while(|word| !word.starts_with('-'))
}

/// The subcommands in `name` have been taken by the table, and count only as nouns.
fn classify(name: &str, words: &[&str]) -> ResourceOp {
    for (at, word) in words.iter().enumerate() {
        if listed(NOUNS_LIKE_VERBS, word) {
            continue;
        }
        // `delete-table` carries its noun with it.
        let (verb, noun) = word.split_once('-').unwrap_or((word, ""));
        if listed(READING, verb) {
            return ResourceOp::Read;
        }
        if listed(CHANGING, verb) {
            return ResourceOp::Change;
        }
        if listed(DESTROYING, verb) {
            let nouns = name.split(' ').skip(1).chain(words[..at].iter().copied()).chain([noun]);
            let nouns: Vec<_> = nouns.flat_map(|noun| noun.split('-')).collect();
            return if is_store(&nouns) { ResourceOp::Wipe } else { ResourceOp::Destroy };
        }
    }
    let lists = words.last().is_some_and(|last| listed(LISTINGS, last));
    let reports = words.iter().any(|word| listed(REPORTS, word));
    if lists || reports { ResourceOp::Read } else { ResourceOp::Change }
}

fn is_store(nouns: &[&str]) -> bool {
    nouns.iter().any(|noun| listed(STORES, noun))
        && !nouns.iter().any(|noun| listed(PARTS_OF_STORES, noun))
}
