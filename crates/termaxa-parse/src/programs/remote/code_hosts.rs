//! The CLIs of GitHub and GitLab, and of the trackers and CI services around them.

use super::request::Request;
use super::verbs::BY_VERB;
use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, InstallsSystem, Nothing, Parsed, Reveals, RunsCode,
};
use crate::programs::table::Opt::{Builds, Instead, Reads};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Opt, Program, READS_REMOTE, WIPES, program,
};
use crate::reader::Reader;
use crate::{ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("gh glab", BY_VERB)
        .valued("-R --repo --hostname --title --body --json --jq -q --search --label")
        .options(&[("--body-file --notes-file", Reads), ("--dry-run", Instead(READS_REMOTE))])
        .subcommands(&[
            program("api", Parsed(api)).valued(
                "-X --method -f --raw-field -F --field -H --header --input -t --template -p \
                 --preview --cache",
            ),
            program("pr mr", BY_VERB).options(TEXT_FILE).subcommands(&[
                program("checks", READS_REMOTE),
                // Even its dry run may push the branch.
                program("create new", CHANGES_REMOTE)
                    .options(&[("--dry-run", Instead(CHANGES_REMOTE))]),
                program("checkout co", Parsed(checkout)),
                program(
                    "comment review note ready approve reopen lock unlock revert",
                    CHANGES_REMOTE,
                ),
            ]),
            program("issue discussion", BY_VERB).options(TEXT_FILE).subcommands(&[program(
                "comment note reopen transfer pin develop",
                CHANGES_REMOTE,
            )]),
            program("repo", BY_VERB).subcommands(&[
                CLONE,
                program("set-default", RunsCode),
                program("delete", WIPES),
                program("fork archive", CHANGES_REMOTE),
            ]),
            program("gist", BY_VERB).subcommands(&[CLONE, program("create new", Parsed(upload))]),
            program("run release", BY_VERB).options(TEXT_FILE).subcommands(&[
                program("download", RunsCode).options(&[("-D --dir -O --output", Builds)]),
                program("rerun", CHANGES_REMOTE),
            ]),
            program("workflow ci", BY_VERB).subcommands(&[
                program("run retry", CHANGES_REMOTE),
                program("trace lint", READS_REMOTE),
            ]),
            program("project", BY_VERB).subcommands(&[
                program("item-list field-list", READS_REMOTE),
                program("delete item-delete field-delete", DESTROYS),
            ]),
            program("co", Parsed(checkout)),
            program("search status browse", READS_REMOTE),
            program("auth", ChangesSystem).subcommands(&[
                program("status", READS_REMOTE).options(&[("-t --show-token", Instead(Reveals))]),
                program("token", Reveals),
            ]),
            program("config alias", ChangesSystem)
                .subcommands(&[program("get", Parsed(get_setting)), program("list ls", Nothing)]),
            program("extension extensions ext", InstallsSystem)
                .subcommands(&[program("list ls search", Nothing)]),
            program("completion version help", Nothing),
        ]),
    program("tea jira circleci sentry-cli", BY_VERB),
];

/// Short for `--body-file` or `--notes-file`. To `api` and `workflow`, it gives a field.
const TEXT_FILE: &[(&str, Opt)] = &[("-F", Reads)];

const CLONE: Program = program("clone", Parsed(clone));

/// What follows `--` is git's own options.
fn clone(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.run(&[&["git", "clone"].map(Word::new), args.before_dashes()].concat());
}

fn api(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some(endpoint) = args.operands.first() else { return };
    let mut request = Request::new(args.value("-X --method"));
    for field in args.values("-f --raw-field") {
        request.add_text(reader, field);
    }
    for field in args.values("-F --field") {
        request.add_field(reader, field);
    }
    for file in args.values("--input") {
        request.add_file(reader, file.text());
    }
    if endpoint.text().contains("://") {
        return request.send(reader, command.name, endpoint);
    }
    let host = if command.first_name() == "gh" { "api.github.com" } else { "gitlab.com" };
    let url = Word::new(format!("{host}/{}", endpoint.text().trim_start_matches('/')));
    request.send(reader, command.name, &url);
}

fn get_setting(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.iter().any(|name| name.text().contains("token")) {
        Reveals.report(reader, command, args);
    }
}

/// With `--force`, the local branch is reset to the pull request's.
fn checkout(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.resource(ResourceOp::Read, command.name, &args.operands);
    if args.has("-f --force") {
        reader.run(&[Word::new("git"), Word::new("reset"), Word::new("--hard"), Word::unknown()]);
    } else {
        reader.run(&["git", "switch", "-"].map(Word::new));
    }
}

fn upload(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    for file in args.files() {
        reader.read(file);
    }
    reader.resource(ResourceOp::Change, command.name, &args.operands);
}
