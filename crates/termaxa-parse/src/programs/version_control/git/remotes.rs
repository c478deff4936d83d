//! The subcommands that talk to other repositories.

use enumset::EnumSet;

use super::{LOCAL, LOOK, change, history, local, refs};
use crate::model::word::show;
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Grammar, Parsed, Reveals, Unknown};
use crate::programs::table::{CHANGES_REMOTE, Command, Opt, Program, manner_if, program};
use crate::reader::Reader;
use crate::text::host_of;
use crate::{Act, Cause, GitOp, Manner, Push, Via, Word};

const FETCH_VALUED: &str = "-j -o -s -X --depth --deepen --shallow-since --shallow-exclude --jobs \
    --refmap --filter --strategy --strategy-option --server-option";

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("push send-pack", Grammar(push)),
    program("fetch pull", Parsed(fetch))
        .valued(FETCH_VALUED)
        .options(&[("--upload-pack", Opt::Runs)]),
    program("ls-remote", Parsed(|reader, _, args| reach(reader, args.operands.first())))
        .options(&[("--upload-pack --exec", Opt::Runs)]),
    program("remote", LOOK).subcommands(&[program(
        "add remove rm rename set-url set-head set-branches prune update",
        LOCAL,
    )]),
    program("subtree", LOCAL)
        .valued("-P --prefix -m --message -b --branch")
        .subcommands(&[program("push", CHANGES_REMOTE)]),
    program("svn p4", LOCAL).subcommands(&[program("dcommit submit set-tree", CHANGES_REMOTE)]),
    program("send-email imap-send", CHANGES_REMOTE).options(&[("--dry-run", Opt::Instead(LOOK))]),
    program("daemon instaweb", ChangesSystem),
    program("credential", ChangesSystem).subcommands(&[program("fill", Reveals)]),
    program("lfs", Unknown).subcommands(&[
        program("ls-files status env version locks logs fsck pointer ext", LOOK),
        program("install uninstall update track untrack fetch pull checkout prune dedup", LOCAL),
        program("push lock unlock", CHANGES_REMOTE).options(&[("--dry-run", Opt::Instead(LOOK))]),
        program("migrate", Grammar(history::rewrite_everything))
            .subcommands(&[program("info", LOOK)]),
    ]),
];

/// Reports that a remote, given by name or by URL, is read.
pub(super) fn reach(reader: &mut Reader<'_>, remote: Option<&Word>) {
    let remote = remote.map_or("origin", Word::text);
    if remote.starts_with("ext::") {
        reader.unknown(Cause::Dynamic("a remote that is a command".into()));
    } else if remote.starts_with(['/', '.']) {
        reader.list(&Word::new(remote));
    } else {
        reader.effect(Act::Network { host: show(host_of(remote)).into_owned() });
    }
}

fn fetch(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reach(reader, args.operands.first());
    if args.has("--dry-run") {
        return;
    }
    local(reader, command);
    for refspec in args.files(1).map(Word::text) {
        let Some((_, to)) = refspec.split_once(':') else { continue };
        let branch = to.strip_prefix(refs::HEADS).or((!to.starts_with("refs/")).then_some(to));
        if let Some(branch) = branch.filter(|branch| !branch.is_empty())
            && (refspec.starts_with('+') || args.has("-f --force"))
        {
            refs::overwrite(reader, command, refs::HEADS, &Word::new(branch));
        }
    }
}

fn push(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-o --push-option --repo --receive-pack --exec";
    let flags = "--force --force-with-lease --force-if-includes --delete --dry-run --mirror --all \
        --branches --prune --tags --porcelain --progress";
    let args = Args::abbreviated(command.args, valued, flags);
    for program in args.values("--receive-pack --exec") {
        reader.run_shell(program.text(), Via::Inline);
    }
    let remote = args.operands.first().or(args.value("--repo"));
    if args.has_last("-n --dry-run", "--no-dry-run") {
        return reach(reader, remote);
    }
    let manner = if args.has_last("-f --force", "--no-force") || args.has("--mirror") {
        Manner::Forced.into()
    } else {
        manner_if(args.has_last("--force-with-lease", "--no-force-with-lease"), Manner::Leased)
    };
    let mut report = |refspecs, manner: EnumSet<Manner>| {
        let push = Push {
            remote: remote.cloned(),
            refspecs,
            all: args.has("--all --branches --mirror"),
            prune: args.has("--prune --mirror"),
        };
        let removes = push.prune
            || push
                .refspecs
                .iter()
                .any(|spec| spec.text().trim_start_matches('+').starts_with(':'));
        change(reader, GitOp::Push(push), if removes { manner | Manner::Deleting } else { manner });
    };
    // A `+` forces its own refspec alone, and past any lease.
    let (forced, plain): (Vec<_>, Vec<_>) =
        refspecs(&args).into_iter().partition(|refspec| refspec.text().starts_with('+'));
    if !plain.is_empty() || forced.is_empty() {
        report(plain, manner);
    }
    if !forced.is_empty() {
        report(forced, Manner::Forced.into());
    }
}

fn refspecs(args: &Args) -> Vec<Word> {
    let colon = if args.has("-d --delete") { ":" } else { "" };
    let mut refspecs = Vec::new();
    let mut words = args.files(1).map(Word::text);
    while let Some(word) = words.next() {
        refspecs.push(Word::new(match (word == "tag").then(|| words.next()).flatten() {
            Some(tag) => format!("{colon}refs/tags/{tag}"),
            None => format!("{colon}{word}"),
        }));
    }
    if args.has("--tags") {
        refspecs.push(Word::new("refs/tags/*:refs/tags/*"));
    }
    refspecs
}
