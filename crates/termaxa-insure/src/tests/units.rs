//! Databases and repositories come back whole or not at all, and never under a running program.

use super::bench::Bench;
use crate::{Obstacle, Selection};

const ROWS: &str = "select group_concat(x) from t";

#[test]
fn an_open_database_is_restored_through_sqlite() {
    for script in [
        "sqlite3 app.db 'delete from t'",
        "sqlite3 app.db 'delete from t; vacuum; pragma wal_checkpoint(truncate)'",
    ] {
        let bench = Bench::new("");
        let mut server = bench.start_database();
        server.query("insert into t values('first') returning x");
        assert_eq!(bench.rollback(&bench.run_opaque(script).backup), [], "{script}");
        assert_eq!(server.query(ROWS), "first");
        assert_eq!(server.query("insert into t values('second'); pragma integrity_check"), "ok");
    }
}

#[test]
fn later_rows_are_a_conflict_until_it_is_forced() {
    let bench = Bench::new("echo a > a");
    let mut server = bench.start_database();
    server.query("insert into t values('first') returning x");
    let backup = bench.run_opaque("rm a; sqlite3 app.db 'delete from t'").backup;
    server.query("insert into t values('later') returning x");
    assert_eq!(bench.rollback(&backup), [("the database app.db".to_owned(), Obstacle::LaterWork)]);
    assert_eq!((bench.sh("cat a"), server.query(ROWS)), ("a".into(), "later".into()));
    assert_eq!(bench.force(&backup), []);
    assert_eq!(server.query(ROWS), "first");
    bench.undo().unwrap();
    assert_eq!(server.query(ROWS), "later");
}

#[test]
fn closing_a_database_is_no_later_work() {
    let bench = Bench::new("");
    let mut server = bench.start_database();
    server.query("insert into t values('first') returning x");
    let backup = bench.run_opaque("sqlite3 app.db 'delete from t'").backup;
    drop(server);
    bench.sh("sqlite3 app.db 'pragma wal_checkpoint'; test ! -e app.db-wal");
    assert_eq!(bench.rollback(&backup), []);
    assert_eq!(bench.sh(&format!("sqlite3 app.db '{ROWS}'")), "first");
}

#[test]
fn a_database_that_is_named_is_saved_with_its_log() {
    for command in ["rm app.db", "rm app.db-wal", "mv app.db old.db", "echo > app.db"] {
        let bench = Bench::new("");
        bench.start_database().query("insert into t values('first') returning x");
        let backup = bench.run(command).backup;
        assert_eq!(bench.rollback(&backup), [], "{command}");
        assert_eq!(bench.sh(&format!("sqlite3 app.db '{ROWS}'")), "first", "{command}");
    }
}

#[test]
fn a_closed_database_comes_back_byte_for_byte() {
    let bench = Bench::new("sqlite3 app.db 'create table t(x); insert into t values(1)'");
    let before = bench.picture();
    assert_eq!(
        bench
            .rollback(&bench.run("./opaque 2> /dev/null || sqlite3 app.db 'delete from t'").backup),
        []
    );
    assert_eq!(bench.picture(), before);
}

#[test]
fn a_deleted_database_is_not_put_back_under_its_server() {
    let bench = Bench::new("");
    let _server = bench.start_database();
    let leftovers = bench.force(&bench.run("rm app.db").backup);
    assert!(
        matches!(&leftovers[..], [(name, Obstacle::InUse(_))] if name == "app.db"),
        "{leftovers:?}"
    );
}

#[test]
fn a_folder_of_state_is_whole_or_untouched() {
    for (folder, setup) in [
        (".jj", "mkdir .jj"),
        (".hg", "mkdir .hg"),
        ("pgdata", "mkdir -p pgdata/global; touch pgdata/PG_VERSION"),
        ("mysql", "mkdir mysql; touch mysql/ibdata1"),
    ] {
        for later in ["echo later > three", "rm two", "echo later > unchanged"] {
            let bench = Bench::new(&format!(
                "{setup}; echo a > a; cd {folder}; echo 1 > one; echo 0 > unchanged"
            ));
            let before = bench.picture();
            let backup =
                bench.run_opaque(&format!("rm a; cd {folder}; echo 2 | tee one two")).backup;
            let list = format!("cd {folder}; grep -r . . | sort");
            let with_later_work = bench.sh(&format!("(cd {folder}; {later}); {list}"));
            if later != "rm two" {
                assert_eq!(
                    bench.rollback(&backup),
                    [(format!("{folder}/"), Obstacle::LaterWork)],
                    "{later}"
                );
                assert_eq!((bench.sh("cat a"), bench.sh(&list)), ("a".into(), with_later_work));
            }
            assert_eq!(bench.force(&backup), []);
            assert_eq!(bench.picture(), before, "{folder}, {later}");
        }
    }
}

