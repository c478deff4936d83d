//! The machine's services, schedules, accounts, network, settings and power.

use crate::Word;
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Nothing, Parsed, Reads, RunsCode};
use crate::programs::table::{Command, Does, Opt, Program, harmless, program};
use crate::reader::Reader;
use crate::text::listed;

/// Bare, it reports. With an operand that is no known query, it changes something.
pub(in crate::programs) const CHANGES_IF_TOLD: Does = Parsed(|reader, command, args| {
    if !args.operands.is_empty() {
        ChangesSystem.report(reader, command, args);
    }
});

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
        .options(&[harmless("--dry-run")])
        .subcommands(&[program(
            "status show cat help is-active is-enabled is-failed is-system-running get-default \
             show-environment list-units list-unit-files list-timers list-sockets list-jobs \
             list-dependencies list-machines list-paths list-automounts",
            Nothing,
        )]),
    program("journalctl", Nothing)
        .options(&[changes("--vacuum-size --vacuum-time --vacuum-files --rotate"), ("--cursor-file", Opt::Writes)]),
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
    program("launchctl", CHANGES_IF_TOLD).subcommands(&[
        program(
            "list print print-disabled blame getenv version help managername manageruid error",
            Nothing,
        ),
        program("asuser bsexec", Does::Wraps(1)),
    ]),
    program("crontab", ChangesSystem).valued("-u").options(&[changes("-r -e"), harmless("-l -T")]),
    program("sysctl", Parsed(sysctl)),
    program("nginx", ChangesSystem).options(&[harmless("-t -T -v -V")]),
    program("apachectl caddy certbot", CHANGES_IF_TOLD).subcommands(&[program(
        "configtest status validate adapt version certificates list-modules",
        Nothing,
    )]),
    program("ldconfig", ChangesSystem).options(&[harmless("-p --print-cache")]),
    program("update-alternatives", ChangesSystem).options(&[harmless("--list --display --query")]),
    program("iptables ip6tables", ChangesSystem).options(&[harmless("-L -S -C --list --list-rules")]),
    program("nft ufw csrutil", CHANGES_IF_TOLD)
        .subcommands(&[program("list status show version", Nothing)]),
    program("firewall-cmd networksetup", Parsed(query_by_option)),
    program("pfctl", Nothing).options(&[changes("-d -e -E -f -F -k")]),
    program("ip route nmcli", Parsed(network)),
    program("ifconfig", Parsed(ifconfig)),
    program("arp", Nothing).options(&[changes("-d -s")]),
    program("defaults gsettings dconf", CHANGES_IF_TOLD).single_dash().subcommands(&[program(
        "read read-type domains find help get dump list list-keys list-schemas list-recursively",
        Nothing,
    )]),
    program("dscl", ChangesSystem).single_dash().options(&[harmless("-read -list -search -readall")]),
    program("pmset", ChangesSystem).options(&[harmless("-g")]),
    program("nvram", CHANGES_IF_TOLD).options(&[changes("-c")]),
    program("scutil", Nothing).options(&[changes("--set")]),
    program("spctl", ChangesSystem).options(&[harmless("-a --assess --status")]),
    program("plutil", Parsed(plutil)).single_dash().valued("-extract -convert").options(&[
        ("-o", Opt::Writes),
        ("-replace -insert -remove", Opt::Instead(Parsed(edit_property_list))),
    ]),
    program("PlistBuddy", Parsed(plist_buddy)).valued("-c"),
];

/// With no `-o`, a conversion replaces its file. So does an extraction, unless it is `raw`.
fn plutil(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let extracts = args.has("-extract") && args.operand(0) != "raw";
    if args.has("-o") || !(extracts || args.has("-convert")) {
        return Reads.report(reader, command, args);
    }
    for file in args.files_after(if extracts { 1 } else { 0 }) {
        if extracts { reader.write(file, None) } else { reader.edit(file) }
    }
}

fn plist_buddy(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let only_prints = args.has("-c")
        && args.values("-c").all(|line| line.text().to_lowercase().starts_with("print"));
    let does = if only_prints { Reads } else { Does::Edits };
    does.report(reader, command, args);
}

fn service(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.len() > 1 && args.operand(1) != "status" {
        ChangesSystem.report(reader, command, args);
    }
}

fn sysctl(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let assigns = args.operands.iter().any(|setting| setting.text().contains('='));
    if assigns || args.has("-w -p --write --load --system") {
        ChangesSystem.report(reader, command, args);
    }
}

/// For programs whose commands are options, such as `--list-all` and `-getinfo`.
fn query_by_option(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let mut options = command.args.iter().filter(|word| word.text().starts_with('-'));
    if !options.all(is_query_option) {
        ChangesSystem.report(reader, command, args);
    }
}

fn is_query_option(option: &Word) -> bool {
    let name = option.text().trim_start_matches('-');
    let starts = ["list", "get", "query", "info", "state", "show", "zone", "permanent"];
    starts.iter().any(|start| name.starts_with(start))
}

/// The verb follows one or two nouns, as in `ip link set` and `nmcli device wifi connect`.
fn network(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let verbs = "add del delete set change replace append flush exec modify mod up down on off \
        connect disconnect reload";
    // After `show`, the same words only choose what is shown: `ip link show up`.
    let mut words = args.operands.iter().take(3).take_while(|it| !listed("show list", it.text()));
    if words.any(|word| listed(verbs, word.text())) {
        ChangesSystem.report(reader, command, args);
    }
}

/// With only an interface's name, it reports on that interface.
fn ifconfig(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    if args.operands.len() > 1 {
        ChangesSystem.report(reader, command, args);
    }
}

fn edit_property_list(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    if let Some(file) = args.operands.last() {
        reader.edit(file);
    }
}
