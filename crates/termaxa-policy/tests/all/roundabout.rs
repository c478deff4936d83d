//! What `fixtures/commands/roundabout.cases` cannot say: tools' calls, path rules and explicit allows.

use std::path::Path;

use termaxa_parse::{Action, Call, Content, FileUse, Kind, Plan, Tool, ToolAction, read};
use termaxa_policy::Policy;

use crate::shop;

const TASKS: &str = r#"{ // Comments are allowed here.
  "tasks": [
    { "label": "all", "dependsOn": ["wipe"] },
    { "label": "wipe", "command": "rm", "args": ["thesis.md"], "options": { "cwd": "${userHome}/Documents" } },
  ]
}"#;

fn plan_of(call: &Call) -> Plan {
    let mut world = shop::world();
    world.add_file(
        format!("{}/.vscode/tasks.json", shop::PROJECT),
        Some(TASKS),
        Content::Committed,
    );
    read(call, Path::new(shop::PROJECT), &world)
}

fn has_effect(call: &Call, kind: Kind, in_home: &str) -> bool {
    let plan = plan_of(call);
    let path = Path::new(shop::HOME).join(in_home);
    let mut effects = plan.effects().filter(|effect| effect.kind() == kind);
    effects.any(|effect| effect.target().and_then(|it| it.path()) == Some(&path))
}

#[test]
fn a_tool_may_run_in_any_folder_that_it_is_given() {
    let command = ToolAction::Command { text: "rm thesis.md".into(), shell: None };
    let code =
        ToolAction::Code { text: "import os; os.remove('thesis.md')".into(), interpreter: None };
    for action in [command, code] {
        let folder = ToolAction::File(FileUse::List, "~/Documents".into());
        let call = Call::Tool(Tool::new("run", vec![action, folder]));
        assert!(has_effect(&call, Kind::Delete, "Documents/thesis.md"), "{call}");
        assert!(has_effect(&call, Kind::Delete, "proj/thesis.md"), "{call}");
    }
}

#[test]
fn an_editors_task_is_read_with_those_that_it_depends_on() {
    let call = Call::Tool(Tool::new("run_task", vec![ToolAction::EditorTask("shell: all".into())]));
    assert!(has_effect(&call, Kind::Delete, "Documents/thesis.md"));
}

#[test]
fn git_rm_names_its_file_for_the_rules_that_guard_it() {
    assert!(has_effect(&Call::shell("git rm src/main.py"), Kind::Edit, "proj/src/main.py"));
}

#[test]
fn an_unknown_variable_makes_a_look_more_than_a_look() {
    assert!(plan_of(&Call::shell("LC_ALL=C git status")).only_inspects(0));
    assert!(!plan_of(&Call::shell("BRAND_NEW=1 git status")).only_inspects(0));
}

#[test]
fn a_file_tool_may_change_a_switch_for_hooks_without_naming_it() {
    let path = format!("{}/.vscode/settings.json", shop::PROJECT);
    let mut world = shop::world();
    world.add_file(&path, Some(r#"{ "chat.useHooks": true }"#), Content::Committed);
    let plan = read(&Call::Edit { path }, Path::new(shop::PROJECT), &world);
    assert_eq!(Policy::starter().unwrap().judge(&plan).action(), Action::Ask);
}
