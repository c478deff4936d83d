//! The promises of `docs/embedding.md`. The CLI's tests hold `check` against the binary.

use termaxa_policy::{
    Action, Call, CheckError, DiskWorld, Kind, Layout, MemoryWorld, Policy, check, read,
};

#[test]
fn the_pages_tool_is_the_example_that_is_compiled() {
    let page = include_str!("../../../../docs/embedding.md").replace('\r', "");
    let example = include_str!("../../examples/embed.rs").replace('\r', "");
    assert!(page.contains(&example[example.find("use ").unwrap()..]));
}

#[test]
fn a_relative_folder_is_where_the_process_is() {
    let here = std::path::Path::new(".");
    let plan = read(&Call::shell("touch new"), here, &DiskWorld::around(here));
    assert_eq!(Policy::starter().unwrap().judge(&plan).action(), Action::Allow);
    assert!(matches!(check("ls", "no such folder"), Err(CheckError::Folder { .. })));
}

#[test]
fn a_verdict_serialises_with_no_secret_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let call = Call::shell("ls && TOKEN=Zq81xK4m git push --force");
    let plan = read(&call, folder.path(), &DiskWorld::around(folder.path()));
    let json = serde_json::to_value(Policy::starter().unwrap().judge(&plan)).unwrap();
    assert_eq!(
        [&json["decision"], &json["rule"], &json["rulings"][0]["decision"]],
        ["deny", "force-push", "allow"]
    );
    assert!(json["reason"].as_str().unwrap().contains("TOKEN=[redacted]"), "{json}");
    assert!(!json.to_string().contains("Zq81"), "{json}");
}

#[test]
fn only_a_grammar_that_is_left_out_is_unreadable() {
    let world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/proj"));
    for (is_built, command) in [
        (true, "rm -r src"),
        (cfg!(feature = "python"), "python3 -c 'import shutil; shutil.rmtree(\"src\")'"),
        (cfg!(feature = "javascript"), "node -e 'require(\"fs\").rmSync(\"src\")'"),
        (cfg!(feature = "powershell"), "pwsh -Command 'Remove-Item src'"),
        (cfg!(feature = "sql"), "psql -c 'drop table users'"),
    ] {
        let plan = read(&Call::shell(command), "/home/dev/proj".as_ref(), &world);
        let is_unreadable = plan.effects().any(|effect| effect.kind() == Kind::Unreadable);
        assert_eq!(is_unreadable, !is_built, "{command}");
    }
}
