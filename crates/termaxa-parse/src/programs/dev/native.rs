//! Compilers, build systems and debuggers for native code.

use crate::programs::args::Args;
use crate::programs::table::Does::{
    Formats, Installs, InstallsSystem, Nothing, Parsed, RunsCode, Unknown,
};
use crate::programs::table::Opt::{Builds, Directory, Instead};
use crate::programs::table::{CHANGES_REMOTE, Command, Program, program};
use crate::reader::Reader;
use crate::{ResourceOp, Word};

pub(super) const PROGRAMS: &[Program] = &[
    program("cc c++ gcc g++ clang clang++ gfortran nvcc emcc swiftc as ld nasm", RunsCode)
        .single_dash()
        .options(&[("-o", Builds)]),
    program("cmake", RunsCode)
        .single_dash()
        .options(&[("--install", Instead(InstallsSystem))])
        .subcommands(&[program("rm remove_directory", Parsed(cmake_remove))]),
    program("ninja meson xmake scons", RunsCode)
        .valued("-j -f -t")
        .options(&[("-C", Directory)])
        .subcommands(&[program("install uninstall", InstallsSystem)]),
    program(
        "bazel bazelisk buck2 pants ctest autoconf automake autoreconf libtoolize bison flex \
         clang-tidy cppcheck gcov lcov gcovr llvm-cov gdb lldb protoc flatc wasmtime wasm-opt \
         doxygen ctags",
        RunsCode,
    ),
    program("pkg-config llvm-config", Nothing),
    program(
        "objdump nm readelf otool ldd size c++filt addr2line gprof llvm-objdump llvm-nm",
        Nothing,
    ),
    program("strip ranlib", Formats),
    program("ar llc opt lld mold clangd wasm-tools wasmer buildifier gn msgfmt xgettext", RunsCode),
    program("pio platformio arduino-cli idf.py west", Unknown)
        .valued("-p -b -C -B --port")
        .subcommands(&[
            program("run", Parsed(firmware_targets)).valued("-t --target -e --environment -d"),
            program(
                "build compile test check init update clean fullclean reconfigure set-target size \
                 menuconfig monitor list boards status diff manifest config",
                Parsed(firmware_targets),
            ),
            program("pkg lib core platform project device board sketch system", Unknown)
                .subcommands(&[
                    program(
                        "list show search info details outdated config metadata monitor",
                        Nothing,
                    ),
                    program("install update update-index init new pack", RunsCode),
                ]),
            program("upload flash erase-flash erase_flash burn-bootloader", CHANGES_REMOTE),
        ]),
    program("clang-format", RunsCode).options(&[("-i", Instead(Formats))]),
    program("conan vcpkg", Installs).subcommands(&[
        program("remove", InstallsSystem),
        program("upload", CHANGES_REMOTE),
        program("integrate", InstallsSystem),
    ]),
    program("buf", RunsCode).subcommands(&[program("push", CHANGES_REMOTE)]),
];

/// `cmake -E rm`, which is CMake's portable `rm`.
fn cmake_remove(reader: &mut Reader<'_>, _: Command<'_>, args: &Args) {
    reader.run(&[&[Word::new("rm"), Word::new("-r")], &args.operands[..]].concat());
}

/// A build's further targets may write to the device: `pio run -t erase`, `idf.py build flash`.
fn firmware_targets(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    reader.run_code(command.name);
    for target in args.values("-t --target").chain(&args.operands) {
        let name = target.text();
        if ["upload", "erase", "flash", "fuses", "bootloader"]
            .iter()
            .any(|verb| name.starts_with(verb))
        {
            reader.resource(ResourceOp::Change, command.name, std::slice::from_ref(target));
        }
    }
}
