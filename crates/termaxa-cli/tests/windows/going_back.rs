//! What a call destroys comes back, with all that is peculiar to Windows in the way.

use std::os::windows::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{fs, io};

use crate::scratch::Scratch;

/// A command that the gate cannot read, and so runs under a checkpoint.
const OPAQUE: &str = "cargo test";

#[test]
fn a_delete_is_undone_in_the_spelling_of_each_shell() {
    let scratch = Scratch::new();
    scratch.termaxa(&["init", "--claude-code"]).ok();
    for (tool, command) in [
        ("Bash", r#"cd "</PROJECT>" && rm drafts/*.txt"#),
        ("PowerShell", r"Get-ChildItem '<project>\DRAFTS' -Filter *.txt | Remove-Item"),
        ("Bash", r#"cmd //c 'del /q "<PROJECT>\drafts\*.txt"'"#),
    ] {
        let verdict = scratch.agent_runs(tool, command, || {
            scratch.cmd(r"del /q drafts\*.txt", "").ok();
        });
        assert_eq!((verdict, scratch.read("drafts/1.txt")), ("ask", None), "{command}");
        scratch.undo();
        assert_eq!(scratch.read("drafts/2.txt").unwrap(), "the only copy of drafts/2.txt\r\n");
    }
}

#[test]
fn a_rename_to_another_case_is_undone() {
    let scratch = Scratch::new();
    scratch.agent_runs("Bash", OPAQUE, || {
        for (old, new) in [("todo.txt", "TODO.txt"), ("docs", "Docs")] {
            fs::rename(scratch.project.join(old), scratch.project.join("aside")).unwrap();
            fs::rename(scratch.project.join("aside"), scratch.project.join(new)).unwrap();
        }
    });
    scratch.undo();
    let entries = fs::read_dir(&scratch.project).unwrap();
    let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    assert!(names.contains(&"todo.txt".into()) && names.contains(&"docs".into()), "{names:?}");
    assert!(scratch.read("docs/notes.md").is_some());
}

#[test]
fn a_known_target_that_is_replaced_in_another_case_gets_its_name_back() {
    let scratch = Scratch::new();
    scratch.agent_runs("Bash", "rm todo.txt && echo new > TODO.txt", || {
        fs::remove_file(scratch.project.join("todo.txt")).unwrap();
        scratch.write("TODO.txt", "new\n");
    });
    scratch.undo();
    let mut entries = fs::read_dir(&scratch.project).unwrap();
    assert!(entries.any(|entry| entry.unwrap().file_name() == "todo.txt"));
    assert_eq!(scratch.read("todo.txt").unwrap(), "the only copy of todo.txt\r\n");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_in_the_next_checkpoint() {
    let scratch = Scratch::new();
    scratch.write("todo.txt", "");
    let file = scratch.project.join("todo.txt");
    let rewrite = |text: &str| {
        let modified = file.metadata().unwrap().modified().unwrap();
        fs::write(&file, text).unwrap();
        fs::File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
    };
    rewrite("older");
    // The latest files are read again whatever their times say, so others take that place.
    for number in 0..40 {
        scratch.write(&format!("drafts/later{number}.txt"), "x");
    }
    sleep(Duration::from_millis(100));
    scratch.agent_runs("Bash", OPAQUE, || {});
    rewrite("newer");
    scratch.agent_runs("Bash", OPAQUE, || fs::remove_file(&file).unwrap());
    scratch.undo();
    assert_eq!(scratch.read("todo.txt").unwrap(), "newer");
}

#[test]
fn a_read_only_file_is_restored_over() {
    let scratch = Scratch::new();
    scratch.cmd("attrib +r todo.txt", "").ok();
    scratch.agent_runs("Bash", OPAQUE, || {
        scratch.cmd("attrib -r todo.txt", "").ok();
        scratch.write("todo.txt", "the agent's");
        scratch.cmd("attrib +r todo.txt", "").ok();
    });
    scratch.undo();
    assert!(scratch.read("todo.txt").unwrap().starts_with("the only copy"));
    assert!(scratch.project.join("todo.txt").metadata().unwrap().permissions().readonly());
}

#[test]
fn names_that_only_git_bash_can_make_are_saved_and_spoil_nothing() {
    let scratch = Scratch::new();
    let literal = |name| PathBuf::from(format!(r"\\?\{}\{name}", scratch.project.display()));
    for name in ["nul", "notes."] {
        fs::write(literal(name), name).unwrap();
    }
    scratch.agent_runs("Bash", OPAQUE, || {
        for name in ["nul", "notes.", "todo.txt"] {
            fs::remove_file(literal(name)).unwrap();
        }
    });
    scratch.undo();
    assert!(scratch.read("todo.txt").is_some());
    for name in ["nul", "notes."] {
        assert_eq!(fs::read_to_string(literal(name)).unwrap(), name);
    }
}

#[test]
fn a_file_that_is_held_open_is_named_and_comes_back_later() -> io::Result<()> {
    const SHARE_READING: u32 = 1;
    let scratch = Scratch::new();
    scratch.agent_runs("Bash", OPAQUE, || scratch.write("todo.txt", "the agent's"));
    let file = scratch.project.join("todo.txt");
    let held = fs::File::options().read(true).share_mode(SHARE_READING).open(file)?;
    let refused = scratch.termaxa(&["undo", "--yes"]);
    assert!(refused.text().contains("another program"), "{refused:?}");
    drop(held);
    scratch.undo();
    assert!(scratch.read("todo.txt").unwrap().starts_with("the only copy"));
    Ok(())
}

#[test]
fn what_is_saved_while_an_ask_waits_comes_back() {
    let scratch = Scratch::new();
    // The hook's output is read to its end, so this also shows that the watcher does not hold it.
    let verdict = scratch.agent_runs("PowerShell", "Remove-Item todo.txt", || {
        scratch.write("todo.txt", "saved late");
        let saved = Instant::now();
        while scratch.termaxa(&["backups", "--json"]).text().lines().count() < 2 {
            assert!(saved.elapsed() < Duration::from_secs(60), "the watcher took no copy");
            sleep(Duration::from_millis(300));
        }
        sleep(Duration::from_secs(3));
        fs::remove_file(scratch.project.join("todo.txt")).unwrap();
    });
    assert_eq!(verdict, "ask");
    scratch.undo();
    assert_eq!(scratch.read("todo.txt").unwrap(), "saved late");
}
