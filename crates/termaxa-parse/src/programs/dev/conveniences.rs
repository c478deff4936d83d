//! Editors, browsers, hook managers and process managers.

use crate::programs::table::Does::{ChangesSystem, InstallsSystem, Nothing, Parsed, RunsCode};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{Program, joined, program};
use crate::{Via, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("open xdg-open wslview subl zed idea", RunsCode),
    program("code code-insiders codium cursor", RunsCode)
        .options(&[("--install-extension --uninstall-extension", Instead(InstallsSystem))]),
    program(
        "pre-commit prek lefthook hk overcommit act k6 newman chromium google-chrome",
        RunsCode,
    ),
    program("pm2", ChangesSystem).subcommands(&[
        program("list ls l status logs show describe info jlist", Nothing),
        program("start", RunsCode),
    ]),
    program("adb", RunsCode).valued("-s -t").subcommands(&[
        program("uninstall reboot root remount sideload", ChangesSystem),
        program(
            "shell",
            Parsed(|reader, command, args| {
                reader.run_code(command.name);
                if args.operand(0) == "pm"
                    && crate::text::listed("clear uninstall", args.operand(1))
                {
                    ChangesSystem.report(reader, command, args);
                }
                reader.on_host(&Word::new("device"), |reader| {
                    reader.scope.in_code = true;
                    reader.run_shell(&joined(&args.operands), Via::Inline);
                });
            }),
        )
        .leading(),
    ]),
    program("fastboot", ChangesSystem).subcommands(&[
        program("devices getvar", Nothing),
        program("erase format flash flashall", crate::programs::table::WIPES),
    ]),
    program("emulator", RunsCode).single_dash().options(&[("-wipe-data", Instead(ChangesSystem))]),
    program("watchman codesign", RunsCode),
    program("mkcert", RunsCode)
        .single_dash()
        .options(&[("-install -uninstall", Instead(ChangesSystem))]),
];
