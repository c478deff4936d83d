//! Shows exactly what a command would destroy.