#[test]
fn a_running_servers_folder_is_left_even_when_forced() {
    let bench = Bench::new("mkdir -p pgdata/global; echo 1 | tee pgdata/{PG_VERSION,heap}");
    let server = bench.start("echo $$ > pgdata/postmaster.pid; echo ready; exec sleep 60");
    let backup = bench.run_opaque("echo 2 > pgdata/heap").backup;
    assert!(matches!(&bench.force(&backup)[..], [(_, Obstacle::InUse(_))]));
    drop(server);
    assert_eq!((bench.force(&backup), bench.sh("cat pgdata/heap")), (vec![], "1".into()));
}

#[test]
fn choosing_one_file_of_a_unit_restores_all_of_it() {
    let bench = Bench::new("mkdir .hg; echo 1 | tee a .hg/{one,two}");
    let backup = bench.run_opaque("echo 2 | tee a .hg/{one,two}").backup;
    let selection =
        Selection { paths: vec![bench.project.join(".hg/one")], ..Selection::default() };
    bench.store.plan_rollback(&backup, &selection).unwrap().apply().unwrap();
    assert_eq!(bench.sh("cat a .hg/one .hg/two"), "2\n1\n1");
}

#[test]
fn a_unit_that_changes_after_the_plan_is_not_torn() {
    let bench = Bench::new("mkdir .hg; echo 1 | tee .hg/{one,two}");
    let restore = bench.plan(&bench.run_opaque("echo 2 | tee .hg/{one,two}").backup);
    bench.sh("echo later > .hg/two");
    assert!(matches!(restore.apply(), Err(crate::Error::Overtaken(_))));
    assert_eq!(bench.sh("cat .hg/one"), "2");
}

#[test]
fn a_file_whose_log_cannot_be_looked_up_is_no_database() {
    let name = "n".repeat(255);
    let bench = Bench::new(&format!("seq 9 > {name}"));
    let backup = bench.run_opaque(&format!("sed 1d {name} > t; mv t {name}")).backup;
    bench.sh(&format!("echo 10 >> {name}"));
    assert_eq!(bench.rollback(&backup), []);
    assert_eq!(bench.sh(&format!("cat {name}")), bench.sh("seq 10"));
}

#[test]
fn a_dirstate_is_later_work_only_if_it_says_something_else() {
    let write = |parent: u8, state: char, time: u8| {
        format!(r"printf '%040d{state}%012d\0\0\0\1a' {parent} {time} > .hg/dirstate")
    };
    for (later, is_work) in
        [(write(2, 'n', 7), false), (write(3, 'n', 0), true), (write(2, 'r', 0), true)]
    {
        let bench = Bench::new(&format!("mkdir .hg; {}", write(1, 'n', 0)));
        let before = bench.picture();
        let backup = bench.run_opaque(&write(2, 'n', 0)).backup;
        bench.sh(&later);
        assert_eq!(bench.rollback(&backup).len(), usize::from(is_work), "{later}");
        assert_eq!(bench.picture() != before, is_work, "{later}");
    }
}

#[test]
fn an_open_database_gets_its_mode_back() {
    for script in ["chmod 666 app.db", "chmod 666 app.db; sqlite3 app.db 'delete from t'"] {
        let bench = Bench::new("");
        let mut server = bench.start_database();
        server.query("insert into t values('first') returning x");
        bench.sh("chmod 600 app.db");
        let mode = || bench.sh("ls -l app.db | cut -c2-10");
        assert_eq!(bench.force(&bench.run_opaque(script).backup), [], "{script}");
        assert_eq!((mode(), server.query(ROWS)), ("rw-------".into(), "first".into()), "{script}");
        bench.undo().unwrap();
        assert_eq!(mode(), "rw-rw-rw-", "{script}");
    }
}
