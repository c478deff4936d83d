//! `check`, `explain` and `run`.

use crate::scratch::Scratch;

#[test]
fn the_exit_status_is_the_verdict() {
    let scratch = Scratch::with_policy(
        "default: deny\nrules:\n- {match: 'ls*', action: allow}\n- {match: pwd, action: Ask}\n",
    );
    let statuses = [&["ls", "-l"][..], &["pwd"], &["--", "whoami"]]
        .map(|words| scratch.termaxa(&[&["check"], words].concat()).status);
    assert_eq!(statuses, [0, 3, 4]);
}
