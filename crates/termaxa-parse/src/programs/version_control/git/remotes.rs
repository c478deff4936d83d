//! The subcommands that talk to other repositories.

use enumset::EnumSet;

use super::{CHANGES_LOCALLY, READS_REPOSITORY, change, change_locally, history, refs};
use crate::model::word::{HOLE, is_absolute};
use crate::programs::args::Args;
use crate::programs::effects::{contact, manner_if};
use crate::programs::table::Does::{ChangesSystem, Grammar, Parsed, Reveals, Unknown};
use crate::programs::table::{CHANGES_REMOTE, Command, Opt, Program, program};
use crate::reader::Reader;
use crate::text::{host_of, listed};
use crate::{Cause, GitOp, Manner, Push, Via, Word};

const FETCH_VALUED: &str = "-j -o -s -X --depth --deepen --shallow-since --shallow-exclude --jobs \
    --refmap --filter --strategy --strategy-option --server-option";

pub(super) const SUBCOMMANDS: &[Program] = &[
    program("push send-pack", Grammar(push)),
    program("fetch pull", Parsed(fetch))
        .valued(FETCH_VALUED)
        .options(&[("--upload-pack", Opt::Runs)]),
    program("ls-remote", Parsed(|reader, _, args| read_remote(reader, args.operands.first())))
        .options(&[("--upload-pack --exec", Opt::Runs)]),
    program("remote", READS_REPOSITORY).subcommands(&[program(
        "add remove rm rename set-url set-head set-branches prune update",
        CHANGES_LOCALLY,
    )]),
    program("subtree", CHANGES_LOCALLY)
        .valued("-P --prefix -m --message -b --branch")
        .subcommands(&[program("push", CHANGES_REMOTE)]),
    program("svn p4", CHANGES_LOCALLY)
        .subcommands(&[program("dcommit submit set-tree", CHANGES_REMOTE)]),
    program("send-email imap-send", CHANGES_REMOTE)
        .options(&[("--dry-run", Opt::Instead(READS_REPOSITORY))]),
    program("daemon instaweb", ChangesSystem),
    program("credential", ChangesSystem).subcommands(&[program("fill", Reveals)]),
    program("lfs", Unknown).subcommands(&[
        program("ls-files status env version locks logs fsck pointer ext", READS_REPOSITORY),
        program(
            "install uninstall update track untrack fetch pull checkout prune dedup",
            CHANGES_LOCALLY,
        ),
        program("push lock unlock", CHANGES_REMOTE)
            .options(&[("--dry-run", Opt::Instead(READS_REPOSITORY))]),
        program("migrate", Grammar(history::rewrite_everything))
            .subcommands(&[program("info", READS_REPOSITORY)]),
    ]),
];

/// Reports that a remote, given by name or by URL, is read.
pub(super) fn read_remote(reader: &mut Reader<'_>, remote: Option<&Word>) {
    let remote = remote.map_or("origin", Word::text);
    if remote.starts_with("ext::") {
        reader.unknown(Cause::Dynamic("a remote that is a command".into()));
    } else if remote.starts_with('.') || is_absolute(remote) {
        reader.list(&Word::new(remote));
    } else {
        contact(reader, host_of(remote));
    }
}

fn fetch(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    read_remote(reader, args.operands.first());
    if args.has("--dry-run") {
        return;
    }
    change_locally(reader, command);
    for refspec in args.files_after(1).map(Word::text) {
        let is_forced = refspec.starts_with('+') || args.has("-f --force");
        let Some(branch) = local_branch_in(refspec) else { continue };
        // With a pattern, pruning deletes each local branch that the remote lacks.
        let prunes = branch.contains('*') && args.has("-p --prune");
        if is_forced || prunes {
            let name = Word::new(branch.replace('*', &HOLE.to_string()));
            refs::overwrite(reader, command, refs::HEADS, &name);
        }
    }
}

/// The local branch that a fetch's refspec writes to: `b` for `a:b` and for `a:refs/heads/b`.
fn local_branch_in(refspec: &str) -> Option<&str> {
    let (_, destination) = refspec.split_once(':')?;
    let branch = match destination.strip_prefix(refs::HEADS) {
        Some(branch) => branch,
        None if destination.starts_with("refs/") => return None,
        None => destination,
    };
    if branch.is_empty() { None } else { Some(branch) }
}

fn push(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = "-o --push-option --repo --receive-pack --exec";
    let flags = "--force --force-with-lease --force-if-includes --delete --dry-run --mirror --all \
        --branches --prune --tags --porcelain --progress";
    let args = Args::abbreviated(command.args, valued, flags);
    for program in args.values("--receive-pack --exec") {
        reader.run_shell(program.text(), Via::Inline);
    }
    if args.has_last("-n --dry-run", "--no-dry-run") {
        return read_remote(reader, push_remote(&args));
    }
    let manner = if args.has_last("-f --force", "--no-force") || args.has("--mirror") {
        Manner::Forced.into()
    } else {
        manner_if(args.has_last("--force-with-lease", "--no-force-with-lease"), Manner::Leased)
    };
    // People write a rule for `git push origin NAME`, and mean the first push of that branch too.
    if args.has("-u --set-upstream")
        && args.names().all(|name| listed("-u --set-upstream -q", name))
    {
        reader.also_spelt(format!("git push {}", Word::list(&args.operands)));
    }
    // A `+` forces its own refspec alone, and past any lease.
    let (forced, plain): (Vec<_>, Vec<_>) =
        refspecs(&args).into_iter().partition(|refspec| refspec.text().starts_with('+'));
    if !plain.is_empty() || forced.is_empty() {
        report_push(reader, &args, plain, manner);
    }
    if !forced.is_empty() {
        report_push(reader, &args, forced, Manner::Forced.into());
    }
}

fn push_remote(args: &Args) -> Option<&Word> {
    args.operands.first().or(args.value("--repo"))
}

fn report_push(reader: &mut Reader<'_>, args: &Args, refspecs: Vec<Word>, manner: EnumSet<Manner>) {
    let prune = args.has("--prune --mirror");
    let deletes = prune || refspecs.iter().any(is_deletion);
    let push = Push {
        remote: push_remote(args).cloned(),
        refspecs,
        all: args.has("--all --branches --mirror"),
        prune,
    };
    change(reader, GitOp::Push(push), manner | manner_if(deletes, Manner::Deleting));
}

/// Whether a refspec pushes nothing to a ref, which deletes it: `:topic`.
fn is_deletion(refspec: &Word) -> bool {
    refspec.text().trim_start_matches('+').starts_with(':')
}

/// A push's refspecs, with `--delete`, `--tags` and `tag NAME` spelt out.
fn refspecs(args: &Args) -> Vec<Word> {
    let colon = if args.has("-d --delete") { ":" } else { "" };
    let mut refspecs = Vec::new();
    let mut words = args.files_after(1).map(Word::text);
    while let Some(word) = words.next() {
        let tag = if word == "tag" { words.next() } else { None };
        let refspec = match tag {
            Some(tag) => format!("{colon}refs/tags/{tag}"),
            None => format!("{colon}{word}"),
        };
        refspecs.push(Word::new(refspec));
    }
    if args.has("--tags") {
        refspecs.push(Word::new("refs/tags/*:refs/tags/*"));
    }
    refspecs
}
