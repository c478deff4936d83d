//! The tools of the languages that have no file of their own: Haskell, OCaml, Lua, Solidity and more.

use super::launch::launcher;
use crate::programs::table::Does::{InstallsSystem, Nothing, RunsCode, Unknown};
use crate::programs::table::Opt::Instead;
use crate::programs::table::{CHANGES_REMOTE, Program, program};

pub(super) const PROGRAMS: &[Program] = &[
    program("cabal stack dune nimble", RunsCode).subcommands(&[
        program("install", InstallsSystem),
        program("upload publish", CHANGES_REMOTE),
        launcher("exec"),
    ]),
    program("opam luarocks", InstallsSystem).subcommands(&[
        program("list show env search path", Nothing),
        program("upload publish", CHANGES_REMOTE),
        launcher("exec"),
    ]),
    program(
        "ghc runghc hlint ormolu fourmolu ocaml ocamlformat nim crystal elm zig busted luacheck \
         stylua prove",
        RunsCode,
    ),
    program("odin ghci sbcl racket guile raku perltidy godot solc anvil", RunsCode),
    program("hardhat truffle anchor", Unknown).subcommands(&[
        program("compile build test clean coverage node", RunsCode),
        program("run deploy migrate ignition", CHANGES_REMOTE),
    ]),
    program("forge", RunsCode).options(&[("--broadcast", Instead(CHANGES_REMOTE))]),
];
