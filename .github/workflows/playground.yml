# Deploys the playground when it is started by hand. First make GitHub Actions the source of Pages,
# in the repository's settings.
name: Playground

on: workflow_dispatch

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --target wasm32-wasip1 && rustup default stable
      - run: cargo xtask playground --check
      - uses: actions/upload-pages-artifact@v5
        with:
          path: target/playground/site

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
