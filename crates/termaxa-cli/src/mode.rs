//! Which mode is in force, why, and the user's own choice of it.

use termaxa_audit::{Decision, Source};
use termaxa_policy::Mode;

use crate::context::Context;
use crate::failure::Failure;

impl Context {
    /// The mode in force.
    pub fn mode(&self) -> Mode {
        self.policy.mode(self.mode_override)
    }

    /// The mode in force, and where it comes from unless that is the policy.
    pub fn describe_mode(&self) -> String {
        let mode = self.mode();
        let origin = if self.policy.must_enforce() {
            ", from an overlay"
        } else if mode != self.policy.mode(None) {
            ", from TERMAXA_MODE"
        } else if self.policy.chosen_mode() == Some(mode) {
            ", by your own choice"
        } else {
            ""
        };
        let meaning = if mode == Mode::Observe {
            ": it records and backs up, and stops only disasters (the denies marked `floor: true`)"
        } else {
            ""
        };
        format!("{} mode{origin}{meaning}", mode.as_str())
    }

    /// Fails if this mode could not take effect here.
    pub fn require_possible(&self, mode: Mode) -> Result<(), Failure> {
        let policy = self.valid_policy()?;
        if mode == Mode::Observe && policy.must_enforce() {
            let cause = "an overlay says `mode: enforce`";
            return Err(Failure::usage(cause, "`termaxa doctor` names its file."));
        }
        if mode == Mode::Observe && !policy.has_floor() {
            return Err(Failure::usage(
                "no deny in the policy is marked to hold in observe mode, which would then stop nothing at all",
                "Add `floor: true` to the denies that you would never relax.",
            ));
        }
        Ok(())
    }

    /// Puts `mode` in force in this project and its worktrees, for this user alone.
    pub fn choose_mode(&self, mode: Mode) -> Result<(), Failure> {
        let state = match &self.trusted {
            Some(trusted) => trusted.acceptance.state.clone(),
            None => self.state()?,
        };
        // Whoever agrees with the team's policy goes on following it.
        let agrees = self.trusted.is_some() && self.policy.settings().mode == mode;
        if agrees && self.waiting.is_empty() {
            state.mode_choice().clear()?;
        } else {
            state.mode_choice().set(mode.as_str())?;
        }
        let command = format!("mode {}", mode.as_str());
        state.log().append(state.event(Source::Policy, Decision::Accepted, &command))?;
        Ok(())
    }

    /// Puts `mode` in force wherever there is no policy.
    pub fn choose_mode_everywhere(&self, mode: Mode) -> Result<(), Failure> {
        let choice = self.home()?.mode_choice();
        match mode {
            Mode::Observe => Ok(choice.set(mode.as_str())?),
            Mode::Enforce => Ok(choice.clear()?),
        }
    }
}
