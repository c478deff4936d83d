//! Terraform, OpenTofu and Terragrunt.

use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, Installs, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Builds, Directory, Instead};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, WIPES, is_on, program,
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
    let is_prefix =
        |word: &&Word| command.name == "terragrunt" && listed("run-all run --", word.text());
    let args: Vec<_> = command.args.iter().filter(|word| !is_prefix(word)).cloned().collect();
    TERRAFORM.read(reader, Command { args: &args, ..command });
}

fn apply(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let program = command.name.split(' ').next().unwrap_or_default();
    if is_on(args, "-destroy --destroy") || is_set_to_destroy(reader, args) {
        return WIPES.report(reader, command, args);
    }
    if program == "terragrunt" || reader.scope.host.is_some() {
        return CHANGES_REMOTE.report(reader, command, args);
    }
    let shaping = "var var-file target replace exclude state refresh refresh-only";
    let options =
        args.options.iter().filter(|(name, _)| listed(shaping, name.trim_start_matches('-')));
    let options = options.map(|(name, value)| {
        Word::new(
            value.as_ref().map_or_else(|| name.clone(), |value| format!("{name}={}", value.text())),
        )
    });
    reader.effect(Act::Apply(Apply {
        program: program.to_owned(),
        directory: reader.here(),
        saved_plan: args.operands.first().cloned(),
        options: options.collect(),
        environment: reader.scope.environment.clone().into_iter().collect(),
    }));
}

/// Whether the environment, or the step that saved the plan, has already said `-destroy`.
fn is_set_to_destroy(reader: &Reader<'_>, args: &Args) -> bool {
    let destroys = |text: &str| text.split(' ').any(|word| listed("-destroy --destroy", word));
    let variables =
        ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"].map(|name| reader.scope.environment.get(name));
    let mut plans = reader.recent_steps().map(|step| joined(&step.words));
    variables.into_iter().flatten().any(|value| destroys(value.text()))
        || !args.operands.is_empty()
            && plans.find(|line| line.contains(" plan ")).is_some_and(|line| destroys(&line))
}
