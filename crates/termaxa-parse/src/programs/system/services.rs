//! The machine's services, schedules, accounts, network, settings and power.

use crate::Word;
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Nothing, Parsed, Reads, RunsCode};
use crate::programs::table::{Command, Does, Opt, Program, program};
use crate::reader::Reader;
use crate::text::listed;

/// Bare, it reports. With an operand that is no known query, it changes something.
const CHANGES_IF_TOLD: Does = Parsed(|reader, command, args| {
    change_if(!args.operands.is_empty(), reader, command, args);
});

const fn queries(options: &'static str) -> (&'static str, Opt) {
    (options, Opt::Instead(Nothing))
}

const fn changes(options: &'static str) -> (&'static str, Opt) {
    (options, Opt::Instead(ChangesSystem))
}

pub(super) const PROGRAMS: &[Program] = &[
    program(
        "reboot shutdown halt poweroff telinit init kexec useradd userdel usermod adduser deluser \
         groupadd groupdel groupmod addgroup delgroup passwd chpasswd gpasswd chsh chfn chage \
         visudo sysadminctl modprobe insmod rmmod setenforce update-rc.d chkconfig update-grub \
         grub-install update-initramfs update-ca-certificates locale-gen at atrm batch \
         iptables-restore dhclient ifup ifdown netplan wg-quick systemsetup",
        ChangesSystem,
    ),
    program("atq getenforce sestatus iptables-save systemd-analyze systemd-detect-virt", Nothing),
    program("systemctl", CHANGES_IF_TOLD)
        .valued("-t -p -n -o -H -M -s --type --property --state --lines --output --host --machine")
        .options(&[queries("--dry-run")])
        .subcommands(&[program(
            "status show cat help is-active is-enabled is-failed is-system-running get-default \
             show-environment list-units list-unit-files list-timers list-sockets list-jobs \
             list-dependencies list-machines list-paths list-automounts",
            Nothing,
        )]),
    program("journalctl", Nothing)
        .options(&[changes("--vacuum-size --vacuum-time --vacuum-files --rotate")]),
    program(
        "loginctl timedatectl hostnamectl localectl resolvectl networkctl coredumpctl supervisorctl",
        CHANGES_IF_TOLD,
    )
    .valued("-c -p")
    .subcommands(&[program(
        "status show list info query tail list-sessions list-users list-timezones list-locales \
         show-user show-session user-status session-status",
        Nothing,
    )]),
    program("service rc-service", Parsed(service)),
    program("pm2", ChangesSystem).subcommands(&[
        program("list ls l status logs show describe info jlist", Nothing),
        program("start", RunsCode),
    ]),
    program("launchctl", CHANGES_IF_TOLD).subcommands(&[program(
        "list print print-disabled blame getenv version help managername manageruid error",
        Nothing,
    )]),
    program("crontab", ChangesSystem).valued("-u").options(&[changes("-r -e"), queries("-l -T")]),
    program("sysctl", Parsed(sysctl)),
    program("nginx", ChangesSystem).options(&[queries("-t -T -v -V")]),
program("apachectl caddy certbot", CHANGES_IF_TOLD).subcommands(&[program("configtest status validate adapt version certificates list-modules", Nothing)]),
program("ldconfig", ChangesSystem).options(&[queries("-p --print-cache")]),
    program("update-alternatives", ChangesSystem).options(&[queries("--list --display --query")]),
    program("iptables ip6tables", ChangesSystem).options(&[queries("-L -S -C --list --list-rules")]),
    program("nft ufw csrutil", CHANGES_IF_TOLD)
        .subcommands(&[program("list status show version", Nothing)]),
    program("firewall-cmd networksetup", Parsed(query_by_option)),
    program("pfctl", Nothing).options(&[changes("-d -e -E -f -F -k")]),
    program("ip route nmcli", Parsed(network)),
    program("ifconfig", Parsed(|reader, command, args| {
        change_if(args.operands.len() > 1, reader, command, args);
    })),
    program("arp", Nothing).options(&[changes("-d -s")]),
    program("defaults gsettings dconf", CHANGES_IF_TOLD).single_dash().subcommands(&[program(
        "read read-type domains find help get dump list list-keys list-schemas list-recursively",
        Nothing,
    )]),
    program("dscl", ChangesSystem).single_dash().options(&[queries("-read -list -search -readall")]),
    program("pmset", ChangesSystem).options(&[queries("-g")]),
    program("nvram", CHANGES_IF_TOLD).options(&[changes("-c")]),
    program("scutil", Nothing).options(&[changes("--set")]),
    program("spctl", ChangesSystem).options(&[queries("-a --assess --status")]),
    program("plutil", Reads).single_dash().valued("-extract -convert").options(&[
        ("-o", Opt::Writes),
        ("-replace -insert -remove", Opt::Instead(Parsed(|reader, _, args| {
            args.operands.last().into_iter().for_each(|file| reader.edit(file));
        }))),
    ]),
];

fn change_if(changes: bool, reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if changes {
        ChangesSystem.report(reader, command, args);
    }
}

fn service(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    change_if(args.operands.len() > 1 && args.operand(1) != "status", reader, command, args);
}

fn sysctl(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let sets = args.operands.iter().any(|setting| setting.text().contains('='));
    change_if(sets || args.has("-w -p --write --load --system"), reader, command, args);
}

fn query_by_option(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let starts = ["list", "get", "query", "info", "state", "show", "zone", "permanent"];
    let options = command.args.iter().filter_map(|word| word.text().strip_prefix('-'));
    let is_query =
        |name: &str| starts.iter().any(|start| name.trim_start_matches('-').starts_with(start));
    change_if(!options.into_iter().all(is_query), reader, command, args);
}

fn network(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let verbs = "add del delete set change replace append flush exec modify mod up down on off \
        connect disconnect reload";
    let is_verb = |word: &Word| listed(verbs, word.text());
    change_if(args.operands.iter().take(3).any(is_verb), reader, command, args);
}
