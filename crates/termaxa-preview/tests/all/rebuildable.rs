//! What counts as evidence that a folder can be built again.

use crate::project::Project;

/// The ignore rules, or `NO_GIT`; the files that exist; and the path that is asked about.
type Case = (&'static str, &'static str, &'static str);

const NO_GIT: &str = "no git";

const REBUILDABLE: &[Case] = &[
    ("dist/", "package.json dist/a", "dist"),
    ("dist/", "packages/ui/package.json packages/ui/dist/a", "packages/ui/dist"),
    ("node_modules/", "node_modules/a", "node_modules"),
    ("tmp/", "tmp/try/node_modules/a", "tmp/try/node_modules"),
    ("target/", "Cargo.toml target/a", "target"),
    ("target/", "pom.xml target/a", "target"),
    ("build/", "app/build.gradle.kts app/build/a", "app/build"),
    ("build/", "pyproject.toml build/a", "build"),
    ("build/", "pubspec.yaml build/a", "build"),
    ("bin/", "go.mod bin/a", "bin"),
    ("bin/", "Api/Api.csproj Api/bin/a", "Api/bin"),
    ("vendor/", "composer.json vendor/a", "vendor"),
    ("vendor/bundle", "Gemfile vendor/bundle/a", "vendor/bundle"),
    ("_build/", "mix.exs _build/a", "_build"),
    (".build/", "Package.swift .build/a", ".build"),
    ("Library/", "ProjectSettings/a Library/a", "Library"),
    ("*.o", "src/main.o", "src/main.o"),
    ("", "paper.tex paper.synctex.gz", "paper.synctex.gz"),
    ("", "py312/pyvenv.cfg py312/bin/python", "py312"),
    ("", "release/CMakeCache.txt", "release"),
    ("data/", "data/scratch/CACHEDIR.TAG", "data/scratch"),
    (NO_GIT, "package.json node_modules/a", "node_modules"),
    (NO_GIT, "mix.exs deps/a", "deps"),
    (NO_GIT, "Api.csproj obj/a", "obj"),
    (NO_GIT, "tools/pyvenv.cfg", "tools"),
];

const WORK: &[Case] = &[
    ("out/", "out/results.csv", "out"),
    ("target/", "package.json target/labels.csv", "target"),
    ("data/", "data/target/a", "data/target"),
    ("data/", "data/package.json data/out/a", "data/out"),
    ("data/", "data/labels.class", "data/labels.class"),
    ("lib/", "web/tsconfig.json web/lib/api.ts", "web/lib"),
    ("venv/", "venv/notes.md", "venv"),
    ("", "package.json dist/a", "dist"),
    ("*.log", "paper.tex experiment.log", "experiment.log"),
    ("", "thesis/pyvenv.cfg thesis/analysis.py", "thesis"),
    ("", "engine/CMakeCache.txt engine/CMakeLists.txt", "engine"),
    (NO_GIT, "package.json out/a", "out"),
    (NO_GIT, "coverage/a", "coverage"),
    (NO_GIT, "node_modules/a", "node_modules"),
    (NO_GIT, "Gemfile vendor/patched.rb", "vendor"),
];

fn project_of((rules, files, _): &Case) -> Project {
    let project = Project::empty();
    if *rules != NO_GIT {
        project.sh(&format!("git init -q; echo '{rules}' > .gitignore"));
    }
    project.add_files(files);
    project
}

fn is_rebuildable(project: &Project, path: &str) -> bool {
    project.machine().is_rebuildable(&project.root.join(path))
}

#[test]
fn a_product_has_evidence_and_stops_being_one_when_git_tracks_it() {
    for case @ (rules, _, path) in REBUILDABLE {
        let project = project_of(case);
        assert!(is_rebuildable(&project, path), "{case:?}");
        if *rules != NO_GIT {
            project.sh(&format!("git add -f {path}"));
            assert!(!is_rebuildable(&project, path), "{case:?}, tracked");
        }
    }
}

#[test]
fn a_name_alone_is_no_evidence() {
    for case @ (_, _, path) in WORK {
        assert!(!is_rebuildable(&project_of(case), path), "{case:?}");
    }
}

#[test]
fn lib_is_a_product_if_the_compiler_writes_there() {
    let project = project_of(&("lib/", "lib/index.js", "lib"));
    project.sh(r#"echo '{"compilerOptions": {"outDir": "./lib"}}' > tsconfig.build.json"#);
    assert!(is_rebuildable(&project, "lib"));
}

#[test]
fn data_in_a_folder_with_a_products_name_is_counted() {
    let project = project_of(&("data/", "data/source/a data/target/a data/out/model.pt", ""));
    assert_eq!(project.impact("rm -r data").paths[0].tally.files, 3);
}
