//! Swift, Xcode and the tools around them.

use super::launch;
use crate::programs::args::Args;
use crate::programs::table::Does::{ChangesSystem, Installs, Nothing, Parsed, RunsCode, Unknown};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Command, DESTROYS, Program, program};
use crate::reader::Reader;

pub(super) const PROGRAMS: &[Program] = &[
    program("swift", RunsCode).subcommands(&[program("package-registry", CHANGES_REMOTE)]),
    program(
        "swiftlint swiftformat swift-format xcodebuild xcodegen xcbeautify tuist carthage \
         lipo install_name_tool dsymutil iconutil dot_clean",
        RunsCode,
    ),
    program("xcrun", launch::RUNS_DEPENDENCY)
        .single_dash()
        .valued("--sdk -sdk --toolchain")
        .leading()
        .subcommands(&[
            program("simctl", RunsCode).subcommands(&[
                program("erase delete", DESTROYS),
                program("keychain", Parsed(keychain)),
            ]),
            program("altool notarytool", CHANGES_REMOTE),
            program("devicectl", Unknown).subcommands(&[
                program("list", Nothing),
                program("device", RunsCode).subcommands(&[program("uninstall reboot", DESTROYS)]),
            ]),
        ]),
    program("xcode-select", ChangesSystem).options(&[("-p --print-path -v", Instead(Nothing))]),
    program("pod", Installs).subcommands(&[program("trunk", CHANGES_REMOTE)]),
];

/// The action comes after the simulator's name: `simctl keychain booted reset`.
fn keychain(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    let does = if args.operand(1) == "reset" { DESTROYS } else { RunsCode };
    does.report(reader, command, args);
}
