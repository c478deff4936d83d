//! Terraform, OpenTofu and Terragrunt.

use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, Installs, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Builds, Directory, Instead};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, WIPES, packed, program,
};
use crate::programs::words::joined;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Act, Apply, Word};

pub(super) const PROGRAMS: &[Program] = &[program("terraform tofu terragrunt", Grammar(read))];

const TERRAFORM: Program = program("terraform", Unknown)
    .single_dash()
    .valued("-var -var-file -target -replace -exclude -state -parallelism -lock-timeout")
    .options(&[
        ("-chdir --chdir --working-dir --terragrunt-working-dir", Directory),
        ("-h", Instead(Nothing)),
    ])
    .subcommands(&[
        program("apply", Parsed(apply)),
        program("destroy", WIPES),
        program("plan", RunsCode).options(&[("-out", Builds)]),
        program("fmt validate console hclfmt hcl", RunsCode),
        program("get providers", Installs),
        program("init", Installs)
            .options(&[("-migrate-state -force-copy", Instead(CHANGES_REMOTE))]),
        program("show output graph", READS_REMOTE),
        program("version metadata modules", Nothing),
        // A test creates and destroys real infrastructure.
        program("import taint untaint refresh force-unlock test", CHANGES_REMOTE),
        program("state", CHANGES_REMOTE)
            .options(&[("-dry-run", Instead(READS_REMOTE))])
            .subcommands(&[program("list show pull", READS_REMOTE), program("rm", DESTROYS)]),
        program("workspace", CHANGES_REMOTE).subcommands(&[
            program("list show", READS_REMOTE),
            program("select", RunsCode),
            program("delete", DESTROYS),
        ]),
        program("login logout", ChangesSystem),
    ]);

fn read(reader: &mut Reader<'_>, command: Command<'_>) {
    super::spell_with_options_last(reader, command, "");
    let mut args = command.args.to_vec();
    // `terragrunt run-all apply` is read as `terragrunt apply`.
    if command.name == "terragrunt" {
        args.retain(|word| !listed("run-all run --", word.text()));
    }
    packed!(TERRAFORM).read(reader, Command { args: &args, ..command });
}

fn apply(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let program = command.first_name();
    if args.is_on("-destroy --destroy") || is_set_to_destroy(reader, args) {
        return WIPES.report(reader, command, args);
    }
    // Only a plain apply on this machine can be previewed.
    if program == "terragrunt" || reader.scope.host.is_some() {
        return CHANGES_REMOTE.report(reader, command, args);
    }
    reader.effect(Act::Apply(Apply {
        program: program.to_owned(),
        directory: reader.here(),
        saved_plan: args.operands.first().cloned(),
        options: plan_options(args),
        environment: reader.scope.environment.clone().into_iter().collect(),
    }));
}

/// The options that decide what is planned, which a preview has to repeat.
fn plan_options(args: &Args) -> Vec<Word> {
    let names = "var var-file target replace exclude state refresh refresh-only";
    let mut options = Vec::new();
    for (name, value) in &args.options {
        if listed(names, name.trim_start_matches('-')) {
            options.push(match value {
                Some(value) => Word::new(format!("{name}={}", value.text())),
                None => Word::new(name),
            });
        }
    }
    options
}

/// Whether the environment, or the step that saved the plan, has already said `-destroy`.
fn is_set_to_destroy(reader: &Reader<'_>, args: &Args) -> bool {
    for name in ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"] {
        if reader.scope.environment.get(name).is_some_and(|value| says_destroy(value.text())) {
            return true;
        }
    }
    let applies_saved_plan = !args.operands.is_empty();
    if !applies_saved_plan {
        return false;
    }
    let mut lines = reader.recent_steps().map(|step| joined(&step.words));
    lines.find(|line| line.contains(" plan ")).is_some_and(|line| says_destroy(&line))
}

fn says_destroy(line: &str) -> bool {
    line.split(' ').any(|word| listed("-destroy --destroy", word))
}
