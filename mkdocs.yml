site_name: setpoint
site_description: From a spreadsheet of manufacturing trials to the machine setting to run next.
site_dir: build/site
use_directory_urls: false  # so that the site also opens from a folder

theme:
  name: material
  font: false  # no web fonts: the site asks nothing of any other server
  palette:
    primary: blue grey
    accent: deep orange
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - search.highlight
    - toc.follow

extra_css: [site.css]
hooks: [tools/manual/hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: google
            docstring_section_style: list
            # Besides private names, those that only the front ends and the capabilities use.
            filters: ["!^_", "!^(from_spec|validate|dataset|has_table|source|document)$"]
            inherited_members: [save]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
            line_length: 100

nav:
  - Getting started:
      - What setpoint does: index.md
      - Install, and a first answer: getting-started.md
      - "Tutorial: the whole loop": tutorial.md
      - The examples: examples.md
  - Guides:
      - From trials to a setting:
          - Recommend a setting: run.md
          - Plan an experiment: design.md
          - Find the factors that matter: anova.md
          - Choose the next runs: suggest.md
          - Find the process window: window.md
          - Confirm a setting: confirm.md
          - Predict new settings: predict.md
          - Compare models: compare.md
          - Use the browser app: app.md
      - Sensors:
          - Turn recordings into features: signals.md
          - Monitor tool wear: monitor.md
      - Simulators:
          - Run a campaign on a simulator: simulate.md
          - Simulate spray cooling: spray-cooling.md
  - Reference:
      - Inputs:
          - Study files: study-file.md
          - Tables: tables.md
          - Roles and warnings: roles.md
          - Pipelines and optimisers: pipelines.md
          - Materials: materials.md
      - Commands: commands.md
      - Glossary: glossary.md
  - Python:
      - Python guide: python.md
      - API reference:
          - Studies: api/study.md
          - Functions: api/functions.md
          - Results: api/results.md
          - Models and records: api/records.md
          - Errors and warnings: api/errors.md
          - Estimators and optimisers: api/parts.md
  - The papers:
      - Ultrasonic rolling: papers/ultrasonic-rolling.md
      - Milling monitoring: papers/milling-monitoring.md
      - Laser hardening: papers/laser-hardening.md
      - Roll cooling: papers/roll-cooling.md
      - Spot welding: papers/spot-welding.md
  - How it works:
      - Validation and the recommendation: methods.md
      - The default model: model.md
      - Benchmarks: benchmarks.md
  - For developers:
      - Architecture: architecture.md
      - Adding a model: adding-a-model.md
      - Contributing: CONTRIBUTING.md
      - Changelog: CHANGELOG.md
