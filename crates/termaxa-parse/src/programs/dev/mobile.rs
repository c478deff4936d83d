//! Android's tools, Flutter and fastlane.

use crate::programs::args::Args;
use crate::programs::table::Does::{
    ChangesSystem, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, Program, WIPES, program};
use crate::programs::words::joined;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("adb", Unknown).valued("-s -t -H -P").flags("-d -e").subcommands(&[
        program(
            "devices logcat install install-multiple push pull forward reverse connect disconnect \
             pair tcpip usb reconnect start-server kill-server wait-for-device get-state \
             get-serialno bugreport emu",
            RunsCode,
        ),
        program("uninstall reboot root remount sideload", ChangesSystem),
        program("shell exec-out", Parsed(adb_shell)).leading(),
    ]),
    program("fastboot", ChangesSystem).subcommands(&[
        program("devices getvar", Nothing),
        program("erase format flash flashall", WIPES),
    ]),
    program("emulator", RunsCode).single_dash().options(&[("-wipe-data", Instead(ChangesSystem))]),
    program("fastlane", CHANGES_REMOTE)
        .subcommands(&[program("lanes list test tests scan gym build snapshot", RunsCode)]),
    program("dart flutter", RunsCode).subcommands(&[
        program("upgrade downgrade", InstallsSystem),
        program("pub", Installs).subcommands(&[
            program("publish", CHANGES_REMOTE).options(&[("-n --dry-run", Instead(RunsCode))]),
            program("global", InstallsSystem),
            program("run", RunsCode),
        ]),
    ]),
];

fn adb_shell(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    if args.operand(0) == "pm" && listed("clear uninstall", args.operand(1)) {
        ChangesSystem.report(reader, command, args);
    }
    reader.on_host(&Word::new("device"), |reader| {
        // A device has many programs of its own, and those that are not known should not ask.
        reader.scope.in_code = true;
        reader.run_shell(&joined(&args.operands), Via::Inline);
    });
}
