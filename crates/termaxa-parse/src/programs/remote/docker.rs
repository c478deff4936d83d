//! Docker, Podman and Compose. Building and running are ordinary work on this machine's engine.

use super::downloads::DOWNLOADS;
use super::inside_container::{EXEC_VALUED, RUN_VALUED};
use super::request::is_loopback;
use super::verbs::BY_VERB;
use super::{inside_container, transfer};
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed, RunsCode, Unknown};
use crate::programs::table::Opt::{Builds, Instead, Writes};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Does, Program, READS_REMOTE, WIPES, build_into, packed,
    program,
};
use crate::reader::Reader;
use crate::text::{host_of, listed};
use crate::{ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("docker podman nerdctl", Grammar(docker)),
    program(
        "docker-compose podman-compose",
        Grammar(|reader, command| packed!(COMPOSE).read(reader, command)),
    ),
    program("buildah dive devcontainer", RunsCode)
        .subcommands(&[PUSH, program("rm rmi prune", DESTROYS)]),
    program("skopeo crane oras cosign", BY_VERB)
        .subcommands(&[program("digest manifest", READS_REMOTE), program("pull", DOWNLOADS)]),
];

const GLOBAL: &str = "-H --host -c --context --config -l --log-level --connection --url";

/// The common flags of `run` and `exec`.
const FLAGS: &str = "-i -t -T -d -P --rm --interactive --tty --detach --init --privileged \
    --read-only --no-deps --build --service-ports";

/// Work that is ordinary on this machine's engine, and a deployment on any other.
const WORKS: Does = Parsed(work);

const DOCKER: Program = program("docker", Unknown).subcommands(&[
    INSPECT,
    WORK,
    STOP,
    BUILD,
    RUN,
    EXEC,
    COPY,
    PUSH,
    REMOVE,
    COMPOSE,
    program("container image network pod builder buildx manifest", Unknown).subcommands(&[
        INSPECT,
        WORK,
        STOP,
        BUILD,
        RUN,
        EXEC,
        COPY,
        PUSH,
        REMOVE,
        program("imagetools", CHANGES_REMOTE).subcommands(&[INSPECT]),
    ]),
    program("volume", Unknown).subcommands(&[
        INSPECT,
        program("create", WORKS),
        program("prune", WIPES),
        REMOVE,
    ]),
    program("system", ChangesSystem).subcommands(&[INSPECT, program("prune reset", WIPES)]),
    program("context plugin machine desktop login logout", ChangesSystem).subcommands(&[INSPECT]),
    program("service stack swarm node secret config", BY_VERB).subcommands(&[INSPECT]),
    program("scout init", RunsCode),
]);

const INSPECT: Program = program(
    "ps ls list images logs inspect info version stats top port diff history events search df du \
     show wait status",
    READS_REMOTE,
);
const WORK: Program = program(
    "pull start restart pause unpause tag load import commit rename update attach connect \
     disconnect use save export",
    WORKS,
)
.options(&[("-o --output", Builds)]);
const STOP: Program = program("stop kill", Parsed(stop));
const BUILD: Program = program("build bake", Parsed(build)).valued("-o --output --set");
const RUN: Program =
    program("run create", Parsed(run)).valued(RUN_VALUED).flags(FLAGS).leading_after(1);
const EXEC: Program =
    program("exec", Parsed(exec)).valued(EXEC_VALUED).flags(FLAGS).leading_after(1);
const COPY: Program = program("cp", Parsed(copy));
const PUSH: Program = program("push publish", CHANGES_REMOTE);
const REMOVE: Program = program("rm remove rmi prune", Parsed(remove));

const COMPOSE: Program = program("compose", WORKS)
    .valued(
        "-f --file -p --project-name --profile --env-file --project-directory --progress --ansi \
         --parallel",
    )
    .options(&[("--dry-run", Instead(Nothing))])
    .subcommands(&[
        program("config", Nothing).options(&[("-o --output", Writes)]),
        INSPECT,
        BUILD,
        EXEC,
        COPY,
        PUSH,
        program("run", Parsed(exec)).valued(RUN_VALUED).flags(FLAGS).leading_after(1),
        program("up", WORKS).options(&[
            ("--dry-run", Instead(Nothing)),
            ("-V --renew-anon-volumes", Instead(DESTROYS)),
        ]),
        // Here `-f` is `--force`, and the table would take the next word for its value.
        program("down rm", Grammar(take_down)),
    ]);

