//! A hook's payload in any dialect, as far as the reply.

#![no_main]

use termaxa_fuzz::{PROJECT, WORLD, judge};
use termaxa_harness::{Answer, Event, Request};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(request) = Request::parse(bytes, PROJECT.as_ref()) else { return };
    if let Event::Before(call) = &request.event {
        judge(call, &*WORLD);
    }
    request.reply(&Answer::Ask(String::from_utf8_lossy(bytes).into()));
});
