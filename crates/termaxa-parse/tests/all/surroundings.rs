//! How a reading depends on where a script is, on what git holds, and on how the project was entered.

use termaxa_parse::{Act, Call, Content, Database, Kind, Layout, MemoryWorld, read};

const PROJECT: &str = "/home/dev/proj";

fn deletes_of(command: &str, world: &MemoryWorld) -> Vec<String> {
    let plan = read(&Call::shell(command), PROJECT.as_ref(), world);
    let deletes = plan.effects().filter(|effect| effect.kind() == Kind::Delete);
    deletes.map(|effect| effect.subject()).collect()
}

fn world_with(file: &str, text: &str, content: Content) -> MemoryWorld {
    let mut world = MemoryWorld::new(Layout::new("/home/dev", PROJECT));
    world.add_file(file, Some(text), content);
    world
}

#[test]
fn a_long_script_is_read_unless_a_tool_installed_it() {
    let text = format!("rm -r /data\n{}", "# a comment\n".repeat(3_000));
    for (file, deletes) in [
        ("/home/dev/setup.sh", 1),
        ("/home/dev/.local/bin/tidy", 1),
        ("/srv/jobs/tidy.sh", 1),
        ("/home/dev/.nvm/nvm.sh", 0),
        ("/opt/tool/init.sh", 0),
    ] {
        let world = world_with(file, &text, Content::Unsaved);
        assert_eq!(deletes_of(&format!("sh {file}"), &world).len(), deletes, "{file}");
    }
}

#[test]
fn only_a_script_that_git_holds_may_delete_a_computed_tree() {
    let text = "import os, shutil\nshutil.rmtree(os.environ['OUT'])\n";
    let file = "/home/dev/proj/clean.py";
    let committed = world_with(file, text, Content::Committed);
    assert_eq!(deletes_of("python3 clean.py", &committed), [""; 0]);
    assert_eq!(deletes_of("echo '#' >> clean.py; python3 clean.py", &committed), ["$OUT"]);
    assert_eq!(deletes_of("python3 clean.py", &world_with(file, text, Content::Unsaved)), ["$OUT"]);
}

#[test]
fn cd_leaves_a_linked_project_by_the_link() {
    let mut layout = Layout::new("/home/dev", PROJECT);
    layout.logical_directory = Some("/work/link".into());
    let mut world = MemoryWorld::new(layout);
    assert_eq!(deletes_of("cd .. && rm old", &world), ["/home/dev/old"], "a stale $PWD");
    world.add_symlink("/work/link", PROJECT);
    assert_eq!(deletes_of("cd .. && rm old", &world), ["/work/old"]);
    assert_eq!(deletes_of("sh -c 'cd .. && rm old'", &world), ["/work/old"]);
    assert_eq!(deletes_of("rm ../old", &world), ["/home/dev/old"]);
}

#[test]
fn a_title_in_psql_leads_to_no_other_database() {
    let world = MemoryWorld::new(Layout::new("/home/dev", PROJECT));
    for (command, expected) in [(r"\C report", "shop"), (r"\c report", "report")] {
        let call = Call::shell(format!("psql shop -c '{command}' -c 'DELETE FROM users'"));
        let plan = read(&call, PROJECT.as_ref(), &world);
        let Act::Sql(delete) = &plan.effects().last().unwrap().act else { panic!("{plan:?}") };
        let Database::Postgres { settings, .. } = &delete.database else { panic!("{delete:?}") };
        let (_, name) = settings.iter().find(|(keyword, _)| keyword == "dbname").unwrap();
        assert_eq!(name.known(), Some(expected));
    }
}

#[test]
fn code_is_given_what_it_spells_out_or_globs_outside_the_project() {
    let world = world_with("/home/dev/notes/a.md", "text", Content::Unsaved);
    for (command, expected) in [
        ("prettier --write '/home/dev/notes/**/*.md'", &["/home/dev/notes"][..]),
        (r#"python3 -c "s3.download_file('b', 'k', '../notes/a.md')""#, &["/home/dev/notes/a.md"]),
        (r#"node -e "page.pdf({path: '/home/dev/notes/a.md'})""#, &["/home/dev/notes/a.md"]),
        (r#"python3 -c "print('/home/dev/notes', '/home/dev/missing')""#, &[]),
    ] {
        let plan = read(&Call::shell(command), PROJECT.as_ref(), &world);
        let given: Vec<_> = plan.steps[0].paths_given.iter().map(ToString::to_string).collect();
        assert_eq!(given, expected, "{command}");
    }
}
