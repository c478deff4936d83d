//! Speaks each coding agent's hook dialect, and reads its transcripts.
