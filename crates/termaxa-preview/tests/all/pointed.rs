//! What is saved outside the project when opaque code is pointed at it.

use termaxa_preview::{Access, Budget, Recoverability};

use crate::project::Project;

fn with_neighbours() -> Project {
    let project = Project::with_git("");
    project.add_files(
        "../Documents/thesis.md ../.cache/pip/a ../bin/tool ../jdk/bin/java ../jdk/lib/a \
        ../env/pyvenv.cfg ../env/lib/a",
    );
    project
}

/// The checkpoint's roots besides the project, and then the targets, from the home directory.
fn covered(project: &Project, command: &str) -> Vec<String> {
    let impact = project.impact(command);
    let roots = impact.checkpoint.iter().flat_map(|checkpoint| &checkpoint.roots).skip(1);
    let paths = roots.chain(impact.paths_to_save().map(|saved| &saved.path));
    paths.map(|path| path.strip_prefix(&project.home).unwrap().display().to_string()).collect()
}

#[test]
fn a_path_is_covered_however_it_is_handed_over() {
    let project = with_neighbours();
    project.sh("echo 'sorter ~/Documents' > sort.sh");
    for command in [
        "./tidy ~/Documents",
        "./tidy ../Documents/",
        "./tidy --dir=~/Documents",
        "./tidy -d../Documents",
        "./tidy --dirs src,../Documents",
        "DIR=~/Documents ./tidy",
        "export DIR=~/Documents; env npm run tidy",
        "make tidy DIR=../Documents",
        "python3 tidy.py ~/Documents ~/Documents/thesis.md",
        "cargo run -- ~/Documents",
        "sorter ~/Documents",
        "sh sort.sh",
    ] {
        assert_eq!(covered(&project, command), ["Documents"], "{command}");
    }
    assert_eq!(covered(&project, "./tidy ~/Documents/thesis.md"), ["Documents/thesis.md"]);
    project.sh("ln -s ../Documents papers");
    assert_eq!(covered(&project, "./tidy papers"), ["Documents"]);
}

#[test]
fn homes_programs_system_folders_and_caches_are_left_alone() {
    let project = with_neighbours();
    for command in [
        "./tidy ~ .. / /etc /usr/bin/env /dev/null /tmp",
        "./tidy ~/.cache/pip ~/bin/tool ~/env/lib ~/missing",
        "JAVA_HOME=~/jdk PYTHONPATH=~/Documents ./tidy",
        "ssh host ./tidy ../Documents",
        "ls ~/Documents; ./tidy",
    ] {
        assert_eq!(covered(&project, command), [""; 0], "{command}");
    }
}

#[test]
fn what_is_too_large_is_named_and_does_not_ask() {
    let project = with_neighbours();
    let mut budget = Budget::default();
    budget.bytes = 4;
    let impact = project.impact_with("./tidy ~/Documents", &budget, Access::Catalogs);
    assert!(impact.uninsured[0].name.ends_with("/Documents"));
    assert_eq!(impact.recoverability(), Recoverability::Unknown);
    assert_eq!(impact.checkpoint.unwrap().roots, [project.root.as_path()]);
}