const DOCKER_HOST: &str = "DOCKER_HOST";

fn docker(reader: &mut Reader<'_>, command: Command<'_>) {
    super::spell_with_options_last(reader, command, GLOBAL);
    let leading = Args::leading(command.args, GLOBAL);
    if let Some(engine) = leading.value("-H --host -c --context --connection --url") {
        reader.scope.environment.insert(DOCKER_HOST.to_owned(), engine.clone());
    }
    // The subcommands give other meanings to the same letters.
    packed!(DOCKER).read(reader, Command { args: &leading.operands, ..command });
}

/// The engine that the command line chooses, if that is on another machine.
fn remote_engine(reader: &Reader<'_>) -> Option<Word> {
    let environment = &reader.scope.environment;
    let engine = environment.get(DOCKER_HOST).or(environment.get("DOCKER_CONTEXT"))?;
    let is_local = engine.text().starts_with("unix:")
        || is_loopback(host_of(engine.text()))
        || listed("default desktop-linux colima orbstack rancher-desktop rootless", engine.text());
    if is_local { None } else { Some(engine.clone()) }
}

fn work(reader: &mut Reader<'_>, command: Command<'_>, _: &Args) {
    match remote_engine(reader) {
        Some(engine) => reader.resource(ResourceOp::Change, command.name, &[engine]),
        None => reader.run_code(command.name),
    }
}

/// An output is a directory, or settings such as `type=registry` and `type=local,dest=out`.
fn build(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let mut pushes = args.is_on("--push");
    for output in args.values("-o --output --set") {
        for setting in output.text().split(',') {
            pushes |= setting.ends_with("type=registry") || setting.ends_with("push=true");
            let is_bare_path = !output.text().contains('=');
            let destination =
                if is_bare_path { Some(setting) } else { setting.strip_prefix("dest=") };
            if let Some(path) = destination
                && path != "-"
            {
                build_into(reader, &Word::new(path));
            }
        }
    }
    let does = if pushes { CHANGES_REMOTE } else { WORKS };
    does.report(reader, command, args);
}

/// Stopping whatever a listing returns may stop what others are using.
fn stop(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_sweep = args.operands.iter().any(is_unfiltered_listing);
    let does = if is_sweep || args.has("-a --all") { CHANGES_REMOTE } else { WORKS };
    does.report(reader, command, args);
}

/// Whether a word is written as `$(docker ps -q)`, with no filter by name or by image.
fn is_unfiltered_listing(word: &Word) -> bool {
    let written = word.written();
    written.contains(" ps") && !written.contains("name=") && !written.contains("ancestor=")
}

/// Removing a container that this command line has just made loses nothing.
fn remove(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let is_container = matches!(command.name.split(' ').nth(1), Some("rm" | "container"));
    let is_new = match &args.operands[..] {
        [name] => reader.recent_steps().any(|step| creates_container(&step.words, name)),
        _ => false,
    };
    let does = if is_container && is_new { WORKS } else { DESTROYS };
    does.report(reader, command, args);
}

fn creates_container(words: &[Word], name: &Word) -> bool {
    let creates = words.iter().take(3).any(|word| listed("run create", word.text()));
    creates
        && words.windows(2).any(|pair| pair[0].text() == "--name" && pair[1].text() == name.text())
}

fn run(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    work(reader, command, args);
    inside_container::run(reader, args);
}

fn exec(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    work(reader, command, args);
    inside_container::exec(reader, args);
}

fn copy(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    work(reader, command, args);
    match &args.operands[..] {
        [source, destination] if transfer::is_remote(source) => {
            transfer::receive(reader, source, destination)
        }
        [source, _] if source.text() != "-" => reader.read(source),
        _ => {}
    }
}

fn take_down(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::parse(command.args, "");
    if !args.has("--dry-run --help") {
        let does = if args.has("-v --volumes --volume --rmi") { DESTROYS } else { WORKS };
        does.report(reader, command, &Args::default());
    }
}
