//! Git commands that would take the gate's hook away, where the project's files are all that gate.
//!
//! That is so with the hooks of the first release, and for a teammate who has not run `init`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_harness::wiring::{project_files, registers_hook};
use termaxa_harness::{Agent, EntryPoint};
use termaxa_parse::{Plan, Step, World};
use termaxa_preview::repo::Repository;

use super::{Gate, only_reads};

const GIT_TIME: Duration = Duration::from_secs(5);

/// The subcommands that can take a file out of the work tree, and yet may pass without an ask.
const SUBCOMMANDS: [&str; 10] = [
    "stash",
    "checkout",
    "switch",
    "reset",
    "restore",
    "read-tree",
    "rebase",
    "revert",
    "bisect",
    "sparse-checkout",
];

/// The options of git itself whose value is the next word.
const VALUED_OPTIONS: [&str; 4] = ["-C", "-c", "--git-dir", "--work-tree"];

/// A use of one of the [`SUBCOMMANDS`], with the words after it.
struct GitCommand<'a> {
    subcommand: &'a str,
    words: Vec<&'a str>,
}

/// A file in the work tree that holds the hook.
struct HookFile<'a> {
    agent: Agent,
    repository: &'a Repository,
    /// Its path as git spells it.
    name: String,
    is_tracked: bool,
    is_ignored: bool,
}

impl Gate<'_> {
    /// Whether `plan` would remove every file that holds the caller's hook.
    pub(super) fn takes_the_hook_away(&self, plan: &Plan) -> bool {
        let is_local_hook =
            self.caller.entry_point == EntryPoint::Hook && self.context.remote.is_none();
        if !is_local_hook || plan.steps.iter().all(|step| GitCommand::of(step).is_none()) {
            return false;
        }
        let caller = self.caller.agent.as_deref();
        let Some(&agent) = Agent::ALL.iter().find(|agent| Some(agent.id()) == caller) else {
            return false;
        };
        let paths = self.files_that_alone_gate(agent);
        let checkout = self.context.checkout();
        let Some(repository) = checkout.and_then(|it| Repository::at(&it.top)) else {
            return false;
        };
        let mut commands = Vec::new();
        for step in &plan.steps {
            let directory = step.directory.known().map(Path::new);
            if directory.is_none_or(|directory| directory.starts_with(repository.root())) {
                commands.extend(GitCommand::of(step));
            }
        }
        let machine = self.context.machine();
        for path in &paths {
            let relative = repository.relative(path).unwrap_or_default();
            let file = HookFile {
                agent,
                repository: &repository,
                name: String::from_utf8_lossy(&relative).into_owned(),
                is_tracked: machine.is_tracked(path),
                is_ignored: machine.is_ignored(path),
            };
            if !commands.iter().any(|command| command.takes(&file)) {
                return false;
            }
        }
        !paths.is_empty()
    }

    /// The project's files that hold the agent's hook, unless the user's own settings gate it too.
    fn files_that_alone_gate(&self, agent: Agent) -> Vec<PathBuf> {
        let Some(project) = self.context.project_to_wire() else { return Vec::new() };
        if self.context.has_backstop(agent) {
            return Vec::new();
        }
        let mut files = project_files(agent, &project);
        files.retain(|file| {
            file.is_file()
                && std::fs::read_to_string(file).is_ok_and(|text| registers_hook(agent, &text))
        });
        files
    }
}

impl<'a> GitCommand<'a> {
    fn of(step: &'a Step) -> Option<Self> {
        if step.program.as_deref() != Some("git") || step.effects.iter().all(only_reads) {
            return None;
        }
        let mut words = step.words.iter().skip(1).map(|word| word.known().unwrap_or_default());
        let mut subcommand = words.next()?;
        while subcommand.starts_with('-') {
            if VALUED_OPTIONS.contains(&subcommand) {
                words.next();
            }
            subcommand = words.next()?;
        }
        if SUBCOMMANDS.contains(&subcommand) {
            Some(Self { subcommand, words: words.collect() })
        } else {
            None
        }
    }

