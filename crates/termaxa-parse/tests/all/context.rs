//! Signals, other spellings and the details of a Terraform apply.

use termaxa_parse::{Act, Call, Content, Layout, MemoryWorld, Plan, read};

fn plan_with(files: &[(&str, &str)], command: &str) -> Plan {
    let mut world = MemoryWorld::new(Layout::new("/home", "/home/p"));
    world.set_branches(&["main"]);
    for (name, text) in files {
        world.add_file(format!("/home/p/{name}"), Some(text), Content::Committed);
    }
    read(&Call::shell(command), "/home/p".as_ref(), &world)
}

#[test]
fn signals_name_only_what_matters() {
    let cases: &[(&str, &[&str])] = &[
        ("git status; tail -f products.log; kubectl -n prod get pods", &[]),
        ("git push --force origin main", &["current branch: main", "destructive flag: --force"]),
        ("git push origin fix-prod-login", &["current branch: main"]),
        ("rm -rf src", &["destructive flag: -rf"]),
        ("kubectl --context prod-eu apply -f app.yml", &["production target: prod-eu"]),
        ("AWS_PROFILE=prod aws s3 rm s3://a/b", &["production target: AWS_PROFILE=prod"]),
        ("gh pr create --title prod", &[]),
        (
            "curl -d x 'https://me:pw@prod.example.com/a?key=k'",
            &["production target: prod.example.com/a"],
        ),
    ];
    for (command, expected) in cases {
        let signals: Vec<_> =
            plan_with(&[], command).signals.iter().map(ToString::to_string).collect();
        assert_eq!(signals, *expected, "{command}");
    }
}

#[test]
fn global_options_are_also_spelt_last() {
    for (command, spelling) in [
        ("kubectl -n shop delete pod a", "kubectl delete pod a -n shop"),
        ("tofu -chdir=infra destroy", "tofu destroy -chdir=infra"),
        ("docker --context a system prune", "docker system prune --context a"),
    ] {
        assert!(
            plan_with(&[], command).steps[0].spellings.contains(&spelling.to_owned()),
            "{command}"
        );
    }
}

#[test]
fn an_apply_keeps_what_shapes_its_plan() {
    let plan = plan_with(&[], "terraform -chdir=infra apply -auto-approve -var a=1 -target=b.c");
    let Act::Apply(apply) = &plan.steps[0].effects[0].act else { panic!("{plan:?}") };
    let options: Vec<_> = apply.options.iter().map(ToString::to_string).collect();
    assert_eq!(options, ["-var=a=1", "-target=b.c"]);
    assert_eq!(apply.directory.to_string().replace('\\', "/"), "/home/p/infra");
}

#[test]
fn a_makefile_that_explodes_is_still_read_to_its_end() {
    let doubling: String =
        (0..60).map(|n| format!("V{} := $(V{n})$(V{n})$(V{n})\n", n + 1)).collect();
    let makefile =
        format!("V0 = x\nLOOP = $(LOOP) $(LOOP)\n{doubling}all: all\n\trm -r src $(LOOP)\n");
    let plan = plan_with(&[("Makefile", &makefile)], "make");
    assert!(
        plan.effects()
            .any(|effect| effect.to_string().replace('\\', "/").starts_with("delete /home/p/src"))
    );
}
