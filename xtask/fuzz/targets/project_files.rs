//! The files that task runners and script languages are read from.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let command = "make; make clean; just clean; npm run clean; task clean; poe clean; sed -f x todo.txt; awk -f x todo.txt";
    termaxa_fuzz::judge_file(
        bytes,
        &["Makefile", "justfile", "package.json", "Taskfile.yml", "pyproject.toml", "x"],
        command,
    );
});
