//! Graphical editors, browsers and the other helpers on a developer's own machine.

use crate::programs::table::Does::{ChangesSystem, InstallsSystem, RunsCode};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{Program, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("open xdg-open wslview subl zed idea", RunsCode),
    program("code code-insiders codium cursor", RunsCode)
        .options(&[("--install-extension --uninstall-extension", Instead(InstallsSystem))]),
    program("k6 newman chromium google-chrome", RunsCode),
    program("watchman codesign", RunsCode),
    program("mkcert", RunsCode)
        .single_dash()
        .options(&[("-install -uninstall", Instead(ChangesSystem))]),
];
