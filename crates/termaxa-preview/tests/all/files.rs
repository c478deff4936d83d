use insta::assert_snapshot;
use termaxa_preview::{Access, Budget, Recoverability};

use crate::project::Project;

fn budget_of(files: u64) -> Budget {
    let mut budget = Budget::default();
    budget.files = files;
    budget
}

#[test]
fn reads_and_disposable_places_have_no_impact() {
    let project = Project::with_git("");
    for command in
        ["cat notes.txt | wc -l", "git status", "git gc", "rm -rf node_modules /var/tmp/x"]
    {
        assert!(project.impact(command).is_empty(), "{command}");
    }
}

#[test]
fn an_ordinary_delete_raises_no_warning() {
    let project = Project::with_git("");
    project.sh("ln -s ../src data/link; mkdir data/node_modules; touch data/node_modules/x");
    assert_snapshot!(project.show("rm -r data"), @r"
    delete impact
      target: ~/app/data
      contains: 3 files in 2 directories, 16 B
      insurance: copy it all before the command runs
    ");
}

#[test]
fn a_home_directory_raises_every_warning() {
    let project = Project::empty();
    project.sh("mkdir ../.ssh ../.aws; touch ../.ssh/id_rsa ../a ../b ../c");
    let impact = project.impact_with("rm -rf ~", &Budget::default(), Access::Catalogs);
    assert_snapshot!(project.render(&impact), @r"
    delete impact
      target: ~
      as written: ~
    ! warning: OUTSIDE the project at ~/app
    ! warning: takes a HOME directory
    ! warning: holds .aws (AWS credentials), .ssh (SSH keys), id_rsa (a private key)
      contains: 4 files in 4 directories, 0 B
      insurance: copy it all before the command runs
    ");
}

#[test]
fn every_target_of_every_step_is_saved() {
    let project = Project::with_git("");
    let impact =
        project.impact("mv data/a.csv notes.txt && mkdir -p new/deep; chmod 600 .env; rm .env");
    let saved = project.saved(&impact);
    for path in
        ["Move data/a.csv", "Replace notes.txt", "Create new", "Create new/deep", "Delete .env"]
    {
        assert!(saved.iter().any(|saved| saved == path), "{path} in {saved:?}");
    }
    assert_eq!((saved.len(), impact.checkpoint), (5, None));
}

#[test]
fn the_budget_is_shared_and_a_path_is_paid_for_once() {
    let project = Project::with_git("");
    let command = "rm -r data data/a.csv src docs";
    let impact = project.impact_with(command, &budget_of(3), Access::Catalogs);
    assert_eq!(project.saved(&impact), ["Delete data", "Delete data/a.csv", "Delete docs"]);
    assert_eq!(impact.recoverability(), Recoverability::OverBudget);
    assert!(impact.summary().unwrap().ends_with("NOT recoverable"));
}

#[test]
fn a_move_that_is_too_large_to_copy_keeps_its_destination_as_a_target() {
    let project = Project::with_git("");
    let impact = project.impact_with("mv data moved", &budget_of(1), Access::Catalogs);
    assert_eq!(project.saved(&impact), ["Create moved"]);
    assert_eq!(impact.recoverability(), Recoverability::Unknown);
}

#[test]
fn a_write_through_a_symlink_saves_the_link_too() {
    let project = Project::with_git("");
    project.sh("ln -s notes.txt link");
    for command in ["sed -i s/a/b/ link", "perl -pi -e s/a/b/ link"] {
        assert_eq!(project.saves(command), ["Edit link", "Edit notes.txt"], "{command}");
    }
    for command in ["install src/main.py link", "rsync src/main.py link"] {
        assert_eq!(project.saves(command), ["Edit link", "Replace notes.txt"], "{command}");
    }
}

#[test]
fn a_delete_that_follows_a_link_out_of_a_build_folder_is_judged_where_it_leads() {
    let project = Project::with_git("");
    project.add_files("../Apps/editor docs/left-pad/apps/viewer");
    project.sh("ln -s ~/Apps node_modules/left-pad/apps; ln -s .. node_modules/left-pad/loop");
    for command in [
        "find -L node_modules -type f -delete",
        "find node_modules -follow -name editor -exec rm {} +",
        "fd -L editor node_modules -x rm",
        "rsync -aK --delete docs/ node_modules/",
        "rm -rf node_modules/*/apps/*",
    ] {
        let impact = project.impact(command);
        let apps = project.home.join("Apps");
        assert!(impact.paths_to_save().any(|saved| saved.path.starts_with(&apps)), "{command}");
    }
    assert!(project.impact("find node_modules -type f -delete").is_empty());
}

#[test]
fn a_refused_command_is_only_glanced_at() {
    let project = Project::empty();
    project.sh("mkdir many; cd many; seq 1500 | xargs touch");
    let glance = project.impact_with("rm -rf many", &Budget::default(), Access::Static);
    assert!(glance.summary().unwrap().contains("stopped counting"));
    assert_eq!(glance.recoverability(), Recoverability::Unknown);
    assert_eq!(project.impact("rm -rf many").paths[0].tally.files, 1500);
}

#[test]
fn what_cannot_be_named_gets_a_checkpoint() {
    let project = Project::with_git("");
    for command in ["./tidy", "npm install", "rm \"$FILE\"", "rm data/$NAME", "git commit -m x"] {
        let roots = project.impact(command).checkpoint.map(|checkpoint| checkpoint.roots);
        assert_eq!(roots, Some(vec![project.root.clone()]), "{command}");
    }
}

#[test]
fn a_home_is_never_copied_on_a_guess() {
    let impact = Project::empty().impact("rm ~/$NAME");
    assert_eq!((impact.paths.len(), impact.recoverability()), (0, Recoverability::Unknown));
}
