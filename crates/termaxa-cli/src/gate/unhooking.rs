//! Git commands that would take the gate's hook away, where the project's files are all that gate.
//!
//! That is so with the hooks of the first release, and for a teammate who has not run `init`.

use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use termaxa_harness::wiring::{project_files, registers_hook};
use termaxa_harness::{Agent, EntryPoint};
use termaxa_parse::text::matches_wildcard;
use termaxa_parse::{Plan, Step, World, git_subcommand};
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

/// A use of one of the [`SUBCOMMANDS`], with the words after it.
struct GitCommand<'a> {
    subcommand: &'a str,
    words: Vec<&'a str>,
    /// Where git does its work, if that is known.
    directory: Option<&'a Path>,
}

/// The arguments of `git stash push` or `git stash save`, but for the message.
#[derive(Default)]
struct StashArguments<'a> {
    /// The letters of the short options.
    letters: String,
    operands: Vec<&'a str>,
}

/// A file in the work tree that holds the hook.
struct HookFile<'a> {
    agent: Agent,
    repository: &'a Repository,
    path: &'a Path,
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
        let mut commands: Vec<_> = plan.steps.iter().filter_map(GitCommand::of).collect();
        if !is_local_hook || commands.is_empty() {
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
        commands.retain(|command| command.may_work_in(repository.root()));
        let machine = self.context.machine();
        for path in &paths {
            let relative = repository.relative(path).unwrap_or_default();
            let file = HookFile {
                agent,
                repository: &repository,
                path,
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
        let (subcommand, words) = git_subcommand(step.words.get(1..)?).split_first()?;
        let subcommand = subcommand.known()?;
        if !SUBCOMMANDS.contains(&subcommand) {
            return None;
        }
        Some(Self {
            subcommand,
            words: words.iter().map(|word| word.known().unwrap_or_default()).collect(),
            directory: step.works_in().known().map(Path::new),
        })
    }

    /// Whether it may work on the work tree at `top`, and not on one beside it or inside it.
    fn may_work_in(&self, top: &Path) -> bool {
        let Some(directory) = self.directory else { return true };
        directory.ancestors().find(|folder| folder.join(".git").exists()) == Some(top)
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
                source.is_some_and(|it| file.is_missing_at(it))
                    && operands.any(|pathspec| self.may_cover(pathspec, file))
            }
            // With paths, a checkout removes nothing.
            "checkout" if self.has("--") => false,
            _ => operands.any(|revision| file.is_missing_at(revision)),
        }
    }

    fn stashes(&self, file: &HookFile<'_>) -> bool {
        let (verb, words) = match self.words.split_first() {
            Some((&verb, rest)) if !verb.starts_with('-') => (verb, rest),
            _ => ("push", self.words.as_slice()),
        };
        if !matches!(verb, "push" | "save") {
            return false;
        }
        let StashArguments { letters, operands } = StashArguments::parse(words);
        // The operands of `save` are its message.
        let names_paths =
            verb == "push" && !operands.is_empty() && !self.has("--pathspec-from-file");
        if names_paths && !operands.iter().any(|pathspec| self.may_cover(pathspec, file)) {
            return false;
        }
        if file.is_tracked {
            return file.is_missing_at("HEAD");
        }
        let takes_all = self.has("--all") || letters.contains('a');
        let takes_untracked = self.has("--include-untracked") || letters.contains('u');
        takes_all || (takes_untracked && !file.is_ignored)
    }

    /// Whether `pathspec` may stand for `file`. One with more of a pattern than `*` always may.
    fn may_cover(&self, pathspec: &str, file: &HookFile<'_>) -> bool {
        let Some(directory) = self.directory else { return true };
        if pathspec.contains(['?', '[', ':']) {
            return true;
        }
        // Collecting the parts gives every separator the system's spelling.
        let mut pattern: PathBuf = directory.components().collect();
        for part in Path::new(pathspec).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = pattern.pop(),
                _ => pattern.push(part),
            }
        }
        let pattern = pattern.to_string_lossy();
        let path: PathBuf = file.path.components().collect();
        path.ancestors().any(|path| matches_wildcard(&pattern, &path.to_string_lossy()))
    }

    fn has(&self, option: &str) -> bool {
        self.words.iter().any(|word| word.split('=').next() == Some(option))
    }

    fn value_of(&self, option: &str) -> Option<&'a str> {
        let at = self.words.iter().position(|word| word.split('=').next() == Some(option))?;
        match self.words[at].split_once('=') {
            Some((_, value)) => Some(value),
            None => self.words.get(at + 1).copied(),
        }
    }
}

impl<'a> StashArguments<'a> {
    fn parse(words: &[&'a str]) -> Self {
        let mut arguments = Self::default();
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            if word == "--" {
                arguments.operands.extend(&mut words);
            } else if word == "--message" {
                words.next();
            } else if !word.starts_with('-') {
                arguments.operands.push(word);
            } else if !word.starts_with("--") {
                // The message is the rest of the word after `m`, or else the next word.
                let (letters, message) = word.split_at(word.find('m').unwrap_or(word.len()));
                arguments.letters.push_str(letters);
                if message == "m" {
                    words.next();
                }
            }
        }
        arguments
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
