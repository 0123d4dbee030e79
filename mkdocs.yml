site_name: centroidal
theme:
  name: material
  font: false
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  # Pages use the three-line marker. The one-line form parses as Python, so ruff would reformat it.
  - pymdownx.snippets:
      base_path: [!relative $config_dir]
      check_paths: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            heading_level: 3
            inherited_members: true
            show_root_heading: true
            show_source: false
            show_bases: false
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
nav:
  - Quick start: index.md
  - recipes.md
  - Basics:
      - kmeans.md
      - choosing-k.md
      - methods.md
      - scikit-learn.md
      - examples.md
  - Spreadsheets and tables:
      - tables.md
      - segments.md
      - transactions.md
      - mixed.md
  - Other tasks:
      - many-clusters.md
      - many-fits.md
      - sizes.md
      - medoids.md
  - Production:
      - services.md
      - dask.md
      - model-format.md
      - limits.md
  - How it works:
      - performance.md
      - refine.md
      - architecture.md
  - api.md
