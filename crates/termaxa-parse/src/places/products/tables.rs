//! The names that builders use. In each row, names come first and then the manifests of which one
//! lies beside them. `*` is a wildcard.

const PYTHON: &str =
    "pyproject.toml setup.py setup.cfg requirements*.txt Pipfile tox.ini noxfile.py";

/// Files that a builder leaves at the top of a folder that it owns.
pub(super) const MARKERS: &[&str] =
    &["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "meson-private", "conda-meta"];

/// All that tools put at the top of a virtualenv.
pub(super) const VIRTUALENV_ENTRIES: &str = "pyvenv.cfg bin Scripts lib Lib lib64 include Include \
    share etc man local CACHEDIR.TAG .gitignore .lock .Python .DS_Store LICENSE* pip-selfcheck.json";

/// Names that only one tool makes.
pub(super) const TOOL_NAMES: &[(&str, &str)] = &[
    (
        "node_modules bower_components jspm_packages .pnpm-store .next .nuxt .output .svelte-kit \
        .astro .angular .docusaurus .expo .turbo .nx .vite .swc .parcel-cache .eslintcache \
        .stylelintcache .nyc_output .vscode-test dist-ssr out-tsc storybook-static \
        playwright-report .serverless *.tsbuildinfo",
        "package.json bower.json deno.json",
    ),
    (
        ".venv .tox .nox .eggs *.egg-info .hypothesis .pytype .pyre __pypackages__ .coverage \
        .coverage.* htmlcov coverage.xml",
        PYTHON,
    ),
    (".ipynb_checkpoints", "*.ipynb"),
    (".gradle .kotlin .cxx", "*.gradle *.gradle.kts"),
    (".bloop .metals .bsp .cpcache", "build.sbt build.sc deps.edn"),
    (".build DerivedData Pods", "Package.swift Podfile *.xcodeproj"),
    (".dart_tool", "pubspec.yaml"),
    ("CMakeFiles CMakeCache.txt cmake-build-*", "CMakeLists.txt"),
    ("autom4te.cache", "configure.ac"),
    ("a.out *.dSYM", "*.c *.cc *.cpp"),
    ("bazel-*", "MODULE.bazel WORKSPACE*"),
    ("zig-out zig-cache .zig-cache", "build.zig"),
    (".stack-work dist-newstyle", "stack.yaml *.cabal cabal.project"),
    ("coverage.out lcov.info", "go.mod Cargo.toml"),
    (".terraform .terragrunt-cache", "*.tf terragrunt.hcl"),
    ("cdk.out .aws-sam", "cdk.json samconfig.toml"),
    (".direnv", ".envrc"),
    (".elixir_ls", "mix.exs"),
    ("elm-stuff", "elm.json"),
    ("_opam", "*.opam dune-project"),
    (".jekyll-cache .sass-cache", "_config.yml Gemfile"),
    (".phpunit.cache .phpunit.result.cache", "composer.json"),
    (".godot", "project.godot"),
    ("DerivedDataCache", "*.uproject"),
    ("_minted-*", "*.tex"),
];

/// Everyday words for a folder that a package manager fills and empties by itself.
pub(super) const MANAGED_FOLDERS: &[(&str, &str)] = &[
    ("target", "Cargo.toml pom.xml build.sbt project.clj"),
    ("vendor", "composer.json go.mod"),
    ("deps", "mix.exs rebar.config"),
    ("_build", "mix.exs rebar.config dune-project"),
    ("obj", "*.csproj *.fsproj *.vbproj"),
    // Unity's.
    ("Library", "ProjectSettings"),
];

/// Everyday words for a folder to which a build writes.
pub(super) const OUTPUT_FOLDERS: &[(&str, &str)] = &[
    (
        "build",
        "package.json pyproject.toml setup.py setup.cfg *.spec *.gradle *.gradle.kts build.xml \
        CMakeLists.txt meson.build Makefile makefile GNUmakefile configure.ac SConstruct \
        pubspec.yaml *.xcodeproj Podfile go.mod composer.json conf.py gleam.toml \
        ProjectSettings *.tex",
    ),
    (
        "dist",
        "package.json deno.json pyproject.toml setup.py setup.cfg *.spec go.mod build.xml \
        Makefile Trunk.toml *.cabal",
    ),
    (
        "out",
        "package.json tsconfig.json CMakeLists.txt BUILD.gn foundry.toml *.iml *.gradle \
        *.gradle.kts pom.xml build.sc build.mill *.tex",
    ),
    // sbt builds its own definition in `project`, and Anchor its programs beside `Anchor.toml`.
    ("target", "build.properties deps.edn dbt_project.yml Anchor.toml"),
    ("bin", "*.csproj *.fsproj *.vbproj *.sln go.mod .classpath"),
    ("obj", "*.sln Makefile ProjectSettings"),
    ("TestResults", "*.csproj *.fsproj *.vbproj *.sln"),
    ("vendor", "Gemfile Cargo.toml"),
    (
        "coverage",
        "package.json Gemfile pubspec.yaml composer.json Cargo.toml go.mod pyproject.toml",
    ),
    ("cover", "mix.exs"),
    ("test-results", "package.json pyproject.toml"),
    (".cache", "package.json CMakeLists.txt compile_commands.json mkdocs.yml"),
    ("venv", PYTHON),
    ("builddir", "meson.build"),
    ("_build", "conf.py myst.yml _toc.yml meson.build CMakeLists.txt"),
    ("_site", "_config.yml _quarto.yml *eleventy* package.json"),
    ("site", "mkdocs.yml mkdocs.yaml"),
    ("public", "hugo.toml hugo.yaml gatsby-config.*"),
    ("result", "flake.nix default.nix"),
    // Unity's, and then Unreal's.
    ("Temp Logs Obj Build Builds", "ProjectSettings"),
    ("Binaries Intermediate", "*.uproject *.uplugin"),
];

/// Those of the everyday words that mean build output far more often than not.
pub(super) const COMMON_OUTPUTS: &str =
    "build dist out target coverage test-results TestResults .cache venv builddir _build _site";

pub(super) const COMPILED_EXTENSIONS: &str = "o class beam gcda gcno profraw";

/// What LaTeX and its helpers write beside a document, under its name.
pub(super) const LATEX_EXTENSIONS: &[&str] = &[
    ".aux",
    ".log",
    ".out",
    ".toc",
    ".lof",
    ".lot",
    ".fls",
    ".fdb_latexmk",
    ".synctex.gz",
    ".bbl",
    ".blg",
    ".bcf",
    ".run.xml",
    ".nav",
    ".snm",
    ".vrb",
    ".idx",
    ".ind",
    ".ilg",
    ".dvi",
    ".xdv",
];
