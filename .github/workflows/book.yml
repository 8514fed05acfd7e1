name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: windows-latest, python: "3.12" }
          - { os: macos-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: python run.py test --version # makes .venv
      - name: Lint
        if: runner.os == 'Linux'
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          .venv/bin/mypy
          .venv/bin/mypy web/python
          npm ci
          npx eslint .
      - run: python run.py test -q
      - run: python run.py book --no-serve
      - name: Read the built book in a browser
        if: runner.os == 'Linux'
        run: SCANEDU_SITE=_build/html python run.py test -q -m sweep tests/book

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: python run.py book --no-serve
        env:
          SCANEDU_COLAB: ${{ github.repository }}/blob/colab
      - name: Put the notebooks where Colab can open them
        env:
          GIT_INDEX_FILE: ${{ runner.temp }}/colab-index
        run: |
          git --work-tree=_build/html/_static/downloads/notebooks add --all
          commit=$(git -c user.name=book -c user.email=book@invalid commit-tree "$(git write-tree)" -m "The notebooks of $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/colab"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: deploy
        uses: actions/deploy-pages@v5
