//! Kubernetes, Helm and the tools around them.

use super::verbs::BY_VERB;
use super::{ssh, transfer};
use crate::Word;
use crate::programs::args::Args;
use crate::programs::system::services::CHANGES_IF_TOLD;
use crate::programs::table::Does::{
    ChangesSystem, Grammar, Installs, InstallsSystem, Nothing, Parsed, Reveals, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Instead, Writes};
use crate::programs::table::{
    CHANGES_REMOTE, Command, DESTROYS, Program, READS_REMOTE, WIPES, packed, program,
};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("kubectl oc", Grammar(kubectl)),
    program("helm", CHANGES_REMOTE)
        .valued("-n --namespace --kube-context --kubeconfig -f --values --set --version")
        .options(&[("--dry-run -h", Instead(READS_REMOTE))])
        .subcommands(&[
            program(
                "list ls status get history hist show inspect search diff version env help",
                READS_REMOTE,
            ),
            program("template lint package create pull fetch verify unittest", RunsCode),
            program("dependency dep repo", Installs),
            program("plugin", InstallsSystem).subcommands(&[program("list ls", Nothing)]),
            program("uninstall un delete del", DESTROYS),
        ]),
    program("helmfile skaffold tilt", CHANGES_REMOTE)
        .valued("-e --environment -f --file -l -p --profile -n")
        .subcommands(&[
            program("diff template lint list status render diagnose version", RunsCode),
            program("destroy delete down", DESTROYS),
        ]),
    program("kustomize", RunsCode),
    program("kubeadm", BY_VERB).subcommands(&[program("reset", WIPES)]),
    program("stern kubetail", READS_REMOTE),
    program("k9s", CHANGES_REMOTE).options(&[("--readonly", Instead(READS_REMOTE))]),
    program("kubectx kubens", CHANGES_IF_TOLD),
    program("kind k3d minikube k3s k0s microk8s", Unknown).valued("-p --profile").subcommands(&[
        program(
            "create start stop pause unpause status get load build export image kubeconfig config \
             addons enable ip logs service tunnel dashboard mount docker-env profile \
             update-context inspect",
            RunsCode,
        ),
        program("delete reset", DESTROYS),
        program("cluster node registry", RunsCode).subcommands(&[program("delete rm", DESTROYS)]),
        program("kubectl", Parsed(bundled_kubectl)).leading(),
    ]),
    program("eksctl kops", BY_VERB)
        .subcommands(&[program("delete", DESTROYS).subcommands(&[program("cluster", WIPES)])]),
    program("argocd argo flux istioctl linkerd velero", BY_VERB).valued("-n --namespace --context"),
];

const VALUED: &str = "-n --namespace --context --cluster --kubeconfig -s --server --user --token \
    --as --as-group --request-timeout -v --cache-dir --certificate-authority -f --filename -k \
    -l --selector -o --output -c --container -p --patch";

const KUBECTL: Program = program("kubectl", CHANGES_REMOTE)
    .valued(VALUED)
    .options(&[("--dry-run -h", Instead(READS_REMOTE)), ("--profile-output", Writes)])
    .subcommands(&[
        program("get", Parsed(get)),
        program(
            "describe logs top events explain diff wait version cluster-info api-resources \
             api-versions port-forward proxy kustomize completion plugin help options whoami \
             status",
            READS_REMOTE,
        ),
        program("delete", WIPES).valued("--grace-period --timeout"),
        program("apply replace", CHANGES_REMOTE).options(&[
            ("--dry-run", Instead(READS_REMOTE)),
            ("--prune --force", Instead(DESTROYS)),
        ]),
        program("drain", DESTROYS),
        program("rollout", CHANGES_REMOTE).subcommands(&[program("status history", READS_REMOTE)]),
        program("auth", READS_REMOTE).subcommands(&[
            program("can-i whoami", READS_REMOTE),
            program("reconcile", CHANGES_REMOTE),
        ]),
        program("config", ChangesSystem).subcommands(&[
            program("current-context get-contexts get-clusters get-users", Nothing),
            program("view", Nothing).options(&[("--raw --flatten", Instead(Reveals))]),
        ]),
        program("exec rsh", Parsed(exec)),
        program("cp", Parsed(copy)),
    ]);

fn kubectl(reader: &mut Reader<'_>, command: Command<'_>) {
    super::spell_with_options_last(reader, command, VALUED);
    if !command.args.is_empty() {
        packed!(KUBECTL).read(reader, command);
    }
}

/// `minikube kubectl -- …`, and its like.
fn bundled_kubectl(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    kubectl(reader, Command { args: &args.operands, ..command });
}

fn get(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    // Kinds come in lists and with a name or a group: `cm,secrets`, `pod/a secret/b`, `Secret.v1`.
    let mut kinds = args
        .operand(0)
        .split(',')
        .chain(args.operands.iter().map(Word::text).filter(|word| word.contains('/')));
    let is_secret = kinds.any(is_secret_kind);
    let in_full = args.has("--template")
        || args
            .value("-o --output")
            .is_some_and(|format| !matches!(format.text(), "name" | "wide"));
    let does = if is_secret && in_full { Reveals } else { READS_REMOTE };
    does.report(reader, command, args);
}

/// Unlike `scp`, it puts a folder's files straight into the destination.
fn copy(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    transfer::copy(reader, command.name, &args.operands);
    transfer::may_fill_destination(reader, &args.operands);
}

fn is_secret_kind(word: &str) -> bool {
    let kind = word.split(['/', '.']).next().unwrap_or_default();
    kind.eq_ignore_ascii_case("secret") || kind.eq_ignore_ascii_case("secrets")
}

fn exec(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let words = args.operands_after(1);
    // One word with a terminal is a shell or a client, and anything may be typed into that.
    let is_interactive = words.len() == 1 && args.has("-t --tty");
    if words.is_empty() || is_interactive {
        return CHANGES_REMOTE.report(reader, command, args);
    }
    ssh::on_server(reader, command.name, &args.operands[0], |reader| reader.run(words));
}
