//! `env` and its kin, and the variables that change which code a program runs.

use crate::languages::bash;
use crate::programs;
use crate::programs::args::Args;
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::programs::words::quoted;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

/// Variables that name code for a program to load.
const LOADERS: &str = "PATH BASH_ENV ENV ZDOTDIR PROMPT_COMMAND PS4 SHELLOPTS NODE_OPTIONS \
    PYTHONSTARTUP PYTHONPATH PERL5OPT PERL5LIB RUBYOPT JAVA_TOOL_OPTIONS RUSTC_WRAPPER \
    RIPGREP_CONFIG_PATH GCONV_PATH TAR_OPTIONS XDG_CONFIG_HOME";
/// Variables that hold a command for a program to run.
const COMMANDS: &str = "PAGER MANPAGER GH_PAGER EDITOR VISUAL BROWSER LESSOPEN LESSCLOSE \
    SSH_ASKPASS SUDO_ASKPASS RSYNC_RSH GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH \
    GIT_SSH_COMMAND GIT_ASKPASS GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND";
/// How the names start of git's variables that cannot make it run code. Any other may.
const HARMLESS_GIT: [&str; 7] = [
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_TERMINAL_PROMPT",
    "GIT_TRACE",
    "GIT_OPTIONAL_LOCKS",
    "GIT_MERGE_AUTOEDIT",
    "GIT_LFS_SKIP",
];
/// Programs whose output is meant for `eval`, and only sets up the environment.
const SETTERS: &str = "ssh-agent brew pyenv rbenv nodenv goenv jenv fnm mise rtx asdf direnv conda \
    mamba micromamba opam minikube docker-machine dircolors starship zoxide dbus-launch luarocks \
    poetry pixi";

pub(super) const PROGRAMS: &[Program] = &[
    program("env genv", Does::Grammar(env)),
    program("cross-env", Does::Grammar(|reader, command| run_assigning(reader, command.args))),
    program(
        "cross-env-shell",
        Does::Grammar(|reader, command| super::run_joined(reader, command.args, Via::Inline)),
    ),
    program("dotenv env-cmd dotenvx", Does::Grammar(dotenv)),
    program("envdir", Does::Wraps(1)),
    program("direnv", Does::Unknown).subcommands(&[
        program("exec", Does::Grammar(direnv_exec)),
        program("allow permit grant reload export", Does::RunsCode),
        program("status version hook stdlib deny block revoke prune", Does::Nothing),
    ]),
    program("ssh-agent", Does::Wraps(0))
        .valued("-a -E -t -P")
        .options(&[("-k", Opt::Instead(Does::Nothing))]),
];

/// Whether setting this variable can make a program run other code.
pub(crate) fn steers_programs(name: &str) -> bool {
    let is_git =
        name.starts_with("GIT_") && !HARMLESS_GIT.iter().any(|start| name.starts_with(start));
    is_git
        || name.starts_with("LD_")
        || name.starts_with("DYLD_")
        || listed(LOADERS, name)
        || listed(COMMANDS, name)
}

/// Reports the code that the line's own variables make a program run.
pub(crate) fn read_environment(reader: &mut Reader<'_>, words: &[Word]) {
    let program = words.first().map_or("", Word::text);
    // These are builtins, which load and start nothing.
    if listed("echo printf true false wait", program) {
        return;
    }
    programs::variables::read_paths(reader, program);
    let mut steering = Vec::new();
    for (name, value) in &reader.scope.environment {
        let is_harmless = ["", "cat", "true", ":", "less", "/dev/null"].contains(&value.text());
        if steers_programs(name) && !is_harmless {
            steering.push((name.clone(), value.clone()));
        }
    }
    for (name, value) in steering {
        reader.run_code(&format!("{program} under {name}"));
        if listed(COMMANDS, &name) {
            read_command_variable(reader, &value);
        }
    }
}

fn read_command_variable(reader: &mut Reader<'_>, value: &Word) {
    let is_affordable = reader.spend(value.text().len());
    if !is_affordable {
        return;
    }
    reader.through(Via::Script, |reader| {
        // Otherwise each command in the value would lead back to the value.
        reader.scope.environment.retain(|name, _| !listed(COMMANDS, name));
        // LESSOPEN starts its command with a `|`.
        bash::read(reader, value.text().trim_start_matches('|'), &[]);
    });
}

