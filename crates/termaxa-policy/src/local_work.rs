//! The calls that `auto_approve` answers with an explicit allow: local work, which a backup can undo.

use std::path::Path;

use termaxa_parse::text::listed;
use termaxa_parse::{Act, Effect, GitOp, Kind, Place, Plan, Step, Via};

use crate::Policy;
use crate::harm::CHANGES;

/// Programs that do nothing, and neither show secrets nor change what later commands mean.
const IDLE_PROGRAMS: &str = "[ : cd mkdir printf sleep test";
/// The programs that build, test, lint or run a project. Others that count as running its code may
/// call a server, or start a container or another agent, which no backup covers.
const BUILDERS: &str = "bash bazel biome black bun bundle cargo cc clang cmake composer ctest dart \
    deno dotnet eslint flutter g++ gcc go gofmt golangci-lint gradle gradlew java javac jest just \
    make meson mise mix mvn mypy ninja node nox npm npx nx php phpunit playwright pnpm poetry \
    prettier pyright pytest python rake rspec rubocop ruby ruff rustc rustfmt sh swift task tox tsc \
    tsx turbo uv vite vitest xcodebuild yarn zig";

impl Policy {
    /// Whether the user has opted in, and `plan` only reads, edits, builds, tests or commits in
    /// `project`. The caller must still see that it is allowed, and that its backup is whole.
    pub fn auto_approves(&self, plan: &Plan, project: &Path) -> bool {
        let is_on = (self.is_accepted && self.main.auto_approve)
            || self.user.as_ref().is_some_and(|user| user.auto_approve);
        is_on && (0..plan.steps.len()).all(|index| is_local_step(plan, index, project))
    }
}

fn is_local_step(plan: &Plan, index: usize, project: &Path) -> bool {
    let step = &plan.steps[index];
    let runs_in_project =
        step.works_in().known().is_some_and(|it| Path::new(it).starts_with(project));
    let is_local = |effect: &Effect| match effect.kind() {
        Kind::Nothing => is_idle(plan, index, effect),
        _ => is_local_effect(step, effect, project),
    };
    runs_in_project && step.paths_given.is_empty() && step.effects.iter().all(is_local)
}

fn is_idle(plan: &Plan, index: usize, effect: &Effect) -> bool {
    let program = plan.steps[index].program.as_deref().unwrap_or_default();
    let next = plan.steps.get(index + 1);
    let only_starts_another = next.is_some_and(|next| next.parent == Some((index, Via::Wrapper)));
    // What a script does to its own shell ends with it.
    effect.via.contains(Via::Script)
        || only_starts_another
        || plan.only_inspects(index)
        || listed(IDLE_PROGRAMS, program)
}

fn is_local_effect(step: &Step, effect: &Effect, project: &Path) -> bool {
    if !effect.via.is_disjoint(Via::Download | Via::Remote) {
        return false;
    }
    match &effect.act {
        Act::File { target, .. } => {
            let is_change = CHANGES.contains(effect.kind());
            match target.place {
                Place::Rebuildable => target.path().is_some_and(|path| path.starts_with(project)),
                Place::Project if is_change => {
                    !target.path().is_some_and(|it| is_hidden(it, project))
                }
                Place::Project => true,
                Place::WholeProject | Place::Temp => !is_change,
                _ => false,
            }
        }
        Act::Git(change) => {
            let is_in_project =
                matches!(change.directory.place, Place::Project | Place::WholeProject);
            let GitOp::Local { what, .. } = &change.op else { return false };
            is_in_project && listed("add commit", what)
        }
        Act::RunCode { .. } => {
            let program = step.program.as_deref().unwrap_or_default();
            // Code on the command line is the agent's own, and no part of the project.
            let is_improvised = !effect.via.is_disjoint(Via::Inline | Via::Stdin | Via::Eval)
                && !effect.via.contains(Via::Script);
            let is_projects_own = effect.via.contains(Via::Script)
                || listed(BUILDERS, program)
                || step.text.starts_with("./");
            is_projects_own && !is_improvised
        }
        _ => false,
    }
}

/// Hidden files configure editors, agents, hooks and CI, which run them with nobody asked.
fn is_hidden(path: &Path, project: &Path) -> bool {
    let relative = path.strip_prefix(project).unwrap_or(path);
    relative.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}
