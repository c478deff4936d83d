//! Programs that make, use and store keys.

use crate::programs::args::Args;
use crate::programs::output::print_unknown_name;
use crate::programs::table::Does::{ChangesSystem, Grammar, Nothing, Parsed, Reads, Reveals};
use crate::programs::table::{Command, Opt, Program, WIPES, program};
use crate::programs::words::with_suffix;
use crate::reader::Reader;
use crate::text::host_of;
use crate::{Act, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("ssh-keygen", Parsed(ssh_keygen))
        .valued("-a -b -C -E -f -F -I -m -n -N -O -P -R -s -t -V -Y"),
    program("ssh-add", Nothing).options(&[("-d -D -x", Opt::Instead(ChangesSystem))]),
    program("ssh-keyscan", Nothing),
    program("openssl", Grammar(openssl)),
    program("gpg", Parsed(gpg)).valued("-r -u --recipient --local-user --keyserver --homedir").options(&[
        ("-o --output --status-file", Opt::Writes),
        ("--log-file --logger-file", Opt::Appends),
        (
            "--delete-secret-key --delete-secret-keys --delete-secret-and-public-key \
             --delete-secret-and-public-keys",
            Opt::Instead(WIPES),
        ),
        ("--export-secret-key --export-secret-keys --export-secret-subkeys", Opt::Instead(Reveals)),
        (
            "--import --recv-keys --receive-keys --send-keys --delete-key --delete-keys --edit-key \
             --gen-key --generate-key --full-generate-key --quick-gen-key --quick-generate-key",
            Opt::Instead(ChangesSystem),
        ),
    ]),
    program("gpgconf", Nothing).options(&[("--kill --reload", Opt::Instead(ChangesSystem))]),
    program("age age-keygen", Reads)
        .valued("-r -i --recipient --identity")
        .options(&[("-o --output", Opt::Writes)]),
    program("security", ChangesSystem).subcommands(&[
        program("find-generic-password find-internet-password", Nothing)
            .valued("-a -s -l")
            .options(&[("-w -g", Opt::Instead(Reveals))]),
        program("dump-keychain export", Reveals),
        program("find-identity find-certificate list-keychains show-keychain-info cms help", Nothing),
        program("delete-keychain", WIPES),
    ]),
    program("secret-tool", ChangesSystem).subcommands(&[program("lookup search", Reveals)]),
    program("pass gopass", Reveals).subcommands(&[
        program("ls list find search version help", Nothing),
        program("init insert add edit generate rm remove delete mv cp git", ChangesSystem),
    ]),
];

/// With no `--output`, it writes beside its input, under a name with one extension more or less.
fn gpg(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    Reads.report(reader, command, args);
    if args.has("-o --output -d --decrypt --verify --list-packets --show-keys") {
        return;
    }
    let encodes =
        args.has("-c -e -s -b --symmetric --encrypt --sign --detach-sign --clearsign --clear-sign");
    for file in args.files() {
        let mut outputs = Vec::new();
        for suffix in [".gpg", ".asc", ".sig"] {
            if encodes {
                outputs.push(with_suffix(file, suffix));
            } else {
                outputs.extend(file.text().strip_suffix(suffix).map(Word::new));
            }
        }
        // It writes over a file only if it is told to.
        outputs.retain(|output| args.has("--yes") && reader.entry(output).is_some());
        for output in &outputs {
            reader.write(output, None);
        }
    }
}

fn ssh_keygen(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    let key_type = args.value("-t").map_or("ed25519", Word::text);
    let key = ssh_file(reader, args, &format!("id_{key_type}"));
    if args.has("-l -y -e -i -B -F -L -Q -Y -s") {
        // These print only what is public.
        reader.list(&key);
    } else if args.has("-R -H") {
        reader.edit(&ssh_file(reader, args, "known_hosts"));
    } else if args.has("-p -c") {
        reader.edit(&key);
    } else if args.has("-A") {
        reader.edit_within(&Word::new("/etc/ssh"));
    } else {
        reader.write(&key, None);
        reader.write(&with_suffix(&key, ".pub"), None);
    }
}

/// The file that `-f` names, or else the usual one in `~/.ssh`.
fn ssh_file(reader: &Reader<'_>, args: &Args, usual_name: &str) -> Word {
    match args.value("-f") {
        Some(file) => reader.expand_home(file),
        None => reader.home().join(".ssh").join(usual_name),
    }
}

/// The options of openssl's subcommands that name a file to replace.
const OPENSSL_OUTPUTS: &str = "-out -keyout -outpubkey -certout -certsout -chainout -cacertsout \
    -extracertsout -reqout -respout -rspout -sess_out -msgfile -writerand";
/// Those that name a file to bring up to date.
const OPENSSL_RECORDS: &str = "-CAserial -keylogfile";

fn openssl(reader: &mut Reader<'_>, command: Command<'_>) {
    let valued = format!("-in -connect {OPENSSL_OUTPUTS} {OPENSSL_RECORDS}");
    let args = Args::single_dash(command.args, &valued);
    // A key that is only used, or only checked, is not shown.
    let shows_input = !args.has("-out -noout -pubout") || args.has("-text");
    for file in args.values("-in") {
        if shows_input {
            reader.read(file);
        } else {
            reader.list(file);
        }
    }
    for file in args.file_values(OPENSSL_OUTPUTS) {
        reader.write(file, None);
    }
    for file in args.file_values(OPENSSL_RECORDS) {
        reader.edit(file);
    }
    if let Some(address) = args.value("-connect") {
        let host = host_of(&address.to_string()).to_owned();
        reader.effect(Act::Network { host });
    }
    if args.operand(0) == "rand" && args.has("-hex") {
        print_unknown_name(reader);
    }
}