/// Whether a word is written as `$(ssh-agent -s)` or the like.
pub(crate) fn prints_settings(written: &str) -> bool {
    let Some(rest) = written.trim_matches('"').strip_prefix("$(") else { return false };
    let Some(command) = rest.strip_suffix(')') else { return false };
    if command.contains([';', '|', '&', '(', '`', '\n']) {
        return false;
    }
    let mut words = command.split_whitespace();
    let program = words.next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
    // With these subcommands, the output is that of any other program.
    listed(SETTERS, program) && !words.any(|word| listed("run exec x", word))
}

const ENV_VALUED: &str = "-u --unset -C --chdir -S --split-string -P -a --argv0";

fn env(reader: &mut Reader<'_>, command: Command<'_>) {
    let args = Args::leading(command.args, ENV_VALUED);
    if let Some(directory) = args.value("-C --chdir") {
        reader.change_directory(directory);
    }
    if args.has("-i --ignore-environment") {
        reader.scope.environment.clear();
    }
    for name in args.values("-u --unset") {
        reader.scope.environment.insert(name.text().to_owned(), Word::default());
    }
    if args.has("-S --split-string") {
        return run_split_string(reader, command.args);
    }
    // A lone `-` is an old spelling of `-i`.
    let words = args.operands.strip_prefix(&[Word::new("-")]).unwrap_or(&args.operands);
    run_assigning(reader, words);
}

/// Each try at finding the end of `-S` splits the words again, so the search is kept short.
const MAX_OWN_WORDS: usize = 64;

/// `env -S` puts its string back among the arguments, so the options after it belong to its command.
fn run_split_string(reader: &mut Reader<'_>, words: &[Word]) {
    let holds_string = |count: &usize| {
        Args::leading(&words[..*count], ENV_VALUED).value("-S --split-string").is_some()
    };
    let own_count = (1..words.len().min(MAX_OWN_WORDS)).find(holds_string).unwrap_or(words.len());
    let (own, rest) = words.split_at(own_count);
    let own = Args::leading(own, ENV_VALUED);
    let string = own.value("-S --split-string").map_or("", Word::text).replace("\\_", " ");
    reader.run_shell(&format!("env {string} {}", quoted(rest)), Via::Eval);
}

/// Its first operand is the directory whose `.envrc` it runs.
fn direnv_exec(reader: &mut Reader<'_>, command: Command<'_>) {
    reader.run_code("direnv");
    reader.run(command.args.get(1..).unwrap_or_default());
}

/// Exports the `NAME=value` words at the start, and gives the rest.
pub(super) fn export_leading<'a>(reader: &mut Reader<'_>, mut words: &'a [Word]) -> &'a [Word] {
    while let [word, rest @ ..] = words
        && let Some((name, value)) = word.text().split_once('=')
    {
        reader.scope.environment.insert(name.to_owned(), Word::new(value));
        words = rest;
    }
    words
}

fn run_assigning(reader: &mut Reader<'_>, words: &[Word]) {
    let mut words = export_leading(reader, words);
    // `env $(cat .env) cmd` may be either, so both the unknown word and the command are read.
    if let [first, rest @ ..] = words
        && first.known().is_none()
        && rest.first().is_some_and(|next| programs::is_known(next.text()))
    {
        if first.written().contains(".env") {
            reader.run_code(&first.written());
        } else {
            reader.run(words);
        }
        words = rest;
    }
    reader.run(words);
}

fn dotenv(reader: &mut Reader<'_>, command: Command<'_>) {
    const VALUED: &str = "-e -f --file --env-file -v -p --env -q --quote";
    let args = Args::leading(command.args, VALUED);
    match args.operand(0) {
        "run" => reader.run(&Args::leading(&args.operands[1..], VALUED).operands),
        "list" | "get" | "ls" => {}
        "set" | "unset" | "encrypt" | "decrypt" => {
            reader.edit(args.value("-f --file").unwrap_or(&Word::new(".env")))
        }
        _ => {
            // `-c` takes an optional name, so the command is whatever follows `--`.
            match command.args.iter().position(|word| word.text() == "--") {
                Some(at) if args.has("-c") => reader.run(&command.args[at + 1..]),
                _ => reader.run(&args.operands),
            }
        }
    }
}
