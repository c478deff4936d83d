//! What builds and installs leave in a project.

use std::path::Path;

use super::name_of;
use crate::World;
use crate::text::listed;

/// Files of which one beside a folder of this name shows it to be a product. `*` starts a suffix.
fn makers_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "bin" | "obj" => "*.csproj *.fsproj *.vbproj *.sln go.mod .classpath",
        "vendor" => "composer.json go.mod Gemfile Cargo.toml",
        "deps" => "mix.exs rebar.config",
        "site" => "mkdocs.yml mkdocs.yaml",
        "public" => "hugo.toml hugo.yaml gatsby-config.js gatsby-config.ts",
        "lib" | "esm" | "cjs" => "tsconfig.json",
        "result" => "flake.nix default.nix",
        _ => return None,
    })
}

/// Whether `path` is itself a known product of a build or an install, which git ignores and in
/// which it tracks nothing. The world is asked only when the name is that of a product.
pub fn is_rebuildable(path: &Path, world: &dyn World) -> bool {
    let name = name_of(path);
    let is_virtualenv = || name.contains("env") && world.entry(&path.join("pyvenv.cfg")).is_some();
    let has_maker = |makers: &str| {
        let siblings = path.parent().and_then(|parent| world.list(parent)).unwrap_or_default();
        siblings.iter().filter_map(|sibling| sibling.to_str()).any(|sibling| {
            let suffixes = makers.split(' ').filter_map(|maker| maker.strip_prefix('*'));
            listed(makers, sibling) || suffixes.into_iter().any(|suffix| sibling.ends_with(suffix))
        })
    };
    is_litter(name)
        || (is_product(name) || makers_of(name).is_some_and(has_maker) || is_virtualenv())
            && world.is_ignored(path)
}

/// Whether a name is that of something that nobody writes by hand, ignored or not.
pub(crate) fn is_litter(name: &str) -> bool {
    matches!(
        name,
        "__pycache__" | ".pytest_cache" | ".mypy_cache" | ".ruff_cache" | ".DS_Store" | "Thumbs.db"
    ) || name.ends_with(".pyc")
        || name.ends_with(".pyo")
}

/// Whether a name is a product's, and is not also a word that people give their own folders.
pub(crate) fn is_surely_product(name: &str) -> bool {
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
