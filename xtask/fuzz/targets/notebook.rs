//! A cell of IPython, and a notebook's file.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    termaxa_fuzz::judge_file(
        bytes,
        &["a.ipy", "a.ipynb"],
        "ipython a.ipy; jupyter execute a.ipynb",
    );
});
