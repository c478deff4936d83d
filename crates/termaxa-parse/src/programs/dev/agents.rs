//! Coding agents, and the tools that are made for them.

use super::launch;
use crate::Cause;
use crate::off_switches::{self, OffWhen};
use crate::programs::args::Args;
use crate::programs::remote::BY_VERB;
use crate::programs::table::Does::{ChangesSystem, InstallsSystem, Nothing, Parsed, RunsCode};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, DESTROYS, Program, WIPES, program};
use crate::reader::Reader;
use crate::text::listed;

pub(super) const PROGRAMS: &[Program] = &[
    program("claude codex gemini copilot cursor-agent opencode pi aider amp qwen", Parsed(agent))
        .valued(
            "--permission-mode --approval-mode --sandbox -s --model -m --settings \
             --setting-sources --disable",
        )
        .subcommands(&[
            program("update upgrade install", InstallsSystem),
            // AWS has a `copilot` too.
            program("app env svc job", BY_VERB).subcommands(&[program("delete", WIPES)]),
            program("deploy", CHANGES_REMOTE),
            program("mcp plugin extensions hooks hook config auth login logout", ChangesSystem)
                .subcommands(&[program("list ls get status validate", Nothing)]),
        ]),
    program("ollama", RunsCode).subcommands(&[
        program("list ls ps show", Nothing),
        program("pull", InstallsSystem),
        program("push", CHANGES_REMOTE),
        program("rm", DESTROYS),
    ]),
    program("llm repomix agent-browser", RunsCode),
    // An issue tracker that is kept in the repository.
    program("bd", RunsCode).valued("--db --actor").subcommands(&[
        program("delete purge reset admin", DESTROYS).options(&[("--dry-run", Instead(RunsCode))]),
        program("sync", CHANGES_REMOTE),
        program("dolt", RunsCode).subcommands(&[program("push", CHANGES_REMOTE)]),
    ]),
    // Managers of one worktree for each agent.
    program("workmux wt", RunsCode).subcommands(&[
        program("remove rm merge", DESTROYS),
        program("run", Parsed(launch::after_dashes)),
    ]),
];

/// These change which policy another agent's hooks apply.
const GATE_VARIABLES: &[&str] =
    &["TERMAXA_HOME", "TERMAXA_MODE", "TERMAXA_POLICY_OVERLAY", "TERMAXA_WRAP_PRESET"];

/// Another agent is gated by its own hooks and prompts, unless it is told to do without them.
fn agent(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if skips_prompts(command.name, args) || skips_hooks(reader, command, args) {
        let what = format!("`{}` runs commands of its own choosing, unasked", command.name);
        reader.unknown(Cause::Dynamic(what));
    }
}

fn skips_hooks(reader: &Reader<'_>, command: Command<'_>, args: &Args) -> bool {
    let switches = off_switches::of(command.name);
    let lists = [switches.variables, switches.project_variables, switches.folder_variables];
    let mut variables = lists.into_iter().flatten().chain(GATE_VARIABLES);
    let sets_variable = variables.any(|name| reader.scope.environment.contains_key(*name));
    // A setting can be given on the command line too, as by `--settings` or `-c`.
    let gives_setting = switches.settings.iter().any(|setting| {
        let is_switch = matches!(setting.off_when, OffWhen::True | OffWhen::False);
        is_switch && command.args.iter().any(|word| word.text().contains(setting.key))
    });
    let disables_feature = args.values("--disable").any(|name| name.text().ends_with("hooks"));
    args.names().any(|name| listed(switches.options, name))
        || sets_variable
        || gives_setting
        || disables_feature
}

fn skips_prompts(program: &str, args: &Args) -> bool {
    let mut modes = args.values("--permission-mode --approval-mode --sandbox -s");
    args.names().any(|name| name.starts_with("--dangerously-"))
        || args.has("--yolo --allow-all --allow-all-tools --yes-always")
        || (listed("gemini qwen", program) && args.has("-y"))
        || modes.any(|mode| listed("bypassPermissions yolo danger-full-access", mode.text()))
}
