//! Infrastructure as code other than Terraform, and local virtual machines.

use super::ssh;
use super::verbs::BY_VERB;
use crate::Word;
use crate::programs::args::Args;
use crate::programs::table::Does::{Installs, Nothing, Parsed, Reveals, RunsCode, Unknown};
use crate::programs::table::Opt::{Directory, Instead, Writes};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, WIPES, program,
};
use crate::reader::Reader;
use crate::text::listed;

pub(super) const PROGRAMS: &[Program] = &[
    program("pulumi", BY_VERB)
        .valued("-s --stack --color")
        .options(&[
            ("-C --cwd", Directory),
            ("--preview-only", Instead(RunsCode)),
            ("--show-secrets", Instead(Reveals)),
        ])
        .subcommands(&[
            program("destroy down dn", WIPES),
            program("preview pre new install about", RunsCode),
            program("stack", BY_VERB).subcommands(&[
                program("output graph", READS_REMOTE),
                program("export", READS_REMOTE).options(&[("--file", Writes)]),
                program("select", RunsCode),
            ]),
        ]),
    program("cdk cdktf sst serverless sls sam", BY_VERB)
        .valued("--profile -a --app -c --context -s --stage -r --region")
        .subcommands(&[
            program("destroy remove delete", WIPES),
            program(
                "synth synthesize diff init build package print local offline doctor context",
                RunsCode,
            ),
            program("watch dev", CHANGES_REMOTE),
            program("invoke", CHANGES_REMOTE).subcommands(&[program("local", RunsCode)]),
        ]),
    program("ansible-playbook ansible-pull", CHANGES_REMOTE).valued(ANSIBLE_VALUED).options(&[(
        "-C --check --syntax-check --list-tasks --list-hosts --list-tags",
        Instead(RunsCode),
    )]),
    program("ansible", Parsed(ad_hoc))
        .valued(ANSIBLE_VALUED)
        .options(&[("-C --check --list-hosts", Instead(READS_REMOTE))]),
    program("ansible-inventory ansible-doc ansible-config", Nothing),
    program("ansible-galaxy", Installs).subcommands(&[program("collection role", Installs)
        .subcommands(&[program("publish import delete", CHANGES_REMOTE)])]),
    program("ansible-vault", Unknown).subcommands(&[
        program("create edit encrypt encrypt_string rekey", RunsCode),
        program("view decrypt", Reveals),
    ]),
    program("packer", CHANGES_REMOTE)
        .subcommands(&[program("init fmt validate inspect version", RunsCode)]),
    program("aws-nuke", READS_REMOTE).options(&[("--no-dry-run", Instead(WIPES))]),
    program("cloud-nuke", WIPES).options(&[("--dry-run", Instead(READS_REMOTE))]),
    program("virsh lxc incus tailscale", BY_VERB).valued("-c --connect"),
    program("nomad consul etcdctl", BY_VERB).single_dash(),
    program("vagrant multipass limactl colima orb", Unknown).subcommands(&[
        program(
            "up start launch create init halt stop suspend resume reload restart provision status \
             global-status list ls info find validate ssh-config port mount umount",
            RunsCode,
        ),
        program("destroy delete remove rm purge prune factory-reset", DESTROYS),
        program("box snapshot disk", Unknown).subcommands(&[
            program("list ls add create save update outdated", RunsCode),
            program("remove delete prune restore pop apply", DESTROYS),
        ]),
        program("ssh", Parsed(virtual_machine_shell)).valued("-c --command"),
    ]),
];

const ANSIBLE_VALUED: &str = "-i --inventory -m --module-name -a --args -e --extra-vars -u --user \
    -l --limit -t --tags -f --forks";

fn virtual_machine_shell(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let machine = Word::new(command.name);
    match args.value("-c --command") {
        Some(line) => ssh::run_on_server(reader, command.name, &machine, line.text()),
        None => ssh::login(reader, command.name, &machine),
    }
}

/// `ansible HOSTS -m MODULE -a ARGS` runs one module, with no playbook.
fn ad_hoc(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let Some(hosts) = args.operands.first() else { return };
    let module = args.value("-m --module-name").map_or("command", Word::text);
    let module = module.trim_start_matches("ansible.builtin.");
    if listed("command shell raw", module)
        && let Some(line) = args.value("-a --args")
    {
        ssh::run_on_server(reader, command.name, hosts, line.text());
    } else if listed("ping setup stat debug", module) {
        READS_REMOTE.report(reader, command, args);
    } else {
        CHANGES_REMOTE.report(reader, command, args);
    }
}
