//! What the earlier steps of a command may have changed, of all that the world is asked about.

use std::collections::BTreeMap;
use std::path::Path;

use enumset::{EnumSet, EnumSetType};

use super::git_line::{GitLine, may_set_a_route};
use crate::places::secrets;
use crate::programs::args::Args;
use crate::text::listed;
use crate::{Act, Effect, FileOp, Kind, Place, Plan, Step, Target, Via, Word, World};

/// The starts of the variables that point git or a forge's client at another repository.
const REROUTING_VARIABLES: &str = "GIT_CONFIG GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_NAMESPACE \
    GH_REPO GH_HOST GITLAB_ XDG_CONFIG_HOME";

/// Git's subcommands that bring no other commit in, and leave the work tree and its branch alone.
const STAYING_PUT: &str = "add commit fetch push config remote init clone";
/// Those that can bring other commits in, and leave the same branch checked out.
const ON_THE_SAME_BRANCH: &str =
    "am apply cherry-pick clean merge mv pull reset restore revert rm stash tag";

#[derive(EnumSetType)]
pub(super) enum Change {
    /// Some file, or git's index, has changed.
    Files,
    /// Files that were somewhere else may have turned up under names that are not known.
    Arrivals,
    /// Code has run that may have written anything.
    Code,
    /// Files of the work tree may have gone into a commit.
    Commit,
    /// The commits of another branch or of a stash may have been brought in.
    History,
    /// Another branch may be checked out, or a branch may track another.
    Branch,
    /// A tag may have been made.
    Tags,
    /// A remote was added.
    Remote,
    /// A push or a request may go elsewhere than the settings now say.
    Routes,
    /// A file that may hold a secret was written, or was added though git ignores it.
    SecretFile,
    /// A secret file was sourced, so a variable whose value is known may hold a secret too.
    Sourced,
    /// Something private was read, and may be passed on.
    Private,
}

#[derive(Default)]
pub(super) struct Earlier {
    changes: EnumSet<Change>,
    /// Whether all addresses of a new remote are in a temp folder, by its repository and its name.
    is_temp_remote: BTreeMap<(String, String), bool>,
}

impl Earlier {
    pub(super) fn has_any(&self, changes: impl Into<EnumSet<Change>>) -> bool {
        !self.changes.is_disjoint(changes.into())
    }

    /// Whether a remote that an earlier step added is in a temp folder. `None` if none added it.
    pub(super) fn is_temp_remote(&self, repository: &str, name: &str) -> Option<bool> {
        self.is_temp_remote.get(&(repository.to_owned(), name.to_owned())).copied()
    }

    /// Takes in what a step is given, which bears on the step's own effects too.
    pub(super) fn add_inputs_of(&mut self, step: &Step) {
        let overrides_routes = GitLine::of(step).is_some_and(|git| git.overrides_routes());
        if overrides_routes || sets_a_rerouting_variable(step) {
            self.changes |= Change::Routes;
        }
        let passes_one_on = self.has_any(Change::Sourced) && names_a_secret(&step.text);
        if passes_one_on || shows_secrets(step) || step.effects.iter().any(reads_a_private_file) {
            self.changes |= Change::Private;
        }
        if sources_a_secret_file(step) {
            self.changes |= Change::Sourced;
        }
    }

    /// Takes in all that the step at `index` does.
    pub(super) fn add(&mut self, plan: &Plan, index: usize, world: &dyn World) {
        let step = &plan.steps[index];
        self.add_inputs_of(step);
        // The code of a recipe or a script that was read is the steps that follow.
        let next = plan.steps.get(index + 1);
        let is_read_through = next.is_some_and(|next| next.parent == Some((index, Via::Script)));
        for effect in &step.effects {
            match &effect.act {
                Act::File { op, target } => self.add_file(*op, target),
                Act::RunCode { .. } if is_read_through => {}
                Act::RunCode { .. } | Act::Install { .. } | Act::Unknown { .. } => {
                    self.changes |= Change::Code;
                }
                Act::Git(_) => self.add_git_change(step, world),
                _ => {}
            }
        }
        if let Some(git) = GitLine::of(step)
            && git.subcommand() == "clone"
        {
            self.add_clone(&git, world);
        }
        let sets_default_repository = step.words.iter().any(|word| word.text() == "set-default");
        // A new link can make a path in a temp folder lead anywhere.
        if sets_default_repository || step.program.as_deref() == Some("ln") {
            self.changes |= Change::Routes;
        }
    }

    fn add_file(&mut self, op: FileOp, target: &Target) {
        if op == FileOp::Read {
            return;
        }
        if op == FileOp::Move {
            self.changes |= Change::Arrivals;
        }
        if !matches!(target.place, Place::Temp | Place::Rebuildable) {
            self.changes |= Change::Files;
        }
        let Some(path) = target.path() else { return };
        if target.place == Place::Repository || path.ends_with(".gitconfig") {
            self.changes |= Change::Routes;
        }
        let is_written = matches!(op, FileOp::Create | FileOp::Edit | FileOp::Replace);
        let may_unignore = path.ends_with(".gitignore") || path.ends_with("info/exclude");
        if may_unignore || (is_written && secrets::should_stay_private(path)) {
            self.changes |= Change::SecretFile;
        }
    }

