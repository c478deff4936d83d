//! `termaxa timeline --browse`, in a real terminal of 80 by 24.

use std::thread;
use std::time::{Duration, Instant};

use crate::scratch::{Scratch, can_run};
use crate::timeline::turn;

const TMUX: &str = "tmux -u -S ~/tmux";

/// Types `keys`, and returns the screen once it has `awaited` on it.
fn press(scratch: &Scratch, keys: &str, awaited: &str) -> String {
    scratch.sh(&format!("{TMUX} send-keys {keys}")).ok();
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        let screen = scratch.sh(&format!("{TMUX} capture-pane -p")).stdout;
        if screen.contains(awaited) {
            return screen;
        }
        if Instant::now() > deadline {
            scratch.sh(&format!("{TMUX} kill-server"));
            panic!("no {awaited:?} after {keys}:\n{screen}");
        }
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_file_and_a_turn_are_found_and_taken_back() {
    let scratch = Scratch::new();
    assert_eq!(scratch.termaxa(&["timeline", "--browse"]).status, 2);
    if !can_run(scratch.sh("tmux -V").status == 0, "tmux") {
        return;
    }
    turn(&scratch, "Add a cart \x1b[2J", &["echo 'cart = []' > cart.py"]);
    turn(&scratch, "Tidy up", &["rm notes.txt; echo more >> README.md"]);
    scratch.sh(&format!("{TMUX} new-session -d -x 80 -y 24 termaxa timeline --browse")).ok();
    let screen = press(&scratch, "k", "+more");
    assert!(screen.contains("Tidy up") && screen.contains(r"Add a cart \u{1b}[2J"), "{screen}");

    press(&scratch, "Tab j r", "Make 1 change?");
    press(&scratch, "y Enter", "Press Enter");
    assert!(
        scratch.read("notes.txt").is_some() && scratch.read("README.md").unwrap().contains("more")
    );

    press(&scratch, "Enter", "Turns");
    assert!(!press(&scratch, "/ CART Enter", "+cart = []").contains("Tidy up"));
    press(&scratch, "u", "Make 1 change?");
    press(&scratch, "y Enter", "Press Enter");
    press(&scratch, "Enter", "undone");
    assert_eq!(scratch.read("cart.py"), None);
    scratch.sh(&format!("{TMUX} send-keys q")).ok();
}
