//! Programs that reach other machines: HTTP, SSH, code hosts, containers, clusters and clouds.

mod aws;
mod clouds;
mod code_hosts;
mod docker;
mod downloads;
mod hosting;
mod http;
mod infrastructure;
mod inside_container;
mod kubernetes;
mod object_stores;
mod pipelines;
mod queries;
mod request;
mod secrets;
mod ssh;
mod terraform;
mod transfer;
mod verbs;

pub(crate) use ssh::on_server;
pub(super) use verbs::BY_VERB;

use super::args::Args;
use super::table::{Command, Program};
use crate::Word;
use crate::reader::Reader;

pub(super) const GROUPS: &[&[Program]] = &[
    aws::PROGRAMS,
    clouds::PROGRAMS,
    pipelines::PROGRAMS,
    docker::PROGRAMS,
    code_hosts::PROGRAMS,
    hosting::PROGRAMS,
    http::PROGRAMS,
    infrastructure::PROGRAMS,
    kubernetes::PROGRAMS,
    object_stores::PROGRAMS,
    secrets::PROGRAMS,
    ssh::PROGRAMS,
    terraform::PROGRAMS,
    transfer::PROGRAMS,
];

/// Offers `match` rules the command with its global options last: `kubectl delete x -n prod`.
fn spell_with_options_last(reader: &mut Reader<'_>, command: Command<'_>, valued: &str) {
    let rest = Args::leading(command.args, valued).operands;
    let options = &command.args[..command.args.len() - rest.len()];
    if !options.is_empty() && !rest.is_empty() {
        reader.also_spelt(format!("{} {}", command.name, Word::list(rest.iter().chain(options))));
    }
}
