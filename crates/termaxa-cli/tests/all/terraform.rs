//! Plans and state against a real OpenTofu, whose `terraform_data` needs no provider.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::scratch::{BINARY, Scratch, can_run};

const CONFIGURATION: &str = r#"
    variable "servers" { default = 2 }
    variable "image" { default = "old" }
    resource "terraform_data" "server" { count = var.servers }
    resource "terraform_data" "disk" { triggers_replace = var.image }
    resource "terraform_data" "label" { input = var.image }
"#;

#[test]
fn an_apply_shows_its_plan_and_insures_the_state() {
    let scratch = Scratch::new();
    if !can_run(scratch.sh("command -v tofu").status == 0, "OpenTofu") {
        return;
    }
    scratch.write("infra/main.tf", CONFIGURATION);
    scratch.sh("cd infra && tofu apply -auto-approve && tofu plan -var servers=1 -var image=new -out saved").ok();
    let state = scratch.read("infra/terraform.tfstate");
    let changing = "TF_VAR_image=new tofu -chdir=infra apply -auto-approve -var servers=1";
    for command in [changing, "cd infra && tofu apply saved"] {
        let text = scratch.judge(command).text;
        for phrase in [
            "1 to add, 1 to change, 2 to destroy",
            "terraform_data.server[1]",
            "terraform_data.disk",
        ] {
            assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
        }
    }
    let text = scratch.termaxa(&["check", changing]).text();
    assert!(text.contains("restores the state, NOT the resources"), "{text}");

    scratch.agent_runs(changing);
    assert_ne!(scratch.read("infra/terraform.tfstate"), state);
    scratch.run(scratch.command(BINARY).arg("undo"), b"y\n").ok();
    assert_eq!(scratch.read("infra/terraform.tfstate"), state);
}

#[test]
fn a_refused_command_starts_no_process() {
    let mut scratch = Scratch::new();
    let marker = scratch.home.join("bin/terraform");
    scratch.write("../bin/terraform", "#!/bin/sh\necho \"$@\" >> \"$HOME/started\"\n");
    fs::set_permissions(&marker, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}/bin:{}", scratch.home.display(), std::env::var("PATH").unwrap());
    scratch.env.push(("PATH".into(), path));

    for refused in
        ["terraform destroy", "terraform apply -destroy", "terraform apply && terraform destroy"]
    {
        assert_eq!(scratch.judge(refused).verdict, "deny");
        scratch.termaxa(&["check", refused]);
    }
    assert_eq!(scratch.read("../started"), None);

    assert_eq!(scratch.judge("terraform apply").verdict, "ask");
    assert_eq!(scratch.read("../started").unwrap(), "plan -json -input=false -lock=false\n");
}