    fn add_git_change(&mut self, step: &Step, world: &dyn World) {
        let Some(git) = GitLine::of(step) else {
            self.changes |= Change::Arrivals | Change::History | Change::Branch;
            return;
        };
        let subcommand = git.subcommand();
        let args = git.args("-t -m -b");
        match subcommand {
            "add" | "stage" | "update-index" => self.add_staging(subcommand, &args),
            "commit" => self.changes |= Change::Files | Change::Commit,
            "tag" => self.changes |= Change::Tags,
            "config" if args.operands.iter().take(2).any(may_set_a_route) => {
                self.changes |= Change::Routes;
            }
            // Other settings, such as `core.excludesFile`, change what git makes of the files.
            "config" => self.changes |= Change::Files,
            "remote" => self.add_remote(&git, &args, world),
            // A refspec with a destination moves a local ref.
            "fetch" if args.operands.iter().skip(1).any(|word| word.text().contains(':')) => {
                self.changes |= Change::Files | Change::History | Change::Tags;
            }
            "checkout" | "switch" if starts_a_branch_here(&git) => self.changes |= Change::Branch,
            name if listed(STAYING_PUT, name) => {}
            name if listed(ON_THE_SAME_BRANCH, name) => {
                self.changes |= Change::Arrivals | Change::History
            }
            _ => self.changes |= Change::Arrivals | Change::History | Change::Branch,
        }
    }

    fn add_staging(&mut self, subcommand: &str, args: &Args) {
        self.changes |= Change::Files | Change::Commit;
        let is_forced = args.names().any(|name| name == "-f" || name.starts_with("--f"));
        if is_forced || subcommand == "update-index" {
            self.changes |= Change::SecretFile;
        }
    }

    fn add_remote(&mut self, git: &GitLine<'_>, args: &Args, world: &dyn World) {
        match &args.operands[..] {
            [verb, name, address] if verb.text() == "add" => {
                let repository = git.spelling_of(&Word::new("."), world);
                self.note_remote(repository, name.text(), git.is_in_temp(address, world));
                self.changes |= Change::Remote;
            }
            [verb, ..] if listed("prune update", verb.text()) => {}
            _ => self.changes |= Change::Routes,
        }
    }

    fn add_clone(&mut self, git: &GitLine<'_>, world: &dyn World) {
        let args = git.args("-b --branch --depth");
        if args.has("-o --origin -c --config") {
            self.changes |= Change::Routes;
        } else if let [address, directory] = &args.operands[..] {
            let repository = git.spelling_of(directory, world);
            self.note_remote(repository, "origin", git.is_in_temp(address, world));
        }
    }

    /// Adding a remote fails where the name is taken, so every address that it was given counts.
    fn note_remote(&mut self, repository: String, name: &str, is_temp: bool) {
        *self.is_temp_remote.entry((repository, name.to_owned())).or_insert(true) &= is_temp;
    }
}

/// Whether this is `checkout -b NAME` or `switch -c NAME`, which changes no file.
fn starts_a_branch_here(git: &GitLine<'_>) -> bool {
    let args = git.args("-b -c");
    args.has("-b -c") && args.operands.is_empty()
}

fn sets_a_rerouting_variable(step: &Step) -> bool {
    // Only the first line of a step has assignments, and the rest may be a message.
    let line = step.text.lines().next().unwrap_or_default();
    let sets_home = line.split_whitespace().any(|word| word.starts_with("HOME="));
    sets_home || REROUTING_VARIABLES.split_whitespace().any(|name| line.contains(name))
}

fn reads_a_private_file(effect: &Effect) -> bool {
    let shareable = Place::Project | Place::WholeProject | Place::Rebuildable | Place::Temp;
    let Some(target) = effect.target() else { return false };
    let is_named_as_secret = target.path().is_some_and(secrets::should_stay_private);
    effect.kind() == Kind::Read && (is_named_as_secret || !shareable.contains(target.place))
}

/// Whether a step prints the environment or a token, or expands a variable that is named as one.
fn shows_secrets(step: &Step) -> bool {
    let program = step.program.as_deref().unwrap_or_default();
    let lists_environment =
        program == "printenv" || (listed("env set export", program) && step.words.len() == 1);
    let reads_remotely = step.effects.iter().any(|effect| effect.kind() == Kind::RemoteRead);
    let fetches_a_secret =
        reads_remotely && step.words.iter().take(4).any(|word| sounds_secret(word.text()));
    lists_environment
        || fetches_a_secret
        || step.words.iter().any(|word| word.known().is_none() && names_a_secret(&word.written()))
        || step.input_variables.iter().any(|name| sounds_secret(name))
}

fn sources_a_secret_file(step: &Step) -> bool {
    let [program, file, ..] = &step.words[..] else { return false };
    listed("source .", program.text()) && secrets::should_stay_private(Path::new(file.text()))
}

/// Whether shell text has a variable that is named as a secret.
fn names_a_secret(text: &str) -> bool {
    text.split('$').skip(1).any(|after_dollar| {
        let mut names = after_dollar.trim_start_matches('{').split(|c: char| !is_in_name(c));
        names.next().is_some_and(sounds_secret)
    })
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == ':'
}

fn sounds_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["token", "secret", "passw", "key", "credential", "_url"].iter().any(|mark| name.contains(mark))
}