    fn takes(&self, file: &HookFile<'_>) -> bool {
        if self.subcommand == "stash" {
            return self.stashes(file);
        }
        if !file.is_tracked {
            return false;
        }
        let mut operands =
            self.words.iter().copied().filter(|word| !word.starts_with('-') || *word == "-");
        match self.subcommand {
            "sparse-checkout" => {
                matches!(operands.next(), Some("set" | "init"))
                    && !operands.any(|it| file.is_in(it))
            }
            "switch" if self.has("--orphan") => true,
            "revert" => operands.any(|commit| file.is_added_by(commit)),
            "reset" if !["--hard", "--keep", "--merge"].iter().any(|mode| self.has(mode)) => false,
            // A plain rebase replays the commit that added the file.
            "rebase" if !self.has("--onto") => {
                operands.nth(1).is_some_and(|it| file.is_missing_at(it))
            }
            "restore" => {
                let source = self.value_of("--source").or(self.value_of("-s"));
                source.is_some_and(|it| file.is_missing_at(it)) && operands.any(|it| file.is_in(it))
            }
            // With paths, a checkout removes nothing.
            "checkout" if self.has("--") => false,
            _ => operands.any(|revision| file.is_missing_at(revision)),
        }
    }

    fn stashes(&self, file: &HookFile<'_>) -> bool {
        let verb = self.words.first().copied().unwrap_or("push");
        let makes_a_stash = verb.starts_with('-') || matches!(verb, "push" | "save");
        let mut paths = self.words.iter().skip_while(|word| **word != "--").skip(1);
        let names_only_other_paths = self.has("--") && !paths.any(|path| file.is_in(path));
        if !makes_a_stash || names_only_other_paths {
            return false;
        }
        if file.is_tracked {
            return file.is_missing_at("HEAD");
        }
        let takes_untracked = self.has("--include-untracked") || self.has_letter('u');
        self.has("--all") || self.has_letter('a') || (takes_untracked && !file.is_ignored)
    }

    fn has(&self, option: &str) -> bool {
        self.words.iter().any(|word| word.split('=').next() == Some(option))
    }

    fn has_letter(&self, letter: char) -> bool {
        let clusters = self.words.iter().filter_map(|word| word.strip_prefix('-'));
        clusters.filter(|letters| !letters.starts_with('-')).any(|letters| letters.contains(letter))
    }

    fn value_of(&self, option: &str) -> Option<&'a str> {
        let at = self.words.iter().position(|word| word.split('=').next() == Some(option))?;
        match self.words[at].split_once('=') {
            Some((_, value)) => Some(value),
            None => self.words.get(at + 1).copied(),
        }
    }
}

impl HookFile<'_> {
    fn is_in(&self, folder: &str) -> bool {
        matches!(folder, "." | ":/") || Path::new(&self.name).starts_with(folder)
    }

    fn is_added_by(&self, commit: &str) -> bool {
        self.is_missing_at(&format!("{commit}^")) && !self.is_missing_at(commit)
    }

    /// Whether `revision` is a commit in which the file holds no hook.
    fn is_missing_at(&self, revision: &str) -> bool {
        let revision = if revision == "-" { "@{-1}" } else { revision };
        // Git takes a name for the remote's branch if there is no local one.
        let spellings = [revision.to_owned(), format!("origin/{revision}")];
        let Some(commit) = spellings.iter().find_map(|it| self.repository.resolve(it).ok()?) else {
            return false;
        };
        let git = self.repository.git(Instant::now() + GIT_TIME);
        let text = git.text(&["cat-file", "blob", &format!("{commit}:{}", self.name)], b"");
        !text.is_ok_and(|text| registers_hook(self.agent, &text))
    }
}
