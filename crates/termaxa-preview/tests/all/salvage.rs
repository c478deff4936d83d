//! What is saved in rebuildable and temp folders.

use insta::assert_snapshot;
use tempfile::TempDir;
use termaxa_parse::FileOp;
use termaxa_preview::{Access, Budget, Dump, ImpactSummary, Recoverability};

use crate::project::Project;

/// A project with an ignored `target` and `vendor`, at its top and in `api`, and these files.
fn built(files: &str) -> Project {
    let project = Project::with_git("");
    project.sh("printf 'target/\\nvendor/\\n' >> .gitignore; git commit -qam ignore");
    project
        .add_files("Cargo.toml api/Cargo.toml composer.json target/debug/app target/debug/app.d");
    project.add_files(files);
    project
}

#[test]
fn keys_and_databases_are_saved_from_a_build_folder() {
    let project =
        built("target/deploy/app-keypair.json target/tmp/dev.sqlite3 target/pg/PG_VERSION");
    let wanted = [
        "Delete target/deploy/app-keypair.json",
        "Delete target/pg",
        "Delete target/tmp/dev.sqlite3",
    ];
    for command in ["rm -rf target", "rm -rf target/*", "find target -type f -delete"] {
        assert_eq!(project.saves(command), wanted, "{command}");
    }
    let impact = project.impact("rm -rf target");
    assert_eq!((impact.summary(), ImpactSummary::of(&impact).destroys), (None, false));
    assert_snapshot!(project.show("rm -rf target/deploy"), @r"
    precautions
      saves: ~/app/target/deploy/app-keypair.json
    ");
}

#[test]
fn a_build_folder_below_the_target_is_searched_too() {
    let project = built("api/target/release/upload.jks api/target/release/api");
    assert_eq!(project.saves("rm -r api"), ["Delete api", "Delete api/target/release/upload.jks"]);
    let saved = project.saves("git clean -fdX");
    assert!(saved.contains(&"Delete api/target/release/upload.jks".to_owned()), "{saved:?}");
}

#[test]
fn a_key_in_a_build_folder_is_saved_beside_a_checkpoint() {
    let project = built("target/deploy/app-keypair.json target/dev.db");
    let key = "Edit target/deploy/app-keypair.json";
    assert_eq!(project.saves("cargo build"), [key]);
    assert_eq!(project.saves("cargo clean"), [key, "Edit target/dev.db"]);
    assert!(project.saves("git clean -fdX").iter().any(|saved| saved.ends_with("keypair.json")));
    assert_eq!(project.saves("git commit -m 'clean up'"), [""; 0]);
}

#[test]
fn a_named_file_is_saved_and_one_that_a_glob_matches_is_not() {
    let project = built("target/report.md target/signing.key");
    assert_eq!(project.saves("echo > target/report.md"), ["Replace target/report.md"]);
    assert_eq!(project.saves("sed -i s/a/b/ target/report.md"), ["Edit target/report.md"]);
    assert_eq!(project.saves("rm target/report.md"), ["Delete target/report.md"]);
    assert_eq!(project.saves("rm target/*.*"), ["Delete target/signing.key"]);
    project.add_files(".git/index.lock");
    for command in ["rm target/debug/*", "touch target/new", "rm .git/index.lock"] {
        assert!(project.impact(command).is_empty(), "{command}");
    }
}

#[test]
fn a_precaution_takes_nothing_from_a_real_target_and_never_asks_for_one_file() {
    let project = built("");
    project.sh("seq 1000 > target/big");
    let mut budget = Budget::default();
    budget.bytes = 3_895;
    let impact = project.impact_with("rm target/big notes.txt", &budget, Access::Catalogs);
    assert_eq!(project.saved(&impact), ["Delete notes.txt"]);
    assert_eq!(impact.recoverability(), Recoverability::Unknown);
}

#[test]
fn a_clone_is_saved_only_if_it_has_work_of_its_own() {
    let project = built("");
    let temp = TempDir::new().unwrap();
    let temp = temp.path().canonicalize().unwrap();
    let cases = [
        ("true", false),
        ("git checkout -q HEAD~1; mkdir node_modules; touch node_modules/a", false),
        ("git commit -q --allow-empty -m fix", true),
        ("git checkout -qb fix; git commit -q --allow-empty -m fix; git checkout -q main", true),
        ("git checkout -q --detach; git commit -q --allow-empty -m fix", true),
        ("echo fix > src/main.py", true),
        ("echo fix > src/main.py; git add -A", true),
        ("echo fix > src/main.py; git stash -q", true),
        ("echo fix > new.md", true),
    ];
    for (number, (work, is_saved)) in cases.into_iter().enumerate() {
        for parent in [project.root.join("vendor"), temp.clone()] {
            let folder = parent.join(number.to_string());
            let clone = folder.join("clone");
            project.sh(&format!("git clone -q . {0}; cd {0}; {work}", clone.display()));
            for target in [&folder, &clone, &clone.join("src")] {
                let impact = project.impact(&format!("rm -rf {}", target.display()));
                let saves_work = impact.paths_to_save().any(|saved| saved.path.starts_with(&clone));
                assert_eq!(saves_work, is_saved, "{work}, in {target:?}");
            }
            let reset = project.impact(&format!("git -C {} reset --hard HEAD~1", clone.display()));
            assert_eq!(reset.checkpoint.is_some(), is_saved, "{work}, reset in {clone:?}");
        }
    }
}

#[test]
fn a_move_out_of_a_build_folder_names_both_ends() {
    let project = built("target/model.pt");
    assert_eq!(
        project.saves("mv target/model.pt docs/"),
        ["Create docs/model.pt", "Move target/model.pt"]
    );
    assert_eq!(
        project.saves("mv target/model.pt target/old.pt"),
        ["Create target/old.pt", "Move target/model.pt"]
    );

    let impact = project.impact("mv target/debug release");
    assert_eq!(project.saved(&impact), ["Create release"]);
    let source = &impact.paths[0];
    assert_eq!((source.op, source.recoverability), (FileOp::Move, Recoverability::Unknown));
}

#[test]
fn every_write_to_sqlite_has_the_database_copied() {
    let project = built("");
    for name in ["app.db", "target/app.db"] {
        let path = project.root.join(name);
        rusqlite::Connection::open(&path).unwrap().execute_batch("CREATE TABLE t (a)").unwrap();
        for command in [
            format!("sqlite3 {name} 'INSERT INTO t VALUES (1)'"),
            format!("sqlite3 {name} '.import rows.csv t'"),
            format!("sqlite3 {name} 'ALTER TABLE t RENAME TO u'"),
            format!("sqlite3 {name} 'PRAGMA user_version = 2'"),
            format!("sqlite3 {name} 'DELETE FROM t'"),
            format!("sqlite3 :memory: \"ATTACH '{name}' AS a; INSERT INTO a.t VALUES (1)\""),
            format!("sqlite3 :memory: \"ATTACH DATABASE '{name}' AS a; UPDATE t SET a = 1\""),
        ] {
            assert_eq!(project.impact(&command).dumps, [Dump::Sqlite(path.clone())], "{command}");
        }
        assert!(project.impact(&format!("sqlite3 {name} 'SELECT * FROM t'")).is_empty());
    }
    let command = "sqlite3 app.db \"SELECT writefile('notes.txt', a) FROM t\"";
    assert_eq!(project.saves(command), ["Replace notes.txt"]);
}
