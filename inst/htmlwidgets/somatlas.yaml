dependencies:
  - name: somatlas-styles
    version: 0.2.0
    src: htmlwidgets/styles
    stylesheet: somatlas.css
    meta:
      viewport: width=device-width, initial-scale=1
