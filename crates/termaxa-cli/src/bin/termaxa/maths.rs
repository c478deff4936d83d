//! The only two functions that the binary needs from glibc's maths library.
//!
//! SQLite's text search calls `log`, and the progress bar calls `pow`. With these in place the linker
//! leaves that library out, and no hook has to load it.

#![expect(unsafe_code, reason = "the linker must find these under their names in C")]

#[unsafe(no_mangle)]
extern "C" fn log(number: f64) -> f64 {
    libm::log(number)
}

#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}
