title: Parallel Scan
author: the scanedu authors
copyright: "2026"
logo: book/_static/logo.svg
only_build_toc_files: true
exclude_patterns: [_build, build, ".*", "**.ipynb_checkpoints", node_modules, scanedu, tests, web]

execute:
  execute_notebooks: force # with --all, as run.py passes it, so that a change in scanedu/ shows
  timeout: 600

html:
  favicon: book/_static/logo.svg

sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx-mathjax-offline]
  local_extensions:
    site_tweaks: book/_ext
    course_pages: book/_ext
    web_files: book/_ext
    web_pages: book/_ext
    notebook_links: book/_ext
    search: book/_ext
  config:
    html_static_path: [book/_static]
    templates_path: [book/_templates]
    html_css_files: [layout.css, book.css]
    html_theme_options:
      navbar_persistent: [] # or the menu does not open on a phone
      use_download_button: false # its notebook can't run alone, so notebook_links offers one that can
      logo: { text: Parallel Scan }
    myst_heading_anchors: 2
    autodoc_typehints: none
    napoleon_use_ivar: true
    nb_code_prompt_show: How this was made
    nb_code_prompt_hide: How this was made
    nb_merge_streams: true
    nb_execution_raise_on_error: true
    # A built page has no kernel, so it shows ready-traced presets in place of live controls.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides: [[html, application/vnd.jupyter.widget-view+json, null]]
