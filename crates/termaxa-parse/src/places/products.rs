//! What builds and installs leave in a project.

use std::path::Path;

use super::name_of;
use crate::World;
use crate::text::{listed, matches_wildcard};

/// Whether `path` is itself a known product of a build or an install, which git ignores and in
/// which it tracks nothing.
pub fn is_rebuildable(path: &Path, world: &dyn World) -> bool {
    let name = name_of(path);
    if is_litter(name) {
        return true;
    }
    // Asking git is the slow part, so it comes last.
    let looks_built = is_product(name) || is_beside_manifest(path, world) || is_venv(path, world);
    looks_built && world.is_ignored(path)
}

/// Whether a folder with an everyday name lies beside the manifest of a tool that builds it.
fn is_beside_manifest(path: &Path, world: &dyn World) -> bool {
    let manifests = match name_of(path) {
        "bin" | "obj" => "*.csproj *.fsproj *.vbproj *.sln go.mod .classpath",
        "vendor" => "composer.json go.mod Gemfile Cargo.toml",
        "deps" => "mix.exs rebar.config",
        "site" => "mkdocs.yml mkdocs.yaml",
        "public" => "hugo.toml hugo.yaml gatsby-config.js gatsby-config.ts",
        "lib" | "esm" | "cjs" => "tsconfig.json",
        "result" => "flake.nix default.nix",
        _ => return false,
    };
    let Some(siblings) = path.parent().and_then(|parent| world.list(parent)) else { return false };
    siblings
        .iter()
        .filter_map(|sibling| sibling.to_str())
        .any(|sibling| manifests.split(' ').any(|manifest| matches_wildcard(manifest, sibling)))
}

fn is_venv(path: &Path, world: &dyn World) -> bool {
    name_of(path).contains("env") && world.entry(&path.join("pyvenv.cfg")).is_some()
}

/// Whether a name is that of something that nobody writes by hand, ignored or not.
pub(super) fn is_litter(name: &str) -> bool {
    matches!(
        name,
        "__pycache__" | ".pytest_cache" | ".mypy_cache" | ".ruff_cache" | ".DS_Store" | "Thumbs.db"
    ) || name.ends_with(".pyc")
        || name.ends_with(".pyo")
}

/// Whether a name is a product's, and is not also a word that people give their own folders.
pub(super) fn is_surely_product(name: &str) -> bool {
    is_product(name) && !listed("build dist out target", name)
}

#[rustfmt::skip]
fn is_product(name: &str) -> bool {
    let by_extension = matches!(
        name.rsplit_once('.'),
        Some((_, "o" | "class" | "beam" | "gcda" | "gcno" | "profraw" | "tsbuildinfo" | "egg-info" | "dSYM"))
    );
    by_extension
        || ["cmake-build-", "bazel-", ".coverage."].iter().any(|start| name.starts_with(start))
        || matches!(
            name,
            "build" | "dist" | "out" | "target" | "coverage" | ".cache" | "_build" | "_site"
            // JavaScript
            | "node_modules" | "bower_components" | "jspm_packages" | ".pnpm-store" | ".next"
            | ".nuxt" | ".output" | ".svelte-kit" | ".astro" | ".angular" | ".docusaurus" | ".expo"
            | ".turbo" | ".nx" | ".vite" | ".swc" | ".parcel-cache" | ".eslintcache"
            | ".stylelintcache" | ".nyc_output" | ".vscode-test" | "dist-ssr" | "out-tsc"
            | "storybook-static" | "playwright-report" | "test-results" | ".serverless" | "cdk.out"
            // Python
            | ".venv" | "venv" | ".tox" | ".nox" | ".eggs" | ".hypothesis" | ".pytype" | ".pyre"
            | "__pypackages__" | ".coverage" | "htmlcov" | "coverage.xml" | ".ipynb_checkpoints"
            // JVM and .NET
            | ".gradle" | ".kotlin" | ".cxx" | ".bloop" | ".metals" | ".bsp" | ".cpcache" | "TestResults"
            // Apple and Dart
            | ".build" | "DerivedData" | "Pods" | ".dart_tool"
            // C, Zig, Haskell and Go
            | "CMakeFiles" | "CMakeCache.txt" | "builddir" | "autom4te.cache" | "a.out" | "zig-out"
            | "zig-cache" | ".zig-cache" | ".stack-work" | "dist-newstyle" | "coverage.out" | "lcov.info"
            // Others
            | ".terraform" | ".terragrunt-cache" | ".aws-sam" | ".direnv" | ".elixir_ls" | "elm-stuff"
            | ".jekyll-cache" | ".sass-cache" | ".phpunit.cache" | ".phpunit.result.cache"
        )
}
